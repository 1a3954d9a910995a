"""Sitemaps as sites serve them."""

import gzip
import random
import tracemalloc

import pytest

from tests.crawler.sites import asked, catalogue, page, titles, titles_of
from tests.servers import Reply
from yosoi_browser.crawler.frontier import seeding, sitemaps
from yosoi_browser.crawler.frontier.sitemaps import parse_sitemap

PAGES = ["http://h/é?id=1&copy=2", "http://h/p?id=2&c=3"]


def urlset(*urls, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return f"<{root}>{entries}</{root}>"


FIRST, SECOND = (url.replace("&", "&amp;") for url in PAGES)
XML = urlset(FIRST, SECOND)
FORMS = {
    "bare ampersand": urlset(PAGES[0], SECOND),
    "html entity": urlset(f"{FIRST}&nbsp;", SECOND),
    "slips elsewhere": XML.replace("<url>", "<url><title>Q & A <b>\x01 1 < 2</title>"),
    "comment": XML.replace("<url>", "<!-- <url><loc>http://h/x</loc></url> --><url>"),
    "image": XML.replace("<url>", "<url><i:image><i:loc>http://h/i</i:loc></i:image>"),
    "prefix": XML.replace("<", "<s:").replace("<s:/", "</s:"),
    "php warning": f"<br /><b>Warning</b>: x in <b>a.php</b><br />\n<?xml version='1.0'?>{XML}",
    "false utf-16": f'<?xml version="1.0" encoding="UTF-16"?>{XML}',
    "utf-16": XML.encode("utf-16"),
    "latin-1": f'<?xml version="1.0" encoding="ISO-8859-1"?>{XML}'.encode("latin-1"),
    "gzipped twice": gzip.compress(gzip.compress(XML.encode())),
    "two members": gzip.compress(XML[:50].encode()) + gzip.compress(XML[50:].encode()),
    "text": "\r\n".join(["# pages, see http://h/about", *PAGES]),
    "rss": "<rss><channel><link>http://h/</link><image><url>http://h/i</url></image>"
    f"<item><link>{FIRST}</link></item><item><link><![CDATA[{PAGES[1]}]]></link></item></rss>",
    "atom": f"<feed><link href='http://h/'/><entry><link rel='edit' href='/e'/>"
    f"<link href='{FIRST}'/></entry>"
    f"<entry><source><link href='/s'/></source><link href='{SECOND}'/></entry></feed>",
}


def as_bytes(form):
    return form if isinstance(form, bytes) else form.encode()


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_pages(name):
    assert parse_sitemap(as_bytes(FORMS[name])) == sitemaps.Sitemap(PAGES)


def test_a_listed_url_keeps_its_space():
    assert parse_sitemap(b"http://h/a b\nhttp://h/c").pages == ["http://h/a b", "http://h/c"]


def test_unpacking_is_capped_and_gives_no_half_url(monkeypatch):
    monkeypatch.setattr(sitemaps, "MAX_BYTES", 1000)
    packed = gzip.compress(gzip.compress(b"http://h/whole\n" * 1_000_000))
    tracemalloc.start()
    sitemap = parse_sitemap(packed)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (set(sitemap.pages), sitemap.is_cut) == ({"http://h/whole"}, True)
    assert peak < 2_000_000


SLIPS = ["&", "&#0;", "&#99999999999;", "&x;", "<", ">", "</url>", "<url>", "<loc>", "</loc>", "\0"]


def mutated(chance):
    data = bytearray(as_bytes(chance.choice(list(FORMS.values()))))
    for _ in range(chance.randint(1, 6)):
        at = chance.randrange(len(data) + 1)
        piece = chance.choice([*SLIPS, "<!--", "<![CDATA[", chance.randbytes(3)])
        data[at : at + chance.randrange(9)] = as_bytes(piece)
    return bytes(data)


def test_any_bytes_give_a_result():
    chance = random.Random(1)
    for _ in range(2000):
        sitemap = parse_sitemap(mutated(chance))
        assert all(url and url == url.strip() for url in sitemap.pages + sitemap.sitemaps)


def test_a_damaged_entry_costs_only_itself():
    chance = random.Random(2)
    for _ in range(1000):
        entry = "<url><loc>http://h/damaged</loc></url>"
        at = chance.randrange(len(entry))
        entry = entry[:at] + chance.choice(SLIPS) + entry[at + chance.randrange(9) :]
        pages = parse_sitemap(XML.replace("</url>", f"</url>{entry}", 1).encode()).pages
        assert [pages[0], pages[-1]] == PAGES, entry


@pytest.mark.anyio
@pytest.mark.parametrize("target", ["/sitemap.xml?page=2", "/export?kind=map"])
async def test_a_sitemap_at_any_url_with_a_bad_entry(serve, crawl, caplog, target):
    server = serve(catalogue(2))
    listed = urlset("/item/0", "//[site]/x", f"{server.url}/item/1")
    reply = Reply(listed, headers={"Content-Type": "application/xml"})
    server.routes[target.partition("?")[0]] = lambda request: reply if request.query else None
    pages, _ = await crawl(server.url + target, sitemap=True)
    assert titles_of(pages) == titles(2)
    assert "1 of the entries" in caplog.text


@pytest.mark.anyio
async def test_the_budget_bounds_the_reading_and_limits_are_said(serve, crawl, caplog, monkeypatch):
    index = urlset(*(f"/maps/{n}" for n in range(5)), root="sitemapindex", entry="sitemap")
    many = urlset(*(f"/shop/{n}" for n in range(1200)))
    server = serve({"/": page(), "/sitemap.xml": index, "*": many, "/robots.txt": ""})
    await crawl(server.url, None, sitemap=True, max_pages=1, include=["/blog/"])
    assert asked(server) == ["/"]
    monkeypatch.setattr(seeding, "MAX_SITEMAPS", 3)
    _, summary = await crawl(server.url, None, sitemap=True, max_pages=2, include=["/blog/"])
    assert summary.skips == {"not_included": 1000}
    assert "3 sitemap(s)" in caplog.text
    assert "1400 more URLs" in caplog.text
