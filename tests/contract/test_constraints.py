"""A contract's constraints, as a recording stores them."""

import json
from decimal import Decimal
from typing import Annotated, Literal

import pydantic
import pytest

import yosoi_browser as ys
from yosoi_browser.contract.constraints import broken_constraints, constraints_of


class Review(ys.Contract):
    stars: Annotated[int, pydantic.Field(ge=1, le=5)]


class Lamp(ys.Contract):
    title: str = ys.Title(min_length=3)
    price: Decimal | None = ys.Price(default=None, gt=0)
    state: Literal["new", "used"]
    tags: list[Annotated[str, pydantic.Field(pattern="^[a-z]+$")]] = ys.Field(max_length=2)
    reviews: list[Review]


LAMP = {"title": "Lamp", "price": "9.50", "state": "new", "tags": ["oak"], "reviews": []}


@pytest.mark.parametrize(
    ("change", "broken"),
    [
        ({"price": None, "reviews": [{"stars": 5}]}, []),
        ({"title": "L"}, [("title", "have at least 3 characters", "L")]),
        ({"price": "0.00"}, [("price", "be greater than 0.0", "0.00")]),
        ({"state": "lost"}, [("state", "be one of ['new', 'used']", "lost")]),
        ({"tags": ["oak", "A1"]}, [("tags", "match ^[a-z]+$", "A1")]),
        ({"tags": ["a", "b", "c"]}, [("tags", "have at most 2 items", ["a", "b", "c"])]),
        ({"reviews": [{"stars": 5}, {"stars": 6}]}, [("reviews.stars", "be at most 5", 6)]),
    ],
)
def test_a_stored_constraint_names_the_value_that_breaks_it(change, broken):
    stored = json.loads(json.dumps(constraints_of(Lamp)))
    assert list(broken_constraints(stored, [LAMP, LAMP | change])) == broken
