"""Another build of a site has the same fingerprints, and its selectors still serve."""

import random
import string

import pytest

import yosoi_browser as ys
from tests.discovery.asking import find, page
from yosoi_browser.fingerprint.class_names import classes_by_first_rules, stable_classes
from yosoi_browser.net.background_calls import (
    CallAnswer,
    is_background_call,
    is_data_of_another_page,
)
from yosoi_browser.net.sites import is_same_site
from yosoi_browser.selectors.matching import select

BASE_64, BASE_36 = (
    string.ascii_letters + string.digits + "-_",
    string.ascii_lowercase + "0123456789",
)
# How each tool writes an element's attributes: `file` is a hash for a module, `own` for a name.
TOOLS = {
    "lightning": ('class="{file}_{name}"', BASE_64, 6),
    "turbopack": ('class="shop-module__{file}__{name}"', BASE_64, 6),
    "webpack": ('class="shop_{name}__{own}"', BASE_64, 5),
    "docusaurus": ('class="{name}_{own}"', BASE_64, 4),
    "vite": ('class="_{name}_{file}_7"', BASE_36, 5),
    "styled": ('class="Shop__{name}-sc-1x2y3z-0 {own}"', string.ascii_letters, 6),
    "emotion": ('class="css-1{own}-{name} e{file}0"', BASE_36, 6),
    "svelte": ('class="{name} svelte-{file}"', BASE_36, 6),
    "vue": ('class="{name}" data-v-{file}', "0123456789abcdef", 8),
    "angular": ('class="{name} ng-tns-c{file}-1" _ngcontent-ng-c{file}', string.digits, 9),
}
PARTS = {
    "product": "article", "title": "h1", "priceWas": "span", "price": "span", "stock": "p",
    "tabs": "section", "card": "div", "grid": "div", "related": "aside", "crumbs": "nav",
}  # fmt: skip


def build(attributes_of):
    texts = {"price": "$12.50", "priceWas": "$19.00"}
    parts = (f"<{tag} {attributes_of(n)}>{texts.get(n, n)}</{tag}>" for n, tag in PARTS.items())
    return "".join(parts)


def built_by(tool, seed):
    form, letters, length = TOOLS[tool]
    chance = random.Random(seed)
    files = ["".join(chance.choices(letters, k=length)) for _ in range(3)]

    def attributes_of(name):
        own = "".join(chance.choices(letters, k=length))
        return form.format(name=name, file=files[len(name) % 3], own=own)

    return build(attributes_of)


@pytest.mark.parametrize("tool", TOOLS)
def test_builds_have_one_fingerprint(tool):
    first, *others = (ys.PageFingerprint.of(built_by(tool, seed)) for seed in range(40))
    assert set(others) == {first}
    assert any("price" in feature for feature in first.skeleton)


@pytest.mark.parametrize("tool", TOOLS)
def test_a_selector_serves_the_next_build(tool):
    selector = find(page(built_by(tool, 0)), "price", "$12.50").selectors.primary
    for seed in range(1, 10):
        assert [it.text for it in select(page(built_by(tool, seed)), selector)] == ["$12.50"]


@pytest.mark.parametrize("hashes", [("header", "S-YCwq"), ("banner", "Folder")])
def test_a_hash_that_reads_like_a_word_is_known_by_the_other_build(hashes):
    pages = [
        ys.PageCapture(
            f"https://{it}.test/a".lower(), build(lambda name, it=it: f"class={it}_{name}")
        )
        for it in hashes
    ]
    result = ys.compare_sync(*pages)
    assert result.same_template
    assert result.similarity().skeleton.weighted == 1


@pytest.mark.parametrize(
    "name",
    ["header_title", "navBar_item", "myCard__title", "ctl00_main", "HEADER_logo", "btn-lg_icon"],
)
def test_names_that_a_person_wrote_keep_their_start(name):
    assert stable_classes(name) == [name]


def test_the_first_rules_are_kept_for_stored_files():
    assert classes_by_first_rules("S-YCwq_name css-1x2y3z-Price") == ["S-YCwq_name"]
    assert stable_classes("S-YCwq_name css-1x2y3z-Price") == ["Price", "name"]


@pytest.mark.parametrize(
    ("method", "path", "headers", "is_background"),
    [
        ("GET", "/products/lamp", {"next-router-prefetch": "1"}, True),
        ("GET", "/about", {"x-sec-purpose": "prefetch"}, True),
        ("GET", "/_nuxt/builds/meta/dev.json", {}, True),
        ("POST", "/_vercel/insights/view", {}, True),
        ("POST", "/api/analytics", {}, True),
        ("GET", "/api/analytics", {}, False),
        ("GET", "/api/track/7", {}, False),
        ("GET", "/products/lamp", {"rsc": "1"}, False),
    ],
)
def test_prefetches_and_analytics_are_background(method, path, headers, is_background):
    assert is_background_call(method, f"https://shop.test{path}", headers, None) == is_background


@pytest.mark.parametrize(
    ("method", "path", "answer", "is_background"),
    [
        ("GET", "/api/drinks/rum", (200, "application/json", 12), False),
        ("GET", "/api/patients/7/vitals", (200, "text/html", None), False),
        ("GET", "/api/devices/7/telemetry", (500, "text/plain", 0), False),
        ("POST", "/parcels/track", (200, "application/json", 240), False),
        ("POST", "/api/track", (200, "application/json", 11), True),
        ("POST", "/api/track", (500, "text/html", 240), True),
        ("GET", "/beacon", (200, "image/gif", 43), True),
        ("GET", "/collect", (204, "", None), True),
    ],
)
def test_the_answer_tells_analytics_from_data(method, path, answer, is_background):
    url = f"https://shop.test{path}"
    assert is_background_call(method, url, {}, CallAnswer(*answer)) == is_background


@pytest.mark.parametrize(
    "form",
    ["{}/_payload.json", "{}/__data.json", "/_next/data/x{}.json", "/page-data{}/page-data.json"],
)
def test_a_routers_data_belongs_to_the_page_that_it_names(form):
    here = "https://shop.test/products/lamp/"
    assert not is_data_of_another_page("https://shop.test" + form.format("/products/lamp"), here)
    assert is_data_of_another_page("https://shop.test" + form.format("/products/desk"), here)


def test_a_site_ends_at_the_public_suffix():
    assert is_same_site("https://api.shop.co.uk/a", "https://www.shop.co.uk/")
    assert not is_same_site("https://ads.co.uk/a", "https://shop.co.uk/")
    assert not is_same_site("http://10.1.0.1/", "http://127.0.0.1/")
