"""Files that were edited or pasted by hand are refused with the slip that they hold."""

import pytest

import yosoi_browser as ys
from yosoi_browser.api.inputs.contract_files import load_contract
from yosoi_browser.browser.site_data.storage_state import read_storage_state
from yosoi_browser.replay.files.har_files import read_har
from yosoi_browser.store.folder import StateFolder
from yosoi_browser.store.selector_cache import read_sets

CONTRACT = "import yosoi_browser as ys\n\nclass Item(ys.Contract):\n    title: str\n"


@pytest.mark.parametrize(
    "read", [read_sets, read_storage_state, read_har, ys.read_urls, ys.read_page]
)
@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('{"a": ["hunter2",\n]}', "line [12]: JSON allows no comma after the last item"),
        ('// mine\n{"a": "hunter2"}', "line 1: JSON allows no comments"),
        ('```json\n{"a": "hunter2"}\n```', "line 1: a Markdown fence"),
        ('{"a":\n“hunter2”}', "line 2: JSON needs straight double quotes"),
        ("{'a': 'hunter2'}", "line 1: JSON needs straight double quotes"),
        ('{"a": None}', "line 1: JSON writes true, false and null"),
        ('{"a":\xa0"hunter2"}', "line 1: it holds an invisible character"),
        (r'{"a": "regex:\d+"}', "line 1: JSON needs each backslash doubled"),
        ('{\n<<<<<<< HEAD\n"a": 1}', "line 2: a merge conflict"),
        ('{"a": "hunter2"', "line 1: it ends too early"),
    ],
)
def test_a_slip_in_json_is_named(tmp_path, read, text, fault):
    (tmp_path / "a.json").write_text(text, "utf-8")
    with pytest.raises(ys.InputError, match=fault) as raised:
        read(tmp_path / "a.json")
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("read", [read_sets, read_har, ys.read_page])
def test_an_empty_file_is_called_empty(tmp_path, read):
    (tmp_path / "a.json").touch()
    with pytest.raises(ys.InputError, match="is empty"):
        read(tmp_path / "a.json")


@pytest.mark.parametrize("text", ['[{"title": "Mug"}]', '{"title": "Mug"}'])
def test_a_sites_own_json_is_no_broken_capture(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(ys.InputError, match=r"not a capture.*answers JSON"):
        ys.read_page(tmp_path / "a.json")


def test_a_list_of_urls_may_keep_its_fence(tmp_path):
    (tmp_path / "urls").write_text("```\n['Tis](https://a.test/1)\nhttps://a.test/2\n```\n")
    assert ys.read_urls(tmp_path / "urls") == ["https://a.test/1", "https://a.test/2"]


def test_a_count_that_is_no_number_is_refused_before_the_run(tmp_path):
    (tmp_path / "stats.json").write_text('{\n"heals": null}')
    with pytest.raises(ys.StoredFileError, match="line 2: heals is not a number"):
        StateFolder(tmp_path).read_stats()


def test_a_contract_as_windows_saves_it(tmp_path):
    file = tmp_path / "ITEM.PY"
    file.write_text(CONTRACT, "utf-8-sig", newline="\r\n")
    assert [*load_contract(f"{file}:Item").model_fields] == ["title"]
    file.write_text(CONTRACT, "utf-16")
    with pytest.raises(ys.InputError, match="save it as UTF-8"):
        load_contract(f"{file}:Item")
