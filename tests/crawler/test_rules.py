"""The parts of a crawl that need no browser."""

import gzip
import time
from email.utils import formatdate

import pytest

import yosoi_browser as ys
from yosoi_browser.crawler.frontier.scope import Scope
from yosoi_browser.crawler.frontier.sitemaps import parse_sitemap
from yosoi_browser.crawler.politeness import addresses
from yosoi_browser.crawler.politeness.robots import RobotsRules
from yosoi_browser.net.failed_calls import retry_after_seconds
from yosoi_browser.page.dom import Document
from yosoi_browser.page.unsafe_links import is_unsafe_url, links_marked_unsafe


@pytest.mark.parametrize(
    ("options", "url", "refusal"),
    [
        ({}, "http://www.shop.co.uk/a", None),
        ({}, "https://blog.shop.co.uk/a", "off_site"),
        ({}, "https://shop.co.uk:8443/a", "off_site"),
        ({"whole_domain": True}, "https://blog.shop.co.uk/a", None),
        ({"whole_domain": True}, "https://other.co.uk/a", "off_site"),
        ({"exclude": "/admin"}, "https://shop.co.uk/admin/x", "excluded"),
        ({"exclude": ["*.pdf"]}, "https://shop.co.uk/a.pdf", "excluded"),
        ({"exclude": ["?sort=*"]}, "https://shop.co.uk/a?sort=up", "excluded"),
        ({"exclude": ["/café"]}, "https://shop.co.uk/caf%C3%A9", "excluded"),
        ({"include": ["/p/*/reviews"]}, "https://shop.co.uk/p/1/reviews", None),
        ({"include": [r"^/p/\d+$"]}, "https://shop.co.uk/p/1", None),
        ({"include": [r"^/p/\d+$"]}, "https://shop.co.uk/p/x", "not_included"),
    ],
)
def test_scope(options, url, refusal):
    assert Scope(ys.CrawlOptions(**options), ["https://shop.co.uk/"]).refusal(url) == refusal


def test_tenants_of_one_host_are_different_sites():
    scope = Scope(ys.CrawlOptions(whole_domain=True), ["https://ann.github.io/"])
    assert scope.refusal("https://bob.github.io/") == "off_site"


@pytest.mark.parametrize(
    "options", [{"max_pages": 0}, {"delay": -1}, {"cluster": "x", "workers": 2}, {"exclude": "("}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(ys.InputError):
        Scope(ys.CrawlOptions(**options))


@pytest.mark.parametrize(
    "path",
    [
        *("/logout", "/user/log-out", "/users/sign_out", "/Logout.aspx", "/item/5/delete"),
        *("/deleteUser?id=1", "/index.php?action=delete&id=2", "/?logout=1", "/#/logout"),
        *("/konto/abmelden", "/blog/5/delete", "/blog/my-post/delete", "/blog/logout"),
        *("/delete-account", "/blog/remove-stains?id=4", "/docs/budget/delete", "/log-out"),
        *("/orders/7/remove-discount", "/payment/methods/visa/delete", "/tags/delete/3"),
    ],
)
def test_urls_that_act(path):
    assert is_unsafe_url(f"https://a.test{path}")


@pytest.mark.parametrize(
    "path",
    [
        *("/blog/how-to-delete-a-branch", "/search?q=delete", "/deleted-scenes", "/paint-remover"),
        *("/docs/Web/HTTP/Methods/DELETE", "/blog/2024/05/remove-stains", "/remove-stains/"),
        *("/reference/auth/logout", "/docs/sql/delete.html", "/commands/unsubscribe"),
    ],
)
def test_urls_that_only_mention_an_action(path):
    assert not is_unsafe_url(f"https://a.test{path}")


def test_links_that_act_by_their_label_or_method():
    html = """<a href=/x1><b>Sign out</b></a> <a href=/x2 data-method=delete>Bin</a>
        <a href=/x3 aria-label="Delete this post"></a> <a href=/fine>Delete key is stuck</a>
        <a href=/blog/remove-stains>Remove stains</a> <a href=/Methods/DELETE>DELETE</a>
        <a href=/api/set-4><code>delete</code></a>"""
    found = links_marked_unsafe(Document(html, "https://a.test/"))
    assert found == {f"https://a.test/x{n}" for n in (1, 2, 3)}


def test_robots_rules():
    text = b"\xef\xbb\xbfUser-agent: *\nDisallow: /\n\nUser-agent: Yosoi-Browser\nDisallow: /a\n"
    rules = RobotsRules.from_answer(200, text + b"Allow: /a/b$\nDisallow: /*.x\nCrawl-delay: 1.5")
    allowed = [
        path for path in ("/", "/a", "/a/b", "/a/bc", "/c.x") if rules.allows(f"http://h{path}")
    ]
    assert allowed == ["/", "/a/b"]
    assert rules.delay == 1.5


def test_what_a_robots_status_means():
    for status in (401, 403, 404, 410):
        assert RobotsRules.from_answer(status, b"User-agent: *\nDisallow: /").allows("http://h/")
    assert [RobotsRules.from_answer(status, b"") for status in (429, 500, 503)] == [None] * 3


def test_retry_after():
    assert retry_after_seconds(" 120 ") == 120
    assert 3000 < retry_after_seconds(formatdate(time.time() + 3600, usegmt=True)) <= 3600
    assert retry_after_seconds("Sun, 06 Nov 1994 08:49:37 GMT") == 0
    assert [retry_after_seconds(text) for text in (None, "soon", "-5")] == [None] * 3


def test_sitemaps_in_each_form():
    xml = b"""\n<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
        <url><loc> http://h/a?x=1&amp;y=2 </loc></url><url><loc><![CDATA[http://h/b]]></loc></url>"""
    pages = ["http://h/a?x=1&y=2", "http://h/b"]
    assert parse_sitemap(xml + b"</urlset>").pages == pages
    assert parse_sitemap(gzip.compress(xml + b"<url><lo")).pages == pages
    assert parse_sitemap("\r\n".join(pages).encode()).pages == pages
    index = b"<sitemapindex><sitemap><loc>http://h/s.xml</loc></sitemap></sitemapindex>"
    assert parse_sitemap(index).sitemaps == ["http://h/s.xml"]
    assert parse_sitemap(b"").pages == parse_sitemap(b"\x1f\x8bnonsense").pages == []


def test_a_sitemap_cannot_read_files(tmp_path):
    (tmp_path / "private").write_text("http://h/private")
    doctype = f'<!DOCTYPE u [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    assert (
        parse_sitemap(f"{doctype}<urlset><url><loc>&e;</loc></url></urlset>".encode()).pages == []
    )


@pytest.mark.anyio
async def test_private_addresses(monkeypatch):
    async def resolve(host):
        return {"inside.test": ["8.8.8.8", "10.0.0.1"], "outside.test": ["8.8.8.8"]}.get(host, [])

    monkeypatch.setattr(addresses, "resolve", resolve)
    private = [
        "localhost",
        "0x7f.1",
        "2130706433",
        "192.168.0.1",
        "[::ffff:10.0.0.1]",
        "inside.test",
    ]
    for host in [*private, "outside.test", "unknown.test", "8.8.8.8"]:
        assert await addresses.is_private(f"http://{host}/") is (host in private), host
