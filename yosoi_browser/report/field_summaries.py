"""How well each field came out over a whole run, from its records. Memory stays flat."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

MAX_DISTINCT = 1000


@dataclass
class FieldSummary:
    """One field over all the records of a run."""

    records: int = 0
    """How many records could have it. For `comments[].author`, that is the number of comments."""
    filled: int = 0
    distinct: int = 0
    """How many different values it has. Counting stops at 1,000."""
    doubted: int = 0
    """The pages on which its value is served, but in doubt."""
    unread: int = 0
    """The pages that may show it, on which it could not be read."""

    @property
    def share_filled(self) -> float:
        return self.filled / self.records if self.records else 0.0

    @property
    def never_found(self) -> bool:
        """Whether no record has a value. The site may lack the field, or call it otherwise."""
        return not self.filled

    def __str__(self) -> str:
        if self.never_found:
            parts = ["never found"]
        else:
            percent = self.filled * 100 // self.records
            more = " or more" if self.distinct >= MAX_DISTINCT else ""
            parts = [
                f"{percent}% filled ({self.filled:,} of {self.records:,})",
                f"{self.distinct:,}{more} distinct",
            ]
        for words, pages in (("in doubt", self.doubted), ("not read", self.unread)):
            if pages:
                parts.append(f"{words} on {pages:,} page{'' if pages == 1 else 's'}")
        return ", ".join(parts)


def summarise_fields(
    names: Iterable[str], records: Iterable[Mapping[str, Any]]
) -> dict[str, FieldSummary]:
    """A nested field is named with dots, as in `comments.author`."""
    summaries = {name: FieldSummary() for name in names}
    seen: dict[str, set[int]] = {name: set() for name in summaries}
    for record in records:
        for name, summary in summaries.items():
            for value in _values_at(name.split("."), record):
                summary.records += 1
                if value in (None, "", []):
                    continue
                summary.filled += 1
                if len(seen[name]) < MAX_DISTINCT:
                    seen[name].add(hash(json.dumps(value)))
                    summary.distinct = len(seen[name])
    return summaries


def _values_at(keys: list[str], value: Any) -> Iterator[Any]:
    if not keys or value is None:
        yield value
    elif isinstance(value, list):
        for member in value:
            yield from _values_at(keys, member)
    else:
        yield from _values_at(keys[1:], value.get(keys[0]))
