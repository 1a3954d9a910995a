import json
import os
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.replay.builders import SITE, answer, ask, recording
from yosoi_browser.errors import StoredFileError
from yosoi_browser.net.exchange import SocketMessage
from yosoi_browser.replay.files.har_files import read_har
from yosoi_browser.replay.files.session import Expected, Manifest, SessionFolder, page_name
from yosoi_browser.replay.serving.library import Library

BUNDLE = answer(
    "/app.js", "start(); // the same on every page", {"content-type": "text/javascript"}
)


def write(folder, path, *exchanges, clock=None):
    page = recording(*exchanges, url=SITE + path)
    page.environment.clock = clock or page.environment.clock
    moment = datetime.fromtimestamp(page.environment.clock, UTC)
    expected = Expected(
        url=page.url,
        recorded_at=moment,
        final_url=page.url,
        status=200,
        outcome="ok",
        fingerprint={},
    )
    folder.write_page(page, expected, page_name(page.request))
    return page, page_name(page.request)


@pytest.fixture
def folder(tmp_path):
    folder = SessionFolder(tmp_path / "session")
    folder.write_manifest(Manifest())
    return folder


def test_a_page_comes_back_as_it_was_and_a_body_is_stored_once(folder, tmp_path):
    binary = answer(ask("/b", b"\xff\x00"), b"caf\xe9")
    binary.messages = [SocketMessage(True, b"\x01"), SocketMessage(False, "é", 1)]
    first, name = write(folder, "/1", BUNDLE, binary)
    second, _ = write(folder, "/2", BUNDLE)
    assert folder.recording(name) == first
    assert len(list((folder.path / "bodies").iterdir())) == 2

    assert folder.export(tmp_path / "all.har") == 2
    assert "_file" not in (tmp_path / "all.har").read_text()
    assert read_har(tmp_path / "all.har") == [first, second]


def test_recording_again_drops_only_the_bodies_that_no_page_needs(folder):
    write(folder, "/1", BUNDLE, answer("/1", "old"))
    write(folder, "/2", BUNDLE)
    write(folder, "/1", answer("/1", "new"))
    folder.remove_replaced_bodies()
    assert {file.read_bytes() for file in folder.path.glob("bodies/*")} == {b"new", BUNDLE.body}


@pytest.mark.parametrize("steps_done", [0, 1, 2, 3])
def test_a_killed_write_leaves_the_old_page_or_the_new(folder, monkeypatch, steps_done):
    _, name = write(folder, "/1", answer("/1", "1000"), clock=1000)
    steps = iter(range(steps_done))

    def until_killed(step):
        def run(*arguments):
            if next(steps, None) is None:
                raise KeyboardInterrupt
            return step(*arguments)

        return run

    monkeypatch.setattr(os, "fsync", until_killed(os.fsync))
    monkeypatch.setattr(Path, "replace", until_killed(Path.replace))
    with pytest.raises(KeyboardInterrupt):
        write(folder, "/1", answer("/1", "2000"), clock=2000)
    assert folder.names() == [name]
    assert (
        int(folder.recording(name).exchanges[0].body)
        == folder.expected(name).recorded_at.timestamp()
    )


@pytest.mark.parametrize("pattern", ["*.har", "*.expected.json", "bodies/*.js", "bodies/*.json"])
@pytest.mark.parametrize("damage", ["truncated", "emptied", "missing"])
def test_a_damaged_file_is_named(folder, pattern, damage):
    write(folder, "/1", BUNDLE, answer("/api", {"title": "Blue kettle"}))
    (file,) = folder.path.glob(pattern)
    data = file.read_bytes()
    file.unlink()
    if damage != "missing":
        file.write_bytes(data[: len(data) // 2] if damage == "truncated" else b"")
    with pytest.raises(StoredFileError, match=file.name):
        list(Library.open(folder.path))


def test_a_body_may_be_edited(folder):
    _, name = write(
        folder, "/1", answer("/api", {"price": 19.99}), answer("/", "<p>19.99</p></html>")
    )
    for file in folder.path.glob("bodies/*"):
        file.write_text(file.read_text().replace("19.99", "5"))
    assert folder.recording(name).exchanges[0].body == b'{"price": 5}'


@pytest.mark.parametrize(
    "way", ["../outside.js", "bodies/../../outside.js", "absolute", "link", "..\\x"]
)
def test_a_path_cannot_lead_outside_the_folder(folder, tmp_path, way):
    _, name = write(folder, "/1", BUNDLE)
    outside = tmp_path / "outside.js"
    outside.write_bytes(BUNDLE.body)
    (folder.path / "link").symlink_to(outside)
    har = json.loads(folder.har_path(name).read_text())
    har["log"]["entries"][0]["response"]["content"]["_file"] = way.replace("absolute", str(outside))
    folder.har_path(name).write_text(json.dumps(har))
    with pytest.raises(StoredFileError, match="outside the recording's folder"):
        folder.recording(name)


@pytest.mark.parametrize("pattern", ["session.json", "*.har", "*.expected.json"])
def test_a_newer_format_is_refused(folder, pattern):
    write(folder, "/1", BUNDLE)
    (file,) = folder.path.glob(pattern)
    file.write_text(file.read_text().replace('version": 1', 'version": 2'))
    with pytest.raises(StoredFileError, match="upgrade"):
        list(Library.open(folder.path))


def test_what_devtools_leaves_out_is_made_up_for(tmp_path):
    def entry(url, status, content, **more):
        headers = [{"name": ":status", "value": "200"}, {"name": "Set-Cookie", "value": "a=1\nb=2"}]
        response = {"status": status, "headers": headers, "content": content}
        return {"request": {"method": "GET", "url": url}, "response": response, **more}

    entries = [
        entry(SITE + "/#top", 200, {"text": "café", "mimeType": "text/html; charset=latin1"}),
        entry("data:image/png;base64,", 200, {}),
        entry(SITE + "/", 304, {"size": 5}),
        entry(SITE + "/evicted", 200, {"size": 5}),
        entry(SITE + "/blocked", 0, {}),
        entry(
            SITE + "/feed",
            200,
            {"mimeType": "text/event-stream"},
            _eventSourceMessages=[{"data": "x"}],
        ),
    ]
    text = json.dumps({"log": {"entries": entries}})
    (tmp_path / "a.har").write_text(text, "utf-8-sig")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("har.har", text)
    for name in ("a.har", "a.zip"):
        page, cached, evicted, blocked, feed = read_har(tmp_path / name)[0].exchanges
        cookies = (("set-cookie", "a=1"), ("set-cookie", "b=2"))
        assert page.headers == (*cookies, ("content-type", "text/html; charset=utf-8"))
        assert (cached.status, cached.body) == (200, "café".encode())
        assert (evicted.state, blocked.state, feed.state) == ("body_missing", "failed", "streaming")
        assert b"data: x\n\n" in feed.body
