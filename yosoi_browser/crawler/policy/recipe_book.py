"""What a crawl knows of each route's calls, and what an `api` page takes from rendered ones."""

from collections.abc import Set
from typing import Any

import anyio
import anyio.to_thread

from yosoi_browser.crawler.fetched import FetchedPage, Response, Screen
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.policy.agreement import STRAYS
from yosoi_browser.crawler.policy.kinds import PROOFS
from yosoi_browser.crawler.recipes.answers import RenderedPage
from yosoi_browser.crawler.recipes.learning import RecipeLearner
from yosoi_browser.differences.inventory import Inventory
from yosoi_browser.extraction.results import Extraction, RowMark, values_of
from yosoi_browser.fingerprint import PageFingerprint
from yosoi_browser.net.responses import leaves_of
from yosoi_browser.net.routes import siblings_of

MAX_ROUTES = 200
MAX_REFUSALS_IN_A_ROW = 20
RENDERS_AT_ONCE = 2
MAX_RENDERS_TO_LEARN_FROM = 12
FROM_A_CALL = "read from the answer to the page's call"


class RouteCalls:
    def __init__(self, name: str) -> None:
        self.name = name
        self.learner = RecipeLearner()
        self.proofs: list[str] = []
        """Names the text of each page that was learnt from."""
        self.rendering = anyio.Semaphore(RENDERS_AT_ONCE)
        """One rendered page may teach what several waiting ones were refused for."""
        self._learning = anyio.Lock()
        self._likenesses: dict[frozenset[str], tuple[Extraction, PageFingerprint]] = {}
        self._refusals = self._renders = 0
        self._has_served = False
        self._last_refusal: str | None = None

    def takes_a_render(self) -> bool:
        """Whether a few more fresh loads may give a recipe. Not every one teaches something."""
        self._renders += 1
        return self.learner.is_gathering and self._renders <= MAX_RENDERS_TO_LEARN_FROM

    @property
    def reason(self) -> str:
        """Why no page has come by its calls."""
        if self.learner.recipe:
            return self._last_refusal or "it has not been proved yet"
        return self.learner.reason

    @property
    def traits(self) -> tuple[str, ...]:
        """After a mistake, a recipe has to earn its proofs again."""
        return self.name, str(self.learner.mistakes)

    async def learn(
        self, entry: Entry, page: FetchedPage, new_links: Set[str], *, has_strayed: bool
    ) -> None:
        """A page `has_strayed` if it ended at an address that its route does not predict."""
        read = page.reading.extraction
        if not (read and page.reading.fingerprint) or page.response.calls is None:
            return
        if page.response.partial:
            self.learner.reason = f"its pages do not come whole ({page.response.stop_reason})"
            return
        if read.doubts():  # which pass as the selectors' contexts are confirmed
            self.learner.reason = "its values are in doubt"
            return
        fault = STRAYS if has_strayed else _fault_of(page, read)
        records = [] if fault else [*map(values_of, read.records_as_read)]
        if records:
            self._likenesses[_filled(records)] = _as_from_a_call(read), page.reading.fingerprint
            if len(self.proofs) < PROOFS:
                self.proofs.append(page.reading.content)
        links = frozenset(page.links.urls)
        rendered = RenderedPage(
            entry.url,
            page.response.calls,
            records,
            links,
            links & new_links,
            self._has_served,
            fault,
        )
        async with self._learning:
            await anyio.to_thread.run_sync(self.learner.add, rendered)

    def note_refusal(self, reason: str | None) -> None:
        self._refusals, self._last_refusal = self._refusals + 1, reason
        if self._refusals >= MAX_REFUSALS_IN_A_ROW:
            self.learner.give_up(f"page after page needed the browser, the last since {reason}")

    def completed(self, page: FetchedPage, traits: tuple[str, ...]) -> FetchedPage:
        """With the template and the verdicts of a rendered page that had the same fields."""
        if page.ok and page.response.tier == "browser":
            self.note_refusal("the site does not take the browser's credentials for a call")
        if page.response.tier != "api" or not page.ok:
            return page
        if (like := self._likenesses.get(_filled(page.records))) is None:
            reason = "no rendered page had just these fields"
            return FetchedPage(page.url, "needs_browser", reason, Response(tier="api"))
        self._refusals, self._has_served = 0, True
        read, fingerprint = like
        about = {name: it for name, it in read.records[0].items() if name.startswith("_")}
        records = [record | about | {"_url": page.url} for record in page.records]
        extraction = read.with_records(records, records, rows=(RowMark(),) * len(records))
        return page.with_reading(
            extraction=extraction,
            screens=(Screen(extraction),),
            fingerprint=fingerprint,
            inventory=Inventory(),
            traits=traits,
        )


class RecipeBook:
    def __init__(self) -> None:
        self._routes: dict[str, RouteCalls] = {}
        self._corrections = 0

    def calls_for(self, url: str, corrections: int) -> RouteCalls | None:
        """What was learnt from records that have since proved wrong is forgotten."""
        if corrections > self._corrections:
            self._routes, self._corrections = {}, corrections
        name = siblings_of(url)
        if name not in self._routes and len(self._routes) < MAX_ROUTES:
            self._routes[name] = RouteCalls(f"{name} {corrections}")
        return self._routes.get(name)


def _fault_of(page: FetchedPage, read: Extraction) -> str | None:
    """Why its records teach nothing."""
    if len(page.reading.screens) > 1 or page.links.has_next:
        return "a button pages through more of it"
    if read.errors:
        return "its records break the contract"
    return None if read.records else "its pages give no record"


def _filled(records: list[dict[str, Any]]) -> frozenset[str]:
    leaves = (keys for record in records for keys, _ in leaves_of(values_of(record)))
    return frozenset(".".join(it for it in keys if isinstance(it, str)) for keys in leaves)


def _as_from_a_call(read: Extraction) -> Extraction:
    fields = {
        name: it.model_copy(update={"reason": FROM_A_CALL}) if it.selector else it
        for name, it in read.fields.items()
    }
    first = read.records[:1]
    return read.with_records(first, first, fields=fields, heals=(), warnings=(), redacted=())
