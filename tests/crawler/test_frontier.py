"""Budgets, traps and the folder, on more pages than a browser would be worth."""

import datetime
import random
import sqlite3
import stat
from contextlib import closing
from urllib.parse import urlsplit

import anyio
import pytest

import yosoi_browser as ys
from tests.crawler.sites import (
    Item,
    Unrendered,
    catalogue,
    drain,
    item,
    lines,
    page,
    titles,
    titles_of,
    unrendered,
)
from yosoi_browser.crawler.storage.page_store import PageStore

pytestmark = pytest.mark.anyio

HOME = "http://localhost/"


def site_of(routes):
    return lambda url: routes.get(urlsplit(url).path)


def number_in(url):
    return int(url.rpartition("=")[2] if "=" in url else url.rpartition("/")[2] or 0)


def month_page(url, link):
    year, month = (2024, 1) if url == HOME else map(int, url[-7:].replace("/", "-").split("-"))
    days = [datetime.date(year, month, 15) + datetime.timedelta(step) for step in (0, -30, 30)]
    return page(f"<h1>{days[0]:%B %Y}</h1>", *(day.strftime(link) for day in days))


TRAPS = {
    "the same segment": (10, lambda url: page(url, "more/")),
    "new segments": (10, lambda url: page(url, f"{url}{len(url)}x/")),
    "a longer name": (10, lambda url: page(url, f"{url}x")),
    "two relative links": (10, lambda url: page("Always this", "a/", "b/")),
    "a counter": (30, lambda url: page(f"Page {number_in(url)}", f"?p={number_in(url) + 1}")),
    "filters": (30, lambda url: page("", *(f"?f={random.random()}" for _ in range(5)))),
    "sessions": (60, lambda url: page("", *(f"/{p}?sid={random.random()}" for p in "ab"))),
    "noise": (120, lambda url: page(random.random(), f"?p={number_in(url) + 1}")),
    "a calendar": (30, lambda url: month_page(url, "/events/%Y/%m")),
    "a calendar in the query": (30, lambda url: month_page(url, "/events?month=%Y-%m")),
}


@pytest.mark.parametrize("name", TRAPS)
async def test_a_trap_ends(tmp_path, name):
    most, site = TRAPS[name]
    pages, summary = await drain(unrendered(site, [HOME], tmp_path, max_pages=500))
    assert len(pages) <= most
    assert any(reason.startswith("trap_") for reason in summary.skips)


@pytest.mark.parametrize("link", ["/item/{}", "/?page={}"])
async def test_a_long_chain_is_no_trap(tmp_path, link):
    def site(url):
        number = number_in(url)
        return item(7 * number + 1000, *[link.format(number + 1)][: number < 149])

    pages, summary = await drain(unrendered(site, [HOME], tmp_path, Item))
    assert (len(pages), summary.records, summary.skips) == (150, 150, {})


async def test_many_items_in_a_query_are_no_trap(tmp_path):
    index = page("", *(f"/item?id={n}" for n in range(150)))
    pages, _ = await drain(
        unrendered(lambda url: index if url == HOME else item(number_in(url)), [HOME], tmp_path)
    )
    assert len(pages) == 151


async def test_the_budget_is_exact_and_a_higher_one_goes_on(tmp_path):
    site, out = site_of(catalogue(30)), tmp_path / "out"
    for budget, new, stop in ((10, 10, "max_pages"), (10, 0, "max_pages"), (31, 21, None)):
        pages, summary = await drain(
            unrendered(site, [HOME], tmp_path, Item, out=out, max_pages=budget)
        )
        assert (len(pages), summary.stopped_by, summary.queued) == (new, stop, 31 - budget)
    assert sorted(record["title"] for record in lines(out / "records.jsonl")) == titles(30)
    assert stat.S_IMODE((out / "crawl.db").stat().st_mode) == 0o600


async def test_a_greater_depth_goes_on_from_the_last(tmp_path):
    def site(url):
        return item(number_in(url), f"/item/{number_in(url) + 1}")

    for depth, new in ((0, ["Item 0"]), (2, ["Item 1", "Item 2"])):
        options = {"out": tmp_path / "out", "max_depth": depth}
        pages, summary = await drain(unrendered(site, [HOME], tmp_path, Item, **options))
        assert (titles_of(pages), summary.skips) == (new, {"max_depth": 1})


async def test_another_crawl_on_the_folder_is_refused(tmp_path):
    site, out = site_of(catalogue(2)), tmp_path / "out"
    async with unrendered(site, [HOME], tmp_path, Item, out=out) as pages:
        with pytest.raises(ys.InputError, match="another crawl is running"):
            await drain(unrendered(site, [HOME], tmp_path, Item, out=out, fresh=True))
        assert len([crawled async for crawled in pages]) == 3
    before = (out / "records.jsonl").read_bytes()
    with pytest.raises(ys.InputError, match=r"different contract.*--fresh"):
        await drain(unrendered(site, [HOME], tmp_path, None, out=out))
    with pytest.raises(ys.InputError, match="different start URLs"):
        await drain(unrendered(site, ["http://localhost:1/"], tmp_path, Item, out=out))
    assert (out / "records.jsonl").read_bytes() == before
    pages, _ = await drain(unrendered(site, [HOME], tmp_path, None, out=out, fresh=True))
    assert len(pages) == 3


async def test_a_newer_or_damaged_database_is_left_alone(tmp_path):
    site, path = site_of(catalogue(1)), tmp_path / "crawl.db"
    await drain(unrendered(site, [HOME], tmp_path, out=tmp_path))
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    for data, message in ((path.read_bytes(), "newer"), (b"nonsense" * 99, "damaged")):
        path.write_bytes(data)
        with pytest.raises(ys.StoredFileError, match=message):
            await drain(unrendered(site, [HOME], tmp_path, out=tmp_path))
        assert path.read_bytes() == data


async def test_only_the_failed_pages_are_retried(tmp_path):
    routes, out = catalogue(5), tmp_path / "out"
    missing = routes.pop("/item/3")
    _, summary = await drain(unrendered(site_of(routes), [HOME], tmp_path, Item, out=out))
    assert summary.failures == {"http_404": 1}
    routes["/item/3"] = missing
    pages, summary = await drain(
        unrendered(site_of(routes), [HOME], tmp_path, Item, out=out, retry_failed=True)
    )
    assert (titles_of(pages), summary.failures, summary.records) == (["Item 3"], {}, 5)
    assert len(lines(out / "pages.jsonl")) == 6


async def test_unique_records_in_other_formats(tmp_path):
    routes = catalogue(4) | {"/item/3": item(0)}
    options = {"out": tmp_path, "unique": "title", "formats": ["csv"]}
    _, summary = await drain(unrendered(site_of(routes), [HOME], tmp_path, Item, **options))
    assert (summary.records, summary.dropped) == (3, {"repeated": 1})
    assert len((tmp_path / "records.csv").read_text().splitlines()) == 4


async def test_a_full_disk_is_an_error_and_the_folder_resumes(tmp_path, monkeypatch):
    site, out, recount = site_of(catalogue(200)), tmp_path / "out", PageStore.recount

    def with_little_room(page_store):
        page_store._database.execute("PRAGMA max_page_count = 45")
        recount(page_store)

    with monkeypatch.context() as patch:
        patch.setattr(PageStore, "recount", with_little_room)
        with pytest.raises(ys.CrawlError, match=r"disk is full.*resume"):
            await drain(unrendered(site, [HOME], tmp_path, Item, out=out))
    await drain(unrendered(site, [HOME], tmp_path, Item, out=out))
    assert sorted(record["title"] for record in lines(out / "records.jsonl")) == titles(200)


async def test_the_crawl_waits_for_its_reader(tmp_path):
    routes, fetched = catalogue(200), []

    def site(url):
        fetched.append(url)
        return routes[urlsplit(url).path]

    async with unrendered(site, [HOME], tmp_path) as pages:
        await anext(pages)
        await anyio.sleep(0.3)
    assert len(fetched) < 20
    assert pages.summary.stopped_by == "interrupt"


async def test_an_error_in_the_block_comes_out_as_itself(tmp_path):
    with pytest.raises(KeyError):
        async with unrendered(site_of(catalogue(50)), [HOME], tmp_path) as pages:
            raise KeyError(await anext(pages))


async def test_sampling_by_template(tmp_path):
    pages, summary = await drain(
        unrendered(site_of(catalogue(50)), [HOME], tmp_path, per_template=3)
    )
    assert (len(pages), summary.skips) == (4, {"per_template": 47})


async def test_a_sample_is_the_same_in_whatever_order_pages_end(tmp_path, monkeypatch):
    shelves = {f"/shelf/{n}": [f"/item/{m}" for m in range(n, 40, 5)] for n in range(5)}
    site = catalogue(40) | {"/": page("<h2>Index</h2>", *shelves)}
    site |= {path: page("<ol class=shelf></ol>", *links) for path, links in shelves.items()}
    fetch, delays, samples = Unrendered.fetch, random.Random(0), []

    async def fetch_late(*arguments):
        await anyio.sleep(delays.random() / 20)
        return await fetch(*arguments)

    monkeypatch.setattr(Unrendered, "fetch", fetch_late)
    for _ in range(3):
        pages, _ = await drain(unrendered(site_of(site), [HOME], tmp_path, per_template=2))
        samples.append(sorted(crawled.url for crawled in pages))
    assert samples[0] == samples[1] == samples[2] and len(samples[0]) == 5


async def test_many_hosts(tmp_path):
    urls = [f"http://localhost:{port}/" for port in range(1000, 1150)]
    pages, _ = await drain(unrendered(lambda url: item(0), urls, tmp_path))
    assert sorted(crawled.url for crawled in pages) == urls
