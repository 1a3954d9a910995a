"""What the `api` tier learns from rendered pages, and which answers it leaves to the browser."""

import dataclasses
import json
import random
from urllib.parse import quote

import pytest

from yosoi_browser.crawler.recipes.answers import RenderedPage, UnexpectedAnswerError
from yosoi_browser.crawler.recipes.learning import RecipeLearner
from yosoi_browser.crawler.recipes.reads import purpose_of
from yosoi_browser.net.responses import JsonResponse

SITE = "https://shop.test"
NUMBERS = (12, 25, 31, 47, 53, 68)
UNSEEN = 44


def call(path, data, body=None):
    sent = ("GET", "") if body is None else ("POST", json.dumps(body))
    return JsonResponse(path if "://" in path else SITE + path, json.dumps(data), *sent)


def page(n, data, record, *more_calls, **links):
    calls = call(f"/api/item/{n}", data), *more_calls
    return RenderedPage(f"{SITE}/item/{n}", calls, [record], **links)


def learnt(pages):
    learner = RecipeLearner()
    for rendered in pages:
        learner.add(rendered)
    return learner


def answers_for(recipe, rendered):
    made = {(it.url, it.body): it.data for it in rendered.responses}
    answers = recipe.begin(rendered.url)
    for request in recipe.requests(answers):
        recipe.add(answers, made[request.url, request.body.decode()])
    return answers


def assert_learns(make):
    learner = learnt(map(make, NUMBERS))
    assert learner.recipe, learner.reason
    unseen = make(UNSEEN)
    assert learner.recipe.records_in(answers_for(learner.recipe, unseen)) == unseen.records
    return learner.recipe


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        (lambda n: {"cents": n * 101}, lambda n: n * 101 / 100),
        (lambda n: {"cents": n * 10100}, lambda n: f"${n * 101:,}.00"),
        (lambda n: {"at": f"19{n}-03-15T10:00:00Z"}, lambda n: f"19{n}-03-15"),
        (lambda n: {"at": f"19{n}-03-15T10:00:00Z"}, lambda n: f"Mar 15, 19{n}"),
        (lambda n: {"first": f"Ann{n}", "last": f"Lee{n}"}, lambda n: f"Lee{n}, Ann{n}"),
        (lambda n: {"image": f"/img/{n}x.png"}, lambda n: f"{SITE}/img/{n}x.png"),
        (lambda n: {"state": n % 2}, lambda n: ["Draft", "Live"][n % 2]),
        (lambda n: {"price": n * 3, "sale": n * 2 if n % 2 else None}, lambda n: n * (3 - n % 2)),
        (lambda n: {"tags": [{"t": f"t{n}{k}"} for k in range(n % 3 * 4)]},
         lambda n: [f"t{n}{k}" for k in range(n % 3 * 4)]),
        (lambda n: {"by": {"nick": f"N{n}"}}, lambda n: {"name": f"N{n}", "age": None}),
    ],
    ids=["cents", "money as text", "a day", "a day in words", "two values", "a link", "a label",
         "a sale's price", "a list", "a nested record"],
)  # fmt: skip
def test_how_a_shown_value_follows_from_a_raw_one(raw, shown):
    assert_learns(lambda n: page(n, raw(n) | {"a": f"A{n}"}, {"a": f"A{n}", "value": shown(n)}))


def test_an_id_is_looked_up_by_a_second_call_or_in_a_whole_list():
    def make(n, second):
        return page(n, {"kind_id": 1 + n % 3}, {"kind": f"K{1 + n % 3}"}, second(1 + n % 3))

    def one(k):
        return call("/api/kinds?filter=" + quote(f'{{"id":[{k}]}}'), [{"name": f"K{k}"}])

    assert_learns(lambda n: make(n, one))
    everything = call("/api/kinds", [{"id": k, "name": f"K{k}"} for k in range(1, 4)])
    assert_learns(lambda n: make(n, lambda _: everything))


def test_the_rows_of_a_list_and_its_paging():
    def make(n):
        rows = [{"name": f"Row {n}.{k}"} for k in range(3)]
        listed = call(f"/api/rows?offset={(n - 1) * 20}&limit=20", {"rows": rows})
        return RenderedPage(f"{SITE}/list?page={n}", (listed,), rows)

    assert_learns(make)


def test_queries_are_repeated_and_nothing_else():
    def make(n):
        data, ids = {"name": f"Lamp {n}"}, {"variables": {"id": n}}
        calls = (
            call("/graphql", data, {"query": "mutation Seen($id: ID) {seen {name}}"} | ids),
            call("/api/ping", data, {"id": n}),
            call(f"https://elsewhere.test/{n}", data),
            call("/graphql", data, {"query": "query Item($id: ID) {item {name}}"} | ids),
            call("/api/prices", {"price": n * 3}, {"id": n}),
        )
        return RenderedPage(f"{SITE}/item/{n}", calls, [data | {"price": n * 3}])

    query, price = filter(None, assert_learns(make).steps)
    assert "query Item" in str(query)
    assert "/api/prices" in str(price)


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("PUT", "/api/item/1", ""),
        ("POST", "/api/item/1/read", ""),
        ("POST", "/api/markAsSeen", ""),
        ("POST", "/rpc", '{"method": "item.delete"}'),
        ("POST", "/graphql", '{"extensions": {"persistedQuery": {}}}'),
        ("GET", "/graphql?query=mutation+%7Bseen%7D", ""),
        ("GET", "/api/logout", ""),
    ],
)
def test_a_call_that_writes(method, path, body):
    assert purpose_of(JsonResponse(SITE + path, "{}", method, body)) == "writes"


def lamp(n, shown=None, promotion=None, **odd):
    data = {"name": f"Lamp {n}", "price": n + 0.5, "list_price": n + 0.5, "status": "active"}
    data |= {"is_hidden": False, "stock": 100 + n, "note": None, "ends": "2001-01-01"} | odd
    record = {"name": f"Lamp {n}", "price": n + 0.5, "badge": None} | (shown or {})
    data = {name: value for name, value in data.items() if value is not ...}
    return page(n, data, record, call(f"/api/promotion/{n}", promotion or {}))


@pytest.mark.parametrize(
    "odd",
    [
        {"status": "withdrawn"},
        {"status": ...},
        {"is_hidden": True},
        {"note": "Free"},
        {"discount": 5},
        {"stock": 0},
        {"stock": 2},
        {"list_price": 99.5},
        {"ends": "2999-01-01"},
        {"price": "44.5"},
        {"name": "<b>Lamp</b>"},
        {"name": "Lamp " * 30 + "44"},
        {"promotion": {"price": 1}},
    ],
    ids=str,
)
def test_an_answer_unlike_those_of_the_rendered_pages(odd):
    with pytest.raises(UnexpectedAnswerError):
        answers_for(assert_learns(lamp), lamp(UNSEEN, **odd))


def crawled(pages):
    """Each page's records as `--fast` gives them, and how many came by their calls."""
    learner, records, served = RecipeLearner(), [], 0
    for rendered in pages:
        try:
            if not (recipe := learner.recipe):
                raise UnexpectedAnswerError
            records.append(recipe.records_in(answers_for(recipe, rendered)))
            served += 1
        except UnexpectedAnswerError:
            learner.add(dataclasses.replace(rendered, is_picked=served > 0))
            records.append(rendered.records)
    return records, served


WORDS = "new oak sale gift eco slim tall mini retro basic smart solid bold soft".split()  # noqa: SIM905
FLAGS = {
    "a tag": lambda words, odd: {"tags": [*words, "untaxed"] if odd else words},
    "a tag after none": lambda words, odd: {"tags": ["untaxed"] if odd else words[2:]},
    "a tag's name": lambda words, odd: {"tags": [{"name": "No tax" if odd else words[0]}]},
    "a tag's id": lambda words, odd: {"tags": [99 if odd else WORDS.index(words[0]) + 1]},
    "a word": lambda words, odd: {"line": "untaxed" if odd else words[0]},
    "a group's id": lambda words, odd: {"group_id": 99 if odd else WORDS.index(words[0]) + 1},
    "a late item": lambda words, odd: {"rules": [{"on": False}] * 30 + [{"on": odd}]},
    "a key": lambda words, odd: {"more": {"untaxed": 1} if odd else {}},
}


@pytest.mark.parametrize("flag", FLAGS)
@pytest.mark.parametrize("seed", range(3))
def test_a_rare_flag_that_changes_a_value_is_never_missed(flag, seed):
    chance = random.Random(f"{flag}{seed}")
    numbers = range(100, 180)
    odd = chance.sample(numbers, 3)

    def make(n):
        words = chance.sample(WORDS, chance.randint(1, 3))
        data = {"name": f"Lamp {n}", "price": n * 3} | FLAGS[flag](words, n in odd)
        return page(n, data, {"name": f"Lamp {n}", "price": n * (2 if n in odd else 3)})

    pages = [*map(make, numbers)]
    records, served = crawled(pages)
    assert records == [rendered.records for rendered in pages]
    assert served >= len(pages) / 2


@pytest.mark.parametrize(
    "show",
    [lambda price: round(price, 2), lambda price: int(price * 100 + 0.5) / 100],
    ids=["toFixed", "Math.round"],
)
def test_a_half_is_rounded_as_the_page_does(show):
    prices = [3.111, 4.278, 5.332, 6.449, 1.005, 2.671, 1.255, 10.075, 8.345, 7.124, 2.345, 9.987]
    pages = [page(n, {"price": it}, {"price": show(it)}) for n, it in enumerate(prices, 11)]
    records, served = crawled(pages)
    assert (records, served > 2) == ([rendered.records for rendered in pages], True)


@pytest.mark.parametrize("place", [0, 2, 6])
def test_an_odd_page_costs_the_others_nothing(place):
    pages = [*map(lamp, NUMBERS)]
    pages.insert(place, lamp(17, {"name": "Withdrawn"}, status="withdrawn"))
    recipe = learnt(pages).recipe
    assert recipe.is_right_on(lamp(UNSEEN))
    assert recipe.is_right_on(lamp(34, status="withdrawn")) is None


def test_a_page_that_its_answers_do_not_set_apart_ends_the_recipe():
    learner = learnt([*map(lamp, NUMBERS), lamp(17, {"name": "Withdrawn"})])
    assert (learner.recipe, learner.mistakes) == (None, 1)


def test_a_value_that_no_answer_has_is_not_taken_for_a_constant():
    learner = learnt(lamp(n, {"badge": "In stock"}) for n in NUMBERS)
    assert (learner.recipe, learner.reason) == (None, "no call's answer explains badge")


def test_two_explanations_that_part_ways():
    recipe = assert_learns(lambda n: page(n, {"a": f"T{n}", "b": f"T{n}"}, {"title": f"T{n}"}))
    assert recipe.is_right_on(page(UNSEEN, {"a": "T1", "b": "T2"}, {"title": "T2"})) is None


@pytest.mark.parametrize(("pages_with_it", "is_right"), [((70, 71), None), ((70, 71, 72), True)])
def test_a_call_that_only_some_pages_make(pages_with_it, is_right):
    def make(n):
        more = [call(f"/api/check/{n}", {"score": n})] * (n >= 70)
        return page(n, {"name": f"Lamp {n}", "is_checked": n >= 70}, {"name": f"Lamp {n}"}, *more)

    assert learnt(map(make, NUMBERS + pages_with_it)).recipe.is_right_on(make(75)) is is_right
