import csv
import socket

import pytest

from tests.commands import run
from tests.pipeline.pages import GOODS, about, listing, product, redesigned
from yosoi_browser.api.inputs.contracts import contract_and_examples
from yosoi_browser.demo.catalog import PRODUCTS
from yosoi_browser.demo.shop import Shop
from yosoi_browser.errors import InputError

FIELDS = ("--field", "title", "--field", "price")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / ".yosoi").mkdir()
    pages = {"one": product(1), "two": product(2), "about": about(), "new": redesigned(3)}
    for name, page in (pages | {"all": listing(unpriced={2})}).items():
        (tmp_path / f"{name}.html").write_text(page.html)
    return tmp_path


def test_live_pages_in_the_order_given_and_a_failed_one_costs_only_itself(folder):
    with Shop() as shop, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        urls = [shop.url.removeprefix("http://") + item.path for item in PRODUCTS[:4]]
        urls.insert(2, f"http://127.0.0.1:{closed.getsockname()[1]}/")
        done = run("scrape", *urls, *FIELDS, cwd=folder, expect=1)
    assert [(r["title"], r["price"]) for r in done.records] == [
        (item.title, item.price) for item in PRODUCTS[:4]
    ]
    assert "refused" in done.stderr


def test_saved_files_another_template_and_a_redesign(folder):
    pages = ("one.html", "about.html", "two.html", "new.html")
    done = run("scrape", *pages, *FIELDS, "--example", "price=24.50", cwd=folder)
    assert [r["title"] for r in done.records] == [GOODS[n][0] for n in (1, 2, 3)]
    assert done.records[0]["_url"] == "one.html"
    assert "about.html: no record: the page is of another template" in done.stderr
    shown = run("selectors", cwd=folder).stdout
    assert "price: FRESH, discovered" in shown


def test_rows_to_a_file_and_the_dropped_one_reported(folder):
    done = run("scrape", "all.html", *FIELDS, "--root", "auto", "-o", "a.csv", cwd=folder, expect=1)
    with (folder / "a.csv").open(encoding="utf-8-sig") as file:
        assert [row["title"] for row in csv.DictReader(file)] == [
            GOODS[n][0] for n in GOODS if n != 2
        ]
    assert "required field price has no value in this row" in done.stderr


def test_a_contract_file_and_an_explanation(folder):
    (folder / "mine.py").write_text(
        "from __future__ import annotations\nimport yosoi_browser as ys\n"
        "class Mine(ys.Contract):\n    cost: float | None = ys.Price(selector=['h1', '.price'])\n"
    )
    done = run("scrape", "one.html", "--contract", "mine.py:Mine", "--explain", cwd=folder)
    assert done.records[0]["cost"] == 24.5
    assert "tried CSS h1: has a value that is refused: not a price" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["http://", *FIELDS], "not an http(s) URL"),
        (["missing.html", *FIELDS], "not a file"),
        (["one.html"], "add --field"),
        (["one.html", "--field", "title=h1["], "not a valid css selector"),
        (["one.html", *FIELDS, "--example", "title=Blue teapot"], "Blue kettle"),
        (["one.html", *FIELDS, "-o", "out.docx"], "csv"),
    ],
)
def test_bad_input_gets_one_line(folder, arguments, message):
    done = run("scrape", *arguments, cwd=folder, expect=2)
    [line] = done.stderr.splitlines()
    assert message in line


def test_field_syntax():
    fields = ["price?", "tags:list", "links:list[url]=a", "n:int?=xpath:count(//a[@x='='])"]
    contract, examples = contract_and_examples(fields, ["tags=a", "tags=b=c"], None, None)
    assert [(f.yosoi_type, f.python_type) for f in contract.field_specs()] == [
        ("price", "float | None"),
        (None, "list[str]"),
        ("url", "list[str]"),
        (None, "int | None"),
    ]
    assert contract.field_specs()[3].selector.primary.value == "count(//a[@x='='])"
    assert examples == {"tags": ["a", "b=c"]}


def test_nested_fields(folder):
    post = "<h1>Tea</h1><p class=seller><b>Alder</b></p>"
    comment = "<div class=comment><i>{}</i><u>{} votes</u></div>"
    (folder / "a.html").write_text(post + comment.format("Ann", 2) + comment.format("Bo", 5))
    (folder / "b.html").write_text(post)
    fields = ["seller.name=.seller b", "comments[].author=i", "comments[].votes:int=u"]
    fields += ["comments[]=.comment", "words[]=h1"]
    done = run("scrape", "a.html", "b.html", *(f"--field={it}" for it in fields), cwd=folder)
    assert [(r["seller"], r["comments"], r["words"]) for r in done.records] == [
        ({"name": "Alder"}, [{"author": "Ann", "votes": 2}, {"author": "Bo", "votes": 5}], ["Tea"]),
        ({"name": "Alder"}, [], ["Tea"]),
    ]


def test_an_example_of_a_nested_field():
    contract, examples = contract_and_examples([], ["comments[].author=Ann"], None, None)
    assert [it.name for it in contract.field_specs()] == ["comments.root", "comments.author"]
    assert examples == {"comments.author": "Ann"}


@pytest.mark.parametrize(
    ("fields", "examples", "message"),
    [
        (["a b"], [], "is not NAME"),
        (["a = .b"], [], "no space"),
        (["a,b"], [], "repeat --field"),
        (["a:money"], [], "is not a type"),
        (["a", "a"], [], "twice"),
        (["root"], [], "reserved"),
        (["a.root"], [], "reserved"),
        (["a..b"], [], "is not NAME"),
        (["a[].b", "a.c"], [], "with and without"),
        (["a:int", "a.b"], [], "takes no type"),
        (["a." * 20 + "b"], [], "nested more than"),
        (["a"], ["b=1"], "names no field"),
        (["a"], ["a"], "is not NAME=VALUE"),
    ],
)
def test_bad_field_syntax(fields, examples, message):
    with pytest.raises(InputError, match=message):
        contract_and_examples(fields, examples, None, None)


def test_an_error_in_a_contract_file_names_its_line(tmp_path):
    (tmp_path / "bad.py").write_text("x = 1\nx / 0\n")
    with pytest.raises(InputError, match=r"bad\.py, line 2: ZeroDivisionError"):
        contract_and_examples([], [], None, f"{tmp_path}/bad.py:X")


def test_a_contract_in_json_is_not_run_as_python(tmp_path):
    (tmp_path / "item.json").write_text('{"title": null}')
    with pytest.raises(InputError, match=r"item\.json is not a Python file"):
        contract_and_examples([], [], None, f"{tmp_path}/item.json")
