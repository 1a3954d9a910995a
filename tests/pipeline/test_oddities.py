"""One odd item among plain ones: first, in the middle or last; a page or a row; and with an empty
cache, a warm one, or a warm one that has no contexts. No wrong value is served."""

import json
import shutil

import pytest

import yosoi_browser as ys
from tests.pipeline.pages import page

FIELDS = ["title", "price"]
ITEMS = 9
PLAIN = "<span class=price>{price}</span>"
# With each, whether the price can be told. If it cannot, the item must have none.
ODDITIES = {
    "instalment": ("<span class=price>$15.00 per fortnight</span> or "
                   "<b class=pay>{price}</b> outright", True),
    "saving": ("Knock off <span class=price>$10.00</span><p class=now>Now {price}</p>", True),
    "former": ("<span class=was>Was <span class=price>$999.00</span></span> <b>{price}</b>", True),
    "struck": ("<del><span class=price>$999.00</span></del> <ins class=now>{price}</ins>", True),
    "marked": ("<span class='price old'>$999.00</span> <span class=price>{price}</span>", True),
    "unit": ("<span class=price>$3.10 / kg</span> <strong>{price}</strong>", True),
    "charge": ("<p>Freight: <span class=price>$4.00</span></p>"
               "<strong class=now>{price}</strong>", True),
    "sale": ("<span class=price>$999.00</span> <span class=special-price>{price}</span>", True),
    "badge": ("<em class=new>New</em> <span class=price>{price}</span> each", True),
    "only a charge": ("<p>Sold out</p><p>Postage <span class=price>$4.00</span></p>", False),
    "twins": ("<span class=price>$999.00</span><span class=price>{price}</span>", False),
}  # fmt: skip


def truth(number):
    return {"title": f"Larch bench {number}", "price": 120.5 + 7 * number}


def offer(number, markup):
    return f"<div class=buy>{markup.format(price=f'''${truth(number)['price']:.2f}''')}</div>"


def as_pages(markups):
    button = "<button>Add to basket</button>"
    return [
        page(
            f"/product/{n}",
            f"<article><h1>{truth(n)['title']}</h1>{offer(n, markup)}{button}</article>",
        )
        for n, markup in enumerate(markups)
    ]


def as_rows(markups):
    rows = "".join(
        f"<li class=card><h3><a href=/product/{n}>{truth(n)['title']}</a></h3>"
        f"{offer(n, markup)}</li>"
        for n, markup in enumerate(markups)
    )
    return [page("/category/benches", f"<h1>Benches</h1><ul class=results>{rows}</ul>")]


def scrape(build, markups, state):
    root = "auto" if build is as_rows else None
    return ys.scrape_sync(build(markups), FIELDS, root=root, state_dir=state)


@pytest.fixture(scope="module", params=[as_pages, as_rows])
def shop(request, tmp_path_factory):
    """A way to build the items, and a folder for each state of the cache."""
    folders = {name: tmp_path_factory.mktemp(name) for name in ("cold", "warm", "old")}
    for name in ("warm", "old"):
        scrape(request.param, [PLAIN] * ITEMS, folders[name])
    [file] = (folders["old"] / "selectors").glob("*.json")
    cache = json.loads(file.read_text())
    for evidence in cache["_set"]["evidence"].values():
        del evidence["contexts"]
        evidence["memory"].pop("words", None)
    file.write_text(json.dumps(cache))
    return request.param, folders


@pytest.mark.parametrize("oddity", ODDITIES)
def test_no_wrong_value_is_served(shop, oddity, tmp_path):
    (build, folders), (markup, can_be_told) = shop, ODDITIES[oddity]
    for cache, folder in folders.items():
        for place in (0, ITEMS // 2, ITEMS - 1):
            state = shutil.copytree(folder, tmp_path / f"{cache}{place}")
            markups = [markup if number == place else PLAIN for number in range(ITEMS)]
            result = scrape(build, markups, state)
            found = {record["title"]: record for record in result}
            odd = found.pop(truth(place)["title"], None)
            plain = [truth(number) for number in range(ITEMS) if number != place]
            assert [{name: one[name] for name in FIELDS} for one in found.values()] == plain
            assert not any("_doubts" in record for record in found.values()), (cache, place)
            if odd:
                assert can_be_told and odd["price"] == truth(place)["price"], (cache, place)
            else:
                assert not result.ok, (cache, place)


@pytest.mark.parametrize("build", [as_pages, as_rows])
def test_a_new_context_is_doubted_until_three_items_have_it(build, tmp_path):
    def doubts(odd):
        markups = [ODDITIES["struck"][0] if n in odd else PLAIN for n in range(ITEMS)]
        result = scrape(build, markups, tmp_path)
        assert [record["price"] for record in result] == [truth(n)["price"] for n in range(ITEMS)]
        return {n: record["_doubts"] for n, record in enumerate(result) if "_doubts" in record}

    assert doubts(()) == {}
    [(number, [line])] = doubts({4}).items()
    assert number == 4
    assert line.startswith("price is DEGRADED") and "is struck out" in line
    assert doubts({2, 6}) == {}


@pytest.mark.parametrize("build", [as_pages, as_rows])
def test_a_pinned_selector_is_flagged_and_never_replaced(build, tmp_path):
    markups = [ODDITIES["former"][0] if n == 6 else PLAIN for n in range(ITEMS)]
    root = "li.card" if build is as_rows else None
    result = ys.scrape_sync(
        build(markups), ["title", "price=.price"], root=root, state_dir=tmp_path
    )
    assert [(one["price"], len(one["_doubts"])) for one in result if "_doubts" in one] == [(999, 1)]


def test_suggestions_that_are_made_like_results_are_no_results(tmp_path):
    [results] = as_rows([PLAIN] * ITEMS)
    cards = results.html.partition("</h1>")[2].partition("</main>")[0]
    suggested = f"<section class=recommended><h2>You may also like</h2>{cards}</section>"
    nothing = page("/category/anchors", f"<h1>Nothing found</h1>{suggested}")
    result = ys.scrape_sync([results, nothing], FIELDS, root="auto", state_dir=tmp_path)
    assert [len(one.records) for one in result.pages] == [ITEMS, 0]


def test_a_title_is_not_the_name_that_every_page_has(tmp_path):
    def renamed(one):
        html = one.html.replace("<title>Shop", "<title>Corner Stores")
        return ys.PageCapture(one.url, html.replace("<ul>", "<ul><li>Corner Stores</li>"))

    result = ys.scrape_sync([*map(renamed, as_pages([PLAIN] * 4))], FIELDS, state_dir=tmp_path)
    assert [record["title"] for record in result] == [truth(n)["title"] for n in range(4)]


def test_what_is_shown_beats_a_stated_price_that_is_struck_out(tmp_path):
    stated = json.dumps({"@type": "Product", "name": "Lamp", "offers": {"price": "20.50"}})
    sale = "<h1>Lamp</h1><p class=price><del>$20.50</del> <ins>$16.40</ins></p>"
    lamp = page("/lamp", sale, head=f"<script type=application/ld+json>{stated}</script>")
    assert [one["price"] for one in ys.scrape_sync(lamp, FIELDS, state_dir=tmp_path)] == [16.4]
