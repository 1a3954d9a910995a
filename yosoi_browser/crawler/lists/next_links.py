"""The links that may lead to a list's next page, and the choice among them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from yosoi_browser.browser.steps.next_buttons import LABEL, LONE_ARROW, NOT_A_PAGER, PAGER
from yosoi_browser.browser.words import LOAD_MORE
from yosoi_browser.crawler.lists.json_paging import paging_of
from yosoi_browser.crawler.lists.totals import position_of, stated_total, states_more
from yosoi_browser.crawler.lists.trial_links import counting_links
from yosoi_browser.extraction.results import RowMark
from yosoi_browser.extraction.row_marks import place_of
from yosoi_browser.net.list_addresses import ListAddress
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.text import HEADINGS, raw_text_of, squash, text_of
from yosoi_browser.page.json_pages import json_of_page
from yosoi_browser.page.links import WEB_ADDRESS, canonical_links, links_in_headers
from yosoi_browser.page_capture import PageCapture

WEIGHTS = {"same_list": 4, "keeps_filters": 4, "rel": 2, "named": 2, "numbered": 2, "follows": 1}
NEXT_CLASS = re.compile(r"(?<![a-z])next(?![a-z])|next-?page", re.IGNORECASE)
CURRENT_CLASS = re.compile(r"(?<!in)active|current|selected", re.IGNORECASE)
SIDE = re.compile(r"(?<![\w-])(?:sidebar|complementary)(?![\w-])")
NUMBER = re.compile(r"\W*(?:page )?(\d{1,6})\W*")
LONGEST_LABEL = 40
LONGEST_ERROR = 160
LEVELS_OF_A_PAGER = 4
FEWEST_ROWS_OF_A_STEP = 3


class NextLink(NamedTuple):
    url: str
    score: int
    place: tuple[str, ...] = ()
    """Empty for a link that is not in the page's body."""
    aside: tuple[str, ...] = ()
    """The place of the sidebar or section whose own list it may belong to."""
    is_in_sidebar: bool = False
    is_trial: bool = False
    """Whether it is the pager only if it brings new rows."""
    skips: int | None = None
    """Set if it is worth a trial only where the page has this many rows."""
    is_mended: bool = False
    """Whether it had lost the list's filters, which have been put back."""


class WayOn(NamedTuple):
    """What a list's page says of the rest of the list."""

    links: tuple[NextLink, ...] = ()
    states_more: bool = False
    total: int | None = None
    error: str | None = None


def way_on(first: PageCapture, last: PageCapture) -> WayOn:
    """Of a page as it was loaded, and after its last click or scroll."""
    url = last.source.url
    in_headers = canonical_links(links_in_headers(last.headers, url, rels={"next"}))
    declared = tuple(NextLink(it, 0) for it in in_headers)
    if (data := last.source.derived(json_of_page)) is not None:
        paging = paging_of(data, url)
        own = canonical_links(filter(None, [paging.next_url]))
        links = declared or tuple(NextLink(it, 0, is_trial=paging.is_guessed) for it in own)
        error = paging.error and last.redaction.text(paging.error)[:LONGEST_ERROR]
        return WayOn(links, paging.states_more, paging.total, error)
    links = (*last.source.derived(_in_document), *declared)
    is_a_later_page = ListAddress.of(first.source.url).is_past_the_start
    total = None if is_a_later_page else stated_total(first.source)
    # A list that has grown in place may still say what it said at first.
    is_outdated = last is not first and position_of(last.source) == position_of(first.source)
    has_more = states_more(last.source) and not is_outdated
    if all(link.aside for link in links):
        links += _trial_links(last.source)
    return WayOn(links, has_more, total)


def links_onward(page: PageCapture) -> bool:
    """Whether the list goes on by a link, so that nothing has to be scrolled or clicked."""
    return any(not (link.aside or link.is_trial) for link in way_on(page, page).links)


def ranked_links(links: Sequence[NextLink], rows: Sequence[RowMark]) -> list[NextLink]:
    """The likeliest first. Of several pagers, a list's own is the one nearest to its rows."""
    place = tuple(rows[0].place) if rows else ()

    def rank(link: NextLink) -> tuple[int, ...]:
        pairs = zip(link.place, place, strict=False)
        nearness = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        is_sure = link.score >= WEIGHTS["same_list"] + WEIGHTS["keeps_filters"]
        return not link.is_trial, is_sure, nearness, link.score

    def is_within_reach(link: NextLink) -> bool:
        if not rows:  # only rows can confirm a trial
            return not (link.is_in_sidebar or (link.is_trial and link.place))
        return place[: len(link.aside)] == link.aside and link.skips in (None, len(rows))

    return sorted(filter(is_within_reach, links), key=rank, reverse=True)


def _trial_links(document: Document) -> tuple[NextLink, ...]:
    """A link with words may be to a category, so something else has to speak of further pages."""
    [url] = canonical_links([document.url]) or [document.url]
    anchors = [pair for pair in _anchors(document) if _may_turn_the_page(pair[0])]
    found = []
    for link in counting_links(url, anchors):
        trial = _placed(NextLink(link.url, 0, is_trial=True), link.anchor, is_same_list=False)
        labels = " ".join(_labels(link.anchor))
        is_drawn = not re.search(r"[^\W\d]", labels) or bool(re.search(r"(?:»|>>)\W*$", labels))
        is_likely = is_drawn or re.search(PAGER, _names_around(link.anchor))
        if trial.is_in_sidebar:
            continue
        if link.may_count_pages and (is_likely or states_more(document)):
            found.append(trial)
        elif link.step >= FEWEST_ROWS_OF_A_STEP:
            found.append(trial._replace(skips=link.step))
    return tuple(found)


def _in_document(document: Document) -> list[NextLink]:
    [url] = canonical_links([document.url]) or [document.url]
    here, found = ListAddress.of(url), []
    for anchor, target in _anchors(document):
        if target == url or not _may_turn_the_page(anchor):
            continue
        there = ListAddress.of(target)
        if signals := _signals(document, anchor, here, there):
            lost = here.filters_lost_in(there) if signals["same_list"] else []
            score = sum(WEIGHTS[name] * value for name, value in signals.items())
            link = NextLink(_with(target, lost), score, is_mended=bool(lost))
            link = _placed(link, anchor, signals["same_list"])
            found.append((link, _labels(anchor)[0]))
    # A label that leads to many places, as "Show more" in each row does, turns no page.
    uses = Counter(label for _, label in {(link.url, label) for link, label in found})
    return [link for link, label in found if uses[label] <= 2 or link.score >= WEIGHTS["same_list"]]


def _placed(link: NextLink, anchor: Element, is_same_list: bool) -> NextLink:
    if anchor.tag != "a":
        return link
    link = link._replace(place=place_of(anchor))
    around = [it for it in anchor.iterancestors() if it.tag not in ("html", "body")]
    for it in around:
        if _is_sidebar(it) or (not is_same_list and _has_list(it, anchor)):
            return link._replace(aside=place_of(it), is_in_sidebar=any(map(_is_sidebar, around)))
    return link


def _anchors(document: Document) -> Iterator[tuple[Element, str]]:
    for anchor in document.root.iter("a", "link"):
        href = anchor.get("href")
        if href and (anchor.tag == "a" or "next" in _rels(anchor)):
            target = document.absolute(href, anchor)
            if WEB_ADDRESS.match(target):
                yield from ((anchor, it) for it in canonical_links([target]))


def _may_turn_the_page(anchor: Element) -> bool:
    is_off = any(
        it.get("aria-disabled") == "true" or "disabled" in it.get("class", "").split()
        for it in (anchor, *anchor.iterancestors("li"))
    )
    is_brief = len(squash(raw_text_of(anchor))) <= LONGEST_LABEL
    return not is_off and (is_brief or "next" in _rels(anchor))


def _signals(
    document: Document, anchor: Element, here: ListAddress, there: ListAddress
) -> dict[str, bool] | None:
    """None unless they make it the next page. The less alike the URL, the more must be said."""
    likeness, labels = here.likeness(there), _labels(anchor)
    around = _names_around(anchor)
    is_in_pager, is_same = bool(re.search(PAGER, around)), likeness == "same"
    says_next = any(re.match(LABEL, label) for label in labels)
    is_wordless = not re.search(r"\w", labels[0])
    classes = " ".join(it.get("class", "") for it in (anchor, *anchor.iterancestors())[:2])
    # Beside a single arrow, a double one means the last page.
    is_arrow = bool(re.match(LONE_ARROW, labels[0])) and not _has_a_single_arrow_beside(anchor)
    hints = is_arrow or bool(NEXT_CLASS.search(classes) and (is_wordless or is_same))
    says_more = labels[0] == "more" or bool(re.match(LOAD_MORE, labels[0]))
    is_rel = "next" in _rels(anchor)
    follows = is_same and there.number == (1 if here.number is None else here.number) + 1
    signals = {
        "same_list": is_same,
        "keeps_filters": is_same and not here.filters_lost_in(there),
        "rel": is_rel and (is_same or says_next or says_more or is_wordless or is_in_pager),
        "named": (says_next and (is_in_pager or not re.search(NOT_A_PAGER, around)))
        or (hints and (is_same or is_in_pager))
        or (says_more and is_same),
        "numbered": (is_same or (is_in_pager and (likeness == "alike" or there.is_paged)))
        and _follows_the_current_number(document, anchor, labels[0]),
        "follows": follows,
    }
    has_left_the_list = (here.is_paged and not there.is_paged and not is_in_pager) or (
        (here.number or 0) > 1 and here.path != there.path
    )
    is_next = any(signals[name] for name in ("rel", "named", "numbered", "follows"))
    return signals if is_next and not has_left_the_list else None


def _names_around(anchor: Element) -> str:
    return " ".join(
        f"{it.get('class', '')} {it.get('id', '')} {it.get('aria-label', '')}".lower()
        for it in (anchor, *anchor.iterancestors())[:LEVELS_OF_A_PAGER]
        if it.tag not in ("html", "body")
    )


def _follows_the_current_number(document: Document, anchor: Element, label: str) -> bool:
    number = NUMBER.fullmatch(label)
    if not number:
        return False
    entry = _entry_of(anchor)
    before, row = entry.getprevious(), entry.getparent()
    while True:
        between = (row.text if row is not None else "") if before is None else before.tail
        if bare := re.search(r"(\d{1,6})\W*$", between or ""):
            return int(bare[1]) + 1 == int(number[1])
        if before is None:
            return False
        if shown := re.search(r"\d{1,6}", text_of(before)):
            return int(shown[0]) + 1 == int(number[1]) and _is_current(document, before)
        before = before.getprevious()


def _is_current(document: Document, entry: Element) -> bool:
    targets = [document.absolute(href) for it in entry.iter("a") if (href := it.get("href"))]
    return canonical_links(targets) in ([], canonical_links([document.url])) or any(
        it.get("aria-current", "false") != "false" or CURRENT_CLASS.search(it.get("class", ""))
        for it in entry.iter("*")
    )


def _has_a_single_arrow_beside(anchor: Element) -> bool:
    before = _entry_of(anchor).getprevious()
    return before is not None and bool(re.match(LONE_ARROW, squash(raw_text_of(before))))


def _entry_of(anchor: Element) -> Element:
    """With the wrappers that hold nothing else, such as a list item."""
    entry, label = anchor, raw_text_of(anchor).strip()
    for above in anchor.iterancestors():
        if len(above) > 1 or raw_text_of(above).strip() != label:
            break
        entry = above
    return entry


def _labels(anchor: Element) -> list[str]:
    """Its text comes first, even if that is empty."""
    named = (it.get(name) for it in anchor.iter("*") for name in ("aria-label", "title", "alt"))
    return [
        squash(it)[:LONGEST_LABEL].lower() for it in (raw_text_of(anchor), *filter(None, named))
    ]


def _rels(anchor: Element) -> list[str]:
    return anchor.get("rel", "").lower().split()


def _is_sidebar(element: Element) -> bool:
    names = " ".join(element.get(name, "") for name in ("class", "id", "role"))
    return element.tag == "aside" or bool(SIDE.search(names))


def _has_list(section: Element, anchor: Element) -> bool:
    """Under a heading of its own, and other than the pager."""
    above = set(anchor.iterancestors())
    has_heading = next(section.iter(*HEADINGS[1:]), None) is not None
    return has_heading and any(
        it.getparent() not in above for it in section.iter("li", "article", "tr")
    )


def _with(url: str, parameters: list[str]) -> str:
    """Some pagers forget the list's filters."""
    if not parameters:
        return url
    return url + ("&" if "?" in url.rpartition("#")[2] else "?") + "&".join(parameters)
