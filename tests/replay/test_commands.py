"""`record`, `check` and the pytest plugin, run as a user runs them."""

import json
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.servers import Reply, Server

SECRET = "Zq81xKp40vWm77"
FIELDS = ("--field", "title=h1.title", "--field", "price=.price")
PAGE = """<!doctype html><title>Shop</title><meta name=csrf-token content=c{secret}>
<header><nav><a href=/item/1>One</a> <a href=/item/2>Two</a></nav></header><main></main>
<footer><p>Account ACC-{secret}</p></footer><script>
fetch(`/api?id=${{location.pathname.split("/")[2]}}&_=${{Date.now()}}`).then((r) => r.json())
  .then((item) => (document.querySelector("main").innerHTML = `{markup}`))</script>"""
MARKUP = "<article><h1 class=title>${item.title}</h1><b class=price>$${item.price}</b></article>"


class Site(Server):
    def __init__(self):
        super().__init__({"/api": self.item, "/item/1": self.page, "/item/2": self.page})
        self.reset()

    def reset(self):
        self.markup, self.price, self.status = MARKUP, "19.99", 200
        self.requests.clear()

    def item(self, request):
        return {"title": f"Kettle {request.query['id']}", "price": self.price}

    def page(self, _):
        cookie = {"Set-Cookie": f"sid=s{SECRET}"}
        return Reply(PAGE.format(secret=SECRET, markup=self.markup), self.status, cookie)


def run(folder, *arguments, module="yosoi_browser"):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert "Traceback" not in done.stderr and SECRET not in done.stdout + done.stderr
    return done


def edit(folder, pattern, old, new):
    for file in folder.glob(pattern):
        file.write_text(file.read_text().replace(old, new))


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    with Site() as site:
        urls = (f"{site.url}/item/{number}" for number in (1, 2))
        done = run(folder, "record", *urls, "--session", "shop", *FIELDS, "--scrub", r"ACC-\w+")
        assert done.returncode == 0, done.stderr
        yield site, folder / "shop", done.stderr


@pytest.fixture
def site(recorded):
    recorded[0].reset()
    return recorded[0]


@pytest.fixture
def session(recorded, tmp_path):
    return shutil.copytree(recorded[1], tmp_path / "shop")


def test_a_recording_has_no_secret_and_says_what_went(recorded):
    _, session, said = recorded
    assert not [file for file in session.rglob("*.*") if SECRET in file.read_text()]
    assert all(kind in said for kind in ("cookie sid", "csrf-token", "pattern"))
    expected = json.loads(next(session.glob("item-1-*.expected.json")).read_text())
    assert expected["records"] == [{"title": "Kettle 1", "price": 19.99}]
    assert expected["selectors"]["title"]["primary"] == "h1.title"


def test_a_changed_value_fails_until_it_is_accepted(site, session, tmp_path):
    edit(session, "bodies/*.json", '1", "price": "19.99', '1", "price": "5')
    done = run(tmp_path, "check", session, "--junit", "out.xml")
    assert done.returncode == 1
    assert "failure price changed\n          on /item/1: 19.99 -> 5.0" in done.stdout
    assert f"ok      {site.url}/item/2" in done.stdout
    junit = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert (junit.get("tests"), junit.get("failures")) == ("8", "1")
    assert run(tmp_path, "check", session, "--update").returncode == 0
    result = json.loads(run(tmp_path, "check", session, "--json").stdout)
    assert result["passed"] and set(result["pages"][0]["layers"].values()) == {1}
    assert site.requests == [] and not (tmp_path / ".yosoi").exists()


def test_live_tells_content_from_a_broken_selector(site, session, tmp_path):
    site.price = "24.50"
    done = run(tmp_path, "check", session, "--live", "--update")
    assert done.returncode == 0 and "19.99 -> 24.5" in done.stdout
    assert not [file for file in session.rglob("*.*") if SECRET in file.read_text()]
    assert not [file for file in session.glob("bodies/*") if "19.99" in file.read_text()]
    site.markup = MARKUP.replace("class=price", "class=cost")
    done = run(tmp_path, "check", session, "--live", "--json")
    changes = json.loads(done.stdout)["pages"][0]["changes"]
    assert done.returncode == 1
    assert {(c["subject"], c["kind"]) for c in changes if c["failed"]} == {("price", "selector")}
    assert [c["message"] for c in changes if c["failed"]] == ["price moved from .price to b.cost"]


def test_an_outage_never_replaces_a_good_recording(site, session, tmp_path):
    site.status, before = 503, {file: file.read_bytes() for file in session.rglob("*.*")}
    assert run(tmp_path, "check", session, "--live", "--update").returncode == 1
    assert {file: file.read_bytes() for file in session.rglob("*.*")} == before


def test_bad_input_is_named(site, session, tmp_path):
    done = run(tmp_path, "record", site.url, "--session", session, *FIELDS, "--scroll")
    assert done.returncode == 2 and "other browser options" in done.stderr
    body = next(session.glob("bodies/*.json"))
    body.unlink()
    done = run(tmp_path, "check", session)
    assert done.returncode == 2 and body.name in done.stderr


def test_a_crawl_records_and_replays(site, tmp_path):
    start = (f"{site.url}/item/1", *FIELDS)
    assert run(tmp_path, "crawl", *start, "--record", "all", "--out", "live").returncode == 0
    site.reset()
    assert run(tmp_path, "crawl", *start, "--replay", "all", "--out", "again").returncode == 0
    texts = ((tmp_path / name / "records.jsonl").read_text() for name in ("live", "again"))
    live, again = (re.sub(r'"_fetched_at": "[^"]+"', "", text) for text in texts)
    assert sorted(again.splitlines()) == sorted(live.splitlines()) and "Kettle 2" in again
    assert site.requests == []


def test_pytest_has_a_test_for_each_page_and_field(site, session, tmp_path):
    edit(session, "bodies/*.html", "class=price", "class=price><i></i></b><b class=cost")
    (tmp_path / "other").mkdir()
    (tmp_path / "other/session.json").write_text("{}")
    done = run(tmp_path, "-q", "-rfp", "-k", "item-1 and not fingerprint", module="pytest")
    assert "1 failed, 2 passed, 5 deselected" in done.stdout
    assert "::price - " in done.stdout and "price is no longer read at .price" in done.stdout


def test_the_plugin_imports_nothing_else():
    code = "import sys, yosoi_browser.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = [name for name in loaded if name.startswith(("yosoi_browser.", "playwright", "lxml"))]
    assert heavy == ["yosoi_browser.pytest_plugin"]


def test_the_fixture_serves_playwrights_page(site, session, page, serve_recording):
    misses = serve_recording(session)
    for number in (2, 1):
        page.goto(f"{site.url}/item/{number}")
        assert page.inner_text("h1") == f"Kettle {number}"
    assert page.evaluate("fetch('/api?id=3').catch(() => 'failed')") == "failed"
    assert "query id is '3'" in str(misses[0]) and site.requests == []
