"""One example value, and selectors that hold on the next page."""

# Markup reads best unbroken.
# ruff: noqa: E501

import random

import pytest

import yosoi_browser as ys
from tests.discovery.asking import field, find, page, read, value
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.page.dom import Document

PLACES = {
    "element": "<p>Boils.</p><p class='x-code'>{}</p>",
    "attribute": "<div class='buy' data-code='{}'>Buy</div>",
    "text node": "<p><b>Colour:</b> Blue<br><b>Code:</b> {}<br><b>Size:</b> 2</p>",
    "part of a text": "<p>Boils.</p><p>Code: {} (boxed)</p>",
    "part of a link": "<a class='print' href='/print?code={}&amp;size=a4'>Print</a>",
    "meta": "<meta name='code' content='{}'>",
    "input": "<input type='hidden' name='code' value='{}'>",
    "json-ld": '<script type="application/ld+json">{{"@type": "Product", "mpn": "{}"}}</script>',
    "embedded json": '<script id="state" type="application/json">{{"a": {{"code": "{}"}}}}</script>',
    "script": "<script>track({{page: 'item', code: '{}'}})</script>",
}


@pytest.mark.parametrize("markup", PLACES.values(), ids=PLACES)
def test_an_example_is_found_wherever_it_stands(markup):
    finding = find(page(markup.format("KT-1001")), "x", "KT-1001")
    assert read(page(markup.format("TS-22")), "x", finding) == "TS-22"
    assert "KT-1001" not in f"{finding.memory} {finding.selectors} {finding.contexts}"


@pytest.mark.parametrize(
    ("declared", "example", "markup", "expected"),
    [
        ("price", 259, "<b>1259,00 €</b><i>259,00 €</i>", 259),
        ("price", "259", "<b>259,00 €</b>", 259),
        ("price", 1299.5, "<b>1 299,50 kr</b>", 1299.5),
        ("price", "19.99", "<p>Was $25.00, now $19.99</p>", 19.99),
        ("date", "2024-03-05", "<p>Posted on <b>5 March 2024</b></p>", "2024-03-05"),
        (
            "date",
            "March 5, 2024",
            "<time datetime='2024-03-05T10:00:00Z'>today</time>",
            "2024-03-05T10:00:00+00:00",
        ),
        ("views:int", 1204, "<p>1,204 views</p>", 1204),
        (
            "url",
            "https://shop.test/manual.pdf",
            "<a class='doc' href='/manual.pdf'>Manual</a>",
            "https://shop.test/manual.pdf",
        ),
        ("x", "ann's  KETTLE", "<h2>Ann’s kettle</h2>", "Ann’s kettle"),
        ("author", "Ann Lee", "<p>By Ann Lee</p>", "Ann Lee"),
        (
            "body",
            "It boils water",
            "<div><p>It boils water quickly.</p><p>And quietly.</p></div>",
            "It boils water quickly.\n\nAnd quietly.",
        ),
        (
            "x:list",
            ["Quiet"],
            "<ul><li>Quick</li><li>Quiet</li><li>Blue</li></ul>",
            ["Quick", "Quiet", "Blue"],
        ),
        ("x:list", ["Quick", "Gone"], "<ul><li>Quick</li><li>Quiet</li></ul>", ["Quick", "Quiet"]),
    ],
)
def test_an_example_is_compared_by_type(declared, example, markup, expected):
    assert value(page(markup), declared, example) == expected


def test_of_several_places_the_one_that_holds_elsewhere_is_chosen():
    def message(subject):
        others = "".join(
            f'<a href="/view/{s}"><b>{s}</b></a>' for s in ("Lunch", "Invoice", "Trip")
        )
        return page(
            f"<div class='inbox'>{others}</div><div class='open-message'><div><b>{subject}</b></div></div>"
        )

    assert read(message("Trip"), "x", find(message("Lunch"), "x", "Lunch")) == "Trip"


def test_a_label_anchors_a_row_that_moves():
    def book(*rows):
        return page(
            f"<table>{''.join(f'<tr><td>{k}</td><td>{v}</td></tr>' for k, v in rows)}</table>"
        )

    finding = find(book(("Pages", "320"), ("Binding", "Cloth")), "x", "Cloth")
    assert finding.selectors.primary.level is ys.SelectorLevel.XPATH
    assert read(book(("Binding", "Paper"), ("Pages", "90")), "x", finding) == "Paper"
    without = book(("Pages", "90"), ("Weight", "1 kg"))
    assert all(read_entry(without, field("x"), e).failure for e in finding.selectors.entries)


def test_selectors_avoid_hashes_ids_and_the_value():
    markup = """<h2>Details</h2><div id="post-48213" class="css-1x9k2f Card_maker__x3Fq9">
    <span class="sc-bdVaJa by-norrby">Norrby</span></div><span>Other</span>"""
    finding = find(page(markup), "x", "Norrby")
    assert str(finding.selectors.primary) == 'div[class*="Card_maker__"]'


def test_the_slots_rest_on_different_evidence():
    data = {"@type": "Product", "sku": "KT-1001"}
    markup = "<dl><dt>SKU</dt><dd class='sku'>KT-1001</dd></dl>"
    finding = find(page(markup, data=data), "sku", "KT-1001")
    assert [entry.type for entry in finding.selectors.entries] == ["css", "xpath", "jsonld"]


@pytest.mark.parametrize(
    ("markup", "level"),
    [
        (PLACES["element"], "CSS"),
        (PLACES["text node"], "XPATH"),
        (PLACES["script"], "REGEX"),
        (PLACES["json-ld"], "JSONLD"),
    ],
)
def test_discovery_escalates_only_as_far_as_it_must(markup, level):
    finding = find(page(markup.format("KT-1001")), "x", "KT-1001")
    assert finding.selectors.primary.level.name == level
    levels = [attempt.selector.level for attempt in finding.attempts]
    assert levels == sorted(levels)
    verified = {attempt.selector for attempt in finding.attempts if attempt.failure is None}
    assert verified == set(finding.selectors.entries)


def test_the_css_that_failed_is_shown_with_its_reason():
    finding = find(page("<dl><dt>Size</dt><dd>2</dd><dt>Code</dt><dd>KT-1</dd></dl>"), "x", "KT-1")
    failures = {a.failure for a in finding.attempts if a.selector.level is ys.SelectorLevel.CSS}
    assert failures == {"matches another value first", "right only by its position on this page"}


def test_an_example_that_is_not_there_lists_the_nearest_texts():
    finding = find(page("<h1>Blue kettle</h1><p>Boils.</p>"), "title", "Blue kettel")
    assert finding.selectors is None
    assert "not on the page; the nearest texts are 'Blue kettle'" in finding.reason


@pytest.mark.parametrize(("declared", "example"), [("x", "Ket"), ("price", 24), ("price", "cheap")])
def test_a_piece_of_a_word_or_a_number_is_not_the_example(declared, example):
    assert (
        find(page("<h1>Kettle</h1><b>$24.50</b><b>$124</b>"), declared, example).selectors is None
    )


@pytest.mark.parametrize("seed", range(25))
def test_any_text_of_any_page_gets_selectors_that_give_it(seed):
    chance, texts = random.Random(seed), []

    def node(depth):
        tag = chance.choice(["div", "span", "p", "li", "b", "x-y", "o:p", "td", "dd", "h2", "a"])
        name = chance.choice(["", "a", "a b", "md:w-1/2", "css-1x9k2f", "9", "é", 'q"', "active"])
        inside = ""
        for _ in range(chance.randint(1, 3)):
            if depth and chance.random() < 0.6:
                inside += node(depth - 1)
            else:
                texts.append(f"w{len(texts)}" + chance.choice(["x", "'x", "\"x'", " y:", "\xa0z"]))
                inside += f"{texts[-1]}<br>"
        return f"<{tag} class='{name}' id='{chance.choice(['', name])}'>{inside}</{tag}>"

    document = Document(node(4), "https://shop.test/")
    example = " ".join(chance.choice(texts).split())
    finding = find(document, "x", example)
    assert {read_entry(document, field("x"), e).value for e in finding.selectors.entries} == {
        example
    }


@pytest.mark.parametrize("html", ["", "<p>", "<div>" * 3000 + "x", "<frameset></frameset>"])
@pytest.mark.parametrize("declared", ["title", "price", "body", "x:list", "url", "date"])
def test_a_page_with_nothing_on_it_is_refused(html, declared):
    assert find(Document(html, ""), declared).selectors is None


def test_one_item_of_a_column_stands_for_all_of_it():
    names = [f"Item {number}" for number in range(30)]
    rows = "".join(f"<tr><td><a href='/'>{name}</a></td><td>7 left</td></tr>" for name in names)
    assert value(page(f"<table>{rows}</table>"), "x:list", ["Item 5"]) == names


def test_a_bold_summary_is_left_out_only_on_pages_that_have_one():
    def article(*paragraphs):
        return page(f"<div class='story'>{''.join(f'<p>{text}</p>' for text in paragraphs)}</div>")

    text = ["One.", "Two.", "Three."]
    finding = find(article("<b>In short.</b>", *text), "x:list", text)
    assert read(article("<b>Briefly.</b>", *text), "x:list", finding) == text
    assert read(article(*text, "<b>Four.</b>"), "x:list", finding) == [*text, "Four."]
