"""A page's picture with the places of its texts and controls, and where two such differ."""

import json
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

from yosoi_browser.browser import Browser
from yosoi_browser.browser.hooks import NetworkTap
from yosoi_browser.net.request import Request
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.redactor import Redactor

if TYPE_CHECKING:
    from yosoi_browser.browser.tab import Tab

TALLEST_PICTURE = 4000
NEAR = 10  # pixels


class Box(NamedTuple):
    """In pixels, from the top left of the page."""

    left: int
    top: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    def is_near(self, other: "Box") -> bool:
        across = max(self.left, other.left) - min(self.right, other.right)
        down = max(self.top, other.top) - min(self.bottom, other.bottom)
        return max(across, down) <= NEAR

    def joined(self, other: "Box") -> "Box":
        left, top = min(self.left, other.left), min(self.top, other.top)
        right, bottom = max(self.right, other.right), max(self.bottom, other.bottom)
        return Box(left, top, right - left, bottom - top)


class Spot(NamedTuple):
    look: str
    """What stands there, and how it is drawn. It may hold a secret, and is never shown."""
    box: Box


class Picture(NamedTuple):
    jpeg: bytes
    width: int
    height: int
    spots: Sequence[Spot]


class Photographer:
    """Give `take` to a browser's `capture` as its `then`."""

    def __init__(self, secret_patterns: Sequence[str] = ()) -> None:
        self._redactor = Redactor(secret_patterns)
        self.pictures: dict[str, Picture | None] = {}
        """By the capture's URL."""

    async def take(self, tab: "Tab", capture: PageCapture) -> PageCapture:
        self.pictures[capture.url] = await _picture_in(tab, capture, self._redactor)
        return capture


async def picture_of(
    browser: Browser,
    request: Request,
    secret_patterns: Sequence[str],
    tap: NetworkTap | None = None,
) -> Picture | None:
    photographer = Photographer(secret_patterns)
    page = await browser.capture(request, tap=tap, then=photographer.take)
    return photographer.pictures[page.url]


async def _picture_in(tab: "Tab", capture: PageCapture, redactor: Redactor) -> Picture | None:
    """Of the page that `tab` is showing, with its secrets painted over."""
    script = files("yosoi_browser.regression").joinpath("pictures.js").read_text("utf-8")
    seen = await tab.evaluate(f"({script}).spots({TALLEST_PICTURE})")
    if not seen:
        return None
    spots, secrets = [], []
    for text, style, *box in seen["spots"]:
        if redactor.text(capture.redaction.message(text)) != text:
            secrets.append(box)
        spots.append(Spot(f"{text}\n{style}", Box(*box)))
    await tab.evaluate(f"({script}).paintOver({json.dumps(secrets)})")
    jpeg = await tab.picture(seen["width"], seen["height"])
    return Picture(jpeg, seen["width"], seen["height"], spots) if jpeg else None


def changed_boxes(before: Picture, after: Picture) -> tuple[list[Box], list[Box]]:
    """In each picture, what the other lacks. What has only been pushed aside is no change."""
    ours, theirs = ([spot.look for spot in picture.spots] for picture in (before, after))
    gone, come = [], []
    for tag, start, end, left, right in SequenceMatcher(None, ours, theirs).get_opcodes():
        if tag != "equal":
            gone += _boxes(before.spots[start:end], but=theirs[left:right])
            come += _boxes(after.spots[left:right], but=ours[start:end])
    return gone, come


def _boxes(spots: Iterable[Spot], but: Iterable[str]) -> list[Box]:
    """Neighbours share a box. The matcher leaves out what a long page repeats often, so that may
    be on both sides."""
    unchanged = set(but)
    boxes: list[Box] = []
    for spot in spots:
        if spot.look in unchanged:
            continue
        if boxes and boxes[-1].is_near(spot.box):
            boxes[-1] = boxes[-1].joined(spot.box)
        else:
            boxes.append(spot.box)
    return boxes
