"""No command destroys what a good run wrote, whatever the site does and whenever it is killed."""

import contextlib
import random
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

import yosoi_browser as ys
from tests.crawler.sites import page
from tests.servers import Reply, Server
from yosoi_browser.cli.app import app
from yosoi_browser.pipeline import retries
from yosoi_browser.report.exported_urls import exported_urls
from yosoi_browser.report.exports import FORMATS

FIELDS = "--field title=h1.item --field price=.price --state-dir state"
COMMANDS = {
    "scrape": f"scrape {{url}}/item/1 {{url}}/item/2 {FIELDS} -o out/goods.csv",
    "capture": "capture {url}/item/1 -o out/page.json",
    "text": "capture {url}/item/1 -o out/page.md",
    "record": f"record {{url}}/item/1 {FIELDS} --session out",
    "update": "check out --live --update",
    "refresh": f"crawl {{url}} {FIELDS} --out out --format csv --refresh",
    "mirror": "crawl {url} --format markdown --state-dir state --out out --refresh",
    "fresh": f"crawl {{url}} {FIELDS} --out out --format csv --fresh",
}
DEFAULT_PAGE = "<h1>It works</h1><p>No site has been set up here yet.</p>"
NOTICE = page("<h1>Zo terug</h1><p>Wij werken aan de winkel.</p>")
ABOUT = "A brass lamp with a linen shade, made to order in a small workshop by the river. " * 3
KILLED_AT_A_SWAP = """
import os, sys
left = int(sys.argv.pop(1))
def count(event, arguments):
    global left
    if event == "os.rename" and "out" in os.path.relpath(arguments[1]).split(os.sep):
        left = left - 1 if left else os._exit(9)
sys.addaudithook(count)
from yosoi_browser.cli.app import main
main()
"""
SITE = {"/": page("<h2>Index</h2>", "/item/1", "/item/2")} | {
    f"/item/{n}": page(
        f"<article><h1 class=item>Lamp {n}</h1><b class=price>${n}</b><p>{ABOUT}</p></article>"
    )
    for n in (1, 2)
}


def exit_code_of(arguments):
    """In this process, which saves most of the time."""
    try:
        return app(arguments, standalone_mode=False) or 0
    except ys.YosoiError as error:
        return error.exit_code


def data_in(folder):
    """Without what differs between two good runs, and without the night's changes."""
    found = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        is_data = path.suffix in (".csv", ".md", ".json") or path.name == "records.jsonl"
        if is_data and not name.startswith((".", "partial-")):
            text = path.read_text()
            found[name] = [text.count(word) for word in ("Lamp 1", "Lamp 2", "Index")]
    return found


@pytest.mark.parametrize("name", COMMANDS)
def test_the_old_data_is_whole_after_each_fault(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(retries, "FIRST_BACK_OFF", 0.01)
    chance = random.Random(name)
    faults = [
        Reply("No", chance.choice([401, 403])),
        Reply("Oops", chance.choice([500, 502, 503])),
        DEFAULT_PAGE,
        NOTICE,
    ]
    with Server(SITE) as server:
        arguments = COMMANDS[name].format(url=server.url).split()
        first = COMMANDS["record"].format(url=server.url).split() if name == "update" else arguments
        assert exit_code_of(first) == 0
        before = data_in(Path("out"))
        assert any(counts[0] for counts in before.values())
        for fault in chance.sample(faults, len(faults)):
            server.routes = {"*": fault, "/robots.txt": Reply("", 404)}
            assert (exit_code_of(arguments), data_in(Path("out"))) == (1, before), fault
        server.routes = {path: html.replace("brass", "steel") for path, html in SITE.items()}
        swaps = chance.randrange(8) if arguments[0] == "crawl" else 0
        killed = subprocess.run([sys.executable, "-c", KILLED_AT_A_SWAP, str(swaps), *arguments])
        assert (killed.returncode, data_in(Path("out"))) == (9, before)
        if arguments[0] == "crawl":  # what the kill left half done is finished by the next run
            assert (exit_code_of(arguments), data_in(Path("out"))) == (0, before)
    # The server is gone, so connections are refused.
    assert (exit_code_of(arguments), data_in(Path("out"))) == (1, before)


def test_a_scrape_that_fails_in_part_keeps_the_records_of_those_pages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(retries, "FIRST_BACK_OFF", 0.01)
    file = Path("out/goods.csv")
    with Server(SITE) as server:
        arguments = COMMANDS["scrape"].format(url=server.url).split()
        assert exit_code_of(arguments) == 0
        server.routes = SITE | {"/item/2": Reply("Oops", 500)}
        assert (exit_code_of(arguments), "Lamp 2" in file.read_text()) == (1, True)
        assert "Lamp 1" in Path("out/partial-goods.csv").read_text()
        server.routes = SITE | {"/item/2": Reply("Gone", 404)}
        assert (exit_code_of(arguments), "Lamp 2" in file.read_text()) == (1, False)
        server.routes = {"/item/1": SITE["/item/1"].replace("$1", "$7"), "*": Reply("Oops", 500)}
        assert (exit_code_of(arguments), "7.0" in file.read_text()) == (1, True)


@pytest.mark.parametrize("extension", FORMATS)
def test_every_format_tells_which_pages_it_has(tmp_path, extension):
    path = tmp_path / f"goods.{extension}"
    ys.export([{"text": "a\n" * 99_999, "_url": url} for url in ("/a,b", "/é")], path)
    assert exported_urls(path) == {"/a,b", "/é"}


def test_an_output_replaces_no_input_and_no_table_of_another(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("list.csv").write_text("url\nhttp://127.0.0.1:1/\n")
    assert (
        exit_code_of(["scrape", "--urls", "list.csv", "--field", "title", "-o", "./list.csv"]) == 2
    )
    with contextlib.closing(sqlite3.connect("app.db")) as database:
        database.execute("CREATE TABLE records (album TEXT)")
    with pytest.raises(ys.InputError, match="no export wrote"):
        ys.export([{"a": 1}], "app.db")
    assert [ys.export([{"a": 1}], "ours.db") for _ in range(2)] == [1, 1]
