"""What has been released keeps working: names, arguments, flags and stored files.

`samples/` was written by a release, so never write it again; add a folder for a new format
version. After adding to the public surface, pin it with `python -m tests.test_compatibility`.
"""

import dataclasses
import inspect
import json
import shutil
from pathlib import Path

import pydantic
import pytest
import typer.main

import yosoi_browser as ys
from tests.commands import run
from yosoi_browser.cli.app import app

SAMPLES = Path(__file__).parent / "samples"
PINNED = SAMPLES / "public_surface.json"
FIELDS = ("--field", "title", "--field", "price")


def parameters(function):
    return [name for name in inspect.signature(function).parameters if name not in ("self", "cls")]


def members(thing):
    if not inspect.isclass(thing):
        return parameters(thing)
    found = []
    if dataclasses.is_dataclass(thing):
        found += [field.name for field in dataclasses.fields(thing)]
    elif issubclass(thing, pydantic.BaseModel):
        found += thing.model_fields
    elif inspect.isfunction(vars(thing).get("__init__")):
        found += parameters(thing.__init__)
    for name in vars(thing):
        if not name.startswith(("_", "model_")):
            member = getattr(thing, name, None)
            method = inspect.isfunction(member) or inspect.ismethod(member)
            found += [name, *(f"{name}({p})" for p in (parameters(member) if method else ()))]
    return found


def surface():
    commands = typer.main.get_command(app).commands
    found = {name: members(getattr(ys, name)) for name in ys.__all__} | {
        f"yosoi-browser {name}": [o for p in command.params for o in p.opts if o.startswith("-")]
        for name, command in commands.items()
    }
    return {name: " ".join(sorted(set(parts))) for name, parts in found.items()}


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(SAMPLES / "version_1", tmp_path / "copy"))


def test_the_public_surface_is_the_pinned_one():
    assert surface() == json.loads(PINNED.read_text())
    assert sorted(ys.__all__) == sorted(ys._HOME_OF)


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


if __name__ == "__main__":
    PINNED.write_text(json.dumps(surface(), indent=2) + "\n")
