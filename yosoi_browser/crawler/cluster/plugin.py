"""What runs on each Dask worker. Arguments and results travel pickled, so that the scheduler,
which passes them on, needs no copy of this package."""

import asyncio
import pickle
import signal
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from distributed import WorkerPlugin

from yosoi_browser.contract.fields import REGISTERED_TYPES
from yosoi_browser.crawler.jobs import PageJob, WorkerSettings
from yosoi_browser.crawler.loaders.worker import Worker, open_worker
from yosoi_browser.errors import BrowserUnavailableError, YosoiError, first_error

# A coordinator that was killed cannot take its plugin away.
IDLE_SECONDS = 300


class BrowserPlugin(WorkerPlugin):
    """Keeps one browser on each worker, for one crawl."""

    def __init__(self, settings: bytes) -> None:
        self._settings = settings

    async def setup(self, worker: Any) -> None:
        # Nothing may fail here, or a worker with no browser could not even join the cluster.
        self._keeper: asyncio.Task[None] | None = None
        self._calls = 0
        self._stop = asyncio.Event()

    async def teardown(self, worker: Any) -> None:
        self._stop.set()
        if self._keeper:
            await self._keeper

    async def call(self, request: Callable[[Worker], Awaitable[object]]) -> bytes:
        if self._keeper is None or self._keeper.done():
            self._opened: asyncio.Future[Worker] = asyncio.Future()
            self._keeper = asyncio.create_task(self._keep_open(pickle.loads(self._settings)))
        self._calls += 1
        self._was_called = True
        try:
            return pickle.dumps(await request(await asyncio.shield(self._opened)))
        except YosoiError as error:
            return pickle.dumps(error)
        finally:
            self._calls -= 1

    async def _keep_open(self, settings: WorkerSettings) -> None:
        """A context manager has to be left by the task that entered it."""
        opened = self._opened
        try:
            async with open_worker(settings) as worker:
                await worker.start()
                opened.set_result(worker)
                while (self._calls or self._was_called) and not self._stop.is_set():
                    self._was_called = False
                    waiting = asyncio.create_task(self._stop.wait())
                    await asyncio.wait([waiting], timeout=IDLE_SECONDS)
                    waiting.cancel()
                if not self._stop.is_set():
                    self._keeper = None
        except Exception as error:  # noqa: BLE001 (the callers would wait for ever)
            if not opened.done():
                opened.set_exception(_start_failure(error))


def _start_failure(error: BaseException) -> YosoiError:
    cause = first_error(error) if isinstance(error, BaseExceptionGroup) else error
    if isinstance(cause, YosoiError):
        return cause
    if isinstance(cause, NotImplementedError):
        return BrowserUnavailableError(
            "its event loop cannot start a browser, as Dask's on Windows cannot; use workers on"
            " Linux or macOS, or crawl without --workers"
        )
    return BrowserUnavailableError(
        f"its browser did not start ({type(cause).__name__}: {cause}); run `yosoi-browser doctor`"
        " there"
    )


def dask_setup(_: object) -> None:
    """Run by each worker of a local cluster. Ctrl-C reaches them too, but is ours to act on."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


async def start(name: str, dask_worker: Any) -> bytes:
    """Launch the browser. Gives its number of tabs, which is 0 while the plugin is on its way."""
    plugin: BrowserPlugin | None = dask_worker.plugins.get(name)
    return await plugin.call(lambda worker: worker.start()) if plugin else pickle.dumps(0)


async def fetch(name: str, job: bytes, selectors: bytes, dask_worker: Any) -> bytes:
    plugin: BrowserPlugin = dask_worker.plugins[name]
    whole: PageJob = replace(pickle.loads(job), selectors=_selectors(selectors))
    return await plugin.call(lambda worker: worker.fetch(whole, lambda: None))


async def download(name: str, url: str, max_bytes: int, robots: bytes, dask_worker: Any) -> bytes:
    plugin: BrowserPlugin = dask_worker.plugins[name]
    return await plugin.call(lambda worker: worker.download(url, max_bytes, pickle.loads(robots)))


@lru_cache(maxsize=8)
def _selectors(data: bytes) -> Any:
    selectors, field_types = pickle.loads(data)
    REGISTERED_TYPES.update(field_types)
    return selectors
