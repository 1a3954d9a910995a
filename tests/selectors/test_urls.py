import itertools

import pytest

import yosoi_browser as ys
from tests.servers import Reply
from yosoi_browser.net.routes import Route
from yosoi_browser.net.urls import canonical_url, domain_of, join_url, parse_url
from yosoi_browser.page.dom import Document


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.com/x", "https://example.com/x"),
        (" //example.com ", "https://example.com"),
        ("localhost:8000/#a", "http://localhost:8000/#a"),
        ("127.0.0.1/x", "http://127.0.0.1/x"),
        ("HTTP://Example.com/A", "HTTP://Example.com/A"),
        ("उदाहरण.भारत/x", "https://उदाहरण.भारत/x"),
        ("localhost:443", "https://localhost:443"),
    ],
)
def test_what_people_type(typed, url):
    assert parse_url(typed) == url


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "http://",
        "not a url",
        "ftp://u:hunter2@a.test",
        "http://a.test:port",
        "http://[x",
        "mailto:a@b.c",
        "http:/a.test",
    ],
)
def test_a_malformed_url_is_refused_without_its_secrets(typed):
    with pytest.raises(ys.InvalidUrlError) as refusal:
        parse_url(typed)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "canonical"),
    [
        ("HTTP://Shop.test:80", "http://shop.test/"),
        (
            "https://shop.test/A b/%7e%2f?b=1&utm_source=x&a=2#top",
            "https://shop.test/A%20b/~%2F?b=1&a=2",
        ),
        ("https://shop.test/#/x?y=1", "https://shop.test/#/x?y=1"),
        ("https://faß.de/a/../b\\c", "https://xn--fa-hia.de/b/c"),
        ("https://bücher.test/#!/x", "https://xn--bcher-kva.test/#!/x"),
    ],
)
def test_one_spelling_for_each_page(url, canonical):
    assert canonical_url(url) == canonical == canonical_url(canonical)


def test_links_resolve_as_against_the_whole_url():
    paths = ["", "/", "/a", "/a/", "/a/b.html", "/a/b?c=/d/", "/a/b#/c/d", "/a//b", "/a/b;c/d"]
    links = ["", ".", "..", "x", "x/y", "./x", "../x", "x?y#z", "?x", "#x", "/x", "//h/x", "tel:1"]
    for path, link in itertools.product(paths, links):
        url = f"http://shop.test{path}"
        assert Document("<p>", url).absolute(link) == join_url(url, link)


@pytest.mark.anyio
@pytest.mark.parametrize("encoding", ["utf-8", "windows-1251"])
async def test_links_lead_where_the_browser_goes(serve, encoding):
    links = [
        "f",
        "..\\g",
        "?",
        "?q=чай",
        "чай/?q=&#233;#ж",
        "http://fa&szlig;.de/",
        "//h.test/a/../b c",
    ]
    html = "".join(f'<a href="{link}">x</a>' for link in links)
    site = serve(
        {
            "*": Reply(
                html.encode(encoding), headers={"Content-Type": f"text/html; charset={encoding}"}
            )
        }
    )
    async with ys.Browser() as browser, browser.tab() as tab:
        capture = await tab.load(f"{site.url}/d//e/?old=1")
        assert capture.links == await tab.page.evaluate("[...document.links].map(a => a.href)")
    assert capture.links[0] == f"{site.url}/d//e/f"


def test_a_route_covers_and_joins_others():
    kettle = Route.of("http://a.test/shop/kettle?sort=price")
    assert (kettle.pattern, kettle.parameters) == ("/shop/kettle", {"sort"})
    assert kettle.with_slugs_open(["Kettle"]).pattern == kettle.section.pattern == "/shop/{id}"
    both = kettle.joined(Route.parse("/shop/toaster"))
    assert both.covers(kettle) and not kettle.covers(both)
    assert not Route.parse("/{id}").covers(Route.parse("/about"))


def test_domains_and_patterns():
    assert domain_of("https://WWW.shop.test:8443/x") == "shop.test:8443"
    assert Route.of("http://a.test/view/7K2oozrKhxe0KFlgQnVSWV").pattern == "/view/{id}"
    assert (
        Route.of("http://a.test/v2/getUserProfile#/runs/12?x").pattern
        == "/v2/getUserProfile/#/runs/{id}"
    )
