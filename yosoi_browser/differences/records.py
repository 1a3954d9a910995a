"""The records that two crawls do not share, field by field."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple, Protocol, TypeAlias

from yosoi_browser.differences.crawls import ChangeKind, Reach, SeenCrawl
from yosoi_browser.differences.ignoring import Ignored

Values: TypeAlias = dict[str, Any]
RECORDS_SAMPLED = 1000
NAMING_FIELDS = ("title", "name", "headline", "url")
LONGEST_NAME = 200


@dataclass(frozen=True, slots=True)
class RecordChange:
    change: ChangeKind
    key: Any
    """The value of the unique field, a list for several, or else the page's path."""
    _fields: str
    """As JSON, which takes a fraction of the memory when every record has changed."""
    url: str
    row: str | None = None
    """Which of a page's several rows has changed, if the key does not say: its name or link."""

    @property
    def fields(self) -> dict[str, dict[str, Any]]:
        """Each field that differs, with its `old` and `new` value."""
        return dict(json.loads(self._fields))

    def to_json(self) -> dict[str, Any]:
        line = {"change": self.change, "key": self.key, "fields": self.fields, "url": self.url}
        return line if self.row is None else line | {"row": self.row}


class RecordSource(Protocol):
    """A crawl's records. Each has a number by which it can be read again, so that none is held."""

    @property
    def seen(self) -> SeenCrawl: ...
    def records(self) -> Iterable[tuple[int, Values]]: ...
    def record(self, number: int) -> Values: ...
    def address_of(self, url: str) -> str: ...
    def without_host(self, text: str) -> str: ...


class _Row(NamedTuple):
    number: int
    page: str
    digest: bytes


@dataclass
class RecordChanges:
    changes: list[RecordChange] = field(default_factory=list)
    unknown: list[int] = field(default_factory=list)
    """The old records of which the new crawl can say nothing."""
    unforeseen: int = 0
    """How many new records are on pages of which the old crawl can say nothing."""


class _Side:
    def __init__(self, source: RecordSource, names: Sequence[str], unique: Sequence[str]) -> None:
        self.source, self._names, self._unique = source, names, unique
        self.groups: dict[str | bytes, list[_Row]] = defaultdict(list)
        """By the digest of the unique fields, or by the page for a record that has none."""
        for number, record in source.records():
            page = source.address_of(record.get("_url") or "")
            key = [record.get(name) for name in unique]
            has_key = any(value is not None for value in key)
            row = _Row(number, page, self._digest([record.get(name) for name in names]))
            self.groups[self._digest(key) if has_key else page].append(row)
        self.rows_on = Counter(row.page for rows in self.groups.values() for row in rows)

    def spelt(self, value: object) -> str:
        return self.source.without_host(json.dumps(value, sort_keys=True))

    def spelt_fields(self, row: _Row) -> list[str]:
        record = self.source.record(row.number)
        return [self.spelt(record.get(name)) for name in self._names]

    def key_of(self, record: Values, row: _Row) -> Any:
        key = [record.get(name) for name in self._unique]
        if all(value is None for value in key):
            return row.page
        key = json.loads(self.spelt(key))
        return key[0] if len(key) == 1 else key

    def _digest(self, values: list[Any]) -> bytes:
        return hashlib.blake2b(self.spelt(values).encode(), digest_size=12).digest()


def field_names(source: RecordSource) -> list[str]:
    """Without what is said about a record, such as its `_url` and when it was fetched."""
    names = {
        name: None for _, record in islice(source.records(), RECORDS_SAMPLED) for name in record
    }
    return [name for name in names if not name.startswith("_")]


def record_changes(
    old: RecordSource,
    new: RecordSource,
    names: Sequence[str],
    unique: Sequence[str],
    ignored: Ignored,
    *,
    old_is_a_sample: bool = False,
) -> RecordChanges:
    """Compares the fields in `names`. Records are matched by those in `unique`, or by page.

    A record is added if `old` lacks it. With `old_is_a_sample`, only if `old` would have had it.
    """
    before, after = _Side(old, names, unique), _Side(new, names, unique)
    pairs: list[tuple[_Row | None, _Row | None]] = []
    gone: list[_Row] = []
    come: list[_Row] = []
    stayed: dict[str, list[int]] = defaultdict(list)
    for key in before.groups | after.groups:
        ours, theirs = before.groups.get(key, []), after.groups.get(key, [])
        matched = _matched(ours, theirs, before, after)
        for one, other in matched.items():
            if one.digest != other.digest:
                pairs.append((one, other))
            if one.page == other.page:
                stayed[one.page].append(one.number)
        taken = set(matched.values())
        gone += [row for row in ours if row not in matched]
        come += [row for row in theirs if row not in taken]
    if not unique:
        gone, come = _without_moves(gone, come, before, after)

    result, reach = RecordChanges(), Reach(old.seen, new.seen)
    spans = {page: (min(numbers), max(numbers)) for page, numbers in stayed.items()}
    for row in gone:
        first, last = spans.get(row.page, (0, 0))
        is_at_an_edge = before.rows_on[row.page] > 1 and not first < row.number < last
        if reach.is_known(row.page) and not (is_at_an_edge and reach.may_have_moved_on(row.page)):
            pairs.append((row, None))
        else:
            result.unknown.append(row.number)
    reach_of_old = Reach(new.seen, old.seen)
    for row in come:
        if old_is_a_sample and not reach_of_old.is_known(row.page):
            result.unforeseen += 1
        else:
            pairs.append((None, row))
    wanted = (
        pair for pair in pairs if not any(row and ignored.covers_name(row.page) for row in pair)
    )
    changes = (_change(*pair, before, after, names) for pair in wanted)
    result.changes = [it for it in changes if it.change != "changed" or it._fields != "{}"]
    return result


def _matched(ours: list[_Row], theirs: list[_Row], before: _Side, after: _Side) -> dict[_Row, _Row]:
    """The rows of one page or key: first the equal ones, then those that mostly are."""
    if len(ours) == len(theirs) == 1:
        return {ours[0]: theirs[0]}
    matched = dict(_equal_rows(ours, theirs))
    taken = set(matched.values())
    if len(matched) in (len(ours), len(theirs)):
        return matched
    left = {row: before.spelt_fields(row) for row in ours if row not in matched}
    right = {row: after.spelt_fields(row) for row in theirs if row not in taken}
    for column in range(len(next(iter(left.values())))):
        one_each, other_each = (_by_lone_value(rows, column) for rows in (left, right))
        for value, one in one_each.items():
            if (other := other_each.get(value)) and _are_one_item(left[one], right[other], column):
                matched[one] = other
                del left[one], right[other]
    return matched


def _equal_rows(ours: Iterable[_Row], theirs: Sequence[_Row]) -> Iterator[tuple[_Row, _Row]]:
    waiting: dict[bytes, list[_Row]] = defaultdict(list)
    for row in reversed(theirs):
        waiting[row.digest].append(row)
    return ((row, waiting[row.digest].pop()) for row in ours if waiting.get(row.digest))


def _by_lone_value(rows: dict[_Row, list[str]], column: int) -> dict[str, _Row]:
    counts = Counter(values[column] for values in rows.values())
    return {values[column]: row for row, values in rows.items() if counts[values[column]] == 1}


def _are_one_item(one: list[str], other: list[str], shared: int) -> bool:
    """A name or a link may stand for an item. A number does not, as many items cost the same."""
    filled = [pair for pair in zip(one, other, strict=True) if pair != ("null", "null")]
    is_a_name = one[shared].startswith('"')
    alike = sum(a == b for a, b in filled) / len(filled)
    return one[shared] != "null" and (alike > 0.5 or (is_a_name and (alike == 0.5 or not shared)))


def _without_moves(
    gone: list[_Row], come: list[_Row], before: _Side, after: _Side
) -> tuple[list[_Row], list[_Row]]:
    """A row that a new one has pushed on to the next page is no change, and neither is a page
    that was reached by another of its addresses."""

    def may_move(row: _Row, side: _Side, other: _Side) -> bool:
        now = other.source.seen.pages.get(row.page)
        is_listed = max(side.rows_on[row.page], other.rows_on[row.page]) > 1
        return is_listed or bool(now and now.is_redirected)

    moved = dict(_equal_rows([row for row in gone if may_move(row, before, after)], come))
    arrived = set(moved.values())
    arrivals = [row for row in come if row not in arrived and may_move(row, after, before)]
    moved |= _equal_rows([row for row in gone if row not in moved], arrivals)
    arrived = set(moved.values())
    return [row for row in gone if row not in moved], [row for row in come if row not in arrived]


def _change(
    one: _Row | None, other: _Row | None, before: _Side, after: _Side, names: Sequence[str]
) -> RecordChange:
    old = before.source.record(one.number) if one else {}
    new = after.source.record(other.number) if other else {}
    # What a row lacks because its own page could not be read is unknown, and has not changed.
    lacking = [it for it in (old, new) if one and other and it.get("_detail_error")]
    fields = {
        name: {"old": old.get(name), "new": new.get(name)}
        for name in names
        if before.spelt(old.get(name)) != after.spelt(new.get(name))
        and all(it.get(name) is not None for it in lacking)
    }
    packed = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    if other:
        kind: ChangeKind = "changed" if one else "added"
        key = after.key_of(new, other)
        is_one_of_several = one and key == other.page and after.rows_on[other.page] > 1
        row = _name_of(new, names) if is_one_of_several else None
        return RecordChange(kind, key, packed, new.get("_url", ""), row)
    assert one
    return RecordChange("removed", before.key_of(old, one), packed, old.get("_url", ""))


def _name_of(record: Values, names: Sequence[str]) -> str | None:
    texts = (record.get(name) for name in (*NAMING_FIELDS, *names))
    return next((text[:LONGEST_NAME] for text in texts if isinstance(text, str) and text), None)
