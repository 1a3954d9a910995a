"""Capturing a page that the user's own Playwright code has open."""

from playwright.async_api import Error, Page

from yosoi_browser.browser.capture_request import CaptureRequest
from yosoi_browser.browser.failures import failure_of
from yosoi_browser.browser.process.session import best_effort
from yosoi_browser.browser.reading.page_reader import PageFrozenError, PageReader
from yosoi_browser.browser.state import BrowserState
from yosoi_browser.errors import CaptureError, InputError
from yosoi_browser.page_capture import PageCapture


async def capture_open_page(page: Page, state: BrowserState, wanted: CaptureRequest) -> PageCapture:
    if not isinstance(page, Page) or page.is_closed():
        raise InputError("this is no open page; give one from playwright.async_api")
    url = state.redactor.url(wanted.url)
    try:
        cdp = await page.context.new_cdp_session(page)
    except Error:
        raise InputError("this page is not in Chromium; launch playwright.chromium") from None
    reader = PageReader(page, cdp, state.redactor, state.futile)
    try:
        await reader.traffic.catch_up()
        await reader.health.catch_up()
        return await reader.read(wanted)
    except PageFrozenError:
        raise CaptureError(f"a script of {url} does not end; reload the page", "timeout") from None
    except Error as error:
        raise failure_of(url, state.redactor.text(error.message)) from None
    finally:
        reader.traffic.stop_listening()
        reader.health.stop_listening()
        with best_effort():
            await cdp.detach()
