"""Reaching a Dask cluster, or starting one on this machine."""

import contextlib
import dataclasses
import logging
import os
from collections.abc import AsyncIterator
from multiprocessing import resource_tracker
from typing import Any

import anyio
import dask.config
from dask.utils import parse_timedelta
from distributed import Client, LocalCluster

from yosoi_browser.browser.options import default_concurrency
from yosoi_browser.browser.site_data.storage_state import read_storage_state
from yosoi_browser.crawler.cluster import plugin
from yosoi_browser.crawler.jobs import WorkerSettings
from yosoi_browser.errors import InputError

CONNECT_SECONDS = 10
CONNECT_SETTING = "distributed.comm.timeouts.connect"
CLOSING_SECONDS = 15
LEAST_TABS_OF_A_LOCAL_WORKER = 2


def portable_settings(settings: WorkerSettings, workers: int | None) -> WorkerSettings:
    """Workers share no disk with us, but local ones share our cores."""
    browser = settings.browser
    browser = dataclasses.replace(browser, storage_state=read_storage_state(browser.storage_state))
    if workers and browser.concurrency is None:
        tabs = max(LEAST_TABS_OF_A_LOCAL_WORKER, default_concurrency() // workers)
        browser = dataclasses.replace(browser, concurrency=tabs)
    return dataclasses.replace(settings, browser=browser)


@contextlib.asynccontextmanager
async def connect(address: str | None, workers: int | None) -> AsyncIterator[Client]:
    """Dask's own configuration applies, and with it its TLS settings."""
    opened: list[Any] = []
    try:
        if address is None:
            opened.append(_local_cluster(workers))
            await opened[0]
        try:
            opened.append(_client(address or opened[0]))
            await opened[-1]
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            cause = str(error.__cause__ or error).partition("\n")[0]
            raise InputError(
                f"cannot reach a Dask scheduler at {address} ({cause}); start one with"
                " `dask scheduler`, and check the address and Dask's TLS settings"
            ) from None
        yield opened[-1]
    finally:
        for part in reversed(opened):
            with anyio.move_on_after(CLOSING_SECONDS, shield=True), contextlib.suppress(OSError):
                await part.close()


def _client(target: Any) -> Any:
    seconds = min(CONNECT_SECONDS, parse_timedelta(dask.config.get(CONNECT_SETTING)))
    client: Any = Client  # Dask has no annotations here
    return client(target, asynchronous=True, timeout=seconds, set_as_default=False)


def _local_cluster(workers: int | None) -> Any:
    encrypts = dask.config.get("distributed.comm.require-encryption", False)
    _start_a_quiet_resource_tracker()
    cluster: Any = LocalCluster
    return cluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        protocol="tls" if encrypts else "tcp",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        memory_limit=0,
        preload=[plugin.__name__],
        silence_logs=logging.CRITICAL,
        asynchronous=True,
    )


def _start_a_quiet_resource_tracker() -> None:
    """It is the process that tidies up after a kill, and would warn of having had to."""
    if os.name != "posix":
        return
    before = os.environ.get("PYTHONWARNINGS", "")
    os.environ["PYTHONWARNINGS"] = "ignore"
    try:
        resource_tracker.ensure_running()
    finally:
        os.environ["PYTHONWARNINGS"] = before
