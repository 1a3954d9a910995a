"""Runs of elements of one kind: a list's items, a text's paragraphs, a page's rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.text_index import TextIndex
from yosoi_browser.discovery.vocabulary.names import classes_of
from yosoi_browser.page.dom import Element
from yosoi_browser.page.elements.lengths import word_count
from yosoi_browser.page.elements.passages import items_in
from yosoi_browser.page.elements.text import is_cell, is_small_print

HIGHEST_HOLDER = 5
MAX_OPENING = 3
LONGEST_LISTING = 300
MOST_WORDS_IN_AN_ITEM = 3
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


def with_lists_in_one_text(
    text_index: TextIndex, scope: Element | None, groups: list[Candidate]
) -> list[Candidate]:
    """A text that lists several things is one item only if it is written as one."""
    listed = list(_lists_in_one_text(text_index, scope))
    as_one_item = {
        (wrapper,)
        for one in listed
        if len(one.members) > 1
        for wrapper in text_index.wrappers(one.members[0], scope)
        if wrapper.tag not in ("li", "a")
    }
    return [group for group in groups if group.members not in as_one_item] + listed


def _lists_in_one_text(text_index: TextIndex, scope: Element | None) -> Iterator[Candidate]:
    """`invoices, tax` is a list, whose one element is its member twice. A cell may list one."""
    for element in text_index.inside(scope):
        extent = text_index.extents[element]
        is_a_text = extent.text_nodes == 1 and (element.text or "").strip()
        if not is_a_text or extent.length > LONGEST_LISTING or element.tag in NEVER_ITEMS:
            continue
        items = tuple(items_in(text_index.text(element)))
        are_brief = all(word_count(item) <= MOST_WORDS_IN_AN_ITEM for item in items)
        if items and are_brief and (len(items) > 1 or is_cell(element)):
            yield Candidate(
                "group", items[0], element, items=items, members=(element,) * len(items)
            )


def emphasised_opening(members: Sequence[Element]) -> Sequence[Element]:
    """The first paragraphs, if they are all in bold or italics: a summary, or a byline."""
    opening = list(takewhile(is_emphasised, members[: MAX_OPENING + 1]))
    return opening if len(opening) <= min(MAX_OPENING, len(members) // 3) else ()


def is_emphasised(element: Element) -> bool:
    if element.tag != "p" or not any(child.tag in ("strong", "b", "em") for child in element):
        return False
    return not any((text or "").strip() for text in (element.text, *(e.tail for e in element)))
