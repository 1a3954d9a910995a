"""The numbers in a text, with their scale words and signs; and counts."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation

import regex

from yosoi_browser.contract.values import words
from yosoi_browser.contract.values.digits import AMBIGUOUS, RAISED, decimal_of, plain_digits
from yosoi_browser.contract.values.locales import base_of, decimal_point
from yosoi_browser.contract.values.scales import scale_after, scale_before

# Digits in groups (`1 299`, `1'234`, `1,23,456`), then perhaps a decimal part.
NUMBER = re.compile(r"\d{1,3}(?:[ '’]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+")
# Only after a factor is it sure: a lone `10²` may be ten with a footnote.
POWER_OF_TEN = re.compile(
    r"(?P<factor>[-−]?\d+(?:[.,]\d+)?) ?[×x·⋅*] ?10(?P<exponent>⁻?[⁰¹²³⁴-⁹]{1,2})(?: [^\W\d]+)*"
)
SURELY_CENTS = regex.compile(r"\p{Sc}|\d[.,]\p{No}")


@dataclass(frozen=True, slots=True)
class Figure:
    """One number of a text, from `start` to `end` with its scale words."""

    start: int
    end: int
    digits: str
    factor: int = 1
    rest: "Figure | None" = None
    """The `2800` of `1万2800`."""

    def value(self, point: str | None) -> Decimal:
        value = decimal_of(self.digits, point) * self.factor
        if self.factor > 1 and value == value.to_integral_value():
            value = Decimal(int(value))
        return value + self.rest.value(point) if self.rest else value

    @property
    def is_ambiguous(self) -> bool:
        return bool(AMBIGUOUS.fullmatch(self.digits))


def figures_in(text: str, language: str, *, money: bool = False) -> list[Figure]:
    figures: list[Figure] = []
    for number in NUMBER.finditer(text):
        figure = _scaled(text, number, language, money)
        while figures and _continues(text, figures[-1], figure):
            figure = _joined(figures.pop(), figure)
        figures.append(figure)
    return figures


def parse_quantity(text: str, language: str = "", point: str | None = None) -> Decimal:
    """The one number in text such as `1,204 reviews` or `3.5K views`.

    `point` is the decimal point that the field's other values show.
    """
    if power := POWER_OF_TEN.fullmatch(text):
        factor = parse_quantity(power["factor"], language, point)
        return factor.scaleb(int(plain_digits(power["exponent"])))
    if RAISED.search(text) and not SURELY_CENTS.search(text):
        raise ValueError("its raised digits may be a power, cents or a footnote")
    text = plain_digits(text)
    if re.fullmatch(r"[-+]?\d+(?:\.\d+)?[eE][-+]?\d{1,3}", text):
        return Decimal(text)
    figures = figures_in(text, language, money=bool(re.search(r"[$£€] ?\d", text)))
    if len(figures) != 1:
        raise ValueError("holds several numbers" if figures else "not a number")
    [figure] = figures
    before, after = text[: figure.start], text[figure.end :]
    value = figure.value(point or (figure.is_ambiguous and decimal_point(language)) or ".")
    # `(12)` is a count of reviews far more often than a loss.
    if before == "(" and re.fullmatch(r"\(.*(?:[.,]\d\d| ?%)\)%?", text):
        raise ValueError("its brackets may mean a negative number")
    return value * sign_of(re.sub(r"[$£€¥₹] ?$", "", before), after, figure, language)


def sign_of(before: str, after: str, figure: Figure, language: str) -> int:
    """1 or -1, by the text around a number and its currency."""
    if re.search(r"(?:^|[\s(:=])[-–]$|: [-–] $", before):
        return -1
    losses = "▼▽↓" + "▲△" * (base_of(language) == "ja")
    trailing = re.search(r"[.,]\d\d?$", figure.digits) and re.fullmatch(r"-| ?[CD]R", after)
    if (
        trailing
        or before in ("- ", "– ")
        or any(mark in before[-2:] + after[:3] for mark in losses)
    ):
        raise ValueError("a mark beside it may be a minus sign")
    return 1


def machine_number(text: str) -> Decimal | None:
    """The value of a number written for programs, where a point is always decimal."""
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def _scaled(text: str, number: re.Match[str], language: str, money: bool) -> Figure:
    (start, end), factor = number.span(), 1
    fractional = bool(re.search(r"[.,]\d\d?$", number[0]))
    while scale := scale_after(text[end:], language, money=money, fractional=fractional):
        if scale[0] < factor:
            break
        factor, end = factor * scale[0], end + scale[1]  # `3千万`, `2 thousand million`
    if factor > 1 and money and re.fullmatch(r"\d+[.,](?:99|95|00) [A-Z]", text[start:end]):
        raise ValueError("the letter after it may be a size or a scale")
    if factor == 1 and (scale := scale_before(text[:start], language)):
        factor, start = scale[0], start - scale[1]
    return Figure(start, end, number[0], factor)


def _continues(text: str, head: Figure, tail: Figure) -> bool:
    """Whether `tail` is the lower part of `head`: `1万2800`, `1 crore 20 lakh`, `2千5百万`."""
    gap = text[head.end : tail.start]
    if gap.strip() in words.AND and 1 < tail.factor < head.factor:
        return True
    if head.factor == 1 or gap not in ("", " ") or not head.digits.isdigit():
        return False
    if tail.factor > 1:
        return tail.factor != head.factor and (tail.factor < head.factor or not gap)
    # Speech drops the last scale word: `1万5` is 15,000, and `2 triệu 500` is 2,500,000.
    last = head
    while last.rest:
        last = last.rest
    places = len(re.sub(r"\D", "", tail.digits))
    if last.factor <= 10**4 and 1 < places < len(str(last.factor)):
        return True
    raise ValueError("the digits after its scale word could be read in two ways")


def _joined(head: Figure, tail: Figure) -> Figure:
    if head.rest:
        return replace(head, end=tail.end, rest=_joined(head.rest, tail))
    if tail.factor > head.factor:  # the myriad that ends `2千5百万` multiplies both parts
        myriad = 10 ** ((len(str(tail.factor)) - 1) // 4 * 4)
        head = replace(head, factor=head.factor * myriad)
    return replace(head, end=tail.end, rest=tail)
