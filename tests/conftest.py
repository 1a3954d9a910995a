import compileall
import contextlib
import gc
import os
import shlex
import signal
from pathlib import Path

import pytest

import yosoi_browser
from tests.servers import Server

CLOSED_NETWORK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"

# Through the environment, so that it also reaches the commands and workers that tests start.
os.environ["YOSOI_BROWSER_ARGS"] = shlex.quote(CLOSED_NETWORK)
# A shell's background job ignores Ctrl-C, and so would the commands that tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure(config):
    """Hundreds of commands and Playwright drivers start, and each would compile its code again."""
    if hasattr(config, "workerinput"):
        return
    # Many containers set PYTHONDONTWRITEBYTECODE, under which no import leaves bytecode.
    compileall.compile_dir(Path(yosoi_browser.__file__).parent, quiet=2)
    if cache := getattr(config, "cache", None):
        os.environ.setdefault("NODE_COMPILE_CACHE", str(cache.mkdir("node")))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """pytest-playwright leaves an event loop running, after which no anyio test can start."""
    items.sort(key=lambda item: "playwright" in getattr(item, "fixturenames", ()))


def pytest_collection_finish():
    """Or each full collection of garbage would walk all that is imported, and every test."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def private_folder(tmp_path_factory):
    """Crawls keep their tokens in the user's state folder, and tests must not."""
    folder = os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("private"))
    return Path(folder)


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    from yosoi_browser.browser.process.locate import find_browser

    return {
        **browser_type_launch_args,
        "executable_path": str(find_browser().path),
        "args": [CLOSED_NETWORK],
    }


@pytest.fixture
def serve():
    """`serve(routes)` starts a `Server` that stops with the test."""
    with contextlib.ExitStack() as stack:
        yield lambda routes: stack.enter_context(Server(routes))


@pytest.fixture
def state(tmp_path):
    from tests.pipeline.pages import State

    return State(tmp_path / ".yosoi")
