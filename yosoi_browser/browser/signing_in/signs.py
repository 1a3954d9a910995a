"""What a page shows of whether its visitor is signed in. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from yosoi_browser.net.failed_calls import DENIALS
from yosoi_browser.net.routes import route_segments
from yosoi_browser.net.urls import origin_of
from yosoi_browser.outcomes import Outcome
from yosoi_browser.page.unsafe_links import offers_sign_out
from yosoi_browser.page_capture import PageCapture

LOST_SESSION = ("login_wall", "session_expired", "sent_home")
# Some sites tell a stranger that a private page does not exist.
REFUSALS = (*DENIALS, 404)


class SessionSigns(NamedTuple):
    url: str
    outcome: Outcome
    status: int | None
    links: Sequence[str]
    was_denied: bool
    """Whether the site refused one of the page's own calls."""
    offers_sign_out: bool | None = None
    """None if that was not looked for."""

    @classmethod
    def of(cls, page: PageCapture) -> "SessionSigns":
        return cls(
            page.url,
            page.outcome,
            page.status,
            page.links,
            was_denied(page),
            offers_sign_out(page.source),
        )

    @property
    def is_walled(self) -> bool:
        return self.outcome in LOST_SESSION or self.status == 401 or self.was_denied


@dataclass(frozen=True)
class Landing:
    """The page that signing in led to, and the ways in which it differed from a stranger's."""

    url: str | None
    """None if it cannot be loaded again, as the answer to a form cannot."""
    has_sign_out: bool
    sign_in_pages: tuple[str, ...]
    """Those to which it had no link."""

    @classmethod
    def of(cls, page: PageCapture, form_page: PageCapture) -> "Landing":
        forms = (form_page.url, form_page.source.url)
        linked = {place_of(link) for link in page.links}
        can_be_loaded = page.ok and place_of(page.source.url) not in map(place_of, forms)
        return cls(
            page.source.url if can_be_loaded else None,
            offers_sign_out(page.source) and not offers_sign_out(form_page.source),
            tuple(place for place in map(place_of, forms) if place not in linked),
        )

    def is_invited_to_sign_in(self, signs: SessionSigns) -> bool:
        return any(place_of(link) in self.sign_in_pages for link in signs.links)

    def has_lost_sign_out(self, signs: SessionSigns) -> bool:
        return self.has_sign_out and signs.outcome == "ok" and signs.offers_sign_out is False

    def shows_no_session(self, again: PageCapture) -> bool:
        """Of this page when it is loaded again."""
        signs = SessionSigns.of(again)
        is_refused = signs.is_walled or signs.status in REFUSALS
        return self.has_lost_sign_out(signs) or is_refused or self.is_invited_to_sign_in(signs)


def was_denied(page: PageCapture) -> bool:
    return any(call.is_same_site and call.status == 401 for call in page.failed_calls)


def place_of(url: str) -> str:
    try:
        return "/".join([origin_of(url), *route_segments(url)])
    except ValueError:
        return url
