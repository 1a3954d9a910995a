"""What has been released keeps working: names, arguments, flags and stored files.

The folders of `samples/` were written by releases, so never write one again.
`scripts/check_release.py` adds one for a further release, and runs these tests on it.
"""

import json
import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import yosoi_browser as ys
from tests.commands import run
from tests.surface import surface

SAMPLES = Path(__file__).parent / "samples"
RELEASES = sorted(Path(os.environ.get("YOSOI_RELEASES", SAMPLES)).glob("release_*"))
FIELDS = ("--field", "title", "--field", "price")


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(SAMPLES / "version_1", tmp_path / "copy"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "copy"))
    return json.loads(Path("truth.json").read_text("utf-8"))


def test_nothing_that_a_manual_has_shown_is_gone_without_an_upgrade_step():
    today, changelog = surface(), (SAMPLES.parent.parent / "CHANGELOG.md").read_text("utf-8")
    lists = [path for folder in RELEASES for path in folder.glob("surface.json")]
    for promised in (json.loads(path.read_text()) for path in lists):
        for name, members in promised.items():
            gone = set(members.split()) - set(today[name].split())
            words = {re.findall(r"[\w-]+", member.partition("@")[0])[-1] for member in gone}
            assert [word for word in words if f"`{word}" not in changelog] == [], name
    assert sorted(ys.__all__) == sorted(ys._HOME_OF)


def test_a_releases_cache_serves_its_capture(release):
    [page] = ys.scrape_sync("capture.json", ["title", "price"], state_dir="state").pages
    assert [page.records[0]["title"], page.records[0]["price"]] == release["products"][0]
    assert {result.origin for result in page.extraction.fields.values()} == {"cache"}
    stored = json.loads(Path("capture.json").read_text("utf-8"))
    assert ys.read_page("capture.json").to_json() == stored


def test_a_releases_atoms_open(release):
    atoms = ys.AtomStore("state/atoms.json").all()
    assert {(atom.field_name, atom.source) for atom in atoms} >= {
        ("title", "verified"),
        ("price", "verified"),
    }


def test_a_releases_recording_passes(release):
    result = ys.check_sync("session")
    assert result.ok, str(result)
    assert len(result.pages) == len(release["products"]) + 1


def test_a_releases_crawl_resumes_with_no_page_lost_or_repeated(release):
    with closing(sqlite3.connect("crawl/crawl.db")) as database:
        [(done_before,)] = database.execute("SELECT count(*) FROM pages")
    # The shop is gone, so its recording stands in. That has a placeholder in one of its links.
    run("crawl", *release["crawl"], "--replay", "session", "--exclude", "=REDACTED_", cwd=".")
    records, pages = (
        [*map(json.loads, Path(f"crawl/{name}.jsonl").read_bytes().splitlines())]
        for name in ("records", "pages")
    )
    assert sorted([it["title"], it["price"]] for it in records) == sorted(release["products"])
    assert done_before < len(pages) == len(release["products"]) + 1


def test_a_capture_and_a_selector_cache(stored):
    done = run("scrape", "capture.json", *FIELDS, "--state-dir", "state", "--explain", cwd=stored)
    assert [(r["title"], r["price"]) for r in done.records] == [("Blue kettle", 24.5)]
    assert done.stderr.count("FRESH, cache") == 2
    stats = json.loads((stored / "state" / "stats.json").read_text())
    assert stats["discoveries"] == 2
    capture = ys.PageCapture.from_json(json.loads((stored / "capture.json").read_text()))
    assert capture.status == 200
    assert capture.ax_snapshot and capture.headers and capture.endpoints


def test_atoms(stored):
    atoms = ys.AtomStore(stored / "state" / "atoms.json").all()
    assert {(atom.field_name, atom.source) for atom in atoms} == {
        ("title", "verified"),
        ("price", "verified"),
    }


def test_a_recording(stored):
    result = json.loads(run("check", "session", "--json", cwd=stored).stdout)
    assert [page["passed"] for page in result["pages"]] == [True, True]


def test_an_unfinished_crawl_goes_on(stored):
    url = json.loads((stored / "capture.json").read_text())["url"]
    options = ("--out", "crawl", "--replay", "session", "--state-dir", "state")
    run("crawl", url, *FIELDS, *options, cwd=stored)
    lines = (stored / "crawl" / "records.jsonl").read_text().splitlines()
    assert [json.loads(line)["title"] for line in lines] == ["Blue kettle", "Steel toaster"]
