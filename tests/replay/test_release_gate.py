"""A recorded page against a broken release: what `check` and `compare` say, and their reports."""

import json
import shutil

import pytest
from playwright.sync_api import expect

import yosoi_browser as ys
from tests.commands import run
from tests.differences.releases import STOCK, release
from tests.servers import Reply, Server

HOSTILE = "</style><img src=x onerror=alert(1)>{{ 7 * 7 }}"
FAILED_CALL = "call /api/stock/{id} answered 500"


class Stool(ys.Contract):
    title: str = ys.Title(selector="h1")
    price: float = ys.Price(selector=".price")
    stock: str = ys.Field(selector="#stock", pattern=r"^[1-9]\d* in stock$")


def shop(**changes):
    routes = release(**changes)
    return routes | {"/bench": routes["/stool"]}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate")
    with Server(shop(script="known.fault")) as site:
        urls = [f"{site.url}/stool", f"{site.url}/bench"]
        assert ys.record_sync(urls, Stool, session=folder / "shop", state_dir=folder / "state").ok
    return folder / "shop"


@pytest.fixture
def check(recorded, serve):
    def checked(routes, session=recorded, **options):
        return ys.check_sync(session, base_url=serve(routes).url, **options)

    return checked


def failures(result):
    return list(dict.fromkeys(c.message for page in result.pages for c in page.changes if c.failed))


def test_a_proxy_and_an_old_fault_are_no_change(check):
    headers = {"Via": "1.1 proxy", "Keep-Alive": "timeout=5", "X-Cache": "MISS"}
    result = check(shop(script="known.fault", headers=headers), strict=True)
    assert [(page.changes, page.layers["network"]) for page in result.pages] == [([], 1)] * 2


def test_a_constraint_fails_even_without_strict(check):
    broken = shop(routes={"/api/stock/17": Reply("", 500)}, price="<p class=price>$0.00</p>")
    result = check(broken)
    assert failures(result) == [r"stock must match ^[1-9]\d* in stock$"]
    assert FAILED_CALL in result.pages[0].faults
    result = check(broken, strict=True, ignore=["stock must", "call /api/*", "prices fell"])
    assert failures(result) == ["price fell to zero"]


def test_a_field_that_moved_hides_no_other_change(check):
    moved = shop(routes={"/api/stock/17": STOCK | {"units": 4}}, price="<p class=cost>$99.00</p>")
    said = str(check(moved))
    assert said.count("price moved from .price to ") == 1 and "layer" not in said
    assert "on /stool: 120.5 -> 99.0" in said and '"5 in stock" -> "4 in stock"' in said


def test_a_fault_of_one_load_is_reported_and_passes(check):
    answers = iter([Reply("", 502)])
    result = check(shop(routes={"/app.js": lambda _: next(answers, "")}), strict=True)
    assert result.ok and "/app.js answered 502, but only on the first load" in str(result)


def test_an_earlier_releases_recording_gains_its_health_by_a_replay(check, recorded, tmp_path):
    session = shutil.copytree(recorded, tmp_path / "old")
    for file in session.glob("*.expected.json"):
        page = json.loads(file.read_text())
        del page["inventory"]["health"], page["fallbacks"], page["constraints"]
        file.write_text(
            json.dumps(page | {"verdicts": dict.fromkeys(page["verdicts"], "DEGRADED")})
        )
    assert ys.check_sync(session, strict=True).ok
    broken = shop(routes={"/api/stock/17": Reply("", 500)}, script="known.fault")
    assert failures(check(broken, session, strict=True)) == [FAILED_CALL]


def test_a_session_has_a_contract_for_each_kind_of_page(serve, tmp_path):
    post = "<title>Post</title><main><h2 class=headline>Oiling wood</h2><i class=by>{}</i></main>"
    site = serve(release(script="known.fault") | {"/post": post.format("Ann"), "/about": "<p>Us"})
    stool, both = f"{site.url}/stool", ("--session", "site")
    done = run("record", stool, "--field", "price=.price", *both, cwd=tmp_path)
    assert done.records == [{"price": 120.5, "_url": stool}]
    assert "will pass: uncaught ReferenceError: known is not defined (1 page)" in done.stderr
    options = {"session": tmp_path / "site", "state_dir": tmp_path / "state"}
    ys.record_sync([f"{site.url}/post", stool], ["author=.by"], **options)
    assert ys.record_sync(f"{site.url}/about", **options).ok

    site.routes["/post"] = post.format("Bob")
    result = ys.check_sync(tmp_path / "site", live=True, strict=True)
    found = [page["records"] for page in result.to_json()["pages"]]
    assert result.ok and found == [[], [{"author": "Bob"}], [{"price": 120.5}]]


@pytest.fixture(scope="module")
def reports(recorded):
    script = f"throw Error({json.dumps(HOSTILE)})"
    broken = shop(routes={"/api/stock/17": Reply("", 500)}, script=script)
    folder, gate = recorded.parent, ("--strict", "--ignore", "stock must", "--report")
    with Server(shop()) as old, Server(broken) as new:
        run("check", "shop", "--base-url", new.url, *gate, "check.html", cwd=folder, expect=1)
        urls = (f"{site.url}/stool" for site in (old, new))
        said = run("compare", *urls, *gate, "compare.html", cwd=folder, expect=1).stdout
    assert f"failure {FAILED_CALL}" in said and "skeleton" not in said
    return folder


@pytest.mark.parametrize(("name", "pages"), [("check.html", "2 pages"), ("compare.html", "1 page")])
@pytest.mark.parametrize("width", [1280, 360])
def test_a_report_shows_the_verdict_the_causes_and_the_places(page, reports, name, pages, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto((reports / name).as_uri())
    expect(page.locator("main h2").first).to_have_text("Failed, for 2 causes")
    causes = [f"{FAILED_CALL} {pages}", f"uncaught Error: {HOSTILE} {pages}"]
    expect(page.locator("#causes h3")).to_have_text(causes)
    assert not page.locator("#failures, img[src=x]").count()
    expect(page.locator(".shot")).to_have_count(2)
    for shot in page.locator(".shot").all():
        expect(shot.get_by_role("img")).to_have_js_property("naturalWidth", 1280)
        expect(shot.locator("mark")).to_have_count(1)  # the line of the stock
    assert page.evaluate("document.documentElement.scrollWidth") <= width
