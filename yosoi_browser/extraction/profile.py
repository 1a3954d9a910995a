"""What a field's values looked like at discovery, and whether they still do. No value is kept."""

from collections.abc import Sequence
from statistics import median
from typing import Any

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.extraction.reading import Reading

# Wide on purpose: a profile is often made from one page, and content varies a great deal.
LENGTH_FACTOR = 8
LENGTH_SLACK = 40
COUNT_FACTOR = 5


def profile_of(field: FieldSpec, readings: Sequence[Reading]) -> dict[str, Any]:
    """`readings` has one entry for each row, and at least one of them has a value."""
    found = [reading for reading in readings if reading.failure is None]
    profile: dict[str, Any] = {"count": round(median(reading.count for reading in found))}
    if len(readings) > 3:
        profile["filled"] = round(len(found) / len(readings), 1)
    if field.kind == "str" and field.yosoi_type in (None, "title", "author"):
        texts = [text for r in found for text in (r.value if field.is_list else [r.value])]
        profile["length"] = round(median(map(len, texts)))
        profile["made_of"] = sorted({_made_of(text) for text in texts})
    return profile


def profile_of_sample(field: FieldSpec, pages: Sequence[Sequence[Reading]]) -> dict[str, Any]:
    """Of the pages that have a value. What differs among them is no reason to doubt another."""
    profiles = [profile_of(field, readings) for readings in pages]
    whole = profile_of(field, [reading for readings in pages for reading in readings])
    whole["count"] = max(profile["count"] for profile in profiles)
    if field.is_list or field.yosoi_type == "body_text":
        del whole["count"]
    if any(profile.get("filled", 0) < 0.9 for profile in profiles):
        whole.pop("filled", None)
    if any(value_doubt(whole, profile) for profile in profiles):
        del whole["length"]
    return whole


def value_doubt(before: dict[str, Any], now: dict[str, Any]) -> str | None:
    """How the values differ from those at discovery, if it is by enough to doubt them."""
    if "length" in before and "length" in now:
        shorter, longer = sorted((before["length"], now["length"]))
        if longer > shorter * LENGTH_FACTOR + LENGTH_SLACK:
            return f"values are about {now['length']} characters long, and were {before['length']}"
        kinds = {*before["made_of"], *now["made_of"]}
        if "mixed" not in kinds and not set(before["made_of"]) & set(now["made_of"]):
            return f"values are {now['made_of'][0]}, and were {before['made_of'][0]}"
    return None


def count_doubt(field: FieldSpec, before: dict[str, Any], now: dict[str, Any]) -> str | None:
    """How the number of values differs from that at discovery, if by enough to doubt them."""
    was, count = before.get("count", now["count"]), now["count"]
    many = field.is_list or field.yosoi_type == "body_text"
    if many and max(was, count) > COUNT_FACTOR * min(was, count):
        return f"matches {count} elements, and matched {was}"
    if not many and count > 2 * was + 1:
        return f"matches {count} elements for one value, and matched {was}"
    if before.get("filled", 0) >= 0.9 and now.get("filled", 1) < 0.5:
        return "most rows have no value, and nearly all had one"
    return None


def _made_of(text: str) -> str:
    letters = any(character.isalpha() for character in text)
    digits = any(character.isdigit() for character in text)
    return (
        "mixed" if letters and digits else "words" if letters else "digits" if digits else "signs"
    )
