"""robots.txt, as RFC 9309 reads it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from protego import Protego

from yosoi_browser.net.headers import PRODUCT_TOKEN
from yosoi_browser.page.encoding import decode_text

MAX_BYTES = 512 * 1024
FRESH_SECONDS = 24 * 3600
DISALLOWED = "robots.txt disallows it; --ignore-robots overrides that, if the site's owner agrees"
# With the misspellings, and the missing colon, that Protego forgives.
LINE = re.compile(
    r"\s*(?:(?P<agent>user[- ]?agent)|(?P<rule>allow|diss?all?[oa]w|diasllow)"
    r"|(?P<delay>crawl[- ]delay)|site-?maps?)(?:\s*:|\s|$)\s*(?P<value>[^#]*)",
    re.IGNORECASE,
)
TOKEN = re.compile(r"\*(?!\S)|[\w-]*")


@dataclass(frozen=True)
class RobotsRules:
    """Holds only text, so that it can travel to a worker with each page."""

    text: str = ""

    @classmethod
    def from_answer(cls, status: int, body: bytes) -> "RobotsRules | None":
        """None means that the rules are unknown, and so that nothing may be fetched."""
        if status >= 500 or status in (407, 429):  # a 407 is the proxy's answer, not the site's
            return None
        if status >= 300:
            return cls()
        text = decode_text(body[:MAX_BYTES], "text/plain; charset=utf-8")
        lines = re.split(r"[\r\n]", text)
        return cls(_our_group(lines[:-1] if len(body) > MAX_BYTES else lines))

    def allows(self, url: str) -> bool:
        return not self.text or _parsed(self.text).can_fetch(url.partition("#")[0], PRODUCT_TOKEN)

    @property
    def delay(self) -> float:
        return _parsed(self.text).crawl_delay(PRODUCT_TOKEN) or 0

    @property
    def sitemaps(self) -> list[str]:
        return list(_parsed(self.text).sitemaps)


RulesByOrigin: TypeAlias = Mapping[str, RobotsRules]


def _our_group(lines: list[str]) -> str:
    """The lines that apply to us, as the one group of a file.

    Protego matches a name by its start, and lets any line end a group's list of names.
    """
    groups: dict[str, list[str]] = {}
    sitemaps: list[str] = []
    names: set[str] = set()
    has_rules = False
    for line in filter(None, map(LINE.match, lines)):
        if line["agent"]:
            if has_rules:
                names, has_rules = set(), False
            token = TOKEN.match(line["value"].lower())
            if token and token[0] in ("*", PRODUCT_TOKEN):
                names.add(token[0])
                groups.setdefault(token[0], [])
        elif line["rule"] or line["delay"]:
            has_rules |= bool(line["rule"])
            for name in names:
                groups[name].append(line[0])
        else:
            sitemaps.append(line[0])
    return "\n".join(["User-agent: *", *groups.get(PRODUCT_TOKEN, groups.get("*", [])), *sitemaps])


@lru_cache(maxsize=256)
def _parsed(text: str) -> Protego:
    return Protego.parse(text)
