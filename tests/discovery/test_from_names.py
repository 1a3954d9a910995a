"""Fields known only by their name and type."""

# Markup reads best unbroken.
# ruff: noqa: E501

import pytest

import yosoi_browser as ys
from tests.discovery.asking import field, find, page, read, value
from yosoi_browser.discovery.fields import discover_fields
from yosoi_browser.discovery.findings import FieldQuery

H1 = "<h1>Blue kettle</h1>"
RELATED = "".join(
    f'<li><a href="/item/{n}">Pan {n}</a> <span class="price">${n}.00</span></li>'
    for n in (5, 6, 7)
)
TEXT = [
    f"Paragraph {word} says a good deal about the kettle, and goes on for some time." * 2
    for word in ("one", "two", "three", "four")
]
PARAGRAPHS = "".join(f"<p>{text}</p>" for text in TEXT)

PRICES = {
    "struck out": '<del class="price">$30.00</del> <span class="price">$24.50</span>',
    "struck by style": '<b style="text-decoration: line-through">$30.00</b> <b>$24.50</b>',
    "old by class": '<span class="price price--old">$30.00</span><span class="price">$24.50</span>',
    "old by label": "<p>List price: $30.00</p><p>Our price: $24.50</p><p>You save: $5.50</p>",
    "was and now": "<p><span>Was $30.00</span> <span>Now $24.50</span></p>",
    "shipping": '<p class="shipping-price">$4.90</p><p class="product-price">$24.50</p>',
    "instalments": '<p class="price">$24.50</p><p class="price-note">or $6.13 a month</p>',
    "related by class": f'<ul class="related">{RELATED}</ul><b class="price">$24.50</b>',
    "related by heading": f"<b>$24.50</b><div><h2>You may also like</h2><ul>{RELATED}</ul></div>",
    "unmarked strip": f'<span class="price">$24.50</span><p>Boils water.</p><ul>{RELATED}</ul>',
    "raised cents": '<div class="price"><span>$</span><span>24</span><sup>50</sup></div>',
    "german": "<table><tr><th>UVP</th><td>30,00 €</td></tr><tr><th>Preis</th><td>24,50 €</td></tr></table>",
    "russian": "<div><span>Цена:</span> <span>24,50 ₽</span></div>",
    "microdata": '<span itemprop="price" content="24.50">24,50 kr</span><span>12 kr</span>',
    "hashed classes": '<div class="css-1x9k2f"><span class="css-9qz81a">$24.50</span></div>',
}


@pytest.mark.parametrize("markup", PRICES.values(), ids=PRICES)
def test_the_price_to_pay_is_found(markup):
    assert value(page(H1 + markup), "price") == 24.5


@pytest.mark.parametrize(
    ("declared", "markup", "expected"),
    [
        (
            "isbn",
            "<table><tr><th>Pages</th><td>320</td></tr><tr><th>ISBN</th><td>9780000000002</td></tr></table>",
            "9780000000002",
        ),
        (
            "isbn",
            "<ul><li>Pages: 320</li><li>ISBN: 978-0-00-000000-2</li></ul>",
            "978-0-00-000000-2",
        ),
        (
            "publisher",
            "<dl><dt>Format</dt><dd>Paper</dd><dt>Publisher</dt><dd>Reed</dd></dl>",
            "Reed",
        ),
        ("publisher", "<p><b>Publisher</b>: Reed<br><b>Format</b>: Paper</p>", "Reed"),
        ("publisher", "<p>Format: Paper | Publisher: Reed | Pages: 320</p>", "Reed"),
        ("brand", "<div><span>Hersteller</span><span>Norrby</span></div>", "Norrby"),
        ("brand", "<p>ブランド：ノルビー</p>", "ノルビー"),
        ("sku", "<p>Art.-Nr. 4711-B</p>", "4711-B"),
        ("sku", '<div data-sku="KT-1001">Boils water.</div><p class="sku">KT-1001</p>', "KT-1001"),
        (
            "wattage",
            "<table><tr><td>Colour</td><td>Blue</td></tr><tr><td>Wattage (W)</td><td>2200</td></tr></table>",
            "2200",
        ),
        (
            "wattage",
            "<table><tr><th>Colour</th><th>Wattage</th></tr><tr><td>Blue</td><td>2200</td></tr></table>",
            "2200",
        ),
        ("wattage", '<span aria-label="Wattage">2200</span>', "2200"),
        (
            "wattage",
            '<h2 id="w">Wattage</h2><p>It takes a good deal of power, so use a socket of its own.</p><b aria-labelledby="w">2200</b>',
            "2200",
        ),
        ("wattage", '<span data-testid="wattage">2200</span>', "2200"),
        ("colour", '<label for="c">Colour</label><input id="c" value="Blue" readonly>', "Blue"),
        ("phone", "<p>12 High Street<br>Call us on (555) 010-4477 today</p>", "(555) 010-4477"),
        ("phone", "<p>Fax: 555-010-1111<br>Phone: 555-010-4477</p>", "555-010-4477"),
        ("email", '<a href="mailto:ann@maker.test">ann@maker.test</a>', "ann@maker.test"),
        ("pages:int", "<dl><dt>Pages</dt><dd>1,204 pages</dd></dl>", 1204),
        ("reviews_count:int", "<span>4.5 out of 5</span> <span>128 reviews</span>", 128),
        ("rating", "<span>4.5 out of 5</span> <span>128 reviews</span>", 4.5),
        ("rating", '<div class="stars" aria-label="4.5 out of 5 stars"><i></i></div>', 4.5),
        ("rating", '<p class="star-rating Three"><i></i></p>', 3),
        ("availability", "<p>In stock (22 available)</p>", "In stock (22 available)"),
        ("old_price:price", "<s>$30.00</s> <b>$24.50</b>", 30),
        ("shipping_price:price", '<b class="price">$24.50</b><p>Shipping: <b>$4.90</b></p>', 4.9),
        (
            "image:url",
            '<img class="product-image" src="/k.jpg"><img class="icon" src="/i.png">',
            "https://shop.test/k.jpg",
        ),
        (
            "tags:list",
            '<div class="tags"><a href="/t/a">steel</a> <a href="/t/b">blue</a></div>',
            ["steel", "blue"],
        ),
        (
            "features:list",
            "<h2>Care</h2><ul><li>Wipe it</li><li>Dry it</li></ul><h2>Features</h2><ul><li>Quick</li><li>Quiet</li></ul>",
            ["Quick", "Quiet"],
        ),
        (
            "description:body",
            '<div class="description">It boils water quickly and quietly.</div>',
            "It boils water quickly and quietly.",
        ),
        (
            "description",
            "<h2>Description</h2><p>It boils water quickly and quietly.</p>",
            "It boils water quickly and quietly.",
        ),
    ],
)
def test_labels_names_and_shapes_say_what_a_value_is(declared, markup, expected):
    assert value(page(H1 + markup), declared) == expected


def test_a_description_stands_in_for_a_name_that_says_little():
    document = page(H1 + "<dl><dt>Colour</dt><dd>Blue</dd><dt>Cable length</dt><dd>80 cm</dd></dl>")
    assert value(document, "reach", description="the length of the cable") == "80 cm"


def test_the_title_is_not_the_logo_or_a_breadcrumb():
    markup = """<h1 class="site-title"><a href="/">Shop</a></h1>
    <ol class="breadcrumb"><li>Kitchen</li><li>Kettles</li></ol><h2>Blue kettle</h2><h2>Care</h2>"""
    assert value(page(markup, title="Blue kettle | Shop"), "title") == "Blue kettle"


def test_what_varies_between_pages_is_the_title():
    def issue(name):
        return page(
            f'<h2 class="a">Tracker</h2><h2 class="c title">Activity</h2><h2 class="b title">{name}</h2>'
        )

    assert value(issue("Lid sticks"), "title", siblings=[issue("Cord frays")]) == "Lid sticks"


def test_the_author_and_date_are_not_those_of_a_comment():
    document = page(
        f"""<article>{H1}<p>By Ann Lee | <time datetime="2024-03-05">5 March</time>
        <span class="updated">Updated 9 March 2024</span></p>{PARAGRAPHS}</article>
        <section id="comments"><b class="author">Troll</b><time datetime="2024-04-01">April</time></section>"""
    )
    assert (value(document, "author"), value(document, "date")) == ("Ann Lee", "2024-03-05")


def test_the_body_leaves_out_the_summary_captions_and_comments():
    document = page(
        f"""<article>{H1}<div class="text"><p class="standfirst">{"In short, it boils. " * 6}</p>
        {PARAGRAPHS}<p class="caption">{"A photograph of it. " * 4}</p></div></article>
        <div class="comments">{"<p>I have a great deal to say about this kettle, as ever.</p>" * 30}</div>"""
    )
    assert value(document, "body") == "\n\n".join(TEXT)
    assert value(document, "body:list") == TEXT


def test_a_list_keeps_the_items_of_all_its_sections():
    markup = """<div class="ingredients"><h3>Dough</h3><ul><li><b>200 g</b> flour</li><li><b>2</b> eggs</li></ul>
    <h3>Filling</h3><ul><li><b>3</b> apples</li></ul></div><ol><li>Mix it.</li><li>Bake it.</li></ol>"""
    assert value(page(H1 + markup), "ingredients:list") == ["200 g flour", "2 eggs", "3 apples"]


def test_structured_data_is_a_witness_and_the_visible_element_is_read():
    data = {"@type": "Product", "name": "Blue kettle", "offers": {"price": "24.50"}}
    document = page(H1 + '<b class="member">$19.00</b><b class="everyone">$24.50</b>', data=data)
    finding = find(document, "price")
    assert [str(entry) for entry in finding.selectors.entries] == [
        "b.everyone",
        "jsonld:$.offers..price",
    ]


def test_a_stated_price_that_is_struck_out_is_not_believed():
    data = {"@type": "Product", "offers": {"price": 30}}
    assert value(page(H1 + '<s>$30.00</s><b class="price">$24.50</b>', data=data), "price") == 24.5


def test_an_author_is_followed_through_its_id():
    data = {
        "@graph": [
            {"@type": "Article", "author": {"@id": "#a"}},
            {"@type": "Person", "@id": "#a", "name": "Ann Lee"},
        ]
    }
    assert value(page(H1, data=data), "author") == "Ann Lee"


def test_the_subject_is_preferred_to_its_page_and_its_reviews():
    data = [
        {"@type": "WebPage", "name": "Apple pie - Shop"},
        {
            "@type": "Recipe",
            "name": "Apple pie",
            "review": [{"author": "Troll"}],
            "author": "Ann Lee",
        },
    ]
    document = page("<h1>The pie that changed my life</h1><h2>Apple pie</h2>", data=data)
    assert (value(document, "title"), value(document, "author")) == ("Apple pie", "Ann Lee")


@pytest.mark.parametrize(
    "declared",
    [
        "price",
        "author",
        "date",
        "sku",
        "brand",
        "phone",
        "rating",
        "isbn",
        "wattage",
        "ingredients:list",
    ],
)
def test_a_page_without_the_field_is_refused(declared):
    document = page(
        """<h1>About us</h1><p>Since 1998 we have offered <b>free delivery over $50</b>.</p>
        <p>Delivery is free over <b>$50</b> on every order.</p>
        <ul><li>30 days to return it</li><li>2 years of warranty</li></ul>"""
    )
    finding = find(document, declared)
    assert finding.selectors is None
    assert "nothing on the page" in finding.reason


def test_a_tie_is_refused_with_both_candidates():
    finding = find(
        page(H1 + '<p><b class="price a">$10</b> <i class="price b">$12</i></p>'), "price"
    )
    assert finding.selectors is None
    assert "equally likely" in finding.reason
    assert [(c.text, str(c.selector)) for c in finding.candidates[:2]] == [
        ("$10", "b.price"),
        ("$12", "i.price"),
    ]


def test_one_card_of_a_listing_is_not_the_page():
    finding = find(page(f"<h1>Pans</h1><ul>{RELATED}</ul>"), "price")
    assert finding.selectors is None
    assert "set a root" in finding.reason


def test_a_label_with_no_value_does_not_take_the_next():
    markup = "<dl><dt>Brand</dt><dd>—</dd><dt>Colour</dt><dd>Blue</dd></dl><table><tr><th>SKU</th><td></td></tr><tr><th>Size</th><td>40</td></tr></table>"
    assert [value(page(H1 + markup), name) for name in ("brand", "sku")] == [None, None]


def test_two_fields_do_not_share_an_element():
    document = page(H1 + '<b class="price">$24.50</b>')
    found = discover_fields(
        document, [FieldQuery(field("price")), FieldQuery(field("old_price:price"))]
    )
    assert (read(document, "price", found["price"]), found["old_price"].selectors) == (24.5, None)


def test_the_words_shown_are_preferred_to_a_code_in_the_structured_data():
    data = {"@type": "Product", "offers": {"availability": "https://schema.org/InStock"}}
    assert value(page(H1 + "<p>In stock</p>", data=data), "availability") == "In stock"


def test_structured_data_about_another_thing_is_not_believed():
    data = [
        {"@type": "MobileApplication", "name": "Get our app", "offers": {"price": 2}},
        {"@type": "Product", "name": "Blue kettle", "offers": {"price": 24.5}},
    ]
    document = page(H1, data=data)
    assert (value(document, "title"), value(document, "price")) == ("Blue kettle", 24.5)


def test_each_label_of_a_line_has_its_own_value():
    document = page(H1 + "<p>Height: 24 cm, Weight: 1.2 kg</p>")
    assert (value(document, "height"), value(document, "weight")) == ("24 cm", "1.2 kg")


def test_a_title_that_is_cut_short_is_read_from_its_attribute(tmp_path):
    cards = "".join(
        f"<article><h3><a href='/b' title='{name}'>{shown}</a></h3><b>$5</b></article>"
        for name, shown in (("Tea", "Tea"), ("A history of the kettle", "A history of ..."))
    )
    listing = ys.PageCapture("https://shop.test/all", page(cards).html)
    found = ys.scrape_sync(listing, ["title"], root="auto", state_dir=tmp_path)
    assert [row["title"] for row in found] == ["Tea", "A history of the kettle"]


@pytest.mark.parametrize(
    ("name", "markup", "stated", "wanted"),
    [
        ("sku", "<p>Product code: 8381</p>", {"sku": "99120044"}, "8381"),
        (
            "brand",
            "<dl><dt>Brand</dt><dd>Alder Works</dd></dl>",
            {"brand": "Bazaar"},
            "Alder Works",
        ),
        ("sku", "<p>Only 12 left</p>", {"sku": "99120044"}, "99120044"),
    ],
)
def test_a_labelled_code_or_brand_beats_one_that_is_only_in_the_data(name, markup, stated, wanted):
    data = {"@type": "Product", "name": "Blue kettle", **stated}
    assert value(page(H1 + markup, data=data), name) == wanted


def test_whole_sections_are_not_given_as_the_items_of_a_list():
    section = "<div class='ingredients'><h4>{}</h4><div><p>x</p><h5>y</h5></div></div>"
    sections = "".join(section.format(name) for name in ("For the dough", "For the filling"))
    finding = find(
        page(f"<h1>Pie</h1><h2>Ingredients</h2><div>{sections}</div>"), "ingredients:list"
    )
    assert finding.selectors is None


@pytest.mark.parametrize("before", ["", "<p>&nbsp;</p>"])
def test_a_long_text_begins_after_its_byline(before):
    lines = [f"Paragraph {n} goes on for long enough to be a part of the story." for n in range(70)]
    opening = f"{before}<p><em>…and the river rose</em></p><p><strong>Ann Lee</strong></p>"
    text = "".join(f"<p>{line}</p>" for line in lines)
    document = page(f"<h1>Flood</h1><div class='entry-content'>{opening}{text}</div>")
    assert value(document, "body:list") == lines
    assert value(document, "body:list", lines) == lines
