"""A page's picture with the places of its texts and controls, and where two such differ."""

import json
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

from yosoi_browser.browser import Browser
from yosoi_browser.browser.hooks import NetworkTap
from yosoi_browser.net.request import Request
from yosoi_browser.page.unsafe_links import offers_sign_out
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.redaction.redactor import Redaction, Redactor, compile_patterns

if TYPE_CHECKING:
    from yosoi_browser.browser.tab import Tab

logger = get_logger(__name__)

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
    """Give `take` to a browser's `capture` as its `then`.

    A picture cannot be searched for what is private, so none is taken in an account unless the
    user asks for it with `in_accounts`.
    """

    def __init__(
        self, redactor: Redactor, secret_patterns: Sequence[str] = (), *, in_accounts: bool = False
    ) -> None:
        patterns = compile_patterns(secret_patterns, "secret")
        self._redaction = Redaction(redactor, patterns=patterns)
        self._in_accounts = in_accounts
        self._has_declined = False
        self.pictures: dict[str, Picture | None] = {}
        """By the capture's URL."""

    def declines(self, *, is_signed_in: bool) -> bool:
        if self._in_accounts or not is_signed_in:
            return False
        if not self._has_declined:
            self._has_declined = True
            logger.warning("the report pictures no signed-in page; --signed-in-pictures adds them")
        return True

    async def take(self, tab: "Tab", capture: PageCapture) -> PageCapture:
        if self.declines(is_signed_in=tab.may_be_signed_in or offers_sign_out(capture.source)):
            self.pictures[capture.url] = None
        else:
            self.pictures[capture.url] = await _picture_in(tab, capture, self._redaction)
        return capture

    async def picture_of(
        self, browser: Browser, request: Request, tap: NetworkTap | None = None
    ) -> Picture | None:
        page = await browser.capture(request, tap=tap, then=self.take)
        return self.pictures.pop(page.url)


async def _picture_in(tab: "Tab", capture: PageCapture, redaction: Redaction) -> Picture | None:
    """Of the page that `tab` is showing, with its secrets painted over."""
    script = files("yosoi_browser.regression").joinpath("pictures.js").read_text("utf-8")
    seen = await tab.evaluate(f"({script}).spots({TALLEST_PICTURE})")
    if not seen:
        return None
    spots, secrets = [], []
    for text, style, *box in seen["spots"]:
        if redaction.text(capture.redaction.message(text)) != text:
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
