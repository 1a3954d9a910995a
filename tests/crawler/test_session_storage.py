"""What a tab keeps in `sessionStorage` reaches later pages, recordings and replays."""

import json

import pytest

import yosoi_browser as ys
from tests.browser.pages import texts
from tests.commands import run
from tests.crawler.sites import TOKEN, kept_by_the_tab, titles, titles_of

pytestmark = pytest.mark.anyio


async def test_from_the_start_page_to_every_tab_and_into_a_recording(crawl, serve, tmp_path):
    server = serve(kept_by_the_tab)
    pages, _ = await crawl(f"{server.url}/0?invited", record=tmp_path / "session")
    assert titles_of(pages) == titles(5)
    files = [path for path in (tmp_path / "session").rglob("*") if path.is_file()]
    assert not [path for path in files if TOKEN.encode() in path.read_bytes()]
    run("check", "session", cwd=tmp_path)


async def test_a_resumed_crawl_has_it_too(crawl, serve, tmp_path):
    url, out = f"{serve(kept_by_the_tab).url}/0?invited", tmp_path / "out"
    first, _ = await crawl(url, out=out, max_pages=1)
    rest, _ = await crawl(url, out=out)
    assert titles_of([*first, *rest]) == titles(5)


async def test_start_pages_share_none(crawl, serve):
    server = serve(kept_by_the_tab)
    urls = [f"{server.url}/0?invited", f"{server.url}/1"]
    pages, _ = await crawl(urls, max_depth=0, concurrency=1)
    assert titles_of(pages) == ["Item 0"]


async def test_from_a_storage_state(serve, tmp_path):
    server = serve(kept_by_the_tab)
    origin = {"origin": server.url, "sessionStorage": [{"name": "access_token", "value": TOKEN}]}
    (tmp_path / "login.json").write_text(json.dumps({"origins": [origin]}))
    async with ys.Browser(storage_state=tmp_path / "login.json", concurrency=1) as browser:
        for number in (1, 2):
            capture = await browser.capture(f"{server.url}/{number}")
            assert texts(capture, "h1") == [f"Item {number}"]
