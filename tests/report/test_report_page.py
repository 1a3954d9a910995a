import json
import re

import pytest
from playwright.sync_api import expect

import yosoi_browser as ys
from tests.fingerprint import sites
from yosoi_browser.crawler.results import ListResult
from yosoi_browser.differences.records import RecordChange
from yosoi_browser.report.builder import ReportBuilder
from yosoi_browser.report.rendering import write_report

HOSTILE = "</script><img src=x onerror=alert(1)><b>{{ 7 * 7 }}"
PICTURE = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c49444154789c63606060000000040001f61738550000000049454e44ae426082"
)


@pytest.fixture(scope="module")
def report_url(tmp_path_factory):
    pages = [page for _, page in sites.shop()]
    pages.append(sites.page(f"/{HOSTILE}", sites.parts("odd", 9), endpoints=[f"/a/{HOSTILE}"]))
    templates = ys.group_templates(pages)
    product, report = templates[0], ReportBuilder(HOSTILE, templates)
    for url in product.urls:
        verdict = "STALE" if url.endswith("/3") else "FRESH"
        fields = {"price": {"verdict": verdict, "selector": ".now", "reason": HOSTILE}}
        heals = [{"field": "price", "old": ".was", "new": ".now"}] * url.endswith("/0")
        report.add_page(
            url, product.id, fields=fields, heals=heals, tier="http" if heals else "browser"
        )
        report.add_record({"title": HOSTILE, "_url": url, "_template": product.id})
    report.add_page(product.urls[1], product.id, faults=[f"uncaught {HOSTILE}"])
    report.add_page("javascript:alert(1)", None, failure="timeout", detail=HOSTILE)
    report.add_thumbnail(product.urls[0], PICTURE)
    report.add_count("skipped", "robots", 1234)
    report.add_rejected({"title": HOSTILE, "_url": product.urls[1], "_error": HOSTILE})
    short = ListResult(HOSTILE, 2, 40, 57, "max_next")
    report.set_lists([ListResult(product.urls[0], 1, 8, None, "last_page"), short])
    fields = json.dumps({"title": {"old": "Kettle", "new": HOSTILE}})
    report.set_changes([RecordChange("changed", HOSTILE, fields, product.urls[0])])
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(report, path)
    return path.as_uri()


def test_it_opens_offline_and_shows_the_crawl(page, report_url):
    asked, complaints = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(report_url)
    card = page.locator(".card").first
    expect(card.get_by_role("heading")).to_have_text("/product/{id} 12 pages")
    expect(card.get_by_role("img")).to_have_js_property("naturalWidth", 1)
    expect(card.get_by_role("link")).to_have_count(5)
    expect(page.locator("#selectors .pill")).to_have_text(["11 fresh", "1 stale", "healed"])
    faults = ["/product/{id}", f"uncaught {HOSTILE}", "1 of 12 pages"]
    expect(page.locator("#health tbody :is(th, td)")).to_contain_text(faults)
    expect(page.locator("#heals code")).to_have_text([".was", ".now"])
    expect(page.locator("#failures tbody tr")).to_contain_text(["timeout", "1,234"])
    assert [url for url in asked if not url.startswith("data:")] == [report_url]
    assert complaints == []


def test_it_shows_tiers_lists_changes_and_rejections_on_a_phone(page, report_url):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(report_url)
    expect(page.locator(".tiers .pill")).to_have_text(["11 browser", "1 http"])
    expect(page.locator("#lists tbody tr")).to_contain_text(["the site states 57", "last page"])
    expect(page.locator("#changes tbody td")).to_contain_text(["title", "Kettle", "onerror"])
    expect(page.locator("#rejected tbody tr")).to_contain_text([HOSTILE])
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_text_from_pages_stays_text(page, report_url):
    page.goto(report_url)
    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
    expect(page.locator("#records td").first).to_have_text(HOSTILE)
    page.locator("#heat-map button").last.click()
    expect(page.get_by_role("dialog")).to_be_visible()
    expect(page.locator("[onerror], [href^='javascript'], main b, dialog b")).to_have_count(0)


def test_the_keyboard_opens_the_evidence_of_a_cell(page, report_url):
    page.goto(report_url)
    page.locator("#heat-map [tabindex='0']").focus()
    for key in ("ArrowUp", "ArrowLeft", "ArrowLeft", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("heading")).to_have_text("/product/{id} and /category/{id}")
    expect(dialog.locator(".pill")).to_have_text(["pass"] * 2 + ["abstain"] * 4)
    expect(dialog).to_contain_text("main/section.filters")
    page.keyboard.press("Escape")
    expect(page.locator("#heat-map [tabindex='0']")).to_be_focused()


def test_it_follows_light_and_dark(page, report_url):
    def brightness(scheme):
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return sum(map(int, re.findall(r"\d+", colour))) / 3

    page.goto(report_url)
    assert brightness("dark") < 50 < 200 < brightness("light")


def test_its_size_does_not_follow_the_crawl(tmp_path):
    models = [page.fingerprint for _, page in sites.one_route()][:1]
    templates = [
        ys.Template(f"t{n}", (f"/{n}",), urls, urls[0], (), (), models[0])
        for n in range(1000)
        if (urls := [f"https://site.test/{n}/{page}" for page in range(100)])
    ]
    report = ReportBuilder("large", templates)
    for template in templates:
        for url in template.urls:
            report.add_page(url, template.id, "timeout", fields={"a": {"verdict": "STALE"}})
            report.add_record({"a": url, "_url": url, "_template": template.id})
    write_report(report, tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text("utf-8")
    assert "<b>100,000</b> pages" in html
    assert len(html) < 1_000_000
