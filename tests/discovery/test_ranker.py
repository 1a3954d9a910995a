"""The learnt ranker: its parameters, its chances, and pages that a contract does not fit."""

import pytest

from tests.discovery.asking import find, page, value
from yosoi_browser.discovery.features import signals
from yosoi_browser.discovery.ranking import model

STORY = "<p>The council met on Tuesday and talked for a long time about the roads, the bridges and what it would take to mend them all.</p>"  # noqa: E501
CARDS = "".join(
    f"<div class='card'><h3><a href='/products/{n}'>Pan {n}</a></h3><span class='price'>${n}.50"
    "</span><button>Add to cart</button></div>"
    for n in range(10, 22)
)


def test_every_signal_has_a_weight_and_every_weight_a_signal():
    tables = (signals.EVIDENCE, signals.CONTEXT)
    tables += (signals.REMEMBERED_EVIDENCE, signals.REMEMBERED_CONTEXT)
    names = {signal.__name__ for table in tables for signal in table}
    assert names == set(model.parameters().places) - {"bias"}


def test_trees_add_to_the_linear_model_and_a_missing_feature_is_zero():
    trees = [["a", 0.5, -1.0, ["b", -0.5, 10.0, 20.0]], 0.25]
    ranker = model.Parameters({}, {"bias": 1, "a": 2}, trees, {}, {}, {})
    asked = ({}, {"a": 1}, {"a": 1, "b": -1})
    assert [ranker.log_odds(features) for features in asked] == [0.25, 23.25, 13.25]


def test_no_answer_takes_the_share_that_the_values_leave():
    assert model.shares_of([0, 0, 0]) == [0.25, 0.25, 0.25]
    assert model.shares_of([2000, -2000]) == [1, 0]


def test_more_evidence_gives_a_higher_chance():
    bare = find(page("<h1>Kettle</h1><b>$24.50</b>"), "price")
    data = {"@type": "Product", "name": "Kettle", "offers": {"price": 24.5}}
    markup = "<h1>Kettle</h1><b class='price'>$24.50</b><button>Add to cart</button>"
    stated = find(page(markup, data=data), "price")
    assert 0.5 <= bare.confidence < stated.confidence < 1
    assert stated.candidates[0].score == stated.confidence


def test_a_refusal_lists_its_candidates_with_their_chances():
    finding = find(page(f"<h1>Pans</h1>{CARDS}", url="https://shop.test/category/pans"), "price")
    chances = [candidate.score for candidate in finding.candidates]
    assert finding.selectors is None
    assert len(chances) == 3
    assert chances == sorted(chances, reverse=True)
    assert 0 <= chances[-1] <= chances[0] < 0.5


def test_an_article_that_mentions_a_price_has_none():
    markup = (
        f"<article><h1>Roads</h1>{STORY * 5}<p>It is <b>$400</b> a yard.</p>{STORY * 5}</article>"
    )
    assert value(page(markup, url="https://news.test/blog/roads"), "price") is None


@pytest.mark.parametrize(
    ("declared", "markup", "expected"),
    [
        (
            "date",
            "<p class='date'>This article was first published on 26 Sep 2019 and has been kept up "
            "with the news since.</p>",
            "2019-09-26",
        ),
        ("author", "<a class='username' href='/members/ann.7/'>ann_lee</a>", "ann_lee"),
    ],
)
def test_a_date_in_a_sentence_and_a_forum_member_are_candidates(declared, markup, expected):
    assert value(page(f"<h1>Roads</h1>{markup}{STORY}"), declared) == expected
