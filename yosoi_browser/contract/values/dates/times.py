"""The time of day in a text, which is taken out before the day is looked for."""

import re
from dataclasses import dataclass
from datetime import time
from functools import lru_cache

from yosoi_browser.contract.values import words
from yosoi_browser.contract.values.digits import plain_digits
from yosoi_browser.contract.values.locales import languages_written_like, locale_of

MERIDIEM = r"(?i: ?(?P<half>[ap])\.? ?m\b\.?)"
CLOCK = re.compile(
    rf"""(?:(?<=\d)T|(?<![\d:+])(?<!\d[./]))(?P<hour>\d\d?)
    (?: (?::|h|\ h\ |[時时点시]\ ?)(?P<minute>\d\d|\d(?=[分분]))(?!\d|\ ?min)[分분]?
        (?:(?::|\ ?(?=\d+[秒초]))(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?[秒초]?)?
      | \.(?P<dotted>\d\d)(?=(?:\ ?[-–]\ ?[\d.]+)?\ ?(?i:uhr|uur|[ap]\.?m\b|wib|น\.))
      | (?=\ ?(?i:[ap]\.?m\.?(?!\w)(?!\ \d\d?\.)|uhr\b)|[時时시点](?![間间간击赞]))
    ){MERIDIEM.replace(" ", "[ ]")}?""",
    re.VERBOSE,
)
UNTIL = re.compile(rf" ?(?:[-–—~〜]|{'|'.join(words.UP_TO)}) ?")
EARLIER_HOUR = re.compile(rf"(?<=[ ,])(\d\d?){UNTIL.pattern}$")
DOTTED = re.compile(r"(\d{4}\D{1,12}\d\d?)\.(\d\d)(?!\.?\d)")
ZONE = re.compile(
    r"(?: Uhr)?,? ?\(?((?:GMT|UTC)? ?[+-](?:\d\d:?\d\d)"
    r"|(?:GMT|UTC) ?[+-]\d\d?(?::\d\d)?|Z|[A-Z]{2,5})(?![\w:])"
)


@dataclass(frozen=True, slots=True)
class Clock:
    value: time
    zone: str
    start: int


def split_time(text: str, language: str) -> tuple[Clock | None, str]:
    """The first time of day, and `text` with every time blanked out. A span gives its start."""
    if DOTTED.search(text) and (locale := locale_of(language)):
        dotted = ".mm" in locale.time_formats["short"].pattern or re.search(r"\bkl\. ?\d", text)
        text = DOTTED.sub(r"\1:\2", text) if dotted else text
    first = None
    while found := CLOCK.search(text):
        (start, end), hour, minute = found.span(), int(found["hour"]), _minute(found)
        half = (found["half"] or "").lower()
        until = UNTIL.match(text, end)
        closing = until and CLOCK.match(text, until.end())
        if closing and not (
            found["second"] and not closing["second"] and until and until[0] == "-"
        ):
            end = closing.end()
            half = half or _half_before(hour, int(closing["hour"]), closing["half"])
        elif not found["minute"] and (earlier := EARLIER_HOUR.search(text[:start])):  # `1-3 pm`
            half = _half_before(int(earlier[1]), hour, half)
            start, hour, minute = earlier.start(), int(earlier[1]), 0
        zone = ZONE.match(text, end)
        if first is None:
            half = half or _day_period(text[:start], text[end:], hour, language)
            if half and hour <= 12:
                hour = hour % 12 + 12 * (half == "p")
            fraction = int((found["fraction"] or "").ljust(6, "0")[:6])
            value = time(hour, minute, int(found["second"] or 0), fraction)
            first = Clock(value, zone[1].strip() if zone else "", start)
        if zone and not (zone[1].isalpha() and re.match(r" \d\d?\b", text[zone.end() :])):
            end = zone.end()  # and not the month of `10:00 MAR 5`
        text = text[:start] + " " * (end - start) + text[end:]
    return first, text


def _minute(clock: re.Match[str]) -> int:
    return int(clock["minute"] or clock["dotted"] or 0)


def _half_before(hour: int, closing_hour: int, closing_half: str | None) -> str:
    """`1:00-3:00 pm` starts after noon, and `11:00-1:00 pm` before it."""
    half = (closing_half or "").lower()
    return half if hour % 12 <= closing_hour % 12 else {"a": "p", "p": "a", "": ""}[half]


def _day_period(before: str, after: str, hour: int, language: str) -> str:
    """`a` or `p`, if a word such as `午後` or `вечера` stands by the time."""
    before, after = before.rstrip().casefold(), after.removeprefix(" Uhr").lstrip().casefold()
    letters = [letter for letter in before[-1:] + after[:1] if not letter.isascii()]
    if hour > 12 or not (letters or before[-1:].isalpha() or after[:1].isalpha()):
        return ""
    for one in (language or "en", *(languages_written_like(letters[0]) if letters else ())):
        for name, period in _day_periods(one):
            edge = r"\b" if name[0] < "\u0e00" else ""
            word = re.escape(name)
            if re.search(rf"{edge}{word}$", before) or re.match(rf"{word}(?:{edge}|\W|$)", after):
                if period.startswith("night"):
                    return "p" if 6 <= hour < 12 else "a"
                if period.startswith("morning") or period in ("am", "midnight"):
                    return "" if period == "morning2" and hour == 12 else "a"
                return "" if period != "pm" and hour == 11 and "evening" not in period else "p"
    return ""


@lru_cache(maxsize=64)
def _day_periods(language: str) -> list[tuple[str, str]]:
    locale = locale_of(language)
    names = {
        (plain_digits(name).casefold(), period)
        for width in (("wide", "abbreviated") if locale else ())
        for period, name in (locale.day_periods["format"][width].items() if locale else ())
    }
    return sorted(names, key=lambda pair: (-len(pair[0]), len(pair[1]), pair))
