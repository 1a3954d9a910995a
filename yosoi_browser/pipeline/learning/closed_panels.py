"""A wanted field that a page does not show may be behind a tab or a disclosure."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import anyio.to_thread

from yosoi_browser.browser.exploring.words import CHANGE
from yosoi_browser.errors import BrowserCrashedError, CaptureError
from yosoi_browser.extraction.verification import Outcome
from yosoi_browser.net.request import Request
from yosoi_browser.net.routes import Section, bare_letters, section_of
from yosoi_browser.net.steps import Step
from yosoi_browser.page.elements.clipped import label_that_unclips, unclipping_labels
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.learning.lesson import Lesson
from yosoi_browser.pipeline.serving.audit import BEHIND
from yosoi_browser.pipeline.serving.cached import CachedSelectors
from yosoi_browser.redaction.logs import get_logger

if TYPE_CHECKING:
    from yosoi_browser.browser.tab import Tab

logger = get_logger(__name__)

MAX_TRIED_ON_A_PAGE = 8
PAGES_TO_GIVE_UP = 2
MAX_FUTILE_IN_A_SECTION = 24
MAX_SECTIONS = 2000


class PanelSearch:
    """For one run. It only finds out what to open; the page is then learnt from like any other."""

    def __init__(self) -> None:
        self._labels: dict[Section, dict[str, str]] = defaultdict(dict)
        self._futile: dict[Section, Counter[str]] = defaultdict(Counter)
        self._turn = anyio.CapacityLimiter(1)

    def ready(self, cached: CachedSelectors, page: PageCapture) -> bool:
        """A field that is known to be behind a control is not waited for."""
        return cached.ready(page) or bool(self._known_labels(cached, page))

    async def reveal(
        self,
        cached: CachedSelectors,
        examples: Mapping[str, Any] | None,
        request: Request,
        tab: "Tab",
        page: PageCapture,
    ) -> PageCapture:
        """`page`, which `tab` is showing; or that page with the panels open that have fields."""
        if page.ok and page.source.derived(unclipping_labels):
            page = await self._unclip(cached, examples or {}, request, tab, page)
        if any(step.action == "unfold" for step in request.steps):
            return page  # what else could be opened belongs to other rows
        if not page.ok or not (examples or await self._run(_unserved, cached, page)):
            return page
        if len(self._futile) > MAX_SECTIONS:
            self._futile.clear()
        try:
            known = self._known_labels(cached, page)
            labels = await tab.closed_panels()
            unclipped = dict(page.opened)
            opened = {name: label for name, label in known.items() if label in labels}
            for step in (steps := page.marked(opened=tuple(opened.items())).opening_steps):
                page = await tab.act(step, ready=cached.ready if step == steps[-1] else None)
            opened |= unclipped
            page = page.marked(opened=tuple(opened.items()))
            others = [label for label in labels if label not in opened.values()]
            return await self._search(cached, examples or {}, request, tab, page, others)
        except BrowserCrashedError:
            raise
        except CaptureError as error:
            logger.debug("opening a panel failed: %s", error)
            return page

    async def _unclip(
        self,
        cached: CachedSelectors,
        examples: Mapping[str, Any],
        request: Request,
        tab: "Tab",
        page: PageCapture,
    ) -> PageCapture:
        """Press the "Read more" of the texts that fields read."""
        labels = await self._run(_labels_that_unclip, cached, page, examples)
        whole = page
        for step in page.marked(opened=tuple(labels.items())).opening_steps:
            try:
                whole = await tab.act(step)
            except BrowserCrashedError:
                raise
            except CaptureError as error:
                logger.debug("pressing %r failed: %s", step.target, error)
                return page.marked(partial=True)
            if not whole.ok or whole.source.url != page.source.url:  # the button was a link
                return await tab.load(request) if request.is_plain else page
        return whole.marked(opened=tuple(labels.items()))

    def _known_labels(self, cached: CachedSelectors, page: PageCapture) -> dict[str, str]:
        snapshots = cached.choice(page).verification.selector_set.snapshots
        stored = {name: (it.model_extra or {}).get(BEHIND) for name, it in snapshots.items()}
        of_the_run = self._labels.get(section_of(page.url), {})
        labels = {
            name: of_the_run.get(name) or stored.get(name) for name in _unserved(cached, page)
        }
        return {name: label for name, label in labels.items() if isinstance(label, str)}

    async def _search(
        self,
        cached: CachedSelectors,
        examples: Mapping[str, Any],
        request: Request,
        tab: "Tab",
        page: PageCapture,
        labels: list[str],
    ) -> PageCapture:
        section, opened = section_of(page.url), dict(page.opened)
        futile = self._futile[section]
        sought = [name for name in {*_unserved(cached, page), *examples} if name not in opened]
        labels = [it for it in labels if futile[it] < PAGES_TO_GIVE_UP and not CHANGE.match(it)]
        if not (sought and labels) or futile.total() >= MAX_FUTILE_IN_A_SECTION:
            return page
        # Discovery could take the tab "Reviews" itself for the field `reviews`.
        named = {name: it for it in labels for name in sought if _is_named_by(it, name)}
        lacking = {*sought} - (await self._run(_findable, cached, page, examples) - named.keys())
        best, has_strayed, is_clean = page, False, True
        for label in sorted(labels, key=lambda it: it not in named.values())[:MAX_TRIED_ON_A_PAGE]:
            if not lacking:
                futile[label] += not opened
                continue
            after = await tab.act(Step("open", label))
            found = await self._run(_findable, cached, after, examples) if after.ok else set()
            gained = {name for name in lacking & found if named.get(name, label) == label}
            futile[label] += not gained
            if gained:
                logger.info("%s: %s is behind %r", page.url, ", ".join(sorted(gained)), label)
                opened |= dict.fromkeys(sorted(gained), label)
                best, lacking, is_clean = after, lacking - gained, not has_strayed
            has_strayed |= not gained
        self._labels[section] |= opened
        best = best.marked(opened=tuple(opened.items()))
        if not is_clean and request.is_plain:  # so that it is the page that later runs will see
            again = await tab.load(replace(request, steps=best.opening_steps))
            return again.marked(opened=best.opened)
        return best

    async def _run(self, work: Any, *arguments: object) -> Any:
        return await anyio.to_thread.run_sync(work, *arguments, limiter=self._turn)


def _unserved(cached: CachedSelectors, page: PageCapture) -> list[str]:
    checks = cached.choice(page).verification.checks.items()
    return [name for name, it in checks if not it.served or Outcome.PENDING in it.outcomes]


def _findable(cached: CachedSelectors, page: PageCapture, examples: Mapping[str, Any]) -> set[str]:
    checks = Lesson(cached, [page], examples=examples).run().verification(page).checks
    return {name for name, check in checks.items() if check.served}


def _labels_that_unclip(
    cached: CachedSelectors, page: PageCapture, examples: Mapping[str, Any]
) -> dict[str, str]:
    """By field. An example may be of a whole text, which the page does not have yet."""
    verification = cached.choice(page).verification
    if verification.is_pending:
        verification = Lesson(cached, [page]).run().verification(page)
    labels = {}
    for name, check in verification.checks.items():
        readings = () if check.field.is_root else check.readings.values()
        elements = (match.element for one in readings for match in one.matches)
        found = (label_that_unclips(element) for element in elements if element is not None)
        if name in examples and not check.served:
            found = (label for label in page.source.derived(unclipping_labels))
        if label := next(filter(None, found), None):
            labels[name] = label
    return labels


def _is_named_by(label: str, field: str) -> bool:
    name = bare_letters(field.partition(".")[0]).removesuffix("s")
    return name == bare_letters(label).removesuffix("s")
