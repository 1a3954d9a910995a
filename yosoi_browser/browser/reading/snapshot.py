"""Reading a settled page: its markup with every frame, and its roles."""

import contextlib
import re
from dataclasses import dataclass, field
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
MAX_KNOWN_ROLES = 1500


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
    has_session_storage: bool


@dataclass
class KnownRoles:
    """The roles that a tab's pages have had, as scripts/known_roles.js keeps them."""

    by_setting: dict[str, str] = field(default_factory=dict)
    expects_more: bool = True
    """Whether the last page had a new one, so that the next is likely to have one too."""

    def add(self, learnt: dict[str, str]) -> None:
        if len(self.by_setting) > MAX_KNOWN_ROLES:
            self.by_setting.clear()
        self.by_setting |= learnt
        self.expects_more = bool(learnt) or not self.by_setting


async def take_snapshot(
    realm: MainRealm, elements: int, response: Response | None, roles: Roles, known: KnownRoles
) -> Snapshot:
    if not roles or elements > MAX_ELEMENTS_WITH_ROLES:
        read, tree = await _read(realm, {}), None
    else:
        known = known if roles == "distinct" else KnownRoles()
        read, tree = await _read_with_roles(realm, roles, known)
        if (
            await _may_hide_roots(read, response)
            and await count_closed_roots(realm.cdp) > read["closedRoots"]
        ):
            await reveal_closed_roots(realm.cdp)
            read, tree = await _read_with_roles(realm, roles, known)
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
        read["hasSessionStorage"],
    )


async def _read_with_roles(
    realm: MainRealm, roles: Roles, known: KnownRoles
) -> tuple[dict[str, Any], AxSnapshot]:
    wanted = {"roles": roles, "knownRoles": known.by_setting}
    if not known.expects_more:
        read = await _read(realm, wanted | {"asksRoles": False})
        if not read["lacksRoles"] and read["roles"] is not None:
            return read, _tree_of(read["roles"])
    # Unless the tree is built first, each element's role would build it again.
    await realm.cdp.send("Accessibility.enable")
    await realm.cdp.send("Accessibility.getRootAXNode")
    read = await _read(realm, wanted)
    if read["roles"] is None:  # a browser that was started without our flags
        tree = AxSnapshot.of(await realm.cdp.send("Accessibility.getFullAXTree"))
    else:
        tree = _tree_of(read["roles"])
    await realm.cdp.send("Accessibility.disable")
    known.add(read["learntRoles"])
    return read, tree


def _tree_of(text: str) -> AxSnapshot:
    """Three lines a node."""
    lines = text.split("\n")
    return AxSnapshot(tuple(map(AxNode, lines[::3], lines[2::3], map(int, lines[1::3]))))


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
