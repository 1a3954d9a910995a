"""Playwright's driver, a process that takes about as long to start as our own imports do."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

import anyio
from playwright.async_api import Playwright, async_playwright

UNUSED_DRIVER_SECONDS = 5

_early: list[asyncio.Task[Playwright]] = []


async def start_driver() -> Playwright:
    return await (_early.pop() if _early else _new_driver())


@contextlib.asynccontextmanager
async def early_driver() -> AsyncIterator[None]:
    """Start a driver now, for the first browser that is launched inside the block."""
    _early.append(asyncio.create_task(_new_driver()))
    try:
        yield
    finally:
        # Nothing came of it, so a failure to start or to stop is of no interest.
        with (
            anyio.move_on_after(UNUSED_DRIVER_SECONDS, shield=True),
            contextlib.suppress(Exception),
        ):
            if _early:
                await (await start_driver()).stop()


async def _new_driver() -> Playwright:
    manager = async_playwright()
    playwright = await manager.start()
    # Playwright notes a driver's death in a future that it may never read, and asyncio then logs
    # a traceback for a crash that has been dealt with. These names are private, and may go.
    transport = getattr(getattr(manager, "_client", None), "_transport", None)
    death = getattr(transport, "on_error_future", None)
    if isinstance(death, asyncio.Future):
        death.add_done_callback(lambda future: future.cancelled() or future.exception())
    return playwright
