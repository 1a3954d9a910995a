import json
import random
import signal
import subprocess
import sys
import time

import pytest

import yosoi_browser as ys
from tests.pipeline.pages import plain, product, values
from yosoi_browser.store.folder import StateFolder, default_state_dir
from yosoi_browser.store.selector_cache import SelectorCache

BY_HAND = {
    "title": {"primary": {"type": "xpath", "value": "//h1"}, "fallback": "NA", "note": "café"},
    "price": {"primary": ".price", "source": "Override "},
    "sku": {"primary": ".sku", "last_verified_at": "2025-03-15T09:00:00"},
}
WRITER = """
import sys
from yosoi_browser import SelectorSnapshot
from yosoi_browser.selectors.selector_set import SelectorSet
from yosoi_browser.store.folder import StateFolder
from yosoi_browser.store.selector_cache import SelectorCache
cache = SelectorCache(StateFolder(sys.argv[1]))
for n in range(int(sys.argv[3])):
    new = SelectorSet(id=f"{sys.argv[2]}{n}", snapshots={"title": SelectorSnapshot(primary="h1")})
    cache.update("shop.test", lambda sets: [*sets, new])
    print(flush=True)
"""


def writer(state, name, count):
    command = [sys.executable, "-c", WRITER, str(state.path), name, str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def stored_ids(state):
    return {found.id for found in SelectorCache(StateFolder(state.path)).load("shop.test")}


def test_the_folder_and_the_flat_shape(state):
    state.run(product(1), examples=values(1), debug=True)
    data = state.read()
    assert [key for key in data if not key.startswith("_")] == ["price", "sku", "title"]
    assert list(data["title"]) == [
        *("primary", "fallback", "tertiary", "discovered_at", "last_verified_at"),
        *("last_failed_at", "failure_count", "source"),
    ]
    assert ys.SelectorSnapshot.model_validate(data["title"]).source == "discovered"
    assert not any(text in state.cache.read_text() for text in ("kettle", "24.5", "KT-1001"))
    [log], [html] = (state.path / "logs").glob("run_*_*.log"), (state.path / "debug_html").iterdir()
    assert "title: discovered" in log.read_text()
    assert "Blue kettle" in html.read_text()
    assert (state.path / "content").is_dir()


def test_git_sees_only_the_selectors(state):
    state.run(product(1), debug=True)
    subprocess.run(["git", "init", "-q"], cwd=state.path.parent, check=True)
    seen = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=state.path)
    assert seen.split() == [b".gitignore", b"selectors/selectors_shop_test.json"]


def test_state_lives_in_the_nearest_project(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "a" / "b")
    assert default_state_dir() == tmp_path / ".yosoi"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_hand_edits_load_and_nothing_of_them_is_lost(state, encoding):
    state.write({})
    text = json.dumps(BY_HAND | {"_comment": "mine"}, indent=1, ensure_ascii=False)
    state.cache.write_text(text, encoding=encoding, newline="\r\n")
    result = state.run(product(1))
    assert (plain(result), state.stats["discoveries"]) == ([values(1)], 0)
    assert result.fields["title"].level is ys.SelectorLevel.XPATH
    data = state.read()
    assert (data["_comment"], data["title"]["note"], data["price"]["source"]) == (
        "mine",
        "café",
        "override",
    )


def test_a_file_written_by_yosoi_loads(state):
    state.write({"url": "https://shop.test/", "domain": "shop.test", "snapshots": BY_HAND})
    assert (plain(state.run(product(1))), state.stats["discoveries"]) == ([values(1)], 0)


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"title": {"primary": "h1"}\n"price": {}}', "line 3: Expecting ','"),
        ('{\n"title": {\n"source": "guess"}}', "line 3: title.source"),
        ('{\n"title": {\n"primary": "h1["}}', r"line 3: 'h1\[' is not a valid css"),
        ('{\n"title": {"primery": "h1"}}', 'line 2: title has no "primary"'),
        ('{"title": "h1",\n"title": "h2"}', "stands twice"),
        ("[]", "line 1: expected an object"),
        ('{"_version": 2}', "upgrade yosoi-browser"),
    ],
)
def test_a_broken_or_newer_file_is_named_and_left_alone(state, text, message, force):
    state.write({})
    state.cache.write_text(text)
    with pytest.raises(ys.StoredFileError, match=f"selectors_shop_test.json.*{message}"):
        state.run(product(1), force=force)
    assert state.cache.read_text() == text


def test_two_processes_lose_nothing(state):
    with writer(state, "a", 25) as first, writer(state, "b", 25) as second:
        assert (first.wait(), second.wait()) == (0, 0)
    assert stored_ids(state) == {f"{name}{n}" for name in "ab" for n in range(25)}


def test_a_killed_writer_leaves_a_valid_file_and_no_lock(state):
    rng = random.Random(1)
    for name in "abc":
        with writer(state, name, 10_000) as process:
            process.stdout.readline()
            time.sleep(rng.random() / 20)
            process.send_signal(signal.SIGKILL)
        assert f"{name}0" in stored_ids(state)
