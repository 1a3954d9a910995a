"""Telling a session that has ended from a site that merely has some private pages."""

from yosoi_browser.browser.signing_in.signs import LOST_SESSION
from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.net.routes import Route

WALLS_WHERE_PAGES_WERE = 5
WALLS_ANYWHERE = 20
MAX_PLACES = 10_000


class LoginWatch:
    def __init__(self) -> None:
        self._open_places: set[str] = set()
        self._walls = 0
        self._walls_where_pages_were = 0

    def has_lost_the_session(self, page: FetchedPage) -> bool:
        """Note one more page. Walls count while no page comes through between them."""
        pattern = Route.of(page.url).pattern
        place = pattern if pattern.count("/") == 1 else pattern.rpartition("/")[0] + "/"
        if page.ok:
            self._walls = self._walls_where_pages_were = 0
            if len(self._open_places) < MAX_PLACES:
                self._open_places.add(place)
        elif page.outcome in LOST_SESSION and not _is_only_gone(page):
            self._walls += 1
            self._walls_where_pages_were += place in self._open_places
        return (
            self._walls >= WALLS_ANYWHERE or self._walls_where_pages_were >= WALLS_WHERE_PAGES_WERE
        )


def _is_only_gone(page: FetchedPage) -> bool:
    """Outside an account, or where the home page offers to sign out, no session has ended."""
    return page.outcome == "sent_home" and page.response.offers_sign_out is not False
