"""Runs of elements of one kind: a list's items, a text's paragraphs, a page's rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.text_index import TextIndex
from yosoi_browser.discovery.vocabulary.names import classes_of
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.text import is_small_print

HIGHEST_HOLDER = 5
MAX_OPENING = 3
NEVER_ITEMS = frozenset({"html", "head", "body", "title", "option", "br"})


def runs_in(
    text_index: TextIndex, scope: Element | None, tags: tuple[str, ...] = ()
) -> Iterator[tuple[Element, tuple[Element, ...]]]:
    """Each run once, with the nearest element that holds all of it. Its members hold text, unless
    `tags` names them."""
    runs: dict[tuple[Element, object], list[Element]] = defaultdict(list)
    for element in text_index.inside(scope):
        wanted = element.tag in tags if tags else text_index.extents[element].length
        if not wanted or element.tag in NEVER_ITEMS or element is scope or is_small_print(element):
            continue
        classes = classes_of(element)
        loose: tuple[object, ...] = (element.tag,)
        strict: tuple[object, ...] = (element.tag, classes)
        for height, holder in enumerate(element.iterancestors()):
            runs[holder, strict].append(element)
            if height < 2 or element.tag in ("li", "p"):
                runs[holder, loose].append(element)
            if classes:
                runs[holder, (element.tag, classes, "at any depth")].append(element)
            if holder is scope or height == HIGHEST_HOLDER - 1:
                break
            loose, strict = (*loose, holder.tag), (*strict, holder.tag, classes_of(holder))
    seen = set()
    for (holder, _), members in runs.items():
        if (run := tuple(members)) not in seen:
            seen.add(run)
            yield holder, run


def groups_in(
    text_index: TextIndex, scope: Element | None, tags: tuple[str, ...] = ()
) -> Iterator[Candidate]:
    for holder, run in runs_in(text_index, scope, tags):
        for members in dict.fromkeys((run, run[len(emphasised_opening(run)) :])):
            items = tuple(map(text_index.text, members))
            yield Candidate("group", items[0], holder, items=items, members=members)


def emphasised_opening(members: Sequence[Element]) -> Sequence[Element]:
    """The first paragraphs, if they are all in bold or italics: a summary, or a byline."""
    opening = list(takewhile(is_emphasised, members[: MAX_OPENING + 1]))
    return opening if len(opening) <= min(MAX_OPENING, len(members) // 3) else ()


def is_emphasised(element: Element) -> bool:
    if element.tag != "p" or not any(child.tag in ("strong", "b", "em") for child in element):
        return False
    return not any((text or "").strip() for text in (element.text, *(e.tail for e in element)))
