"""Digits and separators: the written form of a number, without the words around it."""

import re
import unicodedata
from decimal import Decimal

DIRECTION_MARKS = re.compile("[\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
RAISED = re.compile(r"(\d[\d.,]*?)[.,]?([⁺⁻⁽]?[⁰¹²³⁴-⁹₀-₉]+)")
FOOTNOTE = re.compile(r"(?<=[\d%])(?: ?\[\w{1,3}\])+")
FORMULA = re.compile(r"\d\^|√|\\[a-z]{2,}|\^[{(]")
FRACTION = re.compile(r"(?<![\d.,])(?:(\d+) ?)?([¼-¾⅐-⅞])")
# `1.234` and `1,234`: a thousand and more, or three decimal places.
AMBIGUOUS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}([.,])\d{3}(?![.,]?\d)")


def plain_digits(text: str) -> str:
    """`text` with ASCII digits, signs and spaces."""
    if FORMULA.search(text):
        raise ValueError("a formula, not a number")
    if "[" in text:
        text = FOOTNOTE.sub("", text)
    if not text.isascii():
        # The power in `m²` is no second number, and nor is the index in `CO₂`.
        text = re.sub(r"(?<=[a-zм])⁻?[¹²³]|(?<=[A-Za-z])[₀-₉]+", "^", text)
        text = FRACTION.sub(_as_decimals, RAISED.sub(_as_cents, DIRECTION_MARKS.sub("", text)))
        text = unicodedata.normalize("NFKC", text).translate(str.maketrans("٫٬،−‐‒", ".,,---"))
        text = re.sub(r"\d", lambda digit: str(int(digit[0])), text)
    return " ".join(text.split())


def decimal_of(number: str, point: str | None) -> Decimal:
    """`point` settles `1.234` and `1,234`; with none, the three digits are a group."""
    digits = re.sub(r"[ '’]", "", number)
    mark = point_shown(number) or (point if AMBIGUOUS.fullmatch(number) else None)
    whole, _, tail = digits.rpartition(mark) if mark and mark in digits else (digits, "", "")
    groups = re.split(r"[.,]", whole)[1:]
    if groups and (len(groups[-1]) != 3 or any(len(group) not in (2, 3) for group in groups)):
        raise ValueError("its digits are not grouped as a number's are")
    return Decimal(re.sub(r"[.,]", "", whole) + ("." + tail if tail else ""))


def point_shown(number: str) -> str | None:
    """The decimal point that `number` is written with, if its form leaves no doubt."""
    marks: list[str] = re.findall(r"[.,]", number)
    if not marks or AMBIGUOUS.fullmatch(number):
        return None
    return marks[-1] if marks.count(marks[-1]) == 1 else {".": ",", ",": "."}[marks[-1]]


def _as_cents(raised: re.Match[str]) -> str:
    if len(raised[2]) != 2 or not raised[2].isdigit() or re.search(r"[.,]\d\d?$", raised[1]):
        raise ValueError("its raised digits may be a power, a fraction or a footnote")
    return raised[1] + ("," if "." in raised[1] else ".") + raised[2]


def _as_decimals(fraction: re.Match[str]) -> str:
    # Never three places, which could be taken for a group of thousands.
    return f"{int(fraction[1] or 0) + unicodedata.numeric(fraction[2]):.6f}"
