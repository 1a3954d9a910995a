import contextlib
import subprocess
import sys

import anyio
import psutil
import pytest

import yosoi_browser as ys
from tests.browser.pages import NEVER, page, texts
from tests.servers import Reply

pytestmark = pytest.mark.anyio


def is_part(process, part):
    with contextlib.suppress(psutil.Error):
        command = " ".join(process.cmdline())
        return {
            "driver": "run-driver" in command,
            "browser": "--remote-debugging-pipe" in command and "--type=" not in command,
            "renderer": "--type=renderer" in command,
        }[part]
    return False


async def wait_until_gone(processes):
    def is_running(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    with anyio.fail_after(60):
        while any(map(is_running, processes)):
            await anyio.sleep(0.05)


async def capture_all(browser, urls):
    results = {}

    async def capture(url):
        try:
            results[url] = await browser.capture(url)
        except ys.CaptureError as error:
            results[url] = error

    async with anyio.create_task_group() as tasks:
        for url in urls:
            tasks.start_soon(capture, url)
    return [results[url] for url in urls]


@pytest.mark.parametrize("part", ["renderer", "browser", "driver"])
async def test_pages_survive_a_crash_with_their_cookies(serve, part):
    started = []

    def answer(request):
        if not started:
            started.extend(psutil.Process().children(recursive=True))
            for process in [each for each in started if is_part(each, part)]:
                process.kill()
        return request.headers["Cookie"]

    site = serve(
        {
            "/in": Reply(page(), headers={"Set-Cookie": "who=Ada"}),
            "/api": answer,
            "*": page("get('/api').then(show)"),
        }
    )
    async with ys.Browser(concurrency=3) as browser:
        await browser.capture(site.url + "/in")
        captures = await capture_all(browser, [f"{site.url}/{number}" for number in range(4)])
        running = psutil.Process().children(recursive=True)
        assert sum(is_part(process, "driver") for process in running) == 1
    assert [texts(capture, "#late") for capture in captures] == [["who=Ada"]] * 4
    await wait_until_gone([each for each in started + running if is_part(each, "browser")])


@pytest.mark.parametrize("args", [(), ("--process-per-site",)])
async def test_an_endless_script_costs_one_page(serve, args):
    site = serve(
        {
            "/endless": page("get('/wait').then(() => { for (;;); })"),
            "/wait": Reply("", delay=0.3),
            "/slow": Reply("the answer", delay=1),
            "/silent": NEVER,
            "*": page("get('/slow').then(show)"),
        }
    )
    async with ys.Browser(timeout=5, args=args, concurrency=3) as browser:
        await capture_all(browser, [site.url + "/slow"] * 3)  # the tabs are open beforehand
        paths = ("/endless", "/silent", "/a", "/b")
        endless, silent, *others = await capture_all(browser, [site.url + path for path in paths])
    assert (endless.reason, silent.reason) == ("timeout", "timeout")
    assert [each for each in others if isinstance(each, Exception)] == []
    assert [texts(capture, "#late") for capture in others] == [["the answer"]] * 2


async def test_tabs_and_browsers_are_recycled_and_keep_their_state(serve, monkeypatch):
    monkeypatch.setattr("yosoi_browser.browser.pool.PAGES_PER_TAB", 2)
    monkeypatch.setattr("yosoi_browser.browser.pool.PAGES_PER_BROWSER", 3)
    site = serve({"/": page("show(localStorage.n = +(localStorage.n ?? 0) + 1)")})
    drivers = set()
    async with ys.Browser(concurrency=1) as browser:
        for number in range(1, 6):
            assert texts(await browser.capture(site.url), "#late") == [str(number)]
            [driver] = [it for it in psutil.Process().children() if is_part(it, "driver")]
            drivers.add(driver)
    assert len(drivers) == 2


async def test_no_process_outlives_a_killed_command(serve):
    site = serve({"/": page("fetch('/now'); setTimeout(() => { for (;;); }, 50)")})
    program = "import sys, yosoi_browser as ys; ys.capture_sync(sys.argv[1])"
    with subprocess.Popen([sys.executable, "-c", program, site.url]) as command:
        with anyio.fail_after(60):
            while len(site.requests) < 2:
                await anyio.sleep(0.05)
        family = psutil.Process(command.pid).children(recursive=True)
        command.kill()
    assert any(is_part(process, "renderer") for process in family)
    await wait_until_gone(family)
