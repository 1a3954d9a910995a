"""Which of a selector's matches count, when the browser hides some of them."""

from itertools import takewhile

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.appearance import is_hidden
from yosoi_browser.selectors.matching import Match


def shown_matches(field: FieldSpec, matches: list[Match], scope: Element | None) -> list[Match]:
    """A selector that finds nothing but hidden things was aimed at them, and gets them."""
    if len(matches) == 1:
        return matches
    shown = [match for match in matches if not is_hidden_match(match, scope)]
    if len(shown) in (0, len(matches)):
        return matches
    if not field.is_list:
        return shown
    # What "show more" uncovers is part of the list. A lone template or a second layout is not.
    rest = [*takewhile(lambda match: is_hidden_match(match, scope), reversed(matches))][::-1]
    contents = {*map(_content, rest)}
    is_no_template = len(rest) > 1 or all(_content(match) and not match.text for match in rest)
    goes_on = (
        is_no_template and len(contents) == len(rest) and contents.isdisjoint(map(_content, shown))
    )
    return shown + rest if goes_on else shown


def _content(match: Match) -> str | None:
    """The slides of a gallery differ in their pictures."""
    return match.text or (None if match.element is None else match.element.get("src"))


def is_hidden_match(match: Match, scope: Element | None) -> bool:
    return match.element is not None and is_hidden(match.element, within=scope)
