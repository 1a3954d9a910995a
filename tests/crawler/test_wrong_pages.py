import pytest

import yosoi_browser as ys
from tests.crawler.sites import asked, page, titles, titles_of
from tests.servers import Reply

pytestmark = pytest.mark.anyio
NOTICE = page("<div class=box><h1>Tutarudi hivi karibuni</h1><p>Zaidi ya <b>$50.00</b></p></div>")


class Lamp(ys.Contract):
    title: str = ys.Title()
    price: float | None = ys.Price()


def lamp(n, script=""):
    body = f"<h1>Item {n}</h1><p class=price>${n + 1}.50</p><button>Buy</button>"
    return page(f"<article class=lamp>{body}</article><script>{script}</script>")


def shop(serve, changes):
    """The server, and the URLs of its four items."""
    server = serve({f"/item/{n}": lamp(n) for n in range(4)} | changes)
    return server, [f"{server.url}/item/{n}" for n in range(4)]


@pytest.mark.parametrize("fast", [False, True])
async def test_one_page_at_many_urls_teaches_nothing_and_is_retried(serve, crawl, tmp_path, fast):
    server, urls = shop(serve, {"/item/1": NOTICE, "/item/3": NOTICE})
    options = {"out": tmp_path / "out", "concurrency": 1, "fast": fast}
    pages, summary = await crawl(urls, Lamp, **options)
    assert titles_of(pages) == ["Item 0", "Item 2"]
    assert (summary.failures, summary.heals) == ({"stand_in": 2}, 0)
    server.routes |= {"/item/1": lamp(1), "/item/3": lamp(3)}
    pages, summary = await crawl(urls, Lamp, retry_failed=True, **options)
    assert (titles_of(pages), summary.failures) == (["Item 1", "Item 3"], {})


async def test_a_lone_notice_and_the_home_page_are_failures(serve, tmp_path):
    changes = {
        "/item/1": page("<div><h1>Hakuna kitu</h1></div>"),
        "/item/2": Reply("", 302, {"Location": "/"}),
        "/": page("<h1>Welcome</h1>"),
    }
    result = await ys.scrape(shop(serve, changes)[1], Lamp, state_dir=tmp_path)
    assert [it.outcome for it in result.pages] == ["ok", "stand_in", "sent_home", "ok"]
    assert [record["title"] for record in result] == ["Item 0", "Item 3"]


async def test_a_redesign_and_a_refused_side_call_are_no_failures(serve, crawl):
    new = "<section><h1 class=name>Item {0}</h1><span class=cost>${0}.50</span></section>"
    changes = {f"/item/{n}": page(new.format(n)) for n in (2, 3)}
    changes |= {"/item/1": lamp(1, "fetch('/api/me')"), "/api/me": Reply({}, 401)}
    pages, summary = await crawl(shop(serve, changes)[1], Lamp, concurrency=1)
    assert (titles_of(pages), summary.failures) == (titles(4), {})


@pytest.mark.parametrize(("status", "outcome"), [(401, "session_expired"), (429, "call_failed")])
async def test_a_page_that_lacks_what_its_call_would_bring(serve, crawl, status, outcome):
    changes = {
        "/item/3": lamp(3, "document.querySelector('.price').remove(); fetch('/api')"),
        "/api": Reply({}, status, {"Retry-After": "1"}),
    }
    _, urls = shop(serve, changes)
    pages, summary = await crawl(urls, Lamp, concurrency=1)
    assert (titles_of(pages), summary.failures) == (titles(3), {outcome: 1})


async def test_a_long_pause_that_a_call_asks_for_stops_the_crawl(serve, crawl):
    changes = {"/item/1": lamp(1, "fetch('/api')"), "/api": Reply({}, 429, {"Retry-After": "9999"})}
    server, urls = shop(serve, changes)
    with pytest.raises(ys.CrawlError, match="long pause"):
        await crawl(urls, Lamp, concurrency=1)
    assert "/item/3" not in asked(server)


async def test_scrape_asks_no_more_of_a_site_that_wants_a_long_pause(serve, tmp_path):
    server, urls = shop(serve, {"/item/1": Reply("later", 429, {"Retry-After": "9999"})})
    result = await ys.scrape(urls, Lamp, state_dir=tmp_path, concurrency=1)
    assert (len(result.failures), asked(server)) == (3, ["/item/0", "/item/1"])


async def test_record_asks_again_after_a_pause(serve, tmp_path):
    answers = [Reply("later", 503, {"Retry-After": "0"}), lamp(0)]
    _, urls = shop(serve, {"/item/0": lambda _: answers.pop(0)})
    result = await ys.record(urls[0], Lamp, session=tmp_path / "session", state_dir=tmp_path)
    assert result.records == {urls[0]: [{"title": "Item 0", "price": 1.5}]}


async def test_a_chunked_answer_that_is_cut_short_is_loaded_again(serve, crawl):
    start = lamp(51).partition("2.50")[0]
    cut = Reply(iter([f"{len(start):x}\r\n{start}\r\n"]), headers={"Transfer-Encoding": "chunked"})
    answers = [cut, lamp(51)]
    _, urls = shop(serve, {"/item/0": lambda _: answers.pop(0)})
    pages, summary = await crawl(urls[0], Lamp, timeout=5)
    assert (pages[0].records[0]["price"], summary.retries) == (52.5, {"broken_off": 1})
