"""What one run has already tried, so that it does not try again on every page."""

from collections import Counter
from dataclasses import dataclass, field

from yosoi_browser.fingerprint import page_shape_fp
from yosoi_browser.net.routes import Route
from yosoi_browser.page_capture import PageCapture

# More than one, since a single page may lack what its template has: a product that is sold out.
LOOKS_AT_A_SHAPE = 3
LOOKS_AT_ANOTHER_TEMPLATE = 2
LOOKS_AT_A_PATTERN = 20
MAX_KEYS = 4000


@dataclass
class RunMemory:
    flagged: set[tuple[str, str]] = field(default_factory=set)
    """The set and field of each failure that this run has written down."""
    fruitless: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Looks that found nothing, by what was sought and by shape or URL pattern."""
    reasons: dict[str, str] = field(default_factory=dict)
    """Why each field was last not found."""

    def looks(self, page: PageCapture, sought: str) -> int:
        return max(self.fruitless[key] for key in _keys(page, sought))

    def has_given_up(self, page: PageCapture, sought: str, *, fits: bool) -> bool:
        if not self.fruitless:
            return False
        limits = (
            (LOOKS_AT_A_PATTERN, LOOKS_AT_A_SHAPE) if fits else (LOOKS_AT_ANOTHER_TEMPLATE,) * 2
        )
        keys = _keys(page, sought)
        return any(self.fruitless[key] >= limit for key, limit in zip(keys, limits, strict=True))

    def found_nothing(self, page: PageCapture, sought: str) -> None:
        self.fruitless.update(_keys(page, sought))
        if len(self.fruitless) > MAX_KEYS:
            self.fruitless = Counter(dict(self.fruitless.most_common(MAX_KEYS // 2)))


def _keys(page: PageCapture, sought: str) -> tuple[tuple[str, str], tuple[str, str]]:
    return (sought, Route.of(page.final_url).pattern), (sought, page_shape_fp(page))
