"""The rows of a table that sum up the rows above them."""

import re
from collections.abc import Iterator

from yosoi_browser.discovery.rows.shapes import Shape, Usual

AMOUNT = re.compile(
    r"(?P<sign>[^\d]{0,5}?)(?P<whole>\d[\d,.' ]{0,18}?)(?:[.,](?P<cents>\d\d?))?\D{0,6}"
)
FEWEST_SUMMED = 2
DIGITS_THAT_ARE_NO_CHANCE = 4


def totals_among(shapes: list[Shape], usual: Usual) -> Iterator[Shape]:
    """Of a group of rows, or of them all."""
    of_group, of_all, summed = list[int](), list[int](), 0
    for shape in shapes:
        amounts = _amounts(shape, usual)
        is_in_the_foot = shape.row.xpath("boolean(parent::tfoot)")
        sums = [of_group] if summed >= FEWEST_SUMMED else []
        sums += [of_all] if of_all != of_group else []
        if is_in_the_foot or any(_is_total(shape, amounts, one, usual, shapes) for one in sums):
            yield shape
            of_group, summed = [], 0
        elif any(amounts):
            of_group, of_all = _added(of_group, amounts), _added(of_all, amounts)
            summed += 1


def _is_total(
    shape: Shape, amounts: list[int], sums: list[int], usual: Usual, shapes: list[Shape]
) -> bool:
    """A small sum may be there by chance, as in the ranks 1, 2 and 3, so the row must differ."""
    agreeing = [amount for amount in amounts if amount and amount in sums]
    if shape is shapes[-1] and _looks_like_a_total(shape, amounts, sums, usual):
        return True
    if not agreeing or 2 * len(agreeing) < sum(map(bool, amounts)):
        return False
    if usual.destinations & shape.destinations:
        return False
    differs = usual.share_in(shape) < 1 or not shape.parts.keys() <= usual.parts
    if differs or not shape.classes <= usual.classes:
        return shape is shapes[-1] or _digits(agreeing) > 1
    return shape is shapes[-1] and _digits(agreeing) >= DIGITS_THAT_ARE_NO_CHANCE


def _looks_like_a_total(shape: Shape, amounts: list[int], sums: list[int], usual: Usual) -> bool:
    """One that adds a tax or a charge is more than the sum, in a markup that no row has."""
    pairs = [(amount, total) for amount, total in zip(amounts, sums, strict=False) if amount]
    is_more = bool(pairs) and all(0 < total <= amount < 2 * total for amount, total in pairs)
    is_set_apart = bool(usual.own_parts(shape) or shape.classes - usual.classes)
    return is_more and is_set_apart and usual.share_in(shape) < 1 and not shape.destinations


def _digits(amounts: list[int]) -> int:
    return sum(len(str(abs(amount)).removesuffix("00")) for amount in amounts)


def _added(sums: list[int], amounts: list[int]) -> list[int]:
    return [one + other for one, other in zip(sums, amounts, strict=True)] if sums else amounts


def _amounts(shape: Shape, usual: Usual) -> list[int]:
    """In hundredths, by column. A label that spans columns comes first, so they end alike."""
    cells = ("",) * usual.width + shape.cells
    return [_amount(text) for text in cells[-usual.width :]] if usual.width else []


def _amount(text: str) -> int:
    found = AMOUNT.fullmatch(text)
    if not found:
        return 0
    amount = int(re.sub(r"\D", "", found["whole"]) + (found["cents"] or "").ljust(2, "0"))
    return -amount if re.search("[-−(]", found["sign"]) else amount
