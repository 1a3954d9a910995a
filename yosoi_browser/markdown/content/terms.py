"""A block as bags of terms: the names of the elements around it, and its own words."""

from collections.abc import Mapping

from yosoi_browser.markdown.blocks import Box
from yosoi_browser.markdown.content.outline import BlockOutline

MAX_WORDS = 12
MAX_FAR_NAMES = 120
# The names of an element that holds most of the page say nothing of any one block.
MAX_SHARE_OF_PAGE = 0.9


def name_terms(outline: BlockOutline) -> list[frozenset[str]]:
    """Names of the block's own elements, and with `^` those of all that are around it."""
    own: dict[Box | None, frozenset[str]] = {None: frozenset()}
    around: dict[Box | None, frozenset[str]] = {None: frozenset()}
    for box in outline.boxes:
        span, names, above = outline.spans[box], outline.names[box], around[box.parent]
        is_wrapper = outline.size.within(span) > MAX_SHARE_OF_PAGE * outline.size.all
        if is_wrapper or len(above) > MAX_FAR_NAMES:
            around[box] = above
        else:
            around[box] = above.union("^" + name for name in names)
        is_alike = box.parent and outline.spans[box.parent] == span
        is_alike = is_alike and len(own[box.parent]) < MAX_FAR_NAMES
        own[box] = names | own[box.parent] if is_alike else names
    return [own[block.box] | around[block.box] for block in outline.blocks]


def word_terms(outline: BlockOutline) -> list[frozenset[str]]:
    """The first words of the block, with numbers as `0`."""
    return [
        frozenset(
            ["0" if word.isdigit() else word for word in words[:MAX_WORDS]]
            + [f"#{min(len(words), 64).bit_length()}"]
        )
        for words in outline.words
    ]


def term_scores(bags: list[frozenset[str]], weights: Mapping[str, int]) -> list[float]:
    """Weights are whole hundredths, so that a sum does not depend on a set's order."""
    scores = {bag: sum(weights.get(term, 0) for term in bag) / 100 for bag in set(bags)}
    return [scores[bag] for bag in bags]
