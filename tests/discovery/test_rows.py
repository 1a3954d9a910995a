"""Repeated records, and the fields inside them."""

# Markup reads best unbroken.
# ruff: noqa: E501

import pytest

from tests.discovery.asking import field, page, records
from yosoi_browser.discovery import FieldQuery, discover_root

GOODS = [("Blue kettle", 24.5), ("Steel toaster", 39.0), ("Oak board", 18.25), ("Iron pan", 52.1)]
FILTERS = (
    "<aside><ul>"
    + "".join(f"<li><a href='/f/{n}'>Under ${n}0</a></li>" for n in range(1, 9))
    + "</ul></aside>"
)
LAYOUTS = {
    "cards": ("<div class='grid'>{}</div>", "<article class='card'><h2><a href='/i'>{}</a></h2><s>$99</s><b>${}</b><button>Add</button></article>"),
    "hashed": ("<div class='css-1x9k2f'>{}</div>", "<div class='css-9qz81a'><a class='css-7hh2k1' href='/i'>{}</a><span class='css-0p3m4z'>${}</span></div>"),
    "table": ("<table><tr><th>Stock</th><th>Name</th><th>Price</th></tr>{}</table>", "<tr><td>7</td><td>{}</td><td>{}</td></tr>"),
    "aria table": (
        "<div role='table'><div role='row'><div role='columnheader'>Item name</div><div role='columnheader'>Price</div></div>{}</div>",
        "<div role='row'><div role='cell'>{}</div><div role='cell'>{}</div></div>",
    ),
    "links": ("<ul class='results'>{}</ul>", "<li><a href='/i'><span class='name'>{}</span> <span>${}</span></a></li>"),
}  # fmt: skip


def listing(layout, goods=GOODS):
    outer, row = LAYOUTS[layout]
    return page(
        f"<h1>All goods</h1>{FILTERS}" + outer.format("".join(row.format(*good) for good in goods))
    )


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "examples", [{}, {"title": "Oak board", "price": 18.25}], ids=["names", "examples"]
)
def test_every_record_is_found(layout, examples):
    assert records(listing(layout), "title", "price", **examples)[1] == GOODS


@pytest.mark.parametrize("layout", ["cards", "table", "links"])
def test_a_listing_may_have_one_record(layout):
    assert records(listing(layout, GOODS[:1]), "title", "price")[1] == GOODS[:1]


def test_records_in_several_sections_are_one_listing():
    row = LAYOUTS["cards"][1]
    halves = ("".join(row.format(*good) for good in half) for half in (GOODS[:2], GOODS[2:]))
    document = page(
        "".join(f"<section class='shelf'><h3>Shelf</h3>{half}</section>" for half in halves)
    )
    assert records(document, "title", "price")[1] == GOODS


def test_a_record_with_a_badge_or_without_a_price_is_still_one():
    document = page(
        """<div><div class="item"><h3>Kettle</h3><b>$24</b></div>
        <div class="item featured"><i>New</i><h3>Toaster</h3><b>$39</b></div>
        <div class="item"><h3>Board</h3></div><div class="item"><h3>Pan</h3><b>$52</b></div></div>"""
    )
    assert records(document, "title", "price")[1] == [
        ("Kettle", 24),
        ("Toaster", 39),
        ("Board", None),
        ("Pan", 52),
    ]


def test_links_images_and_lists_are_read_in_their_own_row():
    document = page(
        "".join(
            f"""<div class="post"><img src="/{n}.jpg"><a href="/u/ann">ann</a><h2><a href="/p/{n}">Post {n}</a></h2>
            <p class="tags">{"".join(f'<a class="tag" href="/t">{t}</a>' for t in tags)}</p></div>"""
            for n, tags in enumerate([["tea"], ["jam", "toast"]])
        )
    )
    assert records(document, "url", "image:url", "tags:list")[1] == [
        ("https://shop.test/p/0", "https://shop.test/0.jpg", ["tea"]),
        ("https://shop.test/p/1", "https://shop.test/1.jpg", ["jam", "toast"]),
    ]


def test_a_grid_row_split_by_pinned_columns_is_one_record():
    def half(name, column, texts):
        rows = "".join(
            f"<div role='row' aria-rowindex='{n}'><div role='gridcell' aria-colindex='{column}' col-id='c{column}'>{text}</div></div>"
            for n, text in enumerate(texts, 2)
        )
        return f"<div class='{name}' role='rowgroup'>{rows}</div>"

    names, prices = zip(*GOODS, strict=True)
    head = "<div role='row' aria-rowindex='1'><div role='columnheader' aria-colindex='1'>Name</div><div role='columnheader' aria-colindex='2'>Price</div></div>"
    document = page(
        f"<div role='grid'>{head}{half('pinned', 1, names)}{half('scrolling', 2, prices)}</div>"
    )
    assert records(document, "title", "price")[1] == GOODS


@pytest.mark.parametrize(
    "markup",
    [
        f"<h1>About us</h1>{FILTERS}<p>We began in a garage.</p><p>Delivery is free over $50.</p>",
        "<h1>Kettle</h1><b class='price'>$24</b><table><tr><th>Size</th><td>2 l</td></tr><tr><th>Finish</th><td>Matt</td></tr></table>",
        "<h1>Kettle</h1><b class='price'>$24</b><div class='related'>"
        + "".join(LAYOUTS["cards"][1].format(*g) for g in GOODS)
        + "</div>",
    ],
    ids=["about", "product", "related"],
)
def test_a_page_that_is_no_listing_has_no_root(markup):
    root, found = records(page(markup), "title", "price")
    assert found == []
    assert "no repeated records" in root.reason


def test_a_field_that_the_rows_lack_is_named_and_an_example_settles_the_rows():
    document, title, isbn = listing("cards"), field("title"), field("isbn")
    assert "have no isbn" in discover_root(document, [FieldQuery(title), FieldQuery(isbn)]).reason
    root = discover_root(document, [FieldQuery(title, "Oak board"), FieldQuery(isbn)])
    assert str(root.selectors.primary) == "article.card"
