"""What the zone after a time of day means, on that day and on that page."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from yosoi_browser.contract.values.locales import cldr_table, locale_of, territory_of

OFFSET = re.compile(r"(?:GMT|UTC)? ?([+-])(\d\d?):?(\d\d)?")


def zone_of(name: str, moment: datetime, language: str) -> tzinfo | None:
    """None for a word that is no zone, or that means several and none of the page's region."""
    if name in ("Z", "UTC", "GMT"):
        return UTC
    if offset := OFFSET.fullmatch(name):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(size if offset[1] == "+" else -size)
    offsets = _offsets(name, moment, language)
    return timezone(offsets.pop()) if len(offsets) == 1 else None


def _offsets(name: str, moment: datetime, language: str) -> set[timedelta]:
    if len(name) == 2:
        zone = _seasonal_zone(name)
        return {zone.utcoffset(moment) or timedelta()} if zone else set()
    for territory in (territory_of(language), None):
        if offsets := _abbreviations(territory, moment.year).get(name):
            return set(offsets)
    from dateparser.timezone_parser import pop_tz_offset_from_string  # slow to import

    known: Any = pop_tz_offset_from_string(f"0:00 {name}")[1]
    return {known.utcoffset(moment)} if known else set()


@lru_cache(maxsize=64)
def _abbreviations(territory: str | None, year: int) -> dict[str | None, set[timedelta]]:
    """Those in use in one territory, or in the world's principal zones."""
    names = cldr_table("territory_zones").get(territory, ()) if territory is not None else None
    found: dict[str | None, set[timedelta]] = {}
    for zone in _zones(cldr_table("windows_zone_mapping").values() if names is None else names):
        for season in (datetime(year, month, 15, tzinfo=zone) for month in (1, 7)):
            found.setdefault(season.tzname(), set()).add(season.utcoffset() or timedelta())
    return found


@lru_cache(maxsize=64)
def _seasonal_zone(name: str) -> ZoneInfo | None:
    """`ET` is New York's time, in summer and in winter."""
    english, families = locale_of("en"), cldr_table("meta_zones")
    assert english is not None
    for zone in _zones(cldr_table("windows_zone_mapping").values()):
        short = english.meta_zones.get(families.get(zone.key), {}).get("short", {})
        american = cldr_table("zone_territories").get(zone.key) in ("US", "CA")
        if american and short.get("generic") == name and zone.dst(datetime(2020, 7, 15)):
            return zone
    return None


def _zones(names: Iterable[str]) -> list[ZoneInfo]:
    aliases = cldr_table("zone_aliases")
    return [ZoneInfo(key) for name in names if (key := aliases.get(name, name)) in _installed()]


_installed = lru_cache(maxsize=1)(available_timezones)
