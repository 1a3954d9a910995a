"""A shop's pages show one price, until some show a second one beside it."""

import pytest

import yosoi_browser as ys
from tests.crawler.test_learning import crawled
from tests.pipeline.shop import expected, product, site_of, truth
from yosoi_browser.api.inputs.arguments import contract_from

pytestmark = pytest.mark.anyio
PAGES = 14
ODD_PAGES = pytest.mark.parametrize(
    "odd", [{2}, {12}, {0, 2, 4, 6, 8}], ids=["early", "late", "many"]
)


def priced(n, form):
    now = truth(n)["price"]
    return product(n, offer=form.format(old=f"${now + 70:.2f}", now=f"${now:.2f}"))


async def crawl_with(folder, usual, unusual, odd):
    contract = contract_from(None, ["title", "price"], None, None)
    site = site_of(*(priced(n, unusual if n in odd else usual) for n in range(PAGES)))
    start = [f"/product/{n}" for n in range(PAGES)]
    records, summary, _ = await crawled(site, folder, contract, start, max_depth=0)
    return records, summary, contract


@ODD_PAGES
@pytest.mark.parametrize("form", ["<b class=price>{}</b>", "<p>Price: <b class=price>{}</b></p>"])
async def test_of_two_alike_neither_is_given(tmp_path, form, odd):
    usual = form.format("{now}")
    records, summary, contract = await crawl_with(
        tmp_path, usual, form.format("{old}") + usual, odd
    )
    assert records == expected(sorted(set(range(PAGES)) - odd), contract)
    assert +summary.dropped == {"invalid": len(odd)}


@ODD_PAGES
@pytest.mark.parametrize(
    "sale",
    [
        "<b class=price>{old}</b><b class='price sale'>{now}</b>",
        "<b class=price>{old}</b> <b class=special-price>{now}</b>",
        "<b class=price>{old}</b> <span>Sale price: <b>{now}</b></span>",
        "<b class='price old'>{old}</b><b class=price>{now}</b>",
        "<b class=price>{now}</b> <span>save <b class=price>{old}</b></span>",
    ],
)
async def test_the_one_that_is_named_as_the_price_to_pay_is_given(tmp_path, sale, odd):
    usual = "<p><b class=price>{now}</b></p>"
    records, _, contract = await crawl_with(tmp_path, usual, f"<p>{sale}</p>", odd)
    assert records == expected(range(PAGES), contract)


@pytest.mark.parametrize("second", ["price", "'price sale'"])
async def test_an_example_may_ask_for_the_first_of_two(tmp_path, second):
    form = f"<p><b class=price>{{old}}</b><b class={second}>{{now}}</b></p>"
    contract = contract_from(None, ["price"], None, None)
    async with ys.Pipeline(ys.Config(state_dir=tmp_path), contract=contract) as pipeline:
        await pipeline.extract(priced(0, form), examples={"price": "80.50"})
        later = await pipeline.extract(priced(3, form))
    assert later.records[0]["price"] == 83.5
