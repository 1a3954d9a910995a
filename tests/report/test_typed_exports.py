import contextlib
import sqlite3
import zipfile
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest

import yosoi_browser as ys

HTML = "<h1>Théière</h1><b>$24.50</b><time>2024-03-05T10:00:00+02:00</time>"


class Item(ys.Contract):
    price: Decimal = ys.Price(selector="b")
    day: date = ys.Datetime(selector="time")
    time: datetime = ys.Datetime(selector="time")
    was: float | None = ys.Price(None, selector="s")


@pytest.fixture
def records(tmp_path):
    return ys.scrape_sync(ys.PageCapture("https://a.test/", HTML), Item, state_dir=tmp_path / "s")


def test_columns_have_the_contracts_types(records, tmp_path):
    for extension in ("parquet", "xlsx", "sqlite"):
        records.export(tmp_path / f"a.{extension}")
    [row] = pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pylist()
    in_utc = datetime.fromisoformat("2024-03-05T08:00")
    assert [*row.values()][:4] == [Decimal("24.5"), date(2024, 3, 5), in_utc, None]
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]
    assert [cell.value for cell in cells[:3]] == [24.5, in_utc.replace(hour=0), in_utc]
    with contextlib.closing(sqlite3.connect(tmp_path / "a.sqlite")) as database:
        assert database.execute("SELECT price, day FROM records").fetchall() == [
            (24.5, "2024-03-05")
        ]


def test_every_file_has_the_same_columns(records, tmp_path):
    for name, rows in enumerate([records, [records[0] | {"was": 50}], []]):
        ys.export(rows, tmp_path / f"{name}.parquet", Item)
    assert len({pyarrow.parquet.read_schema(path) for path in tmp_path.glob("*.parquet")}) == 1
    ys.export([], tmp_path / "none.csv", Item)
    assert (tmp_path / "none.csv").read_text() == "price,day,time,was,_url,_template\n"


def test_a_value_that_its_type_cannot_hold_is_kept_as_text(tmp_path, caplog):
    ys.export([{"price": "0.1234567890123"}], tmp_path / "a.parquet", Item)
    assert (
        pyarrow.parquet.read_table(tmp_path / "a.parquet")["price"][0].as_py() == "0.1234567890123"
    )
    assert "price is text" in caplog.text


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.csv", "a\n'@é\n"), ("a.excel.csv", "\ufeffa\n'@é\n"), ("a.exact.csv", "a\n@é\n")],
)
def test_the_three_kinds_of_csv(tmp_path, caplog, name, text):
    ys.export([{"a": "@é"}], tmp_path / name)
    assert (tmp_path / name).read_text("utf-8") == text
    assert ("1 CSV value(s)" in caplog.text) == ("'" in text)


def test_xlsx_text_is_escaped_and_measured_as_excel_does(tmp_path):
    ys.export([{"a": "_x0041_", "b": "😀" * 20_000}], tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx") as book:
        assert any(b"_x005F_x0041_" in book.read(name) for name in book.namelist())
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["B2"].value == "😀" * 16_383


def test_a_file_that_is_open_elsewhere_costs_no_records(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(ys.InputError, match=r"cannot replace \S+a\.csv .* close the program"):
        ys.export([{"a": 1}], tmp_path / "a.csv")
    assert [path.read_text() for path in tmp_path.glob("*-a.csv")] == ["a\n1\n"]


def test_a_clash_of_names_is_refused_before_the_crawl(tmp_path, serve):
    site = serve({"/": HTML})
    with pytest.raises(ys.InputError, match="Name and name"):
        ys.crawl_sync(site.url, ["Name=h1", "name=b"], out=tmp_path / "out", formats=["sqlite"])
    assert not (tmp_path / "out").exists()


def test_an_export_that_fails_costs_no_other(tmp_path, serve):
    out = tmp_path / "out"
    (out / "records.csv").mkdir(parents=True)
    with pytest.raises(ys.CrawlError, match=r"records\.csv"):
        ys.crawl_sync(serve({"/": HTML}).url, Item, out=out, formats=["csv", "parquet"])
    assert pyarrow.parquet.read_table(out / "records.parquet")["day"][0].as_py() == date(2024, 3, 5)
