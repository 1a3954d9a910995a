"""Whether another value has as good a claim as the best one."""

from yosoi_browser.discovery.field_context import FieldContext
from yosoi_browser.discovery.ranking import weights
from yosoi_browser.discovery.ranking.answers import Answer, are_nested, is_firm
from yosoi_browser.discovery.values import agree, letters_of, overlap
from yosoi_browser.page.dom import Element

CO_VALUES_WITHIN = 20
"""Text nodes."""


def rival_of(context: FieldContext, answers: list[Answer]) -> Answer | None:
    """The best value that tells another story than the first."""
    first = answers[0]
    rivals = (
        a
        for a in answers[1:]
        if not _compatible(first, a) and not _are_co_values(context, first, a)
    )
    return next(rivals, None)


def is_one_of_a_listing(context: FieldContext, answers: list[Answer]) -> bool:
    """The price of one card among others: to come first is no reason to be chosen."""
    first = answers[0]
    one = first.best.element
    if (
        one is None
        or "one_of_many" not in first.places[0].signals
        or any(map(is_firm, first.places))
    ):
        return False
    extents = context.text_index.extents
    return any(
        extents[two].kind == extents[one].kind
        and other.score > first.score - weights.LEAD_OVER_ITS_KIND
        for other in answers[1:]
        if (two := other.best.element) is not None
        and not are_nested(first.best, other.best)
        and not _are_co_values(context, first, other)
    )


def _compatible(first: Answer, other: Answer) -> bool:
    """Two cuts of one text, or two values of one list, are not rivals."""
    one, two = first.value, other.value
    if agree(one, two):
        return True
    if isinstance(one, tuple) and isinstance(two, tuple):
        return are_nested(first.best, other.best) or max(overlap(one, two), overlap(two, one)) > 0.5
    if isinstance(one, str) and isinstance(two, str):
        if letters_of(one) == letters_of(two):
            return True
        if min(len(one), len(two)) > 3 and (one in two or two in one):
            return True
        return are_nested(first.best, other.best) and bool(
            first.best.members or one in two or two in one
        )
    # `$229` is a piece of `$229<sup>99</sup>`.
    return (
        first.best.form == "element"
        and other.best.form == "text"
        and first.best.element is other.best.element
    )


def _are_co_values(context: FieldContext, first: Answer, other: Answer) -> bool:
    """Two authors of one article are both right, and the first is the answer."""
    one, two = first.best.element, other.best.element
    if one is None or two is None or not context.has("several"):
        return False
    extents = context.text_index.extents
    distance = extents[two].position - extents[one].position
    if context.has("self_evident"):
        return 0 <= distance <= CO_VALUES_WITHIN
    # Those of two cards in a listing have a title or the like between them.
    return (
        extents[one].kind == extents[two].kind
        and 0 <= distance <= 2 * context.repeat_counts[extents[one].kind]
        and _share_a_line(context, one, two)
    )


def _share_a_line(context: FieldContext, one: Element, two: Element) -> bool:
    above = set(one.iterancestors())
    holder = next(element for element in two.iterancestors() if element in above)
    return next(holder.iterdescendants("h2", "h3", "h4", "article", "tr"), None) is None
