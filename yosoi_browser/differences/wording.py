"""Changes as lines for a person."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from yosoi_browser.differences.records import RecordChange
from yosoi_browser.differences.templates import TemplateChange

LONGEST_VALUE = 200
MAX_RECORDS_SHOWN = 200


def change_lines(
    templates: Sequence[TemplateChange], records: Sequence[RecordChange]
) -> Iterator[str]:
    for template in templates:
        pages = len(template.pages)
        yield f"{template.change:8}template {template.pattern} ({pages:,} page{'s' * (pages != 1)})"
        yield from (f"  lost    {phrase}" for phrase in template.lost)
        yield from (f"  gained  {phrase}" for phrase in template.gained)
    for record in records[:MAX_RECORDS_SHOWN]:
        yield f"{record.change:8}record {record_name(record)}"
        for name, values in record.fields.items():
            old, new = excerpts(values["old"], values["new"])
            both = f"{old or 'null'} -> {new or 'null'}"
            yield f"  {name}: {both if record.change == 'changed' else old or new}"
    if len(records) > MAX_RECORDS_SHOWN:
        yield f"and {len(records) - MAX_RECORDS_SHOWN:,} more records; --json has all"


def record_name(record: RecordChange) -> str:
    key = _key_text(record.key)
    return key if record.row is None else f'{key}, row "{_key_text(record.row)}"'


def _key_text(key: object) -> str:
    return " ".join(key.split()) if isinstance(key, str) else json.dumps(key, ensure_ascii=False)


def counted(kinds: Counter[Any]) -> str:
    """Such as `2 added, 1 changed`."""
    return ", ".join(f"{count:,} {kind}" for kind, count in sorted(kinds.items()))


def excerpts(*values: Any) -> list[str]:
    """Long values are cut around their first difference."""
    texts = [
        "" if value in (None, []) else json.dumps(value, ensure_ascii=False) for value in values
    ]
    if max(map(len, texts)) <= LONGEST_VALUE:
        return texts
    pairs = enumerate(zip(*texts, strict=False))
    first = next((index for index, (a, b) in pairs if a != b), min(map(len, texts)))
    start = max(0, first - LONGEST_VALUE // 4)
    end = start + LONGEST_VALUE
    return [
        text and "…" * (start > 0) + text[start:end] + "…" * (len(text) > end) for text in texts
    ]
