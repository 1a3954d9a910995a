"""The first-meeting benchmark counts a crawl's values truly."""

import json
import sys
from datetime import date
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parent.parent / "scripts"))

from first_meeting.attempts import attempt_job, totals
from first_meeting.jobs import AnyOf, Job
from first_meeting.scoring import is_same, score_records

KETTLE = {"name": "Kettle", "price": 34.5, "was": None, "_url": "http://127.0.0.1/1"}
MUG = {"name": "Mug", "price": 8, "was": 10, "_url": "http://127.0.0.1/2"}
JOB = Job("shop", "http://127.0.0.1/", "--field name", key="name", truth=[KETTLE, MUG])
LISTING = {"_url": "http://127.0.0.1/all"}
LONG_TEXT = " ".join(f"word{number}" for number in range(40))


@pytest.mark.parametrize(
    ("records", "right", "wrong", "missing", "doubled"),
    [
        pytest.param([MUG, KETTLE], 5, 0, 0, 0, id="whole"),
        pytest.param([], 0, 0, 5, 0, id="no records"),
        pytest.param([KETTLE, MUG | {"price": 10}], 4, 1, 0, 0, id="another value"),
        pytest.param([KETTLE, MUG | {"was": None}], 4, 0, 1, 0, id="an empty value"),
        pytest.param([KETTLE | {"was": 0}, MUG], 5, 1, 0, 0, id="a value where there is none"),
        pytest.param([KETTLE, MUG, MUG], 5, 0, 0, 1, id="a repeat"),
        pytest.param([MUG | LISTING | {"price": 1}, KETTLE, MUG], 5, 0, 0, 1, id="a copy first"),
        pytest.param([KETTLE, MUG, {"name": "Cart", "price": 0}], 5, 2, 0, 0, id="no such record"),
        pytest.param([KETTLE, MUG | LISTING], 5, 0, 0, 0, id="another address"),
        pytest.param([KETTLE, MUG | {"name": "Shop"}], 4, 1, 0, 0, id="known by its page"),
        pytest.param([MUG | LISTING | {"name": None}, KETTLE], 4, 0, 1, 0, id="known by values"),
    ],
)
def test_values_are_counted(records, right, wrong, missing, doubled):
    counts = score_records(records, JOB).counts()
    assert counts == {"right": right, "wrong": wrong, "missing": missing, "doubled": doubled}


@pytest.mark.parametrize(
    ("truth", "same", "different"),
    [
        ("Blue kettle", " blue\nKettle", "Blue kettle 2"),
        (34.5, "34.50", "€34.50"),
        (date(2024, 3, 5), "2024-03-05T09:40:00Z", "2024-05-03"),
        (AnyOf("Vale", "Vale (3)"), "Vale (3)", "(3)"),
        (["a", "a", "b"], ["b", "a", "a"], ["a", "b", "b"]),
        ([{"author": "bob"}], [{"author": "Bob"}], [{"author": "bob"}, {"author": None}]),
        (LONG_TEXT, f"Description: {LONG_TEXT}", LONG_TEXT[:150]),
        ("春夏秋冬" * 10, "春夏秋冬" * 10 + "完", "春夏秋冬" * 5),
    ],
)
def test_what_is_the_same_value(truth, same, different):
    assert is_same(same, truth)
    assert not is_same(different, truth)


def test_a_job_is_run_and_its_faults_are_written(tmp_path):
    program = tmp_path / "stand-in"
    record = json.dumps(KETTLE | {"price": 3})
    program.write_text(f"#!/bin/sh\nmkdir out\necho '{record}' > out/records.jsonl\nexit 1\n")
    program.chmod(0o755)

    figures = totals({"shop": attempt_job(str(program), JOB, tmp_path / "job")})

    assert (figures["jobs"], figures["whole"], figures["misleading"]) == (1, 0, 1)
    assert (figures["right"], figures["wrong"], figures["missing"]) == (1, 1, 3)
    assert figures["by_job"]["shop"]["exit"] == 1
    faults = (tmp_path / "job" / "faults.txt").read_text().splitlines()
    assert faults[:2] == ["wrong price of 'Kettle': 3, not 34.5", "missing name of 'Mug'"]
