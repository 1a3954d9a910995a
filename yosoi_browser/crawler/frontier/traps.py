"""Endless corners of a site: growing paths, query variants and calendars.

The shape of a URL only makes it a suspect. Long chains and deep pagination are real too, so a
family of suspects is closed when its pages have stopped bringing anything new.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from yosoi_browser.net.routes import route_segments

LONGEST_URL = 2000
MAX_GROWTH_STEPS = 8
MAX_BARREN_PAGES = 20
# Pages that differ in wording but lead nowhere else might be noise; records make that less likely.
MAX_DEAD_ENDS = 100
MAX_DEAD_ENDS_WITH_RECORDS = 1000
MAX_FAMILIES = 10_000

CALENDAR = "calendar "
MONTH = r"(?:19|2\d)\d\d[-/](?:0?[1-9]|1[0-2]|[Ww]\d\d?)(?:[-/]\d\d?)?(?!\d)"
DATED_PATH = re.compile(rf"(.*?)(?:(?<!\d){MONTH}|(?<=calendar/)[\d/-]+)/?(?:\.html?)?")
DATED_QUERY = re.compile(rf"(?:^|&)(?:year|month|week|day|date)=\d|={MONTH}")


@dataclass
class _Family:
    barren: int = 0
    dead_ends: int = 0
    closed: bool = False
    contents: set[str] = field(default_factory=set)


class Traps:
    def __init__(self) -> None:
        self._families: dict[str, _Family] = {}

    def refusal(self, family: str | None) -> str | None:
        known = self._families.get(family or "")
        if family is None or known is None or not known.closed:
            return None
        return "trap_calendar" if family.startswith(CALENDAR) else "trap_query_variants"

    def note(self, family: str, content: str, *, led_elsewhere: bool, has_records: bool) -> None:
        """Count one visited suspect. `content` names its text, without what the URL says."""
        if family not in self._families and len(self._families) >= MAX_FAMILIES:
            del self._families[next(iter(self._families))]
        known = self._families.setdefault(family, _Family())
        if led_elsewhere:
            self._families[family] = _Family(contents={content})
            return
        known.barren = known.barren + 1 if content in known.contents else 0
        known.dead_ends += 1
        known.contents.add(content)
        most = MAX_DEAD_ENDS_WITH_RECORDS if has_records else MAX_DEAD_ENDS
        known.closed |= known.barren >= MAX_BARREN_PAGES or known.dead_ends >= most


def family_of(link: str, parent: str) -> str | None:
    """The family of `link`, if it looks like one more variation on the page that it is on."""
    place, query = _place_and_query(link)
    parent_place, parent_query = _place_and_query(parent)
    dated = DATED_PATH.fullmatch(place)
    if dated and DATED_PATH.fullmatch(parent_place):
        return CALENDAR + dated[1]
    if not query:
        return None
    if place == parent_place:
        return CALENDAR + place if DATED_QUERY.search(query) else place
    before = dict(parse_qsl(parent_query))
    changed = any(before.get(name, value) != value for name, value in parse_qsl(query))
    return place if changed else None


def grows_from(link: str, parent: str) -> bool:
    """Whether `link` is `parent` made longer, as a broken relative link makes it."""
    if len(link) <= len(parent):
        return False
    if link.startswith(parent):
        return not link[len(parent) :].isdigit()  # page 10 does not grow from page 1
    place, parent_place = _place_and_query(link)[0], _place_and_query(parent)[0]
    folder = parent_place[: parent_place.rfind("/") + 1]
    return place.startswith(folder) and place.count("/") > parent_place.count("/")


def is_overgrown(link: str, growth: int) -> bool:
    """`growth` is the number of links in a row, up to this one, that each made the URL longer."""
    if growth > MAX_GROWTH_STEPS or len(link) > LONGEST_URL:
        return True
    if growth < 2:
        return False
    repeats = Counter(route_segments(link))
    return any(count >= 3 + segment.isdigit() for segment, count in repeats.items())


def _place_and_query(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    route, _, route_query = parts.fragment.partition("?")
    place = parts.netloc + parts.path + (f"#{route}" if route else "")
    return place, "&".join(filter(None, (parts.query, route_query)))
