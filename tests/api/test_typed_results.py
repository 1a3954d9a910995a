"""Results with the contract's own types, in a loop, and in a notebook."""

import pickle
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum

import pyarrow.parquet
import pydantic
import pytest

import yosoi_browser as ys
from tests.crawler.sites import Item, catalogue, lines, titles, titles_of


class Size(StrEnum):
    SMALL = "small"
    LARGE = "large"


class Review(ys.Contract):
    root = "li"
    day: date = ys.Datetime(selector="time")
    paid: Decimal = ys.Price(selector="b")
    size: Size = ys.Field(selector="i")


class Good(ys.Contract):
    title: str = ys.Field(selector="h1")
    price: Decimal = ys.Price(selector=".price")
    size: Size = ys.Field(selector=".size")
    stock: int | None = ys.Field(None, selector=".stock")
    reviews: list[Review]

    @pydantic.field_validator("price")
    @classmethod
    def with_tax(cls, price):
        return price * 2


HTML = """<h1>&lt;b&gt;Kettle</h1><p class=price>$10.10</p><p class=size>small</p>{}
    <ul><li><time>2024-03-05</time> <b>$1.25</b> <i>large</i></li></ul>"""
REVIEW = {"day": date(2024, 3, 5), "paid": Decimal("1.25"), "size": "large"}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    pages = [
        ys.PageCapture(f"http://shop.test/p/{n}", HTML.format(stock))
        for n, stock in enumerate(["<p class=stock>7</p>", ""])
    ]
    return ys.scrape_sync(pages, Good, state_dir=tmp_path_factory.mktemp("state"))


def test_models_have_the_contracts_types_and_are_validated_once(records):
    first, second = records.to_models()
    assert isinstance(first, Good) and first.size is Size.SMALL
    assert (first.price, first.stock, second.stock) == (Decimal("20.20"), 7, None)
    assert dict(first.reviews[0]) == REVIEW
    with pytest.raises(ys.InputError, match="no contract"):
        pickle.loads(pickle.dumps(records)).to_models()


def test_nested_records_are_structs_in_arrow_and_parquet(records, tmp_path):
    records.export(tmp_path / "a.parquet")
    for table in (records.to_arrow(), pyarrow.parquet.read_table(tmp_path / "a.parquet")):
        row = table.to_pylist()[0]
        assert (row["price"], row["size"], row["reviews"]) == (Decimal("20.2"), "small", [REVIEW])
        assert pyarrow.types.is_dictionary(table.schema.field("size").type)


def test_a_nested_value_that_its_type_would_change_makes_the_column_text(tmp_path, caplog):
    record = {"reviews": [{"paid": "0.1234567890123"}], "_fetched_at": "2026-01-02T03:04:05Z"}
    ys.export([record], tmp_path / "a.parquet", Good)
    assert pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pylist() == [
        {"reviews": '[{"paid": "0.1234567890123"}]', "_fetched_at": datetime(2026, 1, 2, 3, 4, 5)}
    ]
    assert "reviews is text" in caplog.text


def test_a_frame_has_decimals_enums_and_integers_with_gaps(records):
    frame = records.to_pandas()
    assert frame["price"].sum() == Decimal("40.40")
    assert frame["size"][0] is Size.SMALL and [*frame["size"].cat.categories] == [*Size]
    assert str(frame["stock"].dtype) == "Int64"


def test_a_notebook_shows_a_pages_text_as_text(records):
    inspected = ys.inspect_sync(ys.PageCapture("http://shop.test/p/1", HTML.format("")))
    for result in (records, inspected):
        assert "<td>&lt;b&gt;Kettle</td>" in result._repr_html_()
    assert "stock: 50% filled" in records._repr_html_()
    assert len(repr(inspected)) < 200


def test_a_crawl_is_iterated_without_async_and_may_be_left(serve, tmp_path):
    url, options = serve(catalogue(6)).url, {"out": tmp_path / "out", "state_dir": tmp_path}
    before = []
    for page in ys.crawl(url, Item, concurrency=1, **options):
        if before := page.records:
            break
    assert before[0]["title"] in [it["title"] for it in lines(tmp_path / "out/records.jsonl")]
    assert titles_of(ys.crawl(url, Item, state_dir=tmp_path)) == titles(6)
    with pytest.raises(ys.InputError, match="different contract"):
        [*ys.crawl(url, ["name"], **options)]
