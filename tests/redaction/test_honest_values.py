"""What only looks like a secret comes out whole, and a value that is lost is said to be."""

import json
import logging

import pytest

import yosoi_browser as ys
from tests.commands import run
from tests.servers import Reply
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.redaction.redactor import Redactor

TOKEN = "Zq81xKp40vWm77Lr"


@pytest.mark.parametrize(
    "html",
    [
        "<h1>Office Home and Basic 2024-Edition</h1><p>Bearer bonds-1990-series</p>",
        "<p>ETHEREUM</p><button data-token=ETHEREUM data-key='kettle-2024-a1'>",
        '<script>push("{\\"nonce\\":\\"$undefined\\",\\"alt\\":\\"$undefined\\"}")</script>',
        '<script>club = {"secretary": "Ann-Marie2", "colorToken": "blue-500"}</script>',
        '<script>doctor = {"credentials": "MD-PhD", "sessionId": "2024-keynote"}</script>',
        '<a href="?key=birch-basket-alder-1"></a><a href="?key=5f2b6c1e9d3a4b7c8e0f1a2b"></a>',
        '<a href="?key=550e8400-e29b-41d4-a716-446655440000&amp;token=ETH"></a>',
        '<a href="?session=spring-2024-keynote&amp;pass=weekend-festival-2024"></a>',
        "<code>ssh://git@code.test/team/kettle.git</code>",
    ],
)
def test_a_name_alone_makes_no_secret(html):
    assert Redactor().html(html) == html


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("last_viewed", "KT-2024-BLUE-XL-001"),
        ("p", "KT-2024-BLUE-XL-001"),
        ("recent", "aB3dE5gH7jK9mN1p"),
        ("zone", "America/Argentina/Salta"),
    ],
)
def test_a_cookie_that_names_something_is_not_hunted_for(name, value):
    redactor = Redactor()
    redactor.observe_cookie(name, value, private=True)
    assert redactor.html(f"<p>{value}</p>") == f"<p>{value}</p>"


def test_a_doubtful_value_goes_only_where_it_is_named():
    html = '<b data-token="color-brand-primary" class="color-brand-primary">'
    assert Redactor().html(html) == '<b data-token="REDACTED" class="color-brand-primary">'


def test_what_the_user_gave_is_never_kept():
    redactor = Redactor(keep=["."])
    redactor.learn(TOKEN)
    assert redactor.text(f"{TOKEN} /?token=other-1234") == "REDACTED /?token=other-1234"


def test_a_log_record_is_redacted_even_if_it_cuts_a_secret_short(caplog):
    redactor = Redactor()
    redactor.learn(TOKEN)
    get_logger("yosoi_browser.test").log(logging.ERROR, "found %r", TOKEN[:14].lower())
    assert caplog.messages == ["found 'REDACTED'"]


def page_with_a_token(request):
    number = request.path[1:]
    links = "".join(f"<p class=row><a href='/9?token={TOKEN}{n}'>{n}</a></p>" for n in "ab")
    return Reply(
        f"<meta name=csrf-token content={TOKEN}><h1>Kettle {number}</h1>{links}"
        f"<dl><dt>Code</dt><dd id={TOKEN}>{TOKEN}</dd></dl><input type=password value=tea>"
        "<p class=sku>KT-2024-BLUE-XL-001</p>",
        headers={"Set-Cookie": "last_viewed=KT-2024-BLUE-XL-001"},
    )


def test_a_lost_value_is_said_and_can_be_kept(serve, tmp_path):
    url = serve(page_with_a_token).url + "/1"
    fields = [f"--field={it}" for it in ("code", "sku=.sku", "word=input::attr(value)")]
    done = run("scrape", url, *fields, "--debug", "--state-dir", "state", cwd=tmp_path)
    [record] = done.records
    assert [record["code"], record["word"], record["sku"]] == [
        *("REDACTED", "REDACTED", "KT-2024-BLUE-XL-001")
    ]
    assert "code lost a value" in done.stderr and "--keep" in done.stderr
    written = [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]
    assert TOKEN[:12].lower() not in "".join([done.stderr, *written]).lower()
    done = run("scrape", url, *fields, "--keep", "Zq81", "--state-dir", "other", cwd=tmp_path)
    assert done.records[0]["code"] == TOKEN and "code lost" not in done.stderr


def test_records_that_differ_only_in_a_secret_stay_apart(serve, tmp_path):
    url = serve(page_with_a_token).url + "/1"
    rows = ("--root", ".row", "--field", "url=a", "--unique", "url", "--max-depth", "0")
    done = run("crawl", url, *rows, "--out", "out", "--state-dir", "state", cwd=tmp_path)
    lines = (tmp_path / "out/records.jsonl").read_text().splitlines()
    assert [json.loads(line)["url"].rpartition("/")[2] for line in lines] == [
        "9?token=REDACTED"
    ] * 2
    assert "redacted: on 1 page, url lost a value" in done.stderr


def test_a_capture_shows_no_secret_and_is_read_whole(serve):
    capture = ys.capture_sync(serve(page_with_a_token).url + "/1")
    assert TOKEN not in capture.html + capture.document.html + repr(capture)
    assert capture.source.root.findtext(".//dd") == TOKEN
    assert TOKEN not in json.dumps(capture.to_json())
