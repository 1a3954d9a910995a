"""Telling a wrong page, in any language, by what the run has seen at other URLs of its route.

A redesign also changes the template, but its pages differ from each other and still have the
fields. A stand-in is the same everywhere, or has lost them.
"""

from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

import anyio.to_thread

from yosoi_browser.extraction.results import Extraction
from yosoi_browser.net.failed_calls import DENIALS, THROTTLES, throttled_call
from yosoi_browser.outcomes import PageOutcome
from yosoi_browser.pipeline.page_signature import PageSignature
from yosoi_browser.pipeline.serving.cached import CachedSelectors
from yosoi_browser.pipeline.serving.known_routes import is_familiar

Value = TypeVar("Value")

MAX_ROUTES = 500
PAGES_LEARNT_FROM = 20
MAX_NOTICES = 50
MANY_MARKS = 5


@dataclass
class _RouteHistory:
    pages: int = 0
    """Of those that gave records. The next five describe them."""
    marks: Counter[str] = field(default_factory=Counter)
    fields: Counter[str] = field(default_factory=Counter)
    headline_places: set[str] = field(default_factory=set)
    length: int = 0
    harmless_calls: set[str] = field(default_factory=set)
    brief_pages: dict[str, PageSignature] = field(default_factory=dict)
    """By item, the latest that might be notices."""

    def usual(self, counts: Counter[str]) -> set[str]:
        return {name for name, count in counts.items() if 2 * count > self.pages}

    def is_another_template(self, page: PageSignature) -> bool:
        usual = self.usual(self.marks)
        lost = len(usual - page.marks)
        has_shrunk = 2 * page.length * self.pages < self.length
        if lost > len(usual) / 2:
            return True
        # An item that is sold out has shrunk too, but its headline stands where the others' do.
        is_in_place = bool(page.headline_place) and page.headline_place in self.headline_places
        return lost >= MANY_MARKS and has_shrunk and not is_in_place

    def others_like(self, page: PageSignature) -> list[PageSignature]:
        others = self.brief_pages.values()
        return [it for it in others if it.item != page.item and it.marks == page.marks]


class WrongPages:
    def __init__(self) -> None:
        self._routes: dict[str, _RouteHistory] = {}

    def note_seen(self, page: PageSignature) -> None:
        if page.brief_text and not page.went_home:
            _put(self._history(page).brief_pages, page.item, page, MAX_NOTICES)

    def note_read(self, page: PageSignature, extraction: Extraction) -> None:
        history = self._history(page)
        if extraction.records and history.pages < PAGES_LEARNT_FROM and not page.went_home:
            history.pages += 1
            history.length += page.length
            history.marks.update(page.marks)
            history.headline_places.add(page.headline_place)
            history.fields.update(_filled(extraction))
            history.harmless_calls.update(call.route for call in page.failed_calls)

    def awaits_others(
        self, page: PageSignature, cached: CachedSelectors, known: Extraction
    ) -> bool:
        """Whether the page may be a notice, and no other page has yet shown what it is."""
        return self._is_suspect(page, cached, known) and not self._history(page).others_like(page)

    async def outcome_of(
        self,
        page: PageSignature,
        cached: CachedSelectors,
        known: Extraction,
        findable: Callable[[], set[str]] | None,
    ) -> PageOutcome:
        """`known` is what today's selectors give. `findable` tries discovery, and keeps nothing."""
        history, filled = self._history(page), _filled(known)

        async def find() -> set[str]:
            return await anyio.to_thread.run_sync(findable) if findable else filled

        if page.went_home and self._differs(page, cached, known):
            return "sent_home"
        if page.failed_calls and (outcome := await self._blame_on_calls(page, cached, known, find)):
            return outcome
        if not self._is_suspect(page, cached, known):
            return "ok"
        if any(other.brief_text == page.brief_text for other in history.others_like(page)):
            return "stand_in"
        # Every page has a headline, so to find one field is to find nothing.
        has_lost_its_fields = len(history.usual(history.fields)) > 1 and len(await find()) <= 1
        return "stand_in" if has_lost_its_fields and not history.others_like(page) else "ok"

    async def _blame_on_calls(
        self,
        page: PageSignature,
        cached: CachedSelectors,
        known: Extraction,
        find: Callable[[], Awaitable[set[str]]],
    ) -> PageOutcome | None:
        history, specs = self._history(page), cached.contract.field_specs()
        calls = [
            call
            for call in page.failed_calls
            if call.route not in history.harmless_calls or call.status in THROTTLES
        ]
        if not calls:
            return None
        is_denied = all(call.status in DENIALS for call in calls)
        outcome: PageOutcome = "session_expired" if is_denied else "call_failed"
        if throttled_call(calls):
            if _is_a_list(cached):
                return outcome  # nothing shows how many rows are missing
            wanted = history.usual(history.fields) or set(cached.contract.model_fields)
        elif history.pages or _is_learnt(page, cached):
            wanted = history.usual(history.fields) or {it.name for it in specs if it.required}
        else:
            return None
        if page.brief_text and history.pages and history.is_another_template(page):
            return outcome
        wanted &= set(cached.contract.model_fields) - {it.name for it in specs if it.is_root}
        return None if wanted <= _filled(known) or wanted <= await find() else outcome

    def _is_suspect(self, page: PageSignature, cached: CachedSelectors, known: Extraction) -> bool:
        # A list may well be empty, and all empty lists are alike.
        return (
            bool(page.brief_text) and not _is_a_list(cached) and self._differs(page, cached, known)
        )

    def _differs(self, page: PageSignature, cached: CachedSelectors, known: Extraction) -> bool:
        """Whether the route is known, from this run or an earlier one, for other pages."""
        history = self._history(page)
        if history.pages:
            return history.is_another_template(page)
        is_complete = len(_filled(known)) >= len(cached.contract.model_fields)
        return page.route is not None and not is_complete and _is_learnt(page, cached)

    def _history(self, page: PageSignature) -> _RouteHistory:
        if page.route is None:
            return _RouteHistory()
        if page.route not in self._routes:
            _put(self._routes, page.route, _RouteHistory(), MAX_ROUTES)
        return self._routes[page.route]


def _filled(extraction: Extraction) -> set[str]:
    return {
        name
        for record in extraction.records
        for name, value in record.items()
        if value not in (None, []) and not name.startswith("_")
    }


def _is_a_list(cached: CachedSelectors) -> bool:
    return any(spec.is_root for spec in cached.contract.field_specs())


def _is_learnt(page: PageSignature, cached: CachedSelectors) -> bool:
    sets = cached.owner.usable(cached.sets, page.url)
    return any(known.routes and is_familiar(known, page.url) for known in sets)


def _put(entries: dict[str, Value], key: str, value: Value, most: int) -> None:
    entries[key] = value
    if len(entries) > most:
        del entries[next(iter(entries))]
