"""A job is one `crawl` command with field names only, and the records that it should give."""

import re
from dataclasses import dataclass
from typing import Any

Record = dict[str, Any]

PASSWORD = "seed-password-1"  # of every seeded account


@dataclass(frozen=True)
class Job:
    """`yosoi-browser crawl START FLAGS` should give the records in `truth`, and no other.

    `key` is the field that tells the records apart. In a true record, None means that the page
    shows no such value, and `_url` is the address of the record's own page, if it has one.
    """

    name: str
    start: str
    flags: str
    key: str
    truth: list[Record]


class AnyOf:
    """A true value that can fairly be given in several ways."""

    def __init__(self, *options: object) -> None:
        self.options = options

    def __repr__(self) -> str:
        return " or ".join(map(repr, self.options))


def fields(names: str) -> str:
    return " ".join(f"--field '{name}'" for name in names.split())


def details(names: str) -> str:
    return " ".join(f"--detail '{name}'" for name in names.split())


def pick(record: Record, names: str) -> Record:
    return {name: record[name] for name in names.split()}


def slug_of(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower()))
