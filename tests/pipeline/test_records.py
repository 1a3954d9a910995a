import datetime
import decimal
import pickle
from typing import Annotated, Literal

import cloudpickle
import pydantic
import pytest

import yosoi_browser as ys
from tests.pipeline.pages import GOODS, listing, page, plain, product, values
from yosoi_browser.pipeline.serving.cached import CachedSelectors

Isbn = ys.register_type("isbn", lambda text: str(int(text.replace("-", ""))))


def read(state, annotation, field, main):
    contract = pydantic.create_model("One", __base__=ys.Contract, value=(annotation | None, field))
    records = state.run(page("/a/b", main), contract=contract).records
    return records[0]["value"] if records else None


@pytest.mark.parametrize(
    ("annotation", "factory", "markup", "value"),
    [
        (str, ys.Title, "<p> Blue\n<b>kettle</b><style>b{}</style></p>", "Blue kettle"),
        (str, ys.Title, "<p>{{ name }}</p>", None),
        (str, ys.Author, "<p>By Ann Lee</p>", "Ann Lee"),
        (str, ys.BodyText, "<p>One.</p><p>Two.</p>", "One.\n\nTwo."),
        (float, ys.Price, "<p><del>$30</del> $24.50</p>", 24.5),
        (float, ys.Price, "<p>$12<sup>99</sup></p>", 12.99),
        (float, ys.Price, "<p><span>1.299</span><sup>00</sup> €</p>", 1299),
        (float, ys.Price, "<p content='1.250'></p>", 1.25),
        (float, ys.Price, "<p>Sold out</p><p>$5</p>", None),
        (decimal.Decimal, ys.Price, "<p>0,10 €</p>", "0.10"),
        (float, ys.Rating, "<p class='stars Four'></p>", 4),
        (float, ys.Rating, "<p aria-label='4.5 out of 5'></p>", 4.5),
        (str, ys.Datetime, "<p><time datetime='2024-03-05'>a week ago</time></p>", "2024-03-05"),
        (datetime.datetime, ys.Datetime, "<p>March 5, 2024</p>", "2024-03-05T00:00:00"),
        (str, ys.Url, "<p><a href='c?d=1'>more</a></p>", "https://www.shop.test/a/c?d=1"),
        (str, ys.Url, "<p><a href='http://old.test/'>more</a></p>", "http://old.test/"),
        (str, ys.Url, "<p><a href='javascript:go()'>more</a></p>", None),
        (int, ys.Field, "<p>1,204 reviews</p>", 1204),
        (int, ys.Field, "<p>1.5</p>", None),
        (bool, ys.Field, "<p>No</p>", False),
        (list[float], ys.Price, "<p>$1</p><p></p><p>$2</p>", [1, 2]),
        (Literal["new", "used"], ys.Field, "<p>broken</p>", None),
        (Annotated[int, pydantic.Field(le=5)], ys.Field, "<p>6</p>", None),
        (str, Isbn, "<p>978-3-16</p>", "978316"),
        (str, Isbn, "<p>unknown</p>", None),
    ],
)
def test_field_types(state, annotation, factory, markup, value):
    assert read(state, annotation, factory(selector="main > p"), markup) == value


def test_a_delimiter_splits_a_list(state):
    field = ys.Field(selector="main p", delimiter=",")
    assert read(state, list[str], field, "<p>red, green,</p>") == ["red", "green"]


def test_a_row_without_a_price_does_not_take_its_neighbours(state):
    class Row(ys.Contract):
        root = ys.css("article.card")
        title: str = ys.Title(selector="h2")
        price: float = ys.Price(selector=ys.xpath("//span[@class='price']"))

    result = state.run(listing(unpriced={2}), contract=Row)
    assert [r["price"] for r in result.records] == [values(n)["price"] for n in GOODS if n != 2]
    assert result.errors == ("required field price has no value in this row",)
    assert result.rejected == ({"title": "Steel toaster", "price": None},)


def test_nested_contracts_defaults_and_validators(state):
    class Offer(ys.Contract):
        root = "article.card"
        name: str = ys.Title(selector="h2")
        price: float = ys.Price(selector=".price", default=0.0)

    class Site(ys.Contract):
        logo: str = ys.Field(selector=".logo")

    class Catalogue(ys.Contract):
        words: int = ys.Field(selector="h1")
        site: Site
        offers: list[Offer]

        @pydantic.field_validator("words", mode="before")
        @classmethod
        def count_words(cls, text):
            return len(text.split())

    assert plain(state.run(listing(numbers=[1, 2], unpriced={1}), contract=Catalogue)) == [
        {
            "words": 2,
            "site": {"logo": "Shop"},
            "offers": [{"name": "Blue kettle", "price": 0}, {"name": "Steel toaster", "price": 39}],
        }
    ]


def test_a_ready_made_contract(state):
    [record] = state.run(product(1), contract=ys.Product).records
    assert (record["name"], record["price"], record["rating"]) == ("Blue kettle", 24.5, None)


def test_cached_selectors_travel_to_another_process():
    class Row(ys.Contract):
        price: Annotated[float, pydantic.Field(gt=0)] = ys.Price(selector=".price")

    cached = pickle.loads(cloudpickle.dumps(CachedSelectors(Row, [])))
    assert plain(pickle.loads(pickle.dumps(cached.verify(product(1))))) == [{"price": 24.5}]
