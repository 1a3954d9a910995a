"""Two crawls compared."""

import json
import shutil
from pathlib import Path

import pytest

import yosoi_browser as ys
from tests.commands import run
from tests.crawler.sites import page
from tests.differences.releases import release
from tests.differences.shops import Product, Row, Shop

pytestmark = pytest.mark.anyio
ROWS = {"contract": Row, "exclude": "/item/"}


@pytest.fixture
def staging():
    return Shop("http://127.0.0.1:2")


@pytest.fixture
def diff(tmp_path, staging):
    async def of_both(contract=Product, later=None, **options):
        await Shop().crawl(tmp_path / "old", contract, **options)
        await staging.crawl(tmp_path / "new", contract, **options, **(later or {}))
        return await ys.diff(tmp_path / "old", tmp_path / "new")

    return of_both


def changes(result):
    return sorted((change.change, change.key) for change in result.records)


async def test_another_host_is_no_difference(diff):
    result = await diff(**ROWS)
    assert (result.ok, result.unknown, result.notes) == (True, 0, [])


async def test_records_are_added_changed_and_removed(diff, staging):
    staging.prices |= {1: 15, 7: 10}
    del staging.prices[2]
    staging.failing = {"/item/3"}
    result = await diff()
    assert changes(result) == [("added", "/item/7"), ("changed", "/item/1"), ("removed", "/item/2")]
    assert result.records[0].fields == {"price": {"old": 10, "new": 15}}
    assert (result.unknown, result.templates) == (1, [])


@pytest.mark.parametrize(
    ("failing", "later"),
    [({"/list/2"}, {}), (set(), {"max_pages": 4}), (set(), {"max_depth": 0})],
)
async def test_what_was_not_reached_is_not_removed(diff, staging, failing, later):
    staging.failing = failing
    result = await diff(later=later)
    assert result.ok
    assert result.unknown >= 3


async def test_what_the_old_crawl_did_not_reach_is_not_added(diff, tmp_path):
    await diff(later={"max_pages": 4})
    back = await ys.diff(tmp_path / "new", tmp_path / "old")
    assert back.ok and "new record(s) could not be compared" in back.notes[0]


async def test_worse_health_is_a_difference(serve, tmp_path):
    broken = release({"/api/stock/17": {"count": 5}, "/shop.css": None}, script="x.y")
    for name, routes in (("old", release(script="x.y")), ("new", broken)):
        options = {"out": tmp_path / name, "state_dir": tmp_path / "state", "max_depth": 0}
        await ys.crawl(f"{serve(routes).url}/stool", **options)
    result = await ys.diff(tmp_path / "old", tmp_path / "new", report=tmp_path / "r.html")
    [template] = result.templates
    assert list(template.faults) == [
        "call /api/stock/{id} lost the keys by_day, depot, offers, units, and gained count",
        "stylesheet /shop.css answered 404",
        'shows "undefined in stock"',
    ]
    assert "broken  stylesheet /shop.css answered 404 (on /stool)" in str(result)
    assert "stylesheet /shop.css answered 404" in (tmp_path / "r.html").read_text()
    assert "uncaught ReferenceError: x is" in (tmp_path / "old/report.html").read_text()
    assert (await ys.diff(tmp_path / "new", tmp_path / "new")).ok


async def test_a_broken_selector_removes_nothing(diff, staging):
    html = staging.html
    staging.site = lambda url: html(url).replace("class=price", "class=cost")
    result = await diff()
    assert (result.records, result.unknown) == ([], 6)


@pytest.mark.parametrize(
    ("unique", "keys"), [((), ["/list/1"] * 2), ("url", ["/item/9", "/item/1"])]
)
async def test_rows_that_move_to_another_page_have_not_changed(diff, staging, unique, keys):
    staging.prices = {9: 10} | staging.prices | {1: 11}
    result = await diff(**ROWS, unique=unique)
    assert changes(result) == [*zip(["added", "changed"], keys, strict=True)]
    changed = next(it for it in result.records if it.change == "changed")
    assert changed.to_json().get("row") == (None if unique else "Item 1")


async def test_a_row_may_have_been_pushed_on_to_a_page_that_failed(diff, staging):
    staging.prices, staging.failing = {9: 10} | staging.prices, {"/list/2"}
    assert changes(await diff(**ROWS, unique="title")) == [("added", "Item 9")]


async def test_templates_are_changed_and_added(diff, staging, tmp_path):
    staging.form = "<button>Call <b>&lt;us&gt;</b></button>"
    cells = "<tr class=job><td class=role><select class=pick name=team></select>"
    jobs = page(
        f"<table class=jobs><caption class=lead>Jobs</caption>{cells}</table>"
        "<aside class=a><dl class=b><dt class=c>"
    )
    staging.others = {"/about/jobs/open": jobs}
    changed, added = (await diff()).templates
    assert (changed.change, changed.pattern) == ("changed", "/item/{id}")
    assert changed.lost == ['button "Add to cart"', "landmark form"]
    assert (added.change, added.pattern) == ("added", "/about/jobs/open")
    assert 'combobox "team"' in added.gained
    back = await ys.diff(tmp_path / "new", tmp_path / "old")
    assert [it.change for it in back.templates] == ["changed", "removed"]

    done = run("diff", "old", "new", "--json", "--report", "r.html", cwd=tmp_path, expect=1)
    assert json.loads(done.stdout)["templates"][0]["gained"] == ['button "Call <us>"']
    assert "Call &lt;us&gt;" in (tmp_path / "r.html").read_text()
    assert (await ys.diff(tmp_path / "old", tmp_path / "new", only="records")).ok
    ignore = ["button", "landmark form", "/about/*"]
    assert (await ys.diff(tmp_path / "old", tmp_path / "new", ignore=ignore)).ok


async def test_one_item_that_is_sold_out_is_no_change_of_its_template(diff, staging):
    html = staging.html
    staging.site = lambda url: html(url).replace(staging.form * url.endswith("/item/2"), "")
    assert (await diff()).ok


async def test_bad_input_is_named(diff, tmp_path):
    await diff()
    old, new = tmp_path / "old", tmp_path / "new"
    with pytest.raises(ys.InputError, match="not a crawl's folder"):
        await ys.diff(old, tmp_path)
    with pytest.raises(ys.InputError, match="--unique sku is not a field"):
        await ys.diff(old, new, unique="sku")
    (new / "crawl.db").write_text("no database" * 100)
    with pytest.raises(ys.StoredFileError, match=r"new.crawl\.db is damaged"):
        await ys.diff(old, new)
    (new / "crawl.db").unlink()
    assert "lacks crawl.db" in (await ys.diff(old, new)).notes[0]
    with (new / "records.jsonl").open("a") as file:
        file.write('{"title": "cut')
    with pytest.raises(ys.StoredFileError, match="line 7"):
        await ys.diff(old, new)


def test_a_crawl_of_the_first_release_is_read_and_left_alone(tmp_path):
    shutil.copytree(Path(__file__).parent.parent / "samples/release_3a0c9bc/crawl", tmp_path / "a")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    records = tmp_path / "b/records.jsonl"
    records.write_bytes(records.read_bytes().replace(b"24.5", b"25.5"))
    before = {path: path.read_bytes() for path in tmp_path.glob("*/*")}
    [change] = ys.diff_sync(tmp_path / "a", tmp_path / "b").records
    assert change.fields == {"price": {"old": 24.5, "new": 25.5}}
    assert {path: path.read_bytes() for path in tmp_path.glob("*/*")} == before
