import json

import pytest

from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.request import Request
from yosoi_browser.replay.files.har_files import read_har
from yosoi_browser.replay.files.har_writing import inline_body, to_har
from yosoi_browser.replay.recording import Environment, PageRecording
from yosoi_browser.replay.serving.library import Library

SITE = "https://a.test/"


def entry(path, content=None, **request):
    return {
        "request": {"method": "GET", "url": SITE + path, **request},
        "response": {"status": 200, "content": {"text": "hi"} if content is None else content},
    }


def saved(path, *entries):
    path.write_text(json.dumps({"log": {"entries": entries}}))
    return path


def test_an_odd_entry_costs_only_itself(tmp_path, caplog):
    params = [{"name": "a", "value": None}, {"name": "b", "value": {"c": 1}}]
    form = entry("form", postData={"params": params})
    damaged = entry("image", {"text": "a", "encoding": "base64"})
    [found] = read_har(saved(tmp_path / "a.har", entry(""), {"request": 1}, form, damaged))
    assert [it.request.url for it in found.exchanges] == [SITE, SITE + "form"]
    assert "2 of its 4 entries" in caplog.text


@pytest.mark.parametrize(
    ("content", "state"),
    [({}, "body_missing"), ({"size": -1}, "body_missing"), ({"size": 0}, "answered")],
)
def test_a_body_that_was_left_out_is_not_an_empty_one(tmp_path, content, state):
    [found] = read_har(saved(tmp_path / "a.har", entry("", content)))
    assert found.exchanges[0].state == state


def test_two_files_that_begin_at_one_url_both_serve(tmp_path):
    for name in "ab":
        saved(tmp_path / f"{name}.har", entry(""), entry(name))
    library = Library.open(tmp_path)
    assert library.has_page(SITE + "a")
    assert library.has_page(SITE + "b")


def test_our_har_lists_cookies_and_marks_its_additions(tmp_path):
    request = Request(SITE, "POST", b"\xff", headers=(("cookie", "a=1; b=2"),))
    recording = PageRecording(Request(SITE), [Exchange(request, "answered", 200)], Environment())
    har = to_har(recording, inline_body)
    written = har["log"]["entries"][0]["request"]
    assert [cookie["name"] for cookie in written["cookies"]] == ["a", "b"]
    assert written["postData"].keys() == {"mimeType", "text", "_encoding"}
    (tmp_path / "a.har").write_text(json.dumps(har))
    assert read_har(tmp_path / "a.har")[0].exchanges[0].request.body == b"\xff"
