"""robots.txt, as RFC 9309 reads it."""

from dataclasses import dataclass
from functools import lru_cache

from protego import Protego

PRODUCT_TOKEN = "yosoi-browser"
MAX_BYTES = 512 * 1024
FRESH_SECONDS = 24 * 3600


@dataclass(frozen=True)
class RobotsRules:
    """Holds only text, so that it can travel to a worker with each page."""

    text: str = ""

    @classmethod
    def from_answer(cls, status: int, body: bytes) -> "RobotsRules | None":
        """None means that the rules are unknown, and so that nothing may be fetched."""
        if status >= 500 or status == 429:
            return None
        if status >= 300:
            return cls()
        return cls(body[:MAX_BYTES].decode("utf-8-sig", "replace"))

    def allows(self, url: str) -> bool:
        return not self.text or _parsed(self.text).can_fetch(url.partition("#")[0], PRODUCT_TOKEN)

    @property
    def delay(self) -> float:
        return _parsed(self.text).crawl_delay(PRODUCT_TOKEN) or 0

    @property
    def sitemaps(self) -> list[str]:
        return list(_parsed(self.text).sitemaps)


@lru_cache(maxsize=256)
def _parsed(text: str) -> Protego:
    return Protego.parse(text)
