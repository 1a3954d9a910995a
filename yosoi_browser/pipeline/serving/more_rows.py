"""Notice that a list goes on behind a "load more" button that nobody has pressed."""

import re
from itertools import islice

from yosoi_browser.browser.words import LOAD_MORE
from yosoi_browser.contract.spec import ROOT
from yosoi_browser.extraction.verification import Verification
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.appearance import is_hidden
from yosoi_browser.page.elements.text import short_text_of

MORE_ROWS = 'the list goes on behind a "load more" button; --scroll or --paginate presses it'
LEVELS_ABOVE_A_ROW = 5
MAX_ELEMENTS = 40
LONGEST_LABEL = 40


def has_more_rows(verification: Verification) -> bool:
    """Only a button just after the last row counts. One in a row or a filter shows other things."""
    rows = verification.rows(ROOT) if ROOT in verification.checks else []
    line = islice((rows[-1], *rows[-1].iterancestors()), LEVELS_ABOVE_A_ROW) if rows else ()
    after = (part for it in line for other in it.itersiblings("*") for part in other.iter("*"))
    return any(map(_loads_more, islice(after, MAX_ELEMENTS)))


def _loads_more(element: Element) -> bool:
    is_a_button = element.tag == "button" or element.get("role") == "button"
    if not is_a_button or element.get("disabled") is not None or is_hidden(element):
        return False
    return bool(re.match(LOAD_MORE, short_text_of(element, LONGEST_LABEL) or "", re.IGNORECASE))
