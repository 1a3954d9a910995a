"""Capturing a page that the user's own Playwright code has open."""

from playwright.async_api import Error, Page

from yosoi_browser.browser.failures import failure_of
from yosoi_browser.browser.reader import PageFrozenError, PageReader
from yosoi_browser.browser.session import tidying
from yosoi_browser.browser.shared import Shared
from yosoi_browser.browser.wishes import Wishes
from yosoi_browser.capture import PageCapture
from yosoi_browser.errors import CaptureError, InputError


async def capture_open_page(page: Page, shared: Shared, wishes: Wishes) -> PageCapture:
    if not isinstance(page, Page) or page.is_closed():
        raise InputError("this is no open page; give one from playwright.async_api")
    url = shared.scrubber.url(wishes.url)
    try:
        cdp = await page.context.new_cdp_session(page)
    except Error:
        raise InputError("this page is not in Chromium; launch playwright.chromium") from None
    reader = PageReader(page, cdp, shared.scrubber, shared.futile)
    try:
        await reader.traffic.catch_up()
        return await reader.read(wishes)
    except PageFrozenError:
        raise CaptureError(f"a script of {url} does not end; reload the page", "timeout") from None
    except Error as error:
        raise failure_of(url, shared.scrubber.text(error.message)) from None
    finally:
        reader.traffic.stop_listening()
        with tidying():
            await cdp.detach()
