"""Years of other calendars, as Gregorian ones. A calendar that cannot be converted is refused."""

import re
from datetime import date
from typing import Any

from yosoi_browser.contract.values.locales import base_of, territory_of

BUDDHIST_OFFSET = 543
# The year before each era's first.
ERAS = {
    "令和": 2018,
    "平成": 1988,
    "昭和": 1925,
    "大正": 1911,
    "明治": 1867,
    "民國": 1911,
    "民国": 1911,
}
ERA_INITIALS = {"R": "令和", "H": "平成", "S": "昭和"}
ERA_YEAR = re.compile(rf"({'|'.join(ERAS)}) ?(\d{{1,3}}|元)(?!\d)")
THAI = re.compile("[\u0e00-\u0eff]")
THAI_SHORT_YEAR = re.compile(r"(\d ?[\u0e00-\u0e7f.]+ ?|\d[./-]\d\d?[./-])([4-9]\d)(?![\d:]|\.\d)")
PERSIAN_YEAR = r"(?<!\d)(1[34]\d\d)(?!\d)"
LUNAR = re.compile(r"[农農旧舊阴陰][历曆暦]|음력")


def in_gregorian(text: str, language: str) -> str:
    """`text` with its Persian, Buddhist, Japanese or Taiwanese dates rewritten."""
    if re.search(PERSIAN_YEAR, text):
        text = _from_persian(text, language)
    if base_of(language) in ("th", "lo", "km") or THAI.search(text) or "B.E." in text:
        text = re.sub(r"(?:[พค]\. ?ศ\.|B\.E\.) ?", "", text)
        if base_of(language) != "km" and not re.search(r"\d{4}", text):
            text = THAI_SHORT_YEAR.sub(r"\g<1>25\2", text)
        return re.sub(r"(?<!\d)2[4-6]\d\d(?!\d)", lambda y: str(int(y[0]) - BUDDHIST_OFFSET), text)
    if base_of(language) == "ja":
        text = re.sub(r"\b([RHS])(?=\d\d?[./年])", lambda era: ERA_INITIALS[era[1]], text)
    if base_of(language) == "zh" and territory_of(language) == "TW":
        text = re.sub(r"(?<![\d國])(?=(?:1\d\d[./年-]|[5-9]\d年) ?\d\d? ?[./月-])", "民國", text)
    return ERA_YEAR.sub(lambda era: str(ERAS[era[1]] + int(era[2].replace("元", "1"))), text)


def _from_persian(text: str, language: str) -> str:
    """`15 اسفند 1402` and, on a Persian page, `1402/12/15` as `2024-03-05`."""
    from persiantools.jdatetime import MONTH_NAMES_FA, JalaliDate

    solar_date: Any = JalaliDate

    def converted(year: str, month: str | int, day: str) -> str:
        return f"{solar_date(int(year), int(month), int(day)).to_gregorian()} "

    months = [str(name) for name in MONTH_NAMES_FA[1:]]
    text = re.sub(
        rf"(\d\d?) ({'|'.join(months).replace('ی', '[یي]')})(?: ?ماه)?,? {PERSIAN_YEAR}",
        lambda found: converted(found[3], months.index(found[2].replace("ي", "ی")) + 1, found[1]),
        text,
    )
    if base_of(language) not in ("fa", "ps"):
        return text
    text = re.sub(rf"(?<!\d)(\d\d?)/(\d\d?)/{PERSIAN_YEAR}", r"\3/\2/\1", text)
    numeric = rf"{PERSIAN_YEAR}[./-](\d\d?)[./-](\d\d?)"
    return re.sub(numeric, lambda found: converted(*found.groups()), text)


def refuse_other_calendars(day: date, text: str, language: str) -> None:
    """Hijri months begin with a sighting, and other calendars are too rare to carry tables for."""
    base = base_of(language)
    local = (base == "ne" and day.year > 2045) or (
        base in ("am", "ti") and re.search("ዓ[./]? ?ም", text)
    )
    western = re.search("[A-Za-z]{3}", text) or (base == "en" and text == day.isoformat())
    ancient = day.year < 1500 and (not western or "AH" in text or day.year == 1)
    if local or ancient or re.search(r"\d BCE?\b", text) or day.year > 2300 or LUNAR.search(text):
        raise ValueError("its year seems to be of another calendar")
