"""Names that no concept knows, names that the pages lack, and templates that compete."""

import enum
import json
import re

import pytest

import yosoi_browser as ys
from tests.commands import run
from tests.pipeline import shop
from tests.pipeline.pages import page
from yosoi_browser.encoder import files

OWNERS = ["Ines Marsh", "Otto Lind", "Pia Novak", "Raj Mehta"]


def ticket(number, label="Owner"):
    facts = {label: OWNERS[number], "Milestone": f"2.{number}", "Opened": f"2024-03-0{number + 1}"}
    rows = "".join(f"<tr><th>{key}</th><td>{value}</td></tr>" for key, value in facts.items())
    return page(f"/ticket/{number}", f"<h1>Pump {number} leaks</h1><table>{rows}</table>")


TICKETS = [*map(ticket, range(4))]


def column(result, name):
    return [record[name] for record in result]


@pytest.mark.parametrize(
    ("name", "label"), [("assignee", "Owner"), ("owner", "Owned by"), ("betreuer", "Betreuer")]
)
def test_a_name_is_matched_by_its_meaning(name, label, tmp_path):
    pages = [ticket(number, label) for number in range(4)]
    assert column(ys.scrape_sync(pages, ["title", name], state_dir=tmp_path), name) == OWNERS


@pytest.mark.parametrize("name", ["titel", "titre", "título", "标题"])
def test_a_common_field_has_names_in_other_languages(name, tmp_path):
    result = ys.scrape_sync(TICKETS, [name, "owner"], state_dir=tmp_path)
    assert column(result, name) == [f"Pump {number} leaks" for number in range(4)]


def test_a_last_word_does_not_pick_the_meaning(tmp_path):
    products = [*map(shop.product, range(4))]
    result = ys.scrape_sync(
        products, ["title", "shipping_price?", "member_price?"], state_dir=tmp_path
    )
    assert column(result, "shipping_price") == column(result, "member_price") == [None] * 4
    result = ys.scrape_sync(TICKETS, ["title", "owner", "closed_at?"], state_dir=tmp_path)
    assert column(result, "closed_at") == [None] * 4


def test_an_unfound_name_leaves_its_whichempty_and_offers_what_the_pages_have(tmp_path):
    result = ys.scrape_sync(TICKETS, ["title", "owner", "sprint"], state_dir=tmp_path)
    assert column(result, "owner") == OWNERS
    assert column(result, "sprint") == [None] * 4
    assert not result.ok
    assert (
        "milestone ('2.0'): --field 'sprint=" in result.pages[0].extraction.fields["sprint"].reason
    )


def test_a_contracts_required_field_rejects_the_record(tmp_path):
    class Ticket(ys.Contract):
        title: str = ys.Title()
        owner: str
        sprint: str

    result = ys.scrape_sync(TICKETS, Ticket, state_dir=tmp_path)
    assert not result.ok and not list(result)


def test_a_template_with_few_of_the_fields_loses_to_one_with_all(tmp_path):
    reports = [
        page(f"/report/{n}", f"<h1>Report {n}</h1><form><p>Owner: anyone</p></form>")
        for n in range(3)
    ]
    fields = ["title", "owner", "milestone", "opened"]
    result = ys.scrape_sync([*reports, *TICKETS], fields, state_dir=tmp_path)
    assert column(result, "owner") == OWNERS


def test_without_the_encoder_a_run_goes_on_and_says_so_once(tmp_path, monkeypatch):
    monkeypatch.setenv(files.FOLDER_VARIABLE, str(tmp_path))
    names = [f"{number}.html" for number in range(4)]
    for name, saved in zip(names, TICKETS, strict=True):
        (tmp_path / name).write_text(saved.html)
    fields = "--field", "title", "--field", "owner", "--field", "milestone"
    first, cached = (run("scrape", *names, *fields, cwd=tmp_path) for _ in range(2))
    assert [json.loads(line)["owner"] for line in first.stdout.splitlines()] == OWNERS
    assert first.stderr.count("by their spelling alone") == 1
    assert (cached.stdout, "spelling" in cached.stderr) == (first.stdout, False)


def test_an_encoder_that_is_not_the_known_one_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv(files.FOLDER_VARIABLE, str(tmp_path))
    (tmp_path / files.MODEL).parent.mkdir()
    (tmp_path / files.MODEL).write_bytes(b"half a download")
    with pytest.raises(files.EncoderError, match="delete it to fetch it again"):
        files.encoder_files()


def test_a_lone_page_must_fit_as_well_as_a_template_of_several(tmp_path):
    rate = "<section><h2>Postage</h2><p>One rate</p><b class=cost>$3.95</b></section>"
    postage = ys.PageCapture(
        shop.at("/help"), page("", rate).html.replace(">Shop<", ">Postage<", 1)
    )
    pages = [shop.product(1), shop.product(2), postage]
    result = ys.scrape_sync(pages, ["title", "price"], state_dir=tmp_path)
    assert column(result, "price") == [11.5, 12.5]


def values_of(name, mains, tmp_path, fields=("title",), **options):
    """One page for each text, under a heading of its own."""
    pages = [page(f"/item/{n}", f"<h1>Pump {n} leaks</h1>{main}") for n, main in enumerate(mains)]
    result = ys.scrape_sync(pages, [*fields, name], state_dir=tmp_path, **options)
    assert result.ok, [one.extraction.fields for one in result.pages]
    return column(result, re.split(r"[?:]", name)[0])


STATES = ["closed", "new", "accepted", "closed"]


@pytest.mark.parametrize(
    "markup",
    [
        "<b class=ak-id>7</b> <span class=ak-status>{}</span> <i class='ak-kind ak-x'>defect</i>",
        "<p><a href='/find?status={0}'>{0}</a> <a href='/find?kind=defect'>defect</a></p>",
        "<p><span title=Status><b>{}</b></span> <span title=Kind><b>defect</b></span></p>",
    ],
)
def test_a_prefixed_class_a_link_or_a_tooltip_says_what_a_value_is(markup, tmp_path):
    assert values_of("status", map(markup.format, STATES), tmp_path) == STATES


def test_a_label_with_nothing_after_it_is_an_absence(tmp_path):
    owners = ["rroe", None, "jdoe", "mmajor", None, "rroe"]
    row = "<tr><th>Reported by:</th><td>ann{}</td><th>Owned by:</th><td>{}</td></tr>"
    rest = "<tr><th>Milestone:</th><td>2.1</td><th>Cc:</th><td></td></tr>"
    mains = [f"<table>{row.format(n, one or '')}{rest}</table>" for n, one in enumerate(owners)]
    assert values_of("owner?", mains, tmp_path) == owners


def test_a_place_that_stood_beside_the_field_does_not_stand_in_for_it(tmp_path):
    tags = [["soil", "seeds"], ["water"], ["tools", "sheds"], ["bees"], [], []]

    def terms(kind, names):
        links = ", ".join(f"<a rel=tag href=/{kind}/{name}>{name}</a>" for name in names)
        return f"<div class='taxonomy-{kind} terms'>{links}</div>" * bool(names)

    mains = [terms("section", [f"News {n}"]) + terms("tag", its) for n, its in enumerate(tags)]
    assert [its or [] for its in values_of("tags?:list", mains, tmp_path)] == tags


@pytest.mark.parametrize("around", ["{}", "<div>{}</div>"])
def test_a_text_of_several_paragraphs_comes_whole(around, tmp_path):
    one = "Wear gloves, and keep the guard of pump {} down while it runs."
    two = "Afterwards, sweep up and put the key back on its hook."
    texts = [[one.format(n), two][: 1 + (n > 4)] for n in range(7)]
    shown = (around.format("".join(f"<p>{part}</p>" for part in parts)) for parts in texts)
    mains = [f"<h2>Handling</h2>{text}<h2>Spares</h2><p>{two}</p>" for text in shown]
    for pages in (mains[:5], mains):  # the cache is made from pages with one paragraph
        values = values_of("handling", pages, tmp_path)
    assert values == [" ".join(parts) for parts in texts]


class Stage(enum.Enum):
    IN_PROGRESS = "in_progress"
    ON_HOLD = "on_hold"


class Job(ys.Contract):
    title: str = ys.Title()
    stage: Stage
    sold_out: bool
    verified: bool


def test_the_words_of_an_enum_and_of_a_bool_find_them(tmp_path):
    words = [("In progress", "Sold out", "Verified"), ("On hold", "In stock", "Not verified")] * 2
    facts = "<h1>Pump {}</h1><p><span>{}</span></p><p class=sold-out>{}</p><div><b>{}</b></div>"
    pages = [page(f"/job/{n}", facts.format(n, *its)) for n, its in enumerate(words)]
    result = ys.scrape_sync(pages, Job, state_dir=tmp_path)
    assert column(result, "stage") == ["in_progress", "on_hold"] * 2
    assert column(result, "sold_out") == column(result, "verified") == [True, False] * 2


def listing(row, tmp_path, fields, **options):
    rows = "".join(row(n) for n in range(6))
    main = f"<h1>Changes</h1>{rows}" if "<tr" not in rows else f"<table>{rows}</table>"
    return ys.scrape_sync([page("/all", main)], fields, root="auto", state_dir=tmp_path, **options)


def test_a_row_gives_its_whole_name_and_the_link_of_that(tmp_path):
    def row(n):
        maker = f"<h4><a class=maker-link href=/makers/{n}>The Northern Works {n}</a></h4>"
        name = f"<h3><a href=/pumps/{n}>A <b>pump</b> for well {n}</a></h3>"
        return f"<div class=hit>{name}{maker}<span class=date>2024-03-0{n + 1}</span></div>"

    for name in ("title", "page"):
        result = listing(row, tmp_path, [name, "url", "date"])
        assert column(result, name) == [f"A pump for well {n}" for n in range(6)]
        assert [url.split("/", 3)[3] for url in column(result, "url")] == [
            f"pumps/{n}" for n in range(6)
        ]


def figures(n):
    """The first two rows have a 3 each, in different columns, and the third has two 7s."""
    left, right = [(3, 9), (4, 3), (7, 7), (1, 5), (2, 6), (8, 0)][n]
    name = f"<a href=/p/{n}>Brass pump {'ABCDEF'[n]}</a>"
    return f"<tr><td>{name}</td><td>{left}</td><td>{right}</td></tr>"


def test_an_example_is_taken_from_the_row_of_the_other_examples(tmp_path):
    examples = {"title": "Brass pump B", "f": "3"}
    result = listing(figures, tmp_path, ["title", "f"], examples=examples)
    assert column(result, "f") == ["9", "3", "7", "5", "6", "0"]


def test_an_example_in_two_columns_is_refused_with_both(tmp_path):
    with pytest.raises(ys.InputError, match=r"stands in 2 places.*--field .f=.*--field .f="):
        listing(figures, tmp_path, ["title", "f"], examples={"title": "Brass pump C", "f": "7"})


def test_a_form_is_no_list_of_comments(tmp_path):
    comment = (
        "<li class=comment><b class=author>{0}</b><p>{0} says that the seal is worn out.</p></li>"
    )
    form = "<form id=commentform><p>Your address will not be published on this site.</p></form>"
    lists = [[OWNERS[n], OWNERS[n - 1]] * (n % 2) for n in range(4)] * 2
    story = f"<p>{'It drips at night, and the floor is wet by the morning. ' * 4}</p>"
    mains = [f"{story}<ol>{''.join(map(comment.format, its))}</ol>{form}" for its in lists]
    pages = [page(f"/post/{n}", f"<h1>Pump {n}</h1>{main}") for n, main in enumerate(mains)]
    fields = ["title", "comments[].author", "comments[].text"]
    result = ys.scrape_sync(pages, fields, state_dir=tmp_path)
    assert [[one["author"] for one in its] for its in column(result, "comments")] == lists


@pytest.mark.parametrize(("name", "which"), [("price_excl_tax", 0), ("price_incl_tax", 1)])
def test_the_words_in_a_labels_brackets_count(name, which, tmp_path):
    amounts = [(f"£{n}0.00", f"£{n}2.00", "£2.00") for n in range(1, 5)]
    labels = ["Price (excl. tax)", "Price (incl. tax)", "Tax"]
    table = "".join(f"<tr><th>{label}</th><td>{{}}</td></tr>" for label in labels)
    mains = [f"<table>{table.format(*its)}</table>" for its in amounts]
    assert values_of(name, mains, tmp_path) == [its[which] for its in amounts]


def test_a_heading_cell_names_its_row(tmp_path):
    def row(n):
        return f"<tr><th><a href=/p/{n}>Brass pump {n}</a></th><td>{n + 1} March 2024</td></tr>"

    result = listing(row, tmp_path, ["title"])
    assert column(result, "title") == [f"Brass pump {n}" for n in range(6)]


def test_the_bare_lines_in_each_card_are_not_the_records(tmp_path):
    def card(n):
        talks = "".join(f"<li>Mending pump {n}{letter} by hand</li>" for letter in "AB")
        about = f"<p>Has worked at well {n} since the spring.</p><ul>{talks}</ul>"
        return f"<a href=/people/{n}><h3>Ines Marsh {'ABCDEF'[n]}</h3>{about}</a>"

    result = listing(card, tmp_path, ["name"])
    assert column(result, "name") == [f"Ines Marsh {letter}" for letter in "ABCDEF"]


def test_a_page_with_only_a_title_and_a_meta_tag_loses_to_the_products(tmp_path):
    def described(path, title, main=""):
        head = f"<head><title>{title}</title><meta name=description content='All about {title}.'>"
        html = f"<html>{head}</head><body><main><h1>{title}</h1>{main}</main></body></html>"
        return ys.PageCapture(url=f"https://shop.test{path}", html=html)

    buy = "<p class=price>${}.50</p><button>Add to cart</button>"
    pages = [described(f"/{name}/", name.title()) for name in ("tools", "seeds")]
    pages += [described(f"/product/{n}", f"Pump {n}", buy.format(n + 20)) for n in range(5)]
    result = ys.scrape_sync(pages, ["title", "price?", "description"], state_dir=tmp_path)
    assert column(result, "price") == [n + 20.5 for n in range(5)]


def test_a_list_called_recent_is_the_subject_of_the_page_of_that_name(tmp_path):
    row = "<li><span class=date>2024-03-0{0}</span> <span class=user>ann{0}</span></li>"
    rows = "".join(row.format(n) for n in range(1, 6))
    listed = page("/wiki?do=recent", f"<h1>Changes</h1><ul id=recent>{rows}</ul>")
    result = ys.scrape_sync([listed], ["date", "user"], root="auto", state_dir=tmp_path)
    assert column(result, "user") == [f"ann{n}" for n in range(1, 6)]


def test_a_sites_name_in_brackets_is_no_part_of_a_title(tmp_path):
    def article(name, more=""):
        logo = "<h1 class=logo><a href=/wiki?id=start>Open Works</a></h1>"
        body = f"{logo}<div><h1>{name}</h1>{more}</div>"
        html = f"<html><head><title>{name} [Open Works]</title></head><body>{body}</body></html>"
        return ys.PageCapture(url=f"https://shop.test/wiki?id={name}", html=html)

    names = ["Welcome", "Lathe", "Kiln", "Planer"]
    pages = [article(names[0], "<h1>Our machines</h1>"), *map(article, names[1:])]
    assert column(ys.scrape_sync(pages, ["title"], state_dir=tmp_path), "title") == names
