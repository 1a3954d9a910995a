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
        for fault, on in template.faults.items():
            yield f"  broken  {fault} (on {on[0]}{f' and {len(on) - 1:,} more' if on[1:] else ''})"
        yield from (f"  lost    {phrase}" for phrase in template.lost)
        yield from (f"  gained  {phrase}" for phrase in template.gained)
    for record in records[:MAX_RECORDS_SHOWN]:
        yield f"{record.change:8}record {record_name(record)}"
        for name, values in record.fields.items():
            old, new = values["old"], values["new"]
            if record.change == "changed":
                yield f"  {name}: {from_and_to(old, new)}"
            else:
                yield f"  {name}: {''.join(excerpts(old, new))}"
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


def page_labels(urls: Sequence[str]) -> dict[str, str]:
    """The pages of one site go by their paths."""
    sites = {"/".join(url.split("/")[:3]) if url.startswith("http") else "" for url in urls}
    site = sites.pop() if len(sites) == 1 else ""
    return {url: url.removeprefix(site) or "/" for url in urls}


def from_and_to(old: Any, new: Any) -> str:
    return " -> ".join(text or "null" for text in excerpts(old, new))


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
