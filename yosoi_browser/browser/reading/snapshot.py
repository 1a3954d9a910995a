"""Reading a settled page: its markup with every frame, and its roles."""

import contextlib
import re
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

import anyio
from playwright.async_api import Error, Response

from yosoi_browser.browser.capture_request import Roles
from yosoi_browser.browser.page_script import MainRealm, Realm, call, foreign_frame
from yosoi_browser.browser.reading.closed_roots import count_closed_roots, reveal_closed_roots
from yosoi_browser.browser.waiting.settling import MAX_FOREIGN_FRAMES
from yosoi_browser.page.accessibility.tree import AxNode, AxSnapshot
from yosoi_browser.page.limits import MAX_CHARACTERS, MAX_ELEMENTS_WITH_ROLES
from yosoi_browser.page.markup import EXACT_MARK

FRAME_GAP = re.compile(r"<!--frame (\d+)-->(?=</i?frame>)")
FRAME_SECONDS = 3


@dataclass(frozen=True)
class Snapshot:
    """Nothing in it is redacted yet."""

    url: str
    html: str
    roles: AxSnapshot | None
    truncated: bool
    lacks_a_frame: bool
    refused: list[tuple[str, str]]
    """The kind and URL of each file that the page asked for and the browser could not use."""
    has_read_the_date: bool
    """If so, the same answers may give another page tomorrow."""


async def take_snapshot(
    realm: MainRealm, elements: int, response: Response | None, roles: Roles
) -> Snapshot:
    cdp = realm.cdp
    if not roles or elements > MAX_ELEMENTS_WITH_ROLES:
        read, tree = await _read(realm, {}), None
    else:
        # Unless the tree is built first, each element's role would build it again.
        await cdp.send("Accessibility.enable")
        root = (await cdp.send("Accessibility.getRootAXNode"))["node"]
        read = await _read(realm, {"roles": roles})
        if (
            await _may_hide_roots(read, response)
            and await count_closed_roots(cdp, root["backendDOMNodeId"]) > read["closedRoots"]
        ):
            await reveal_closed_roots(cdp)
            read = await _read(realm, {"roles": roles})
        if read["roles"] is None:  # a browser that was started without our flags
            tree = AxSnapshot.of(await cdp.send("Accessibility.getFullAXTree"))
        else:  # three lines a node
            lines = read["roles"].split("\n")
            tree = AxSnapshot(tuple(map(AxNode, lines[::3], lines[2::3], map(int, lines[1::3]))))
        await cdp.send("Accessibility.disable")
    frames = _Frames()
    html = await frames.fill(realm, read["html"]) if read["foreignFrames"] else read["html"]
    truncated = read["truncated"] or frames.truncated
    return Snapshot(
        read["url"],
        EXACT_MARK + html,
        tree,
        truncated,
        frames.lacking,
        read["refused"],
        read["hasReadTheDate"],
    )


async def _read(realm: Realm, wanted: dict[str, Any]) -> dict[str, Any]:
    read: dict[str, Any] = await call(realm, "snapshot", wanted)
    plain, other = read["html"]  # as `takenApart` in scripts/serialize.js leaves it
    pairs = zip_longest(plain.split("\x7f"), other.split(" "), fillvalue="")
    return read | {"html": "".join(chain.from_iterable(pairs))}


async def _may_hide_roots(read: dict[str, Any], response: Response | None) -> bool:
    """An application's shell is far smaller than its DOM, so it is the cheaper one to search."""
    if response is None or read["parsedMore"] or "shadowrootmode" in read["html"]:
        return True
    if response.request.timing["responseEnd"] < 0:
        return True  # the body is still arriving
    try:
        return b"shadowrootmode" in (await response.body()).lower()
    except Error:
        return True


class _Frames:
    """Fills the gaps that frames of other origins leave in the markup."""

    def __init__(self) -> None:
        self.truncated = self.lacking = False
        self._count = self._characters = 0

    async def fill(self, realm: Realm, html: str) -> str:
        pieces = FRAME_GAP.split(html)
        for position in range(1, len(pieces), 2):
            pieces[position] = await self._content(realm, int(pieces[position]))
        return "".join(pieces)

    async def _content(self, parent: Realm, index: int) -> str:
        self._count += 1
        if self._count > MAX_FOREIGN_FRAMES or self._characters > MAX_CHARACTERS:
            self.truncated = True
            return ""
        with anyio.move_on_after(FRAME_SECONDS), contextlib.suppress(Error):
            frame = await foreign_frame(parent, index)
            if frame is None:
                return ""
            read = await _read(frame, {"asFrame": True})
            self._characters += len(read["html"])
            self.truncated |= read["truncated"]
            return await self.fill(frame, read["html"])
        self.lacking = True
        return ""
