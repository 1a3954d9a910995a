"""The fetcher that hands pages to the workers of a Dask cluster.

Pages go out with `Client.run` and not as tasks. A worker runs only as many tasks as it has threads,
whatever its tabs could take, and the scheduler would repeat a lost task without asking the pacer.
"""

import contextlib
import dataclasses
import pickle
import pkgutil
import secrets
import sys
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import anyio
import cloudpickle
from distributed import Client

from yosoi_browser.browser import Browser
from yosoi_browser.contract.fields import REGISTERED_TYPES
from yosoi_browser.crawler.cluster import plugin
from yosoi_browser.crawler.cluster.connection import connect, portable_settings
from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.jobs import PageJob, WorkerSettings
from yosoi_browser.crawler.politeness.robots import RulesByOrigin
from yosoi_browser.errors import CrawlError, InputError, YosoiError
from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.request import Request
from yosoi_browser.pipeline.serving.cached import CachedSelectors
from yosoi_browser.redaction.logs import get_logger

logger = get_logger(__name__)

POLL_SECONDS = 0.5
FIRST_WORKER_SECONDS = 15
NEXT_WORKER_SECONDS = 60
ANSWER_SECONDS = 60
CLOSING_SECONDS = 10
VERSION = "yosoi_browser:__version__"
RESUME = "run the same command again to resume"


@dataclass
class _Member:
    tabs: int
    calls: set[anyio.CancelScope] = field(default_factory=set)


class _WorkerLostError(Exception):
    pass


@contextlib.asynccontextmanager
async def open_cluster(
    settings: WorkerSettings, address: str | None, workers: int | None
) -> AsyncIterator["ClusterFetcher"]:
    if settings.browser.login and not settings.replay:  # once, and not on every worker
        async with Browser(settings.browser, redactor=settings.redactor) as browser:
            settings = dataclasses.replace(settings, browser=await browser.sign_in())
    settings = portable_settings(settings, workers)
    async with connect(address, workers) as client:
        fetcher = ClusterFetcher(client, settings)
        try:
            await fetcher.open()
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(fetcher.watch_members)
                yield fetcher
                tasks.cancel_scope.cancel()
        finally:
            with anyio.move_on_after(CLOSING_SECONDS, shield=True):
                await fetcher.close()


class ClusterFetcher:
    def __init__(self, client: Client, settings: WorkerSettings) -> None:
        self._client: Any = client
        self._settings = settings
        self._name = f"yosoi-browser-{secrets.token_hex(4)}"
        self._members: dict[str, _Member] = {}
        self._unfit: set[str] = set()
        self._error: CrawlError | None = None

    @property
    def capacity(self) -> int:
        # Never 0, so that one page is always waiting and can learn that no worker is coming.
        return sum(member.tabs for member in self._members.values()) or 1

    async def open(self) -> None:
        """A worker that is unfit now stops the crawl. One that joins later is left out."""
        with anyio.move_on_after(FIRST_WORKER_SECONDS):
            while not await self._addresses():
                await anyio.sleep(POLL_SECONDS)
        addresses = await self._addresses()
        if not addresses:
            raise InputError(
                "the cluster has no workers; start some with:"
                f" dask worker {self._client.scheduler.address}"
            )
        for address in addresses:
            await self._check_version(address)
        browsers = plugin.BrowserPlugin(_by_value(self._settings, self._settings.browser.hook))
        await self._client.register_plugin(browsers, name=self._name)
        async with anyio.create_task_group() as tasks:
            for address in addresses:
                tasks.start_soon(self._enlist, address)

    async def close(self) -> None:
        with contextlib.suppress(OSError, ValueError, KeyError, AttributeError):
            await self._client.unregister_worker_plugin(self._name)

    async def watch_members(self) -> None:
        alone_since = time.monotonic()
        while not self._error:
            await anyio.sleep(POLL_SECONDS)
            try:
                addresses = await self._addresses()
            except CrawlError as error:
                self._error, addresses = error, []
            for address in self._members.keys() - addresses:
                self._lose(address)
            for address in set(addresses) - self._members.keys() - self._unfit:
                try:
                    await self._check_version(address)
                    await self._enlist(address)
                except InputError as error:
                    self._unfit.add(address)
                    logger.warning("%s; it is left out", error)
            if self._members:
                alone_since = time.monotonic()
            elif time.monotonic() - alone_since > NEXT_WORKER_SECONDS:
                self._error = CrawlError(
                    f"the cluster has no workers left; start one, and {RESUME}"
                )

    async def fetch(self, job: PageJob, left_the_host: Callable[[], None]) -> FetchedPage:
        bare = pickle.dumps(dataclasses.replace(job, selectors=None))
        seconds = (self._settings.browser.timeout + job.click_delay) * (1 + job.next_clicks)
        try:
            page: FetchedPage = await self._call(
                seconds, plugin.fetch, bare, _pickled(job.selectors)
            )
        except _WorkerLostError:
            return FetchedPage(
                self._settings.redactor.url(job.url), "crashed", "its worker was lost"
            )
        return page

    async def download(
        self, url: str, max_bytes: int, robots: RulesByOrigin | None = None
    ) -> Exchange:
        seconds = 2 * self._settings.browser.timeout
        try:
            answer: Exchange = await self._call(
                seconds, plugin.download, url, max_bytes, pickle.dumps(robots)
            )
        except _WorkerLostError:
            return Exchange.failed(Request(url), "crashed", "its worker was lost")
        return answer

    async def _call(self, seconds: float, function: Callable[..., Any], *arguments: object) -> Any:
        while not self._members:
            if self._error:
                raise self._error
            await anyio.sleep(POLL_SECONDS)
        address, member = min(self._members.items(), key=lambda m: len(m[1].calls) / m[1].tabs)
        with anyio.move_on_after(seconds + ANSWER_SECONDS) as scope, contextlib.suppress(OSError):
            member.calls.add(scope)
            try:
                return await self._run(address, function, *arguments)
            finally:
                member.calls.discard(scope)
        self._lose(address)
        raise _WorkerLostError

    async def _run(self, address: str, function: Callable[..., Any], *arguments: object) -> Any:
        answer = await self._run_anything(address, function, self._name, *arguments)
        if isinstance(answer, Exception):
            raise CrawlError(
                f"worker {address} failed ({type(answer).__name__}: {answer}); give it the same"
                f" packages as this machine, and {RESUME}"
            )
        result = pickle.loads(answer)
        if isinstance(result, YosoiError):
            raise InputError(f"worker {address} cannot load pages: {result}")
        return result

    async def _run_anything(self, address: str, function: Any, *arguments: object) -> Any:
        """What the function returned or raised. An OSError means that the worker is gone."""
        if self._client.status != "running":
            raise ConnectionError
        answers = await self._client.run(function, *arguments, workers=[address], on_error="return")
        answer = answers.get(address, ConnectionError())
        if isinstance(answer, OSError):
            raise answer
        return answer

    async def _addresses(self) -> list[str]:
        with anyio.move_on_after(ANSWER_SECONDS / 3), contextlib.suppress(OSError):
            if self._client.status == "running":
                return list(await self._client.nthreads())
        raise CrawlError(f"the cluster's scheduler has gone; start it, and {RESUME}")

    async def _check_version(self, address: str) -> None:
        """Asked through the standard library, since the worker may not have this package."""
        ours = theirs = pkgutil.resolve_name(VERSION)
        with anyio.move_on_after(ANSWER_SECONDS), contextlib.suppress(OSError):
            theirs = await self._run_anything(address, pkgutil.resolve_name, VERSION)
        if theirs != ours:
            has = f"version {theirs}" if isinstance(theirs, str) else "no copy"
            raise InputError(
                f"worker {address} has {has} of yosoi-browser, and this machine has version {ours};"
                f" install {ours} there, with the extra `cluster`"
            )

    async def _enlist(self, address: str) -> None:
        with anyio.move_on_after(ANSWER_SECONDS), contextlib.suppress(OSError):
            if tabs := await self._run(address, plugin.start):
                self._members[address] = _Member(tabs)

    def _lose(self, address: str) -> None:
        if member := self._members.pop(address, None):
            logger.warning("worker %s has gone; its pages are loaded again", address)
            for call in member.calls:
                call.cancel()


@lru_cache(maxsize=8)
def _pickled(selectors: CachedSelectors | None) -> bytes:
    return _by_value((selectors, REGISTERED_TYPES), selectors and selectors.contract)


def _by_value(value: object, users_code: object) -> bytes:
    """`value` pickled with the code of the user's module, which the workers do not have."""
    module = sys.modules.get(getattr(users_code, "__module__", ""))
    is_theirs = module and not module.__name__.startswith(("yosoi_browser", "pydantic"))
    if is_theirs:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(value))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"{users_code!r} cannot be sent to workers ({error}); keep open files, locks and"
            " connections out of it"
        ) from None
    finally:
        if is_theirs:
            cloudpickle.unregister_pickle_by_value(module)
