import contextlib
import csv
import json
import sqlite3

import openpyxl
import pyarrow.parquet
import pytest

import yosoi_browser as ys
from yosoi_browser.report import writers
from yosoi_browser.report.exports import FORMATS, check_export, write_records

RECORDS = [
    {"name": "=1+1", "price": 3, "tags": ["a", "ü"], "id": 2**70, "maker": None},
    {"name": 'two\n"lines"', "price": -1.5, "tags": [], "id": 1, "maker": {"x": 1}, "new": True},
]
NAMES = ["name", "price", "tags", "id", "maker", "new"]
FLAT = [
    ("=1+1", 3, '["a", "ü"]', str(2**70), None, None),
    ('two\n"lines"', -1.5, "[]", "1", '{"x": 1}', True),
]


def written(path, records=RECORDS):
    assert write_records(iter(records), path) == len(records)
    assert list(path.parent.iterdir()) == [path]
    return path


def query(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as database:
        return database.execute(statement).fetchall()


def test_json_keeps_every_value(tmp_path):
    lines = written(tmp_path / "a" / "out.jsonl").read_text("utf-8").splitlines()
    assert list(map(json.loads, lines)) == RECORDS
    assert json.loads(written(tmp_path / "b" / "out.JSON").read_bytes()) == RECORDS


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        *[(text, f"'{text}") for text in ("=1+1", " =A1", "+A1", "-2+3", "@SUM(1)", "\tx")],
        *[(text, text) for text in ("-5", "a=b", 'two\n"lines"', "日本")],
        (-1.5, "-1.5"),
    ],
)
def test_csv_has_no_formulas(tmp_path, value, cell):
    with written(tmp_path / "out.csv", [{"a": value}]).open(encoding="utf-8", newline="") as file:
        assert list(csv.DictReader(file)) == [{"a": cell}]


def test_xlsx_keeps_text_as_text(tmp_path):
    sheet = openpyxl.load_workbook(written(tmp_path / "out.xlsx"))["records"]
    assert list(sheet.values) == [tuple(NAMES), *FLAT]
    assert sheet["A2"].data_type == "s"


def test_xlsx_goes_on_to_more_sheets_and_says_what_it_cut(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(writers, "SHEET_ROWS", 2)
    records = [{"a": "bell\a"}, {"a": "x" * 40_000}, {"a": "last"}]
    book = openpyxl.load_workbook(written(tmp_path / "out.xlsx", records))
    assert [sheet["A2"].value for sheet in book] == ["bell\ufffd", "last"]
    assert "1 values were cut" in caplog.text


def test_parquet_has_typed_columns(tmp_path):
    rows = pyarrow.parquet.read_table(written(tmp_path / "out.parquet")).to_pylist()
    assert [(row["price"], row["tags"], row["new"]) for row in rows] == [
        (3.0, ["a", "ü"], None),
        (-1.5, [], True),
    ]


def test_sqlite_replaces_only_its_own_table(tmp_path):
    path = tmp_path / "out.sqlite"
    query(path, "CREATE TABLE mine AS SELECT 7")
    written(written(path))
    assert query(path, "SELECT * FROM records") == FLAT
    assert query(path, "SELECT * FROM mine") == [(7,)]


@pytest.mark.parametrize("extension", FORMATS)
def test_a_failure_halfway_leaves_the_old_file(tmp_path, extension):
    def failing():
        yield RECORDS[0]
        raise KeyboardInterrupt

    path = written(tmp_path / f"out.{extension}", [])
    before = path.read_bytes()
    with pytest.raises(KeyboardInterrupt):
        write_records(failing(), path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "message"),
    [("out.txt", "one of .jsonl"), ("notes.db", "not an SQLite"), ("notes.db/a.csv", "cannot")],
)
def test_a_bad_path_is_refused_early(tmp_path, name, message):
    (tmp_path / "notes.db").write_text("mine")
    with pytest.raises(ys.InputError, match=message):
        check_export(tmp_path / name)
