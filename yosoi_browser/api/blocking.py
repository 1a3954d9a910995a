"""Blocking twins of the use cases, for scripts and notebooks."""

import functools
from collections.abc import Awaitable, Callable
from typing import ParamSpec, TypeVar

from anyio.from_thread import start_blocking_portal

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def blocking(work: Callable[Arguments, Awaitable[Result]]) -> Callable[Arguments, Result]:
    """`work` runs in another thread, so it does not matter whether this one is running a loop."""

    @functools.wraps(work, assigned=("__module__", "__doc__"))
    def twin(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        async def run() -> Result:
            return await work(*arguments, **keywords)

        with start_blocking_portal() as portal:
            return portal.call(run)

    twin.__name__ = twin.__qualname__ = f"{work.__name__}_sync"
    return twin
