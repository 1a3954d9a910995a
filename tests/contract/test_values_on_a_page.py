import asyncio
import json
import subprocess
import sys

import pytest

import yosoi_browser as ys
from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.page.dom import Document
from yosoi_browser.selectors.entry import SelectorEntry

PRICES = FieldSpec(name="prices", yosoi_type="price", kind="float", is_list=True)
PRICE = FieldSpec(name="price", yosoi_type="price", kind="float")
DATES = FieldSpec(name="dates", yosoi_type="datetime", is_list=True)
URL = "https://shop.example/coffee"
SIZES = {"11": 8.5, "12": 26.0, "13": 69.0}


def read(field, selector, body, language="", url=URL):
    document = Document(f"<html lang='{language}'><body>{body}</body></html>", url)
    return read_entry(document, field, SelectorEntry.parse(selector))


def spans(*texts):
    return "".join(f"<p><span class=v>{text}</span></p>" for text in texts)


def stated(**product):
    data = json.dumps({"@type": "Product", "name": "House coffee", **product})
    return f"<script type=application/ld+json>{data}</script>"


def offers():
    return [{"price": price, "url": f"/coffee?variant={key}"} for key, price in SIZES.items()]


def test_other_prices_of_the_field_settle_the_decimal_point():
    assert read(PRICES, ".v", spans("1,859 €", "24.90 €"), "de").value == [1859, 24.9]
    assert read(PRICES, ".v", spans("1.859 €", "24,90 €"), "en").value == [1859, 24.9]
    assert read(PRICES, ".v", spans("1,859 €", "$24.90"), "de").value == [1.859, 24.9]


def test_other_dates_of_the_column_settle_the_order():
    rows = "<tr><td>03/04/2024<td>03/04/2024<tr><td>25/04/2024<td>05/04/2024"
    table = f"<table>{rows}</table>"
    assert read(DATES, "td:first-child", table, "en").value == ["2024-04-03", "2024-04-25"]
    assert "either way round" in read(DATES, "td:last-child", table).failure


def test_the_nearest_lang_counts():
    body = f"<div lang=en-GB>{spans('03/04/2024')}</div>"
    assert read(DATES, ".v", body, "en-US").value == ["2024-04-03"]


def test_a_refusal_names_the_word_in_doubt():
    assert "'mil' may or may not multiply" in read(PRICE, ".v", spans("$5 mil"), "en").failure


@pytest.mark.parametrize(
    ("query", "price"), [("?variant=12&utm_source=a", 26), ("?variant=99", 8.5), ("", 8.5)]
)
def test_the_offer_that_the_url_names_comes_first(query, price):
    body = stated(offers=offers())
    assert read(PRICE, "jsonld:$.offers.price", body, url=URL + query).value == price
    every = read(PRICES, "jsonld:$.offers.price", body, url=URL + query).value
    assert sorted(every) == sorted(SIZES.values())


def test_a_variant_may_be_named_by_its_sku():
    variants = [{"sku": f"HC-{key}", "offers": {"price": price}} for key, price in SIZES.items()]
    selector = "jsonld:$.hasVariant.offers.price"
    assert read(PRICE, selector, stated(hasVariant=variants), url=f"{URL}?sku=HC-13").value == 69


@pytest.mark.parametrize("order", [("11", "12", "13"), ("13", "11", "12")])
def test_a_discovered_price_follows_the_variant(order, tmp_path):
    class Item(ys.Contract):
        price: float = ys.Price()

    head = f"{stated(offers=offers())}<meta property=product:price:amount content=8.50>"

    async def prices():
        async with ys.Pipeline(contract=Item, config=ys.Config(state_dir=tmp_path)) as pipeline:
            for key in order:
                html = (
                    f"{head}<main><h1>House coffee</h1><p class=price>${SIZES[key]:.2f}</p></main>"
                )
                result = await pipeline.extract(
                    ys.PageCapture(url=f"{URL}?variant={key}", html=html)
                )
                yield result.records[0]["price"]

    async def collect():
        return [price async for price in prices()]

    assert asyncio.run(collect()) == [SIZES[key] for key in order]


def test_the_default_variants_price_in_a_meta_tag_is_refused():
    body = f"{stated(offers=offers())}<meta property=price content=8.50>"
    reading = read(PRICE, "meta::attr(content)", body, url=f"{URL}?variant=12")
    assert "variant that the URL names" in reading.failure


def test_ordinary_values_load_no_locale_data():
    script = (
        "import sys; from yosoi_browser.contract.coercion import parse_date, parse_price;"
        "parse_price('$12.99', 'en'); parse_price('12,99 €', 'de'); parse_date('2024-03-05', 'de');"
        "print({'babel', 'dateparser'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("sign", ["N/A", "—", "(none)", "by -"])
def test_a_sign_for_no_value_is_no_author(sign):
    author = FieldSpec(name="author", yosoi_type="author")
    assert "no author" in read(author, ".v", spans(sign)).failure
    assert read(author, ".v", spans("Na")).value == "Na"
    assert read(FieldSpec(name="note"), ".v", spans(sign)).value == sign
