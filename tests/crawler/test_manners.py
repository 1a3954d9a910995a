import contextlib
import gc
import itertools
import threading

import anyio
import psutil
import pytest

import yosoi_browser as ys
from tests.crawler.sites import Item, asked, catalogue, item, page, titles, titles_of
from tests.servers import Reply
from yosoi_browser.crawler.politeness.pacing import Pacer
from yosoi_browser.crawler.politeness.ramp import Ramp

pytestmark = pytest.mark.anyio

WALL = page("<h1>Sign in</h1><form><input name=u><input type=password><button>Sign in</button>")


def gaps(server):
    times = [request.at for request in server.requests if request.path.startswith("/item")]
    return [later - earlier for earlier, later in itertools.pairwise(times)]


async def test_robots_rules_and_crawl_delay(serve, crawl):
    routes = catalogue(4) | {"/item/1": Reply(status=302, headers={"Location": "/item/3"})}
    server = serve(routes | {"/robots.txt": "User-agent: *\nDisallow: /item/3\nCrawl-delay: 0.3"})
    pages, summary = await crawl(server.url)
    assert (titles_of(pages), summary.skips) == (["Item 0", "Item 2"], {"robots": 2})
    assert "/item/3" not in asked(server)
    assert min(gaps(server)) >= 0.3


@pytest.mark.parametrize("robots", ["User-agent: *\nDisallow: /", Reply(status=500)])
async def test_a_forbidden_site_is_an_error_with_a_way_out(serve, crawl, robots):
    server = serve(catalogue(1) | {"/robots.txt": robots})
    with pytest.raises(ys.CrawlError, match=r"no page.*robots.txt.*--ignore-robots"):
        await crawl(server.url)
    assert asked(server) == []
    pages, _ = await crawl(server.url, ignore_robots=True)
    assert titles_of(pages) == titles(1)


async def test_robots_rules_that_only_the_browser_can_reach(serve, crawl):
    def robots(request):
        if "Sec-Fetch-Mode" not in request.headers:
            raise ConnectionError
        return "User-agent: *\nDisallow: /item/1"

    pages, _ = await crawl(serve(catalogue(2) | {"/robots.txt": robots}).url)
    assert titles_of(pages) == titles(1)


async def test_a_page_that_keeps_killing_the_browser_is_given_up(serve, crawl):
    before = set(psutil.Process().children(recursive=True))

    def kill_the_browser_and_its_driver(_):
        for process in set(psutil.Process().children(recursive=True)) - before:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()

    server = serve(catalogue(5) | {"/item/4": kill_the_browser_and_its_driver})
    pages, summary = await crawl(server.url)
    assert (titles_of(pages), summary.failures) == (titles(4), {"crashed": 1})
    gc.collect()  # an error that nothing has read is reported now, and fails the test


async def test_a_throttle_pauses_the_host_and_retries_are_bounded(serve, crawl):
    answers = [Reply("slow down", 429, {"Retry-After": "1"}), item(0)]
    routes = {"/item/0": lambda _: answers.pop(0), "/item/2": Reply("broken", 500)}
    server = serve(catalogue(3) | routes)
    pages, summary = await crawl(server.url, concurrency=1)
    assert titles_of(pages) == titles(2)
    assert gaps(server)[0] >= 1
    assert summary.retries == {"http_429": 1, "http_500": 2}
    assert summary.failures == {"http_500": 1}


async def test_a_page_whose_call_failed_is_loaded_again(serve, crawl):
    show = "fetch('/api').then(it => it.text()).then(it => document.querySelector('h1').append(it))"
    answers = [Reply("", 500), " in stock"]
    server = serve({"/": f"{item(0)}<script>{show}</script>", "/api": lambda _: answers.pop(0)})
    pages, summary = await crawl(server.url)
    assert titles_of(pages) == ["Item 0 in stock"]
    assert (summary.retries, summary.doubts) == ({"request_failed": 1}, {})


async def test_a_call_that_always_fails_costs_few_loads_and_is_said_so(serve, crawl):
    items = {f"/item/{n}": item(n) + "<script>fetch('/api')</script>" for n in range(6)}
    server = serve(catalogue(6) | items | {"/api": Reply("", 502)})
    pages, summary = await crawl(server.url)
    assert titles_of(pages) == titles(6)
    assert (summary.retries, summary.doubts) == ({"request_failed": 3}, {"partial": 6})


async def test_a_very_long_pause_stops_the_crawl_and_loses_nothing(serve, crawl, tmp_path):
    server = serve(catalogue(3) | {"/item/1": Reply("later", 503, {"Retry-After": "86400"})})
    with pytest.raises(ys.CrawlError, match="long pause"):
        await crawl(server.url, out=tmp_path / "out")
    server.routes = catalogue(3)
    _, summary = await crawl(server.url, out=tmp_path / "out")
    assert (summary.records, summary.failures) == (3, {})


async def test_a_slow_host_does_not_starve_another(serve, tmp_path):
    released = threading.Event()
    slow = serve(lambda request: "item" in request.path and released.wait(60) and item("slow"))
    slow.routes["/robots.txt"] = ""
    chain = serve({f"/item/{n}": item(n, f"/item/{min(n + 1, 4)}") for n in range(5)})
    urls = [*(f"{slow.url}/item/{n}" for n in range(6)), f"{chain.url}/item/0"]
    try:
        async with ys.crawl(urls, Item, state_dir=tmp_path, concurrency=3) as pages:
            assert titles_of([await anext(pages) for _ in range(5)]) == titles(5)
    finally:
        released.set()


async def test_the_limit_for_one_host():
    pacer, at_once = Pacer(ys.CrawlOptions(per_host=2), lambda: 8), []
    host = pacer.host_of("http://localhost/")

    async def fetch():
        async with pacer.turn(host):
            at_once.append(host.fetching)
            await anyio.sleep(0.01)

    async with anyio.create_task_group() as tasks:
        for _ in range(9):
            tasks.start_soon(fetch)
    assert (len(at_once), max(at_once)) == (9, 2)
    assert (host.spacing, pacer.host_of("https://remote.test/").spacing) == (0, 0.25)


@pytest.mark.parametrize(("parts_neighbours", "order"), [(False, "a2 b1"), (True, "b1 a2")])
async def test_which_url_follows_the_last(parts_neighbours, order):
    pacer, turns = Pacer(ys.CrawlOptions(per_host=1), lambda: 8), []
    host = pacer.host_of("http://localhost/")
    host.parts_neighbours = parts_neighbours

    async def fetch(name):
        async with pacer.turn(host, f"http://localhost/{name}"):
            turns.append(name)
            await anyio.wait_all_tasks_blocked()

    async with anyio.create_task_group() as tasks:
        for name in ("a1", "a2", "b1"):
            tasks.start_soon(fetch, name)
    assert turns == ["a1", *order.split()]


@pytest.mark.parametrize(
    ("idle_cores", "is_full", "seconds", "places"),
    [(0.1, True, 5, 2), (0.1, True, 40, 3), (1.8, True, 2, 4), (1.8, False, 40, 2)],
    ids=["busy cores", "busy for long", "idle cores", "nothing waits"],
)
def test_tabs_are_added_when_they_would_help(idle_cores, is_full, seconds, places):
    now = 0
    ramp = Ramp(2, clock=lambda: now, idle=lambda: now * idle_cores)
    while now < seconds:
        ramp.note(is_full=is_full)
        now += 1
    assert ramp.places == places


async def test_a_lost_session_stops_the_crawl_and_it_resumes(serve, crawl, tmp_path):
    to_login = Reply(status=302, headers={"Location": "/login"})
    walls = {f"/item/{n}": to_login for n in range(2, 15)}
    robots = "User-agent: *\nDisallow: /login"
    server = serve(catalogue(15) | walls | {"/login": WALL, "/robots.txt": robots})
    with pytest.raises(ys.CrawlError, match="login wall"):
        await crawl(server.url, out=tmp_path / "out")
    assert "/item/14" not in asked(server)
    server.routes = catalogue(15)
    _, summary = await crawl(server.url, out=tmp_path / "out")
    assert (summary.records, summary.failures) == (15, {})
