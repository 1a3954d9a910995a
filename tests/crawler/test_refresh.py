"""`--refresh`: what it reports, what it keeps, and which pages it need not load."""

import contextlib
import sqlite3
import zlib
from datetime import UTC, datetime
from pathlib import Path

import pytest

import yosoi_browser as ys
from tests.crawler.sites import (
    Item,
    drain,
    item,
    lines,
    page,
    run_command,
    start_command,
    unrendered,
    wait_until,
)
from tests.differences.shops import Row, Shop
from tests.servers import Reply

pytestmark = pytest.mark.anyio


@pytest.fixture
async def shop(out):
    shop = Shop()
    await shop.crawl(out, formats="csv")
    return shop


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def changes(out):
    return sorted((line["change"], line["key"]) for line in lines(out / "changes.jsonl"))


def prices(out):
    return {record["title"]: record["price"] for record in lines(out / "records.jsonl")}


async def test_a_refresh_writes_the_changes_and_replaces_the_files(shop, out):
    shop.prices |= {1: 15, 7: 10}
    del shop.prices[2]
    summary = await shop.crawl(out, refresh=True)
    assert changes(out) == [("added", "/item/7"), ("changed", "/item/1"), ("removed", "/item/2")]
    assert summary.changes == {"added": 1, "changed": 1, "removed": 1}
    assert prices(out) == {f"Item {number}": price for number, price in shop.prices.items()}
    assert "Item 7" in (out / "records.csv").read_text()
    assert all(path.parent == out and path.exists() for path in summary.files)
    *_, (name, moment) = lines(out / "records.jsonl")[0].items()
    assert name == "_fetched_at"
    assert datetime.fromisoformat(moment) <= datetime.now(UTC)
    await shop.crawl(out, refresh=True)
    assert changes(out) == []
    await shop.crawl(out, fresh=True)
    assert not (out / "changes.jsonl").exists()


async def test_records_behind_a_failed_page_are_kept_until_it_answers(shop, out):
    before, shop.failing = prices(out), {"/list/2", "/item/1"}
    for _ in range(2):
        await shop.crawl(out, refresh=True)
        assert (changes(out), prices(out)) == ([], before)
    shop.failing = set()
    del shop.prices[6]
    await shop.crawl(out, refresh=True)
    assert changes(out) == [("removed", "/item/6")]


async def test_a_retry_replaces_a_kept_record(shop, out):
    shop.failing, shop.prices[1] = {"/item/1"}, 15
    await shop.crawl(out, refresh=True)
    shop.failing = set()
    await shop.crawl(out, retry_failed=True)
    assert (len(lines(out / "records.jsonl")), prices(out)["Item 1"]) == (6, 15)


async def test_an_outage_or_another_contract_leaves_the_folder_as_it_was(shop, out):
    before, shop.failing = (out / "records.jsonl").read_bytes(), {"/list/1"}
    with pytest.raises(ys.CrawlError):
        await shop.crawl(out, refresh=True)
    with pytest.raises(ys.InputError, match="different contract"):
        await shop.crawl(out, Row, refresh=True)
    assert (out / "records.jsonl").read_bytes() == before
    shop.failing, shop.prices[1] = set(), 15
    await shop.crawl(out, refresh=True)
    assert changes(out) == [("changed", "/item/1")]


async def test_a_stop_while_the_files_move_loses_no_change(shop, out, monkeypatch):
    shop.prices[1], move = 15, Path.replace

    def until_the_records(source, target):
        if Path(target) == out / "records.jsonl":
            raise OSError("stopped")
        return move(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", until_the_records)
        with pytest.raises(OSError, match="stopped"):
            await shop.crawl(out, refresh=True)
    with pytest.raises(ys.StoredFileError, match="was stopped"):
        await ys.diff(out, out)
    await shop.crawl(out, refresh=True)
    assert (changes(out), prices(out)["Item 1"]) == ([("changed", "/item/1")], 15)


def test_a_killed_refresh_keeps_the_old_crawl_and_resumes(serve, tmp_path, out):
    site = {"/": page("<h1 class=item>Old</h1>", "/slow"), "/slow": page("<h1 class=item>A</h1>")}
    server = serve(site)
    command = server.url, "--field=title=h1.item", "--out=out", "--refresh"
    assert run_command(tmp_path, *command)[0] == 0
    before = (out / "records.jsonl").read_bytes()
    slow, site["/slow"] = site["/slow"], Reply(delay=100)
    site["/"] = site["/"].replace("Old", "New")
    server.requests.clear()
    with start_command(tmp_path, *command) as process:
        wait_until(lambda: any(request.path == "/slow" for request in server.requests))
        process.kill()
    assert (out / "records.jsonl").read_bytes() == before
    site["/slow"] = slow
    code, said = run_command(tmp_path, *command)
    assert (code, changes(out)) == (0, [("changed", "/")])
    assert "changes: 1 changed" in said


async def test_only_a_page_whose_every_part_is_not_modified_goes_unloaded(serve, crawl, out):
    def fetching(address):
        script = f"fetch('{address}').then(r => r.json()).then(it => name1.textContent = it.name)"
        return page(f"<h1 class=item id=name1></h1><script>{script}</script>")

    site = {
        "/": page("<h1 class=item>Home</h1>", "/plain", "/same", "/data", "/untagged", "/code"),
        "/plain": page("<h1 class=item>Plain</h1>"),
        **{f"/{name}": fetching(f"/api/{name}") for name in ("same", "data", "untagged")},
        **{f"/api/{name}": {"name": name} for name in ("same", "data", "untagged")},
        "/code": page("<h1 class=item id=name1></h1><script src=/app.js></script>"),
        "/app.js": "name1.textContent = 'code'",
    }
    whole = []

    def answer(request):
        body = site.get(request.path)
        tag = f'"{zlib.crc32(str(body).encode())}"'
        if request.headers.get("If-None-Match") == tag:
            return Reply(status=304, headers={"ETag": tag})
        whole.append(request.path)
        return body and Reply(
            body, headers={} if request.path == "/api/untagged" else {"ETag": tag}
        )

    url = serve(answer).url
    await crawl(url, Item, out=out, concurrency=1)
    site |= {f"/api/{name}": {"name": "new"} for name in ("data", "untagged")}
    site["/app.js"] = "name1.textContent = 'new'"
    whole.clear()
    _, summary = await crawl(url, Item, out=out, refresh=True)
    assert changes(out) == [("changed", path) for path in ("/code", "/data", "/untagged")]
    assert (summary.unchanged, summary.records) == (3, 6)
    assert {"/", "/plain", "/same"}.isdisjoint(whole)


async def test_a_page_that_reads_the_date_is_loaded_again(serve, crawl, out):
    html = page("<h1 class=item id=now></h1><script>now.textContent = +new Date()</script>")

    def answer(request):
        is_known = request.headers.get("If-None-Match")
        return Reply("" if is_known else html, 304 if is_known else 200, {"ETag": '"1"'})

    url = serve({"/": answer}).url
    await crawl(url, Item, out=out)
    await crawl(url, Item, out=out, refresh=True)
    assert changes(out) == [("changed", "/")]


async def test_each_change_is_told_once_also_after_a_retry_or_an_outage(shop, out):
    shop.failing, shop.prices[1], shop.prices[2] = {"/item/1"}, 15, 20
    await shop.crawl(out, refresh=True)
    await shop.crawl(out, formats="json")
    assert changes(out) == [("changed", "/item/2")]
    shop.failing = set()
    await shop.crawl(out, retry_failed=True)
    assert changes(out) == [("changed", "/item/1")]
    shop.failing = {"/list/1"}
    with pytest.raises(ys.CrawlError):
        await shop.crawl(out, refresh=True)
    assert changes(out) == []


async def test_the_users_own_table_outlives_a_refresh_and_a_fresh_start(shop, out):
    await shop.crawl(out, formats="sqlite")
    with contextlib.closing(sqlite3.connect(out / "records.sqlite")) as database:
        database.execute("CREATE TABLE notes (text)")
        shop.prices[1] = 15
        await shop.crawl(out, refresh=True)
        assert database.execute("SELECT max(price) FROM records").fetchall() == [(15,)]
        await shop.crawl(out, fresh=True)
        assert database.execute("SELECT name FROM sqlite_master").fetchall() == [("notes",)]


def watching(out, site, contract=None, **options):
    urls = [f"http://127.0.0.1:1{path}" for path in site]
    pages = dict(zip(urls, site.values(), strict=True))
    how = {"out": out, "refresh": True, "max_depth": 0} | options
    return drain(unrendered(pages.get, urls, out.parent, contract, **how))


async def test_a_url_taken_off_the_list_goes(out):
    site = {f"/item/{n}": item(n) for n in range(3)}
    await watching(out, site, Item)
    del site["/item/1"]
    await watching(out, site, Item)
    assert (changes(out), len(lines(out / "records.jsonl"))) == ([("removed", "/item/1")], 2)


async def test_one_notice_at_many_urls_replaces_nothing(out):
    site = {f"/item/{n}": item(n) for n in range(3)}
    await watching(out, site, Item)
    _, summary = await watching(out, dict.fromkeys(site, item("komt terug")), Item)
    assert (summary.losses, changes(out)) == ({"not_replaced": 1}, [])
    assert lines(out / "records.jsonl")[0]["title"] == "Item 0"


async def test_many_pages_sent_home_at_once_are_unknown(serve, crawl, out):
    server = serve({f"/item/{n}": item(n) for n in range(4)} | {"/": page("<h2>Welcome</h2>")})
    urls = [f"{server.url}/item/{n}" for n in range(4)]
    how = {"out": out, "refresh": True, "max_depth": 0, "concurrency": 1}
    await crawl(urls, **how)
    server.routes |= dict.fromkeys(["/item/2", "/item/3"], Reply("", 302, {"Location": "/"}))
    _, summary = await crawl(urls, **how)
    assert summary.losses and (changes(out), len(lines(out / "records.jsonl"))) == ([], 4)


async def test_changed_markdown_is_a_change_also_after_a_bad_night(serve, crawl, out):
    server = serve({"/": item(1, "/b"), "/b": item(2)})
    how = {"out": out, "refresh": True, "formats": "markdown", "retries": 0}
    await crawl(server.url, None, **how)
    server.routes["/b"] = Reply("Oops", 500)
    await crawl(server.url, None, **how)
    assert changes(out) == []
    server.routes["/b"] = item(2).replace("Text", "Other words")
    await crawl(server.url, None, **how)
    [change] = lines(out / "changes.jsonl")
    assert change["fields"] == {"markdown": {"old": "Text", "new": "Other words"}}


async def test_another_visitor_does_not_go_on_with_a_crawl(serve, crawl, out):
    url = serve({"/": item(1)}).url
    await crawl(url, out=out, headers={"Cookie": "plan=retail; sid=Zk8sPq2LmW7xV4nB"})
    await crawl(url, out=out, headers={"Cookie": "plan=retail; sid=Aq93kLm20PzXw81c"})
    with pytest.raises(ys.InputError, match="different --header"):
        await crawl(url, out=out, headers={"Cookie": "plan=trade; sid=Zk8sPq2LmW7xV4nB"})
    _, summary = await crawl(url, out=out, refresh=True, locale="de-DE")
    assert "the earlier crawl had a different --locale and --header" in summary.notes
