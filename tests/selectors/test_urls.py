import itertools
from urllib.parse import urljoin

import pytest

import yosoi_browser as ys
from yosoi_browser.net.urls import canonical_url, domain_of, parse_url, url_pattern
from yosoi_browser.page.dom import Document


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.com/x", "https://example.com/x"),
        (" //example.com ", "https://example.com"),
        ("localhost:8000/#a", "http://localhost:8000/#a"),
        ("127.0.0.1/x", "http://127.0.0.1/x"),
        ("HTTP://Example.com/A", "HTTP://Example.com/A"),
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
        assert Document("<p>", url).absolute(link) == urljoin(url, link)


def test_domains_and_patterns():
    assert domain_of("https://WWW.shop.test:8443/x") == "shop.test:8443"
    assert url_pattern("http://a.test/view/7K2oozrKhxe0KFlgQnVSWV") == "/view/{id}"
    assert (
        url_pattern("http://a.test/v2/getUserProfile#/runs/12?x")
        == "/v2/getUserProfile/#/runs/{id}"
    )
