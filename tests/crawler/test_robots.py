"""robots.txt as RFC 9309 has it, and the name by which a site can address us."""

import pytest

import yosoi_browser as ys
from tests.crawler.sites import asked, catalogue, item, page, titles, titles_of
from tests.servers import Reply
from yosoi_browser.crawler.politeness.robots import MAX_BYTES, RobotsRules

pytestmark = pytest.mark.anyio
PRIVATE = "User-agent: *\nDisallow: /private"


def redirect(to):
    return Reply(status=302, headers={"Location": to})


@pytest.mark.parametrize(
    "body",
    [
        f"User-agent: yosoi\nAllow: /\n{PRIVATE}".encode(),
        f"User-agent: yosoi-browser-pro\nAllow: /\n{PRIVATE}".encode(),
        b"User-agent: *\nDisallow: /\nUser-agent: Yosoi-Browser/0.1\nDisallow: /private",
        b"User-agent: *\nNoindex: /x\nUser-agent: other\nDisallow: /private",
        b"User-agent: *\nCrawl-delay: 0\nUser-agent: other\nDisallow: /private",
        f"User-agent: other\nCrawl-delay: 9\n{PRIVATE}".encode(),
        PRIVATE.encode("utf-16"),
        PRIVATE.encode().ljust(MAX_BYTES - len("\nDisallow: /")) + b"\nDisallow: /later",
    ],
    ids=range(8),
)
def test_the_group_and_lines_that_apply(body):
    rules = RobotsRules.from_answer(200, body)
    assert (rules.allows("http://h/a"), rules.allows("http://h/private")) == (True, False)
    assert rules.delay == 0


def test_a_proxys_refusal_leaves_the_rules_unknown():
    assert RobotsRules.from_answer(407, b"") is None


async def test_rules_bind_a_redirect_to_another_origin_but_no_frame(serve, crawl):
    other = serve({"/robots.txt": PRIVATE, "*": item(0)})
    down = serve({"/robots.txt": Reply(status=500), "*": item(1)})
    routes = {
        "/a": redirect(f"{other.url}/private/x"),
        "/b": redirect(f"{other.url}/private/x.pdf"),
        "/c": page(f"<script>location = '{other.url}/private/y'</script>"),
        "/d": redirect(down.url),
    }
    home = page(f"<iframe src={other.url}/private/frame></iframe>", *routes)
    _, summary = await crawl(serve(routes | {"/": home}).url, None)
    assert (asked(other), asked(down)) == (["/private/frame"], [])
    assert (summary.skips, summary.failures) == ({"robots": 3}, {"robots_unreachable": 1})


async def test_rules_bind_sitemaps_and_their_redirects(serve, crawl, caplog):
    other = serve({"/robots.txt": PRIVATE})
    named = "".join(f"\nSitemap: /{name}.xml" for name in ("private/a", "b", "c"))
    server = serve(catalogue(1) | {"/": page(), "/robots.txt": PRIVATE + named})
    server.routes["/b.xml"] = redirect(f"{other.url}/private/b.xml")
    server.routes["/c.xml"] = redirect(f"{other.url}/c.txt")
    other.routes["/c.txt"] = f"{server.url}/item/0"
    pages, _ = await crawl(server.url, sitemap=True)
    assert titles_of(pages) == titles(1)
    assert asked(server, "/private") == asked(other, "/private") == []
    assert "robots.txt disallows it" in caplog.text


async def test_rules_are_fetched_with_the_start_urls_password(serve, crawl):
    routes = {"/robots.txt": PRIVATE, "/": item(0, "/private/x")}
    server = serve(
        lambda it: routes.get(it.path) if "Authorization" in it.headers else Reply(status=401)
    )
    _, summary = await crawl(server.url.replace("//", "//ann:hunter2hunter2@"))
    assert (asked(server), summary.skips) == (["/"], {"robots": 1})


async def test_a_days_crawl_delay_is_not_waited_for(serve, crawl):
    server = serve(catalogue(1) | {"/robots.txt": "User-agent: *\nCrawl-delay: 86400"})
    with pytest.raises(ys.CrawlError, match="long pause"):
        await crawl(server.url)
    assert asked(server) == []


@pytest.mark.parametrize("own", [None, "Mine/1"])
async def test_the_token_is_in_the_header_and_not_in_the_page(serve, crawl, own):
    api = serve({"*": Reply({}, headers={"Access-Control-Allow-Origin": "*"})})
    script = f"""<h1 class=item id=shown></h1><script>
        fetch("{api.url}/data").then(() => shown.textContent = navigator.userAgent)</script>"""
    server = serve({"/": redirect("/home"), "/home": page(script)})
    pages, _ = await crawl(server.url, user_agent=own)
    (seen,) = titles_of(pages)
    requests = server.requests + api.requests
    sent = {it.path: it.headers["User-Agent"] for it in requests if "icon" not in it.path}
    paths = ("/robots.txt", "/", "/home", "/data")
    assert sent == dict.fromkeys(paths, own or f"{seen} yosoi-browser")
    assert [request.method for request in api.requests] == ["GET"]


async def test_rel_is_a_set_of_words_also_in_the_link_header(serve, crawl):
    head = '<link rel="Next" href=/item/0><link rel="next nofollow" href=/item/1>'
    link = '</item/3>; rel=help; title="a, b; rel=next", </item/2>; REL="last next"'
    server = serve(catalogue(4) | {"/": Reply(page(head), headers={"Link": link})})
    pages, _ = await crawl(server.url)
    assert titles_of(pages) == titles(3)
