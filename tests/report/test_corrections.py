"""The report shows each field on its page, and builds the command that corrects one."""

import shlex

import pytest
from playwright.sync_api import expect

from tests.commands import run
from tests.crawler.listings import shop
from tests.crawler.sites import TOKEN, lines
from tests.servers import Server

HOSTILE = "<img src=x onerror=alert(1)> '$(id)\""
CONTRACT = """
import yosoi_browser as ys
class Good(ys.Contract):
    title: str = ys.Title()
    price: float = ys.Price()
    zoning: str | None = None
"""


def product(number):
    return (
        f"<!doctype html><body style='margin: 0'><main><h1>Stool {number}</h1>"
        "<p class=price style='position: absolute; margin: 0; left: 320px; top: 900px;"
        f" width: 128px'>${number}.50</p>"
        f"<dl><dt>Maker's mark</dt><dd>{HOSTILE.replace('<', '&lt;')} {number}</dd>"
        f"<dt>Wood</dt><dd>Oak {number}</dd><dt>API key</dt><dd>none</dd></dl></main>"
    )


def correct(page, folder, *choices):
    """Choose a slot for each field, and run what the report says."""
    page.goto((folder / "out/report.html").as_uri())
    expect(page.locator("#correction")).to_be_hidden()
    for field, slot in choices:
        view = page.locator(f"[data-field={field}]")
        view.locator("details").evaluate("details => details.open = true")
        view.get_by_label(slot).first.check()
    program, *arguments = shlex.split(page.locator("#command").inner_text())
    assert program == "yosoi-browser"
    run(*arguments, cwd=folder)
    return lines(folder / "out/records.jsonl")


@pytest.mark.parametrize(
    "fields",
    ["--field title --field price --field zoning", "--contract good.py:Good"],
    ids=["fields", "class"],
)
def test_choose_a_slot_run_the_command_and_get_the_value(page, tmp_path, fields):
    (tmp_path / "good.py").write_text(CONTRACT)
    with Server({f"/p/{n}": product(n) for n in (1, 2, 3)}) as server:
        urls = [f"{server.url}/p/{n}" for n in (1, 2, 3)]
        options = ("--out", "out", "--state-dir", "my state")
        run("crawl", *urls, *fields.split(), *options, cwd=tmp_path, expect=(0, 1))
    page.goto((tmp_path / "out/report.html").as_uri())
    expect(page.locator("[data-field=price]")).to_contain_text("100% filled")
    expect(page.locator("[data-field=zoning] .slots")).to_be_visible()
    expect(page.locator("[data-field=price] .slots")).to_be_hidden()
    picture = page.locator(".outlined img").bounding_box()
    mark, scale = page.locator("mark[title=price]").bounding_box(), 1280 / picture["width"]
    place = [(mark["x"] - picture["x"]) * scale, (mark["y"] - picture["y"]) * scale]
    assert [*place, mark["width"] * scale] == pytest.approx([320, 900, 128], abs=3)
    assert picture["height"] * scale > 900
    records = correct(page, tmp_path, ("zoning", "Maker's mark"))
    assert [record["zoning"] for record in records] == [f"{HOSTILE} {n}" for n in (1, 2, 3)]


def test_rows_and_their_details_are_corrected_at_once(page, tmp_path):
    with Server(shop()) as server:
        fields = ("--root", ".row", "--field", "title=h2", "--field", "cost=h2 a")
        options = ("--detail", "ref=h1", "--out", "out", "--header", f"Cookie: s={TOKEN}")
        run("crawl", f"{server.url}/list?page=3", *fields, *options, cwd=tmp_path)
    report = (tmp_path / "out/report.html").read_text()
    assert "data:image" not in report and "K-907" not in report  # these are an account's pages
    records = correct(page, tmp_path, ("cost", "<p>"), ("ref", "Code"))
    assert [(it["cost"], it["ref"]) for it in records] == [
        (f"${n}.50", f"K-{n}07") for n in (9, 10, 11, 12)
    ]
