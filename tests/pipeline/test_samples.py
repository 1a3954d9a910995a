"""Several pages of a template, read together."""

import json

import pytest

import yosoi_browser as ys
from tests.pipeline.pages import about, page, plain
from tests.pipeline.shop import Product, Reviewed, category, expected, product, truth
from yosoi_browser.net.routes import Route, are_siblings


@pytest.fixture
def scrape(tmp_path):
    return lambda pages, contract=Product, **more: ys.scrape_sync(
        pages, contract, state_dir=tmp_path, **more
    )


def is_calm(result):
    results = [it.extraction for it in result.pages if it.records]
    verdicts = {field.verdict for it in results for field in it.fields.values()}
    return result.ok and verdicts == {"FRESH"} and not any(it.heals for it in results)


@pytest.mark.parametrize("contract", [Product, Reviewed])
def test_what_a_page_lacks_is_absent_and_never_a_neighbours(scrape, contract):
    for numbers in (range(20), range(20, 28)):
        result = scrape(map(product, numbers), contract)
        assert plain(result) == expected(numbers, contract)
        assert is_calm(result)


@pytest.mark.parametrize("contract", [Product, Reviewed])
@pytest.mark.parametrize("numbers", [(4, 3, 8), (3, 4, 1)])
def test_one_page_at_a_time_gives_the_same(scrape, contract, numbers):
    for n in numbers:
        result = scrape(product(n), contract)
        assert plain(result) == expected([n], contract)
        assert is_calm(result)


def test_a_field_that_few_pages_state_is_found_on_those(scrape):
    def made(n):
        stated = json.dumps({"@type": "Product", "brand": f"Maker {n}"})
        data = f"<script type=application/ld+json>{stated}</script>" * (n >= 12)
        return product(n, offer=f"<b class=price>${n}.50</b><p class=line>Maker {n}</p>{data}")

    result = scrape(map(made, range(16)), ["title", "price", "brand?"])
    assert [it["brand"] for it in result][12:] == [f"Maker {n}" for n in range(12, 16)]


def test_a_card_may_be_asked_for(scrape):
    shown = {"also": truth(1013)["title"]}
    result = scrape([product(3), product(4)], ["also"], examples=shown)
    assert plain(result) == [shown, {"also": truth(1017)["title"]}]


def test_a_heading_that_every_page_has_is_no_title(scrape):
    def topic(n):
        post = f"<div class=post><h2 class=subject>{truth(n)['title']} leaks</h2><p>Help.</p></div>"
        return page(f"/topic/{n}", f"<h1 class=title>Kitchen Talk</h1>{post}")

    result = scrape(map(topic, range(6)), ["title"])
    assert [it["title"] for it in result] == [f"{truth(n)['title']} leaks" for n in range(6)]


def test_a_price_in_other_markup_on_some_pages_is_no_doubt(scrape):
    def on_sale(n):
        now = f"<b class=sale-price>${truth(n)['price']:.2f}</b>"
        return product(n, offer=f"<del class=was>$99.00</del> {now}")

    result = scrape([on_sale(n) if n % 4 == 0 else product(n) for n in range(12)])
    assert plain(result) == expected(range(12))
    assert is_calm(result)


def test_a_field_is_learnt_on_the_first_page_that_has_it(scrape):
    isbn = "<tr><th>ISBN</th><td>9780306406157</td></tr>"
    pages = [product(n, isbn * (n == 39)) for n in range(44)]
    result = scrape(pages, ["title", "price", "isbn?"])
    assert [it["isbn"] for it in result] == [None] * 39 + ["9780306406157"] + [None] * 4
    assert is_calm(result)


def test_pages_of_other_kinds_give_no_record_and_are_no_failure(scrape):
    lists = [
        category(name, range(size)) for name, size in zip("abcde", (1, 4, 6, 3, 5), strict=True)
    ]
    result = scrape([about(), *lists, *map(product, range(5))])
    assert (plain(result), result.ok) == (expected(range(5)), True)
    assert not scrape([about(), *lists]).ok


def test_a_page_of_the_wanted_kind_with_no_record_is_a_failure(scrape):
    result = scrape([product(0, offer="<p>Sold out</p>"), *map(product, range(1, 6))])
    assert plain(result) == expected(range(1, 6))
    assert [it.url.rpartition("/")[2] for it in result.failures] == ["0"]


def test_a_change_that_several_pages_show_is_healed(scrape):
    def renamed(n):
        html = product(n).html.replace('<p class="rating">', '<span class="score stars">Rated ')
        return ys.PageCapture(product(n).url, html.replace("out of 5</p>", "out of 5</span>"))

    scrape(map(product, range(8)))
    result = scrape(map(renamed, range(8, 16)))
    assert plain(result) == expected(range(8, 16))
    assert [heal.field for it in result.pages for heal in it.extraction.heals] == ["rating"]


def test_settled_selectors_leave_the_cache_as_it_is(scrape, tmp_path):
    scrape(map(product, range(8)))
    [cache] = (tmp_path / "selectors").glob("*.json")
    before = cache.read_text()
    scrape(map(product, range(8, 20)))
    assert cache.read_text() == before
    assert json.loads(before)["_set"]["pages"] == 8


def test_an_audit_gives_each_record_its_lowest_confidence_and_its_doubts(scrape):
    scrape(map(product, range(8)))
    odd = product(9).html.replace(truth(9)["title"], "A title, and then some. " * 12)
    sure, doubted = (
        scrape(it, audit=True) for it in (product(1), ys.PageCapture(product(9).url, odd))
    )
    fields = sure.pages[0].extraction.fields.values()
    assert (sure[0]["_confidence"], sure[0]["_doubts"]) == (min(it.confidence for it in fields), [])
    assert doubted[0]["_doubts"][0].startswith("title is DEGRADED")
    assert doubted[0]["_confidence"] < sure[0]["_confidence"]


@pytest.mark.parametrize(
    ("url", "pattern"),
    [
        ("/?route=product/product&product_id=4", "/?route=product/product"),
        ("/index.php?id=4&view=article", "/index.php?view=article"),
        ("/shop.asp?show=item&itemid=4", "/shop.asp?show=item"),
        ("/?page=2", "/"),
        ("/lamps/?sort=price&colour=red", "/lamps"),
        ("/search?q=lamp", "/search"),
    ],
)
def test_a_query_may_be_a_route(url, pattern):
    route = Route.of(f"https://shop.test{url}")
    assert route.pattern == pattern
    assert Route.parse(pattern).covers(route)
    assert not route.covers(Route.of("https://shop.test/?route=information&id=4"))


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("/p/lamp", "/p/desk", True),
        ("/?route=product&id=1", "/?route=product&id=2", True),
        ("/sale/p/lamp", "/p/desk", True),
        ("/p/lamp/reviews", "/p/desk", True),
        ("/p/lamp/reviews", "/p/lamp", False),
        ("/p/12-lamp", "/p/12-old-name", False),
        ("/p/lamp", "/p/lamp?colour=red", False),
        ("/p/lamp", "/brand/alder", False),
        ("/p/lamp", "/", False),
    ],
)
def test_two_items_of_one_kind_are_known_by_their_urls(one, other, alike):
    assert are_siblings(f"https://shop.test{one}", f"https://shop.test{other}") is alike


@pytest.mark.parametrize("place", [0, 5, 11])
def test_the_one_table_that_has_the_fields_among_many_of_its_template(scrape, place):
    def table(number):
        is_wanted = number == place
        names = ("title", "genre", "isbn") if is_wanted else ("key", "owner", "kind")
        cells = "<td>The {0} Tide<td>crime {0}<td>978000000000{0}" if is_wanted else "<td>-" * 3
        rows = "".join(f"<tr>{cells.format(n)}" for n in range(5))
        head = "".join(f"<th>{name}" for name in names)
        return page(f"/admin?table=t{number}", f"<table><thead><tr>{head}<tbody>{rows}</table>")

    result = scrape(map(table, range(12)), ["title", "genre", "isbn"], root="auto")
    assert [it["title"] for it in result] == [f"The {n} Tide" for n in range(5)]
