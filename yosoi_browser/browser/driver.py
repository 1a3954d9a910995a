"""Playwright's driver, a process that takes about as long to start as our own imports do."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

import anyio
from playwright.async_api import Playwright, async_playwright

UNUSED_DRIVER_SECONDS = 5

_early: list[asyncio.Task[Playwright]] = []


async def start_driver() -> Playwright:
    return await (_early.pop() if _early else async_playwright().start())


@contextlib.asynccontextmanager
async def early_driver() -> AsyncIterator[None]:
    """Start a driver now, for the first browser that is launched inside the block."""
    _early.append(asyncio.create_task(async_playwright().start()))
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
