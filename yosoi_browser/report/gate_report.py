"""What the report of a gate shows: the verdict, each cause once, and pictures of the changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from yosoi_browser.differences.wording import page_labels
from yosoi_browser.regression.changes import Cause, Change, causes_of
from yosoi_browser.regression.pictures import Box, Picture, changed_boxes

MAX_PAGES_DRAWN = 8
MAX_OUTLINES = 300
# In pixels of the page.
LEAST_HEIGHT_SHOWN, MARGIN = 480, 160


class Figure(NamedTuple):
    """The part of a picture from `top` to `bottom`."""

    picture: Picture
    outlines: list[Box]
    top: int
    bottom: int


@dataclass
class GatePage:
    url: str
    state: str
    changes: Sequence[Change]
    before: Picture | None = None
    after: Picture | None = None

    @cached_property
    def figures(self) -> list[Figure | None]:
        """Before and after, both cut to the part of the page that has changed."""
        gone, come = (
            changed_boxes(self.before, self.after) if self.before and self.after else ([], [])
        )
        top = max(0, min((box.top for box in (*gone, *come)), default=0) - MARGIN)
        bottom = max((box.bottom for box in (*gone, *come)), default=0) + MARGIN
        return [_figure(self.before, gone, top, bottom), _figure(self.after, come, top, bottom)]


@dataclass
class GateReport:
    title: str
    passed: bool
    summary: str
    sides: tuple[str, str]
    """What the two pictures of a page are called."""
    pages: Sequence[GatePage]

    @cached_property
    def causes(self) -> list[Cause]:
        return causes_of((page.url, page.changes) for page in self.pages)

    @cached_property
    def labels(self) -> dict[str, str]:
        return page_labels([page.url for page in self.pages])

    @cached_property
    def drawn(self) -> list[GatePage]:
        pages = (page for page in self.pages if page.before or page.after)
        return sorted(pages, key=lambda page: page.state != "FAILED")


def pages_to_draw(pages: Sequence[GatePage]) -> list[int]:
    """The positions of a few pages that between them show every cause, the failures first."""
    chosen: list[int] = []
    for cause in causes_of((str(position), page.changes) for position, page in enumerate(pages)):
        positions = list(map(int, cause.pages))
        if set(chosen).isdisjoint(positions):
            chosen.append(positions[0])
    return chosen[:MAX_PAGES_DRAWN]


def _figure(picture: Picture | None, outlines: list[Box], top: int, bottom: int) -> Figure | None:
    if picture is None:
        return None
    bottom = min(picture.height, max(bottom, top + LEAST_HEIGHT_SHOWN))
    top = max(0, min(top, bottom - LEAST_HEIGHT_SHOWN))
    if top < LEAST_HEIGHT_SHOWN:  # the head of a page says which page it is
        top = 0
    return Figure(picture, outlines[:MAX_OUTLINES], top, bottom)
