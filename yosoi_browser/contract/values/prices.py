"""The one amount of money that a text asks for."""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from yosoi_browser.contract.values import words
from yosoi_browser.contract.values.currencies import (
    decimal_places,
    is_at_home,
    is_currency,
    is_hundredth,
)
from yosoi_browser.contract.values.digits import plain_digits
from yosoi_browser.contract.values.locales import base_of, decimal_point
from yosoi_browser.contract.values.numbers import Figure, figures_in, sign_of

NO_CENTS = re.compile(r"[.,:]\s?[-–—]")
SPACED_DECIMAL = re.compile(r"(?<=\d)(?: ([.,]) ?|([.,]) )(?=\d\d(?![\d.,]))")
COLON_DECIMAL = re.compile(r"(?<=\d):(?=\d\d ?(?:kr|SEK))")
CENTS = re.compile(r"[.,]\d\d$")
LETTER = re.compile("[A-Za-z]")
RUPEES = re.compile(r"₹|\b(?:Rs|INR)(?![a-z])")
OF = re.compile(r"^ (?:d[ei] |d['’])")  # `2 millions d'euros`
RANGE = re.compile(rf"[-–—~〜]|{'|'.join(words.UP_TO)}", re.IGNORECASE)
LONGEST_PRICE_TEXT = 120


@dataclass(frozen=True, slots=True)
class Amount:
    """A figure, with the text that lies between it and its neighbours."""

    figure: Figure
    before: str
    after: str
    prefix: str
    suffix: str
    """The currency on either side, if any."""
    in_hundredths: bool

    @property
    def is_money(self) -> bool:
        return bool(self.prefix or self.suffix or self.in_hundredths or NO_CENTS.match(self.after))


def parse_price(text: str, language: str = "", point: str | None = None) -> Decimal:
    """Two different amounts are refused, not guessed at.

    `point` is the decimal point that the field's other values show.
    """
    text = SPACED_DECIMAL.sub(r"\1\2", plain_digits(text))
    text = COLON_DECIMAL.sub(",", text)
    if not re.search(r"\d", re.sub(r"[\d.,]+ ?%", "", text)):
        if text.rpartition(":")[2].strip(" !.*").casefold() in words.FREE:
            return Decimal(0)
        raise ValueError("not a price")
    if len(text) > LONGEST_PRICE_TEXT:
        raise ValueError("too long to be a price")
    if base_of(language) in ("", "en", "hi") and RUPEES.search(text):
        language = "hi" if re.search("[\u0900-\u097f]", text) else "en-IN"
    amounts = _amounts(text, language)
    if len(amounts) == 2 and _are_units_and_cents(*amounts):
        units, cents = amounts
        whole = units.figure.value(None) + cents.figure.value(None).scaleb(-2)
        return whole * _sign(units, language)
    for first, second in pairwise(amounts):
        _refuse_if_related(first, second, text)
    priced = [amount for amount in amounts if amount.is_money]
    if not priced and len(amounts) == 1 and _stands_alone(amounts[0]):
        priced = amounts
    values = {_value(amount, language, point) * _sign(amount, language) for amount in priced}
    if len(values) != 1:
        raise ValueError("holds several prices" if values else "not a price")
    if re.fullmatch(r"\( ?\S+(?: \S+)? ?\)", text) and "/" not in text:
        raise ValueError("its brackets may mean a negative amount")
    return values.pop()


def _amounts(text: str, language: str) -> list[Amount]:
    figures = figures_in(text, language, money=True)
    amounts = []
    for index, figure in enumerate(figures):
        is_last = index == len(figures) - 1
        before = text[figures[index - 1].end if index else 0 : figure.start]
        after = text[figure.end : None if is_last else figures[index + 1].start]
        if after.lstrip().startswith("%"):
            continue
        left = re.split(r"[\s:]", before.rstrip(" -–("))[-1]
        right = (OF.sub("", after) if figure.factor > 1 else after).lstrip().partition(" ")[0]
        if before.endswith(("- ", "– ")):
            left = ""
        if not is_last and after.lstrip() == right and (after != right or RANGE.match(right)):
            right = ""  # it is the next number's
        prefix, suffix = (side if is_currency(side) else "" for side in (left, right))
        per = prefix and after.startswith(" p")  # `£12 p/m`
        hundredths = not per and is_hundredth(right, language)
        amounts.append(Amount(figure, before, after, prefix, suffix * (not hundredths), hundredths))
    return amounts


def _are_units_and_cents(first: Amount, second: Amount) -> bool:
    """`12€99`, `3 euros 50`, `5 руб. 50 коп.`"""
    between, cents = first.after.strip(), second.figure
    if re.search(r"[.,]\d\d?$", first.figure.digits) or cents.factor > 1 or " " in between:
        return False
    if second.in_hundredths:
        return len(cents.digits) <= 2 and bool(first.suffix or (first.prefix and not between))
    if not re.fullmatch(r"\d\d", cents.digits) or first.prefix or second.suffix:
        return False
    ends = first.after == between or not second.after.strip(" *")
    return ends and is_currency(between) and not RANGE.search(between.strip(".")[-1:])


def _refuse_if_related(first: Amount, second: Amount, text: str) -> None:
    """A bare number beside a price may be its cents, or the other end of a range."""
    if first.is_money == second.is_money and not (first.suffix and first.suffix == second.prefix):
        return
    between = first.after
    for currency in (first.suffix, second.prefix):
        between = between.replace(re.sub(r"^[-–—~〜]|[-–—~〜]$", "", currency), "", 1)
    between = between.strip()
    labelled = second.prefix and any(map(str.isalpha, text[: first.figure.start]))
    if RANGE.fullmatch(between) and not labelled:
        if first.figure.value(None) < second.figure.value(None):
            raise ValueError("a range of prices")
    elif first.is_money and between in ("", ",", ".", "/") and not second.after:
        whole = not CENTS.search(first.figure.digits)
        if whole and first.figure.digits != second.figure.digits:
            raise ValueError("the digits after it may be a part of it")


def _stands_alone(amount: Amount) -> bool:
    """A number with no currency is a price only by itself or after a label."""
    around = amount.before.rpartition(":")[2] + amount.after
    return not any(character.isalpha() for character in around)


def _value(amount: Amount, language: str, point: str | None) -> Decimal:
    figure = amount.figure
    value = figure.value(point or _point(amount, language) if figure.is_ambiguous else None)
    if amount.in_hundredths:
        if not amount.prefix:
            return value.scaleb(-2)
        if figure.digits.isdigit():  # `£1.20p` is plain enough
            raise ValueError("it names both a currency and its hundredth")
    elif not CENTS.search(figure.digits) and not amount.suffix and LETTER.fullmatch(amount.after):
        raise ValueError(f"'{amount.after}' may or may not multiply the number")
    return value


def _point(amount: Amount, language: str) -> str | None:
    """The decimal point of `1.234` or `1,234`, or None if the three digits are a group."""
    digits, point = amount.figure.digits, decimal_point(language)
    currency = (amount.prefix or amount.suffix).partition("/")[0].strip("()*,:;-")
    if amount.figure.factor > 1 or amount.in_hundredths:
        return point or "."
    places = decimal_places(currency, language) if currency else 2
    if places == 3:
        return "." if "." in digits else point
    if places == 0 or digits[-4] != point:
        return None
    # Fuel and parts are priced to three places, but many shops also ignore their own `lang`.
    small, at_home = len(digits) == 5, not currency or is_at_home(currency, language)
    if small and at_home and not digits.endswith("00"):
        return point
    if not at_home and (not small or digits.endswith("0")):
        return None
    raise ValueError("its last three digits may be thousands or decimals")


def _sign(amount: Amount, language: str) -> int:
    before = amount.before
    if amount.prefix:
        head, _, tail = before.rpartition(amount.prefix)
        if tail.strip() in ("-", "–") or (tail.strip() == "(" and amount.after.startswith(")")):
            return -1
        before = head + re.split(r"[^-–(]", amount.prefix)[0]
    return sign_of(before, amount.after, amount.figure, language)
