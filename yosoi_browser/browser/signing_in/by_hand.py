"""A window in which a person signs in."""

from collections.abc import Callable
from typing import Any

import anyio
from playwright.async_api import Error

from yosoi_browser.browser.failures import GONE, failure_of
from yosoi_browser.browser.options import BrowserOptions
from yosoi_browser.browser.process.session import Session, best_effort
from yosoi_browser.browser.site_data.session_storage import READ, with_session_storage
from yosoi_browser.browser.state import BrowserState

SECONDS_BETWEEN_LOOKS = 0.3


async def sign_in(url: str, options: BrowserOptions, on_open: Callable[[], None]) -> Any:
    """Show `url`, and give the storage state once its window has been closed."""
    state = BrowserState(options)
    session = await Session.start(options, state.storage)
    try:
        page = await session.context.new_page()
        try:
            await page.goto(url, wait_until="commit", timeout=options.timeout * 1000)
        except Error as error:
            if not GONE.search(error.message):
                redactor = state.redactor
                raise failure_of(redactor.url(url), redactor.text(error.message)) from None
        on_open()
        saved: Any = state.storage
        of_the_tab = dict(state.session_storage)
        # Quitting the browser leaves nothing to ask, so the cookies are noted all along.
        while session.is_alive and not page.is_closed():
            with best_effort():
                saved["cookies"] = await session.context.cookies()
                of_the_tab |= await page.evaluate(READ)
            await anyio.sleep(SECONDS_BETWEEN_LOOKS)
        with best_effort(30):
            saved = await session.context.storage_state(indexed_db=True)
        return with_session_storage(saved, of_the_tab)
    finally:
        await session.close()
