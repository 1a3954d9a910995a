"""After a redesign, and selectors that match but mean something else."""

# Markup reads best unbroken.
# ruff: noqa: E501

from dataclasses import replace

import pytest

from tests.discovery.asking import check, find, heal, page, read
from yosoi_browser.selectors.memory import Memory

TEXT = "This sentence is long enough to be taken for a paragraph of an article, number {}. " * 2

REDESIGNS = {
    "by label": (
        "x", "<dl><dt>Size</dt><dd>2 l</dd><dt>Finish</dt><dd>Matt</dd></dl>", "Matt",
        "<div><b>Finish:</b> Gloss</div><div><b>Size:</b> 1 l</div>", "Gloss",
    ),
    "by name": (
        "x", "<p class='tagline'>Boils fast</p><p>Blue</p>", "Boils fast",
        "<b>Steel</b><div class='Hero_tagline__a8Kq2'>Toasts evenly</div>", "Toasts evenly",
    ),
    "as a title": (
        "x", "<h1 class='name'>Blue kettle</h1>", "Blue kettle",
        "<h2>Offers</h2><h1 class='z'>Steel toaster</h1>", "Steel toaster",
    ),
    "as an author": (
        "x", "<h1>Tea</h1><a class='author' href='/a'>Ann Lee</a>", "Ann Lee",
        "<h1>Toast</h1><p>Von <a href='/autor/bo'>Bo Ek</a></p>", "Bo Ek",
    ),
    "a price among traps": (
        "price", "<h1>Kettle</h1><b class='price'>$24.50</b>", 24.5,
        "<h1>Toaster</h1><s class='price'>$50</s><i class='now'>$39.00</i><p class='shipping-price'>$4</p>", 39,
    ),
    "a list with all its rows": (
        "x:list", "<h2>Parts</h2><ul class='parts'><li>Lid</li><li>Cord</li></ul>", ["Lid", "Cord"],
        "<ul><li>Wipe it</li><li>Dry it</li></ul><h3>Parts</h3><div><p>Tray</p><p>Lever</p><p>Dial</p></div>",
        ["Tray", "Lever", "Dial"],
    ),
    "paragraphs": (
        "x:list", f"<div class='a'><p>{TEXT.format(1, 1)}</p><p>{TEXT.format(2, 2)}</p></div>",
        [TEXT.format(1, 1), TEXT.format(2, 2)],
        f"<section><div>{TEXT.format(3, 3)}</div><div>{TEXT.format(4, 4)}</div></section>",
        [TEXT.format(3, 3).strip(), TEXT.format(4, 4).strip()],
    ),
}  # fmt: skip


@pytest.mark.parametrize(
    ("declared", "old", "example", "new", "expected"), REDESIGNS.values(), ids=REDESIGNS
)
def test_a_field_is_found_again_on_a_page_with_other_content(declared, old, example, new, expected):
    after = page(new, url="https://shop.test/item/2")
    healed = heal(after, declared, find(page(old), declared, example))
    assert read(after, declared, healed) == expected
    assert healed.reason


@pytest.mark.parametrize(
    ("name", "new"),
    [
        ("by label", "<dl><dt>Size</dt><dd>1 l</dd><dt>Colour</dt><dd>Grey</dd></dl>"),
        ("by name", "<p>Steel</p><p>Toasts evenly</p>"),
        ("a price among traps", "<h1>Toaster</h1><b>Sold out</b><p class='shipping-price'>$4</p>"),
        ("a price among traps", "<h1>Toaster</h1><s class='price'>$50</s>"),
        (
            "a price among traps",
            "<h1>Toaster</h1><div class='related'><b class='price'>$9</b></div>",
        ),
        ("a list with all its rows", "<h2>Care</h2><ul><li>Wipe it</li><li>Dry it</li></ul>"),
    ],
)
def test_a_field_that_is_gone_is_not_healed_to_its_neighbour(name, new):
    declared, old, example, *_ = REDESIGNS[name]
    assert heal(page(new), declared, find(page(old), declared, example)).selectors is None


@pytest.mark.parametrize(
    ("new", "price", "reason"),
    [
        ("<s><b class='price'>$50</b></s><i>$39</i>", 39, "struck out"),
        ("<b class='price old'>$50</b><i>$39</i>", 39, "named or labelled as another thing"),
        ("<p><span>Shipping:</span> <b class='price'>$4</b></p><i>$39</i>", 39, "as another thing"),
        ("<div class='related'><b class='price'>$9</b></div><i>$39</i>", 39, "related items"),
        ("<p><b class='price'>$9</b></p><p><b class='price'>$12</b></p>", None, "equally likely"),
        (
            "<b class='price'>$39</b><div class='related'><b class='price'>$9</b></div>",
            39,
            "new context",
        ),
        ("<div><b class='price sale'>$1,390.00</b></div>", 1390, "new context"),
    ],
)
def test_a_match_in_a_new_context_is_judged(new, price, reason):
    finding = find(page("<h1>Kettle</h1><b class='price'>$24.50</b>"), "price", 24.5)
    found = check(page(f"<h1>Toaster</h1>{new}"), "price", finding)
    assert found.values == ([price] if price else [])
    assert found.result.verdict == ("DEGRADED" if price else "STALE")
    assert reason in found.result.reason


def test_a_match_under_another_label_is_not_served():
    finding = find(page("<dl><dt>Finish</dt><dd class='x-finish'>Matt</dd></dl>"), "finish", "Matt")
    found = check(page("<dl><dt>Size</dt><dd class='x-finish'>2 l</dd></dl>"), "finish", finding)
    assert found.values == []
    assert "another label" in found.result.reason


def test_what_the_page_shows_beats_metadata_that_disagrees():
    def product(shown, stated):
        data = {"@type": "Product", "offers": {"price": stated}}
        return page(f"<h1>Kettle</h1><p class='price'>{shown}</p>", data=data)

    finding = find(product("$24", 24), "price")
    assert read(product("$19", 39), "price", finding) == 19
    assert read(product("<del>$39</del> <ins>$30</ins>", 39), "price", finding) == 30


def test_a_memory_holds_no_value():
    markup = "<h1>Blue kettle</h1><div class='maker-norrby'><b class='norrby x'>Norrby</b></div><i>Matt</i>"
    for example in ("Blue kettle", "Norrby", "Matt"):
        kept = find(page(markup), "x", example).memory.model_dump_json().lower()
        assert not any(word in kept for word in example.lower().split())


@pytest.mark.parametrize("junk", [None, 7, "x", [1], {"size": "big"}, "jsonld:$[", True])
def test_an_edited_memory_is_used_as_far_as_it_can_be(junk):
    document = page("<h1>Kettle</h1><b class='price'>$24.50</b>")
    finding = find(document, "price", 24.5)
    for key in (*Memory.model_fields, "witness"):
        edited = replace(
            finding, memory=Memory.model_validate(finding.memory.model_dump() | {key: junk})
        )
        assert read(document, "price", edited) == 24.5
        assert read(document, "price", heal(document, "price", edited)) == 24.5


def test_a_price_that_was_taught_against_the_structured_data_is_not_healed_to_it():
    def product(markup, stated):
        return page(
            f"<h1>Kettle</h1>{markup}", data={"@type": "Product", "offers": {"price": stated}}
        )

    old = find(product("<b class='usual'>$24</b><b class='member'>$19</b>", 24), "price", 19)
    new = product("<i class='pay-usual'>$39</i><i class='pay-member'>$30</i>", 39)
    assert read(new, "price", heal(new, "price", old)) == 30
