"""Which route to visit next, in a crawl that is after records. No I/O."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from yosoi_browser.net.routes import Route

MAX_ROUTES = 200
OTHER_ROUTES = "*"
LEAST_YIELD = 0.25
TRIALS_OF_A_ROUTE = 3


@dataclass
class _Yield:
    pages: int = 0
    fruitful_pages: int = 0
    dry_pages: int = 0
    """Those taken since one last led to a new page of a route that gives records."""
    leads: int = 0


class Yields:
    def __init__(self) -> None:
        self._routes: dict[str, _Yield] = defaultdict(_Yield)
        self._trials: Counter[str] = Counter()

    def route_of(self, url: str) -> str:
        name = Route.of(url).section.name
        if name not in self._routes and len(self._routes) >= MAX_ROUTES:
            name = OTHER_ROUTES
        self._routes.setdefault(name, _Yield())
        return name

    def best(self, queued: Iterable[str]) -> str:
        """Routes that give records, then those that lead to them, then the least tried."""

        def rank(name: str) -> tuple[float, ...]:
            known = self._routes[name]
            return -self._share(known), known.dry_pages, -known.leads

        return min(queued, key=rank)

    def gives_records(self, route: str) -> bool:
        return self._share(self._routes[route]) > 0

    def wants_a_trial(self, route: str) -> bool:
        """Whether to see what a held page would give, since its route cannot wait for its turn."""
        self._trials[route] += 1
        return (
            bool(route)
            and self._trials[route] <= TRIALS_OF_A_ROUTE
            and not self.gives_records(route)
        )

    def note_taken(self, route: str) -> None:
        self._routes[route].dry_pages += 1

    def note_read(self, route: str, pages: int, fruitful_pages: int) -> None:
        self._routes[route].pages += pages
        self._routes[route].fruitful_pages += fruitful_pages

    def note_links(self, route: str, new_routes: Iterable[str]) -> None:
        if leads := sum(map(self.gives_records, new_routes)):
            self._routes[route].leads += leads
            self._routes[route].dry_pages = 0

    def _share(self, known: _Yield) -> float:
        share = known.fruitful_pages / max(1, known.pages)
        return share if share >= LEAST_YIELD else 0
