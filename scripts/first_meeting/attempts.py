"""Run a job once, as a new user would: in an empty folder, with no selector cache."""

import json
import os
import shlex
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from first_meeting.jobs import PASSWORD, Job, Record
from first_meeting.processes import started
from first_meeting.scoring import Score, score_records

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
SECONDS_FOR_A_JOB = 600


@dataclass(frozen=True)
class Attempt:
    score: Score
    exit_code: int
    seconds: int

    def figures(self) -> dict[str, int]:
        return self.score.counts() | {"exit": self.exit_code, "seconds": self.seconds}


def attempt_job(program: str, job: Job, folder: Path) -> Attempt:
    """Leaves the command, its messages, its output and a list of its faults in `folder`."""
    (folder / ".yosoi").mkdir(parents=True)
    command = [program, "crawl", job.start, *shlex.split(job.flags)]
    command += ["--out", "out", f"--browser-arg={LOOPBACK_ONLY}"]
    (folder / "command.txt").write_text(shlex.join(command) + "\n", "utf-8")

    variables = os.environ | {"YOSOI_PASSWORD": PASSWORD}
    began = time.monotonic()
    with (
        started(command, folder, variables, folder / "messages.txt") as crawl,
        suppress(subprocess.TimeoutExpired),
    ):
        crawl.wait(SECONDS_FOR_A_JOB)
    seconds = round(time.monotonic() - began)

    score = score_records(read_records(folder / "out" / "records.jsonl"), job)
    (folder / "faults.txt").write_text("".join(f"{fault}\n" for fault in score.faults()), "utf-8")
    return Attempt(score, crawl.returncode, seconds)


def read_records(file: Path) -> list[Record]:
    if not file.exists():
        return []
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def totals(attempts: dict[str, Attempt]) -> dict[str, object]:
    """`whole` counts the jobs with no fault, and `misleading` those with wrong or doubled data."""
    scores = [attempt.score for attempt in attempts.values()]
    return {
        "jobs": len(scores),
        "whole": len([score for score in scores if not score.faults()]),
        "misleading": len([score for score in scores if score.wrong or score.doubled]),
        "right": sum(score.right for score in scores),
        "wrong": sum(len(score.wrong) for score in scores),
        "missing": sum(len(score.missing) for score in scores),
        "doubled": sum(len(score.doubled) for score in scores),
        "by_job": {name: attempt.figures() for name, attempt in attempts.items()},
    }
