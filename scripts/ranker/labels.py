"""When a value is the labelled one, and which fold a site is in."""

import hashlib
import re
from contextlib import suppress
from datetime import date, datetime
from statistics import harmonic_mean
from typing import Any

import pydantic

import yosoi_browser as ys
from yosoi_browser.discovery.values import fold

FOLDS = 5
SPARE_CHARACTERS = 15
STRUCTURED_DATA = re.compile(r"(?is)<script\b[^>]*ld\+json.*?</script>|<meta\b[^>]*>")
TYPED = {
    "price": (float, ys.Price),
    "price_number": (float, ys.Price),
    "rating": (float, ys.Rating),
    "date_iso": (str, ys.Datetime),
    "link": (str, ys.Url),
    "count": (int, ys.Field),
    "switch": (bool, ys.Field),
    "body": (str, ys.BodyText),
    "list[text]": (list[str], ys.Field),
}
TEXTS = {"title": (str, ys.Title), "author": (str, ys.Author)}


def fold_of(site: str) -> int:
    return int(hashlib.sha256(site.lower().removeprefix("www.").encode()).hexdigest(), 16) % FOLDS


def contract_for(kinds: dict[str, str], *, blind: bool = False) -> type[ys.Contract]:
    """A blind contract calls its fields f0, f1 and so on, and gives texts no type."""
    fields: dict[str, Any] = {}
    for index, (name, kind) in enumerate(kinds.items()):
        annotation, factory = (TYPED if blind else TYPED | TEXTS).get(kind, (str, ys.Field))
        fields[f"f{index}" if blind else name] = (annotation | None, factory(default=None))
    return pydantic.create_model("Item", __base__=ys.Contract, **fields)


def closeness(value: Any, label: str, kind: str) -> float:
    """1 for the label itself, a little less with a few spare characters, and 0 for all else."""
    if kind.startswith("price") or kind == "rating":
        amounts = re.findall(r"\d+(?:\.\d+)?", label.replace(",", ""))
        return any(round(float(amount) - value, 2) == 0 for amount in amounts)
    if kind in ("exact", "switch"):
        return _comparable(value) == _comparable(label)
    if kind == "number":  # 3 is not in "13 photos"
        got, wanted = _comparable(value), _comparable(label)
        is_in = re.search(rf"(?<![\d.,]){re.escape(wanted)}(?![.,]?\d)", got)
        return bool(is_in) and len(got) - len(wanted) <= SPARE_CHARACTERS
    if kind == "date_iso":
        text = value.isoformat() if isinstance(value, date) else str(value)
        with suppress(ValueError):
            if datetime.fromisoformat(text) == datetime.fromisoformat(label):
                return 1
        return text[:10] == label[:10]
    got, wanted = _comparable(value), _comparable(label).strip(":|")
    spare = len(got) - len(wanted)
    if not wanted or wanted not in got or spare > (0 if kind == "link" else SPARE_CHARACTERS):
        return 0
    return 0.9 if spare else 1


def is_right(value: Any, labels: list[str], kind: str) -> bool:
    """A list is judged by its first item."""
    first = value[0] if isinstance(value, list | tuple) else value
    return any(closeness(first, label, kind) for label in labels)


def list_f1(items: list[Any] | tuple[Any, ...], labels: list[str], kind: str) -> float:
    hits = [[bool(closeness(item, label, kind)) for label in labels] for item in items]
    precision = sum(map(any, hits)) / max(1, len(items))
    recall = sum(map(any, zip(*hits, strict=True))) / len(labels)
    return harmonic_mean([precision, recall])


def grade(value: Any, labels: list[str], kind: str) -> float:
    """Training prefers the values with the highest grade."""
    if not labels:
        return 0
    if isinstance(value, tuple):
        f1 = list_f1(value[:150], labels, kind)
        return f1 * (1 if is_right(value, labels, kind) else 0.8) if f1 >= 0.6 else 0
    if kind == "exact" and not closeness(value, labels[0], kind):
        return 0.9 * is_right(value, labels, kind)
    return max(closeness(value, label, kind) for label in labels)


def _comparable(text: object) -> str:
    return fold(str(text)).replace("\u200b", "").replace("\xad", "").replace("\ufeff", "")
