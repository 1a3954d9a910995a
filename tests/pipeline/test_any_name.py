"""Names that no concept knows, names that the pages lack, and templates that compete."""

import json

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


def test_an_unfound_name_leaves_its_column_empty_and_offers_what_the_pages_have(tmp_path):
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
