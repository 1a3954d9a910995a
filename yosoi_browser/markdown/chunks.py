"""A page's Markdown in pieces of bounded size, for search and retrieval."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from yosoi_browser.markdown.passages import heading_level, heading_text, passages_of

MAX_CHARACTERS = 2000
TABLE_HEAD = re.compile(r"[ >]*\|.*\n[ >]*\|(?: --- \|)+\n")
FENCE = re.compile(r"(?:[ >]|- |\d+[.)] )*(`{3,})[^`]*$")
ROW = re.compile(r"[ >]*\|")
# Code, a link and a formula are never parted.
ATOM = r"(?:(`++).*?\1|!?\[[^]\n]{0,500}\]\([^)\s]*\)|\$[^$\s][^$]{0,300}\$|"
SENTENCE = re.compile(ATOM + r".)+?(?:[.!?] +|[。！？]|$)")
WORD = re.compile(ATOM + r"\S){1,200} *| +")


def chunks_of(
    url: str, title: str, markdown: str, anchors: Mapping[str, Sequence[str]]
) -> Iterator[dict[str, Any]]:
    """`anchors` has those of the page's headings, in order, under each heading's Markdown."""
    waiting = {heading: iter(found) for heading, found in anchors.items()}
    path: list[tuple[int, str, str]] = []
    for headings, passages in _sections(markdown):
        for heading in headings:
            level, anchor = heading_level(heading), next(waiting.get(heading, iter(())), "")
            path = [
                *(step for step in path if step[0] < level),
                (level, heading_text(heading), anchor),
            ]
        nearest = next((anchor for *_, anchor in reversed(path) if anchor), "")
        for text in _texts(headings, passages):
            yield {
                "url": f"{url}#{nearest}" if nearest and "#" not in url else url,
                "title": title,
                "headings": [name for _, name, _ in path],
                "text": text,
                "hash": hashlib.sha256(text.encode()).hexdigest(),
            }


def _sections(markdown: str) -> Iterator[tuple[list[str], list[str]]]:
    """Headings, and the passages under them. One with only a lesser one under it joins that."""
    headings: list[str] = []
    passages: list[str] = []
    for passage in passages_of(markdown):
        level = heading_level(passage)
        if level and (passages or (headings and level <= heading_level(headings[-1]))):
            yield headings, passages
            headings, passages = [], []
        (headings if level else passages).append(passage)
    if headings or passages:
        yield headings, passages


def _texts(headings: list[str], passages: list[str]) -> Iterator[str]:
    """Every part leaves room for the headings, so that these never stand alone."""
    opening = "".join(f"{heading}\n\n" for heading in headings)
    room = max(MAX_CHARACTERS - len(opening), MAX_CHARACTERS // 2)
    parts = (f"{part}\n\n" for passage in passages for part in _parts(passage, room))
    texts = _packed(parts, room)
    yield (opening + next(texts, "")).rstrip()
    yield from texts


def _parts(passage: str, room: int) -> Iterator[str]:
    """A long table is parted between rows, each part under the table's head."""
    if len(passage) <= room:
        yield passage
    elif head := TABLE_HEAD.match(passage):
        rows = (f"{row}\n" for row in passage[head.end() :].split("\n"))
        yield from (head[0] + part for part in _packed(rows, room - head.end()))
    else:
        yield from _packed(_smallest_parts(passage, room), room)


def _smallest_parts(passage: str, room: int) -> Iterator[str]:
    lines = iter(passage.split("\n"))
    for line in lines:
        if fence := FENCE.match(line):
            yield "\n".join([line, *_up_to(fence[1], lines), ""])
        elif len(line) <= room or ROW.match(line):
            yield line + "\n"
        else:
            for sentence in SENTENCE.finditer(line):
                if len(sentence[0]) <= room:
                    yield sentence[0]
                else:
                    yield from (word[0] for word in WORD.finditer(sentence[0]))
            yield "\n"


def _up_to(fence: str, lines: Iterator[str]) -> Iterator[str]:
    for line in lines:
        yield line
        if line.lstrip(" >") == fence:
            break


def _packed(parts: Iterable[str], room: int) -> Iterator[str]:
    text = ""
    for part in parts:
        if text.strip() and len(text) + len(part.rstrip()) > room:
            yield text.rstrip()
            text = ""
        text += part
    if text.strip():
        yield text.rstrip()
