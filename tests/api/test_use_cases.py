"""The use cases from Python, called as a newcomer would call them."""

import csv
import subprocess
import sys
from pathlib import Path

import pydantic
import pytest

import yosoi_browser as ys
from tests.commands import run
from tests.servers import Server


def product(number):
    return (
        "<header><nav><a href=/item/1>One</a><a href=/item/2>Two</a></nav></header><main><article>"
        f"<h1>Kettle {number}</h1><p class=price>${number}9.50</p><ul><li>Steel</li></ul>"
        "</article></main><footer><p>Open every day</p></footer>"
    )


@pytest.fixture(scope="module")
def shop():
    with Server({f"/item/{n}": product(n) for n in (1, 2)}) as server:
        yield f"{server.url}/item"


@pytest.fixture(autouse=True)
def in_an_empty_project(tmp_path, monkeypatch):
    (tmp_path / ".yosoi").mkdir()
    (tmp_path / "saved.html").write_text(product(3))
    monkeypatch.chdir(tmp_path)


def values(records):
    return [(record["title"], record["price"]) for record in records]


@pytest.mark.parametrize(
    "how",
    [
        {"contract": ["title", "price"]},
        {"fields": ("title=h1", "price"), "timeout": 5},
        {"fields": {"title": None, "price": ".price"}, "root": "article"},
        {"examples": {"title": "Kettle 3", "price": 39.5}},
    ],
)
@pytest.mark.parametrize("page", ["saved.html", Path("saved.html")])
def test_fields_need_no_class_and_a_page_may_be_a_file(page, how):
    assert values(ys.scrape_sync(page, **how)) == [("Kettle 3", 39.5)]


@pytest.mark.anyio
async def test_many_pages_keep_their_order_and_their_failures(shop):
    pages = [f"{shop}/2", f"{shop}/404", Path("saved.html"), "http://127.0.0.1:1/"]
    result = await ys.scrape(pages, ["title", "price"])
    assert values(result) == [("Kettle 2", 29.5), ("Kettle 3", 39.5)] and not result.ok
    assert [page.outcome for page in result.failures] == ["http_error", "failed"]
    assert result.pages[0].extraction.fields["price"].verdict == "FRESH"
    assert result.export("out.csv") == 2
    with Path("out.csv").open() as file:
        assert [row["price"] for row in csv.DictReader(file)] == ["29.5", "39.5"]


def test_one_page_that_fails_raises_our_error(shop):
    with pytest.raises(ys.CaptureError, match="404"):
        ys.scrape_sync(f"{shop}/404", "title")
    with pytest.raises(ys.YosoiError, match=r"sku.*\.sku matches nothing") as raised:
        ys.scrape_sync("saved.html", ["title", "sku=.sku"])
    assert isinstance(raised.value, pydantic.ValidationError)
    assert [fault["loc"] for fault in raised.value.errors()] == [("sku",)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ys.Pipeline(ys.Product), "contract="),
        (lambda: ys.scrape_sync("saved.html"), "name a field"),
        (lambda: ys.scrape_sync("missing.html", "title"), "is not a file"),
        (lambda: ys.scrape_sync(Path("missing"), "title"), "is not a file"),
        (lambda: ys.scrape_sync("<h1>Hi</h1>", "title"), "PageCapture"),
        (lambda: ys.scrape_sync("saved.html", dict), "subclass of Contract"),
        (lambda: ys.scrape_sync("saved.html", "title", time_out=1), "did you mean 'timeout'"),
        (lambda: ys.crawl("a.test", "title", format="csv"), "did you mean 'formats'"),
        (lambda: aiter(ys.crawl("a.test", scroll=True)), "async with"),
        (lambda: ys.record_sync("a.test"), "session="),
        (lambda: ys.record_sync("saved.html", session="s"), "no traffic"),
        (lambda: ys.compare_sync("saved.html"), "at least two"),
        (lambda: ys.check_sync("nowhere"), "not a recorded session"),
        (lambda: ys.export("out.csv", []), "records first"),
    ],
)
def test_a_mistake_is_told_what_is_wanted(call, message):
    with pytest.raises(ys.InputError, match=message):
        call()


def test_crawl_gives_the_records_of_earlier_runs_too(shop):
    how = {"fields": ["title", "price"], "out": "out", "timeout": 10}
    assert ys.crawl_sync(f"{shop}/1", max_pages=1, **how).summary.stopped_by == "max_pages"
    result = ys.crawl_sync(f"{shop}/1", **how)
    assert values(result) == [("Kettle 1", 19.5), ("Kettle 2", 29.5)] and result.ok
    Path("urls.txt").write_text(f"{shop}/2\n")
    assert values(ys.crawl_sync(Path("urls.txt"), ["title", "price"], max_depth=0)) == [
        ("Kettle 2", 29.5)
    ]


def test_compare(shop):
    result = ys.compare_sync(f"{shop}/1", [Path("saved.html")], report="report.html")
    assert result.ok and result.same_shape and result.same_template
    assert result.similarity().semantic.weighted == 1 and Path("report.html").exists()
    other = ys.PageCapture("http://a.test/", "<table><tr><td>1</td></tr></table>")
    assert ys.compare_sync(["saved.html", other]).first_difference() == (0, 1)


def test_record_and_check_print_nothing(shop):
    program = f"""
import yosoi_browser as ys
made = ys.record_sync(["{shop}/1", "{shop}/404"], ["title", "price"], session="s")
assert made.records["{shop}/1"] == [{{"title": "Kettle 1", "price": 19.5}}]
assert len(made.errors) == 1
checked = ys.check_sync("s")
assert checked.ok and len(checked.pages) == made.export("all.har") == 2
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_command_line_says_more_or_less(shop, tmp_path):
    crawl = ("crawl", f"{shop}/1", "--field", "title", "--fresh")
    assert run(*crawl, "-q", cwd=tmp_path).stderr == ""
    assert f"{shop}/2: ok, 1 record" in run("-v", *crawl, cwd=tmp_path).stderr
    failed = run("scrape", "saved.html", "--field", "sku=.sku", "--quiet", cwd=tmp_path, expect=1)
    assert failed.stderr.startswith("error: saved.html: no record")


def test_our_own_saved_html_is_read_as_it_was_written(serve, tmp_path):
    from tests.servers import Reply

    html = "<meta charset=windows-1251><h1>Чайник</h1>".encode("cp1251")
    site = serve({"/": Reply(html, headers={"Content-Type": "text/html"})})
    run("capture", site.url, "-o", "page.html", cwd=tmp_path)
    assert ys.scrape_sync("page.html", "title=h1")[0]["title"] == "Чайник"


def test_a_page_that_misnames_its_encoding_is_warned_of(caplog):
    Path("page.html").write_bytes("<meta charset=utf-8><h1>Crème</h1>".encode("cp1252"))
    ys.read_page("page.html")
    assert "save it as UTF-8" in caplog.text
