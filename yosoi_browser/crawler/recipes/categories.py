"""Which values of an answer are categories, such as a status or a tag, that a page may branch on.

A value counts as one until the rendered pages have shown that each page has its own.
"""

import re
from collections.abc import Sequence

from yosoi_browser.crawler.recipes.answers import EVERY
from yosoi_browser.net.responses import JsonKeys
from yosoi_browser.page.script_hooks import WORD

Value = str | int | float

MAX_LABELS = 30
MAX_OTHER_VALUES = 8
FEWEST_OWN_LABELS = 12
FEWEST_OWN_VALUES = 4
SHARE_OF_OWN_LABELS = 0.9
LONGEST_LABEL = 64
LARGEST_ID_OF_A_CATEGORY = 999
NAME_OF_A_CATEGORY = re.compile(
    r"(?:status|state|type|kind|mode|currency|unit|visibility|availability|format)$", re.IGNORECASE
)
NAME_OF_A_REFERENCE = re.compile(r".(?:_id|Id|ID)$")


def is_each_its_own(different: int, total: int) -> bool:
    """Whether so few labels have come twice that they name pages, and no category."""
    return different >= FEWEST_OWN_LABELS and different >= SHARE_OF_OWN_LABELS * total


def is_a_category(place: JsonKeys, values: Sequence[Value], unpicked: Sequence[Value]) -> bool:
    """`values` are those of the rendered pages at `place`, each once for a page that has it.

    Once some pages have come by their calls, a page is rendered because it has something new, and
    so says nothing of how often that happens. `unpicked` are the values from before then.
    """
    different = set(values)
    if len(different) > 1 and any(len(str(value)) > LONGEST_LABEL for value in different):
        return False
    if NAME_OF_A_CATEGORY.search(str(place[-1])):
        return len(different) <= MAX_LABELS
    if all(_is_a_label(place, value) for value in different):
        if is_each_its_own(len(set(unpicked)), len(unpicked)):
            return False
        return len(different) <= MAX_LABELS
    if len(different) == len(values):
        return len(different) < FEWEST_OWN_VALUES
    return len(different) <= MAX_OTHER_VALUES


def _is_a_label(place: JsonKeys, value: Value) -> bool:
    """A word, an item of a list such as a tag, or the small id of something else."""
    if isinstance(value, str):
        return EVERY in place or bool(WORD.fullmatch(value))
    is_small = isinstance(value, int) and 0 <= value <= LARGEST_ID_OF_A_CATEGORY
    return is_small and (place[-1] == EVERY or bool(NAME_OF_A_REFERENCE.search(str(place[-1]))))
