"""A page that lacks a field gets no look-alike for it, in whatever order the pages come."""

import json
import random

import pytest

import yosoi_browser as ys
from tests.crawler.test_learning import crawled
from tests.pipeline.pages import page
from tests.pipeline.shop import site_of
from yosoi_browser.api.inputs.arguments import contract_from

pytestmark = pytest.mark.anyio
PAGES = 24


def truth(n):
    price = 12.5 + 3 * n
    return {
        "title": f"Stool {n}",
        "price": price,
        "rating": 2.5 + n % 5 / 2 if n % 3 else None,
        "old_price": price + 25 if n % 5 == 2 else None,
    }


def offer(n, module):
    """With the class names of a CSS module, whose hash all of its elements share."""
    it = truth(n)
    stars = f"<div class=_stars_{module}_4>Rated {it['rating']} / 5</div>" if it["rating"] else ""
    old = f"<s>${it['old_price']:.2f}</s>" if it["old_price"] else ""
    return f"{stars}<div>{old} <span class=_amount_{module}_5>${it['price']:.2f}</span></div>"


def stool(n):
    tiles = "".join(
        f"<div class=_tile_dikef_2><a href=/p/{k}><h3>Bench {k}</h3></a>{offer(k, 'dikef')}</div>"
        for k in (100 + 3 * n, 101 + 3 * n)
    )
    own = f"<h1>Stool {n}</h1>{offer(n, 'ohvcr')}<button>Add to bag</button>"
    return page(f"/p/{n}", f"<div class=_info_ohvcr_3>{own}</div><section>{tiles}</section>")


@pytest.mark.parametrize("seed", range(5))
async def test_no_neighbours_rating_and_no_current_price_as_the_old_one(tmp_path, seed):
    contract = contract_from(None, ["title", "price", "rating?", "old_price?"], None, None)
    start = [f"/p/{n}" for n in random.Random(seed).sample(range(PAGES), PAGES)]
    site = site_of(*map(stool, range(PAGES)))
    records, summary, _ = await crawled(site, tmp_path, contract, start, max_depth=0)
    assert (records, summary.heals) == ([*map(truth, range(PAGES))], 0)


async def test_an_old_price_is_not_healed_to_the_only_price(tmp_path):
    contract = contract_from(None, ["title", "old_price?"], None, None)
    async with ys.Pipeline(ys.Config(state_dir=tmp_path), contract=contract) as pipeline:
        records = [(await pipeline.extract(stool(n))).records[0] for n in (2, 3, 4, 5)]
    assert [it["old_price"] for it in records] == [43.5, None, None, None]


@pytest.mark.parametrize(
    "selector",
    [
        "xpath:substring-before(concat(//div[contains(@class, '_stars_')], ' /'), ' /')",
        r"regex:Rated\s*([\d.]+)",
    ],
)
def test_a_value_cut_out_of_a_text_is_judged_by_where_that_stands(tmp_path, selector):
    cache = tmp_path / "selectors" / "selectors_shop_test.json"
    cache.parent.mkdir()
    cache.write_text(json.dumps({"title": "h1", "rating": selector}))
    read = (ys.scrape_sync(stool(n), ["title", "rating?"], state_dir=tmp_path) for n in (1, 3))
    assert [records[0]["rating"] for records in read] == [truth(1)["rating"], None]
