"""A recording has to show what its page showed live."""

import json

import pytest

import yosoi_browser as ys
from yosoi_browser.differences.text import text_changes
from yosoi_browser.differences.values import is_as_stored

KEY = "sk_Zq81xKp40vWm9QmZ"


def site_with(serve, script):
    script = f"fetch('/me').then(r => r.json()).then(me => {{{script}}})"
    page = f"<h1>Account</h1><p id=out></p><script>{script}</script>"
    return serve({"/": page, "/me": {"apiKey": KEY, "nonce": "$undefined", "note": "$undefined"}})


@pytest.mark.parametrize(
    "script",
    [
        "out.textContent = me.note === '$undefined' ? 'No note' : me.note",
        "out.textContent = `Key ${me.apiKey}, ending in …${me.apiKey.slice(-4)}`",
        "out.textContent = `Ticket ${crypto.getRandomValues(new Uint32Array(1))[0]}`",
    ],
)
def test_secrets_and_values_that_never_repeat_are_no_difference(serve, tmp_path, script):
    url = site_with(serve, script).url
    result = ys.record_sync(url, session=tmp_path / "s", state_dir=tmp_path / "state")
    assert result.errors == []
    assert not [path for path in tmp_path.rglob("*.json") if KEY in path.read_text()]


def test_a_page_that_redaction_has_changed_fails_with_the_difference(serve, tmp_path):
    script = "out.textContent = me.apiKey.startsWith('sk_') ? 'Your key works' : 'Your key is bad'"
    url, how = site_with(serve, script).url, {"session": tmp_path / "s", "state_dir": tmp_path}
    [error] = ys.record_sync(url, **how).errors
    assert '- "Account Your key works"' in error and '+ "Account Your key is bad"' in error
    assert ys.record_sync(url, keep="sk_", **how).ok
    assert json.loads((tmp_path / "s/session.json").read_text())["keep_patterns"] == ["sk_"]
    assert ys.check_sync(tmp_path / "s", live=True, update=True).pages[0].updated


def test_white_space_is_no_difference():
    assert text_changes("Code Issues 9 Wiki", "Code Issues9 Wiki", [], []) == []


def test_a_placeholder_where_no_secret_stood_is_a_difference():
    [change] = text_changes(
        "Tent in stock", "Tent REDACTED_nonce_1 in stock", ["$undefined"], ["REDACTED_nonce_1"]
    )
    assert (change.live, change.replayed.strip()) == ("", "REDACTED")


@pytest.mark.parametrize(
    ("stored", "found", "agrees"),
    [
        ("http://a.test/?key=REDACTED", "http://a.test/?key=birch-basket-alder-1", True),
        ("http://a.test/thé vert", "http://a.test/th%C3%A9%20vert", True),
        ({"keys": ["REDACTED"]}, {"keys": ["REDACTED_token_1"]}, True),
        ("KT-2024", "REDACTED_token_1", False),
        ("Key REDACTED_token_1", "Lock REDACTED_token_1", False),
        ([1], [1, 2], False),
    ],
)
def test_a_stored_mark_stands_for_any_value(stored, found, agrees):
    assert is_as_stored(stored, found) is agrees
