"""What sets a list's row apart from others with its values, and which page is the row's own."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from lxml import etree

from yosoi_browser.contract.spec import ROOT
from yosoi_browser.extraction.items import Scope
from yosoi_browser.extraction.results import RowMark
from yosoi_browser.extraction.verification import Check, Verification
from yosoi_browser.net.urls import is_hash_route
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.clipped import OPENS
from yosoi_browser.page.elements.text import HEADINGS, raw_text_of, squash, text_pieces
from yosoi_browser.page.links import WEB_ADDRESS, is_a_bare_route

POSITION = re.compile(r"#?(\d{1,9})[.)]?")
DISCLOSURES = etree.XPath(
    "descendant-or-self::*[self::summary or (@aria-expanded and not(@aria-haspopup))"
    " or @aria-haspopup='dialog' or (@data-toggle | @data-bs-toggle)[.='modal' or .='collapse']]"
)
BUTTONS = etree.XPath(".//button | .//a[not(@href) or starts-with(@href, '#')]")
TITLE_NAMES = ("title", "name")
LEVELS_OF_A_COLUMN = 4
WEIGHTS = {"heading": 8.0, "first_field": 2.0, "repeated": 2.0, "picture": 1.0, "letter": 0.02}
LETTERS_COUNTED = 50
LEAST_DISTINCT_SHARE = 0.5


class _RowLink(NamedTuple):
    url: str
    column: tuple[object, ...]
    weight: float


def row_marks(
    document: Document, verification: Verification, rows: Sequence[Scope]
) -> tuple[RowMark, ...]:
    """One for each of `rows`, which are None for a contract without a root."""
    checks = {
        name: check
        for name, check in verification.checks.items()
        if check.field.within in (None, ROOT) and "." not in name and name != ROOT
    }
    links = [dict(_links_of_fields(document, checks, row)) for row in rows]
    elements = [row for row in rows if isinstance(row, Element)]
    if not elements:
        return tuple(RowMark(links=of_fields) for of_fields in links)
    titles = [n for n, it in checks.items() if it.field.yosoi_type == "title" or n in TITLE_NAMES]
    by_title = [next((it[name] for name in titles if name in it), None) for it in links]
    first = next(iter(checks), "")
    others = [] if all(by_title) else elements
    found = [
        _links_in(document, row, it.get(first)) for row, it in zip(others, links, strict=False)
    ]
    column = _own_column(found, by_title)
    place, positions, marks = place_of(elements[0]), _positions(others), []
    names = _own_texts(others)
    for index, (row, url) in enumerate(zip(elements, by_title, strict=True)):
        if url:
            marks.append(RowMark(link=url, links=links[index], place=place))
            continue
        url = next((link.url for link in found[index] if link.column == column), None)
        text = plain_text("".join(text_pieces(row, generated=False)))
        marks.append(
            RowMark(
                link=url,
                text=text,
                position=positions[index],
                links=links[index],
                place=place,
                unfolds_by=names[index] if _unfolds(row) else None,
            )
        )
    return tuple(marks)


def _positions(rows: Sequence[Element]) -> list[str]:
    """Numbers that count up at the start of rows which differ without them too."""
    texts = [[*filter(None, map(plain_text, text_pieces(row, generated=False)))] for row in rows]
    numbers = [int(found[1]) for it in texts if it and (found := POSITION.fullmatch(it[0]))]
    counts_up = len(numbers) == len(rows) > 1 and all(b == a + 1 for a, b in pairwise(numbers))
    if counts_up and len({tuple(pieces[1:]) for pieces in texts}) == len(rows):
        return [pieces[0] for pieces in texts]
    return [""] * len(rows)


def _unfolds(row: Element) -> bool:
    labels = (squash(raw_text_of(button)) for button in BUTTONS(row))
    return bool(DISCLOSURES(row)) or any(map(OPENS.match, labels))


def _own_texts(rows: Sequence[Element]) -> list[str | None]:
    """For each row, the first text that no other has. A bare number may only be its place."""
    texts = [[squash(part.text or "") for part in row.iter("*") if not len(part)] for row in rows]
    times = Counter(text for of_a_row in texts for text in set(of_a_row))
    own = ([text for text in of_a_row if text and times[text] == 1] for of_a_row in texts)
    return [
        min(some, key=lambda text: bool(POSITION.fullmatch(text)), default=None) for some in own
    ]


def plain_text(text: str) -> str:
    """Without the case and the spacing, which styles change."""
    return squash(text).replace(" ", "").casefold()


def place_of(element: Element) -> tuple[str, ...]:
    """The steps down to it. Elements that are near each other share more of them."""
    return tuple(element.getroottree().getpath(element).split("/"))


def _links_of_fields(
    document: Document, checks: dict[str, Check], row: Scope
) -> Iterator[tuple[str, str]]:
    for name, check in checks.items():
        reading = check.readings.get(row)
        if not (reading and reading.matches and isinstance(reading.value, str)):
            continue
        if check.field.yosoi_type == "url" or WEB_ADDRESS.match(reading.value):
            yield name, reading.value
        elif (element := reading.matches[0].element) is not None:
            near = (*element.iterancestors("a"), *element.iter("a"))
            if url := next(filter(None, (_target(document, it) for it in near)), None):
                yield name, url


def _links_in(document: Document, row: Element, of_first_field: str | None) -> list[_RowLink]:
    anchors = (*row.iterancestors("a"), *row.iter("a"))
    targets = {anchor: url for anchor in anchors if (url := _target(document, anchor))}
    times = Counter(targets.values())
    return [
        _RowLink(url, _column_of(anchor, row), _weight(anchor, url == of_first_field, times[url]))
        for anchor, url in targets.items()
    ]


def _weight(anchor: Element, is_of_first_field: bool, times: int) -> float:
    signals = {
        "heading": any(True for _ in (*anchor.iterancestors(*HEADINGS), *anchor.iter(*HEADINGS))),
        "first_field": is_of_first_field,
        "repeated": times > 1,
        "picture": anchor.find(".//img") is not None,
        "letter": 1 + min(LETTERS_COUNTED, len(raw_text_of(anchor).strip())),
    }
    return sum(WEIGHTS[name] * value for name, value in signals.items())


def _column_of(anchor: Element, row: Element) -> tuple[object, ...]:
    steps: list[object] = [anchor.get("class", "").split()[:1] or ""]
    for element in (anchor, *anchor.iterancestors())[:LEVELS_OF_A_COLUMN]:
        if element is row:
            break
        is_cell = element.tag in ("td", "th") and element.getparent() is row
        steps.append(row.index(element) if is_cell else element.tag)
    return tuple(map(str, steps))


def _own_column(rows: list[list[_RowLink]], by_title: list[str | None]) -> object:
    """A row that lacks its own link must not take that of its author or category instead."""
    columns: dict[object, dict[str, float]] = defaultdict(dict)
    for links, of_title in zip(rows, by_title, strict=False):
        for column, link in {it.column: it for it in reversed(links)}.items():
            if not any(by_title) or link.url == of_title:
                columns[column][link.url] = link.weight
    if any(by_title):
        return max(columns, key=lambda it: len(columns[it]), default=None)
    enough = LEAST_DISTINCT_SHARE * len(rows)
    varied = (column for column, urls in columns.items() if len(urls) >= enough)
    return max(varied, key=lambda it: sum(columns[it].values()), default=None)


def _target(document: Document, anchor: Element) -> str | None:
    href = anchor.get("href", "").strip()
    is_a_route = is_hash_route(href[1:]) or is_a_bare_route(document, href)
    if not href or (href.startswith("#") and not is_a_route):
        return None
    url = document.absolute(href, anchor)
    return url if WEB_ADDRESS.match(url) else None
