"""The public front of the whole flow, from a URL or a captured page to records."""

from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AsyncExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import anyio.to_thread

from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.following import refuse_following
from yosoi_browser.errors import CaptureError, ExampleNotFoundError, InputError
from yosoi_browser.extraction.examples import checked_examples
from yosoi_browser.extraction.records import raise_if_invalid
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.net.request import Request
from yosoi_browser.net.urls import parse_url
from yosoi_browser.outcomes import PageOutcome
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.config import Config
from yosoi_browser.pipeline.host_pauses import HostPauses
from yosoi_browser.pipeline.learning.closed_panels import PanelSearch
from yosoi_browser.pipeline.learning.learner import Learner
from yosoi_browser.pipeline.page_signature import PageSignature
from yosoi_browser.pipeline.serving.cached import CachedSelectors
from yosoi_browser.pipeline.serving.known_routes import page_digest
from yosoi_browser.pipeline.serving.page_result import unusable
from yosoi_browser.pipeline.wrong_pages import WrongPages
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.redaction.redactor import Redactor
from yosoi_browser.store.folder import StateFolder

if TYPE_CHECKING:
    from yosoi_browser.browser import Browser

logger = get_logger(__name__)


class Pipeline:
    """Captures pages and extracts a contract's records, with one browser and one selector cache.

    Use it with `async with`. The browser starts when the first URL is loaded. With `force`, the
    selectors discovered earlier for this contract are discarded on each domain that it meets.
    """

    def __init__(
        self,
        config: Config | None = None,
        contract: type[Contract] | None = None,
        force: bool = False,
    ) -> None:
        if not isinstance(config, Config | None):
            raise InputError(
                "a pipeline's first argument is a Config; write Pipeline(contract=...)"
            )
        self.config = config or Config()
        self.contract, self.force = contract, force
        self.state = StateFolder(self.config.state_dir)
        self.counts: Counter[str] = Counter()
        """This run's share of `stats.json`."""
        self._counts_saved: Counter[str] = Counter()
        self._browser: Browser | None = None
        self.wrong_pages = WrongPages()
        self._pauses = HostPauses(lambda: self.browser.concurrency)
        self._panels = PanelSearch()
        self._exits = AsyncExitStack()
        self._learner = None if contract is None else self._learner_for(contract, force)

    def _learner_for(self, contract: type[Contract], force: bool) -> Learner:
        if not (isinstance(contract, type) and issubclass(contract, Contract)):
            raise InputError(f"the contract must be a subclass of Contract, not {contract!r}")
        if not contract.model_fields:
            raise InputError(f"contract {contract.__name__} has no field; annotate at least one")
        refuse_following(contract)
        adviser = None
        if self.config.model:
            from yosoi_browser.llm.adviser import ModelAdviser

            adviser = ModelAdviser(self.config.model, 2 * self.config.browser.timeout, self.counts)
        how: dict[str, Any] = {"trust": self.config.trust, "audit": self.config.audit}
        return Learner(contract, self.state, self.counts, force=force, adviser=adviser, **how)

    async def __aenter__(self) -> Self:
        self.state.create()
        self.state.read_stats()  # a broken file should stop the run now, not when it is over
        return self

    async def __aexit__(self, *error: Any) -> None:
        try:
            self._browser = None
            await self._exits.aclose()
        finally:
            self.state.add_stats(self.counts - self._counts_saved)
            self._counts_saved = self.counts.copy()

    @property
    def browser(self) -> "Browser":
        if self._browser is None:
            from yosoi_browser.browser import Browser

            tap = None
            if self.config.replay:
                from yosoi_browser.replay import open_replay

                tap = open_replay(self.config.replay)
            self._browser = Browser(self.config.browser, tap=tap)
            self._exits.push_async_exit(self._browser)
        return self._browser

    @property
    def learner(self) -> Learner:
        if self._learner is None:
            raise InputError("this pipeline has no contract; pass contract=")
        return self._learner

    def cached(self, url: str) -> CachedSelectors:
        """What is known about `url`'s domain right now, as a value that does no I/O."""
        return self.learner.cached(url)

    def ready(self, page: PageCapture) -> bool:
        """Whether the page has the required fields that selectors are known for."""
        return self._learner is None or self._panels.ready(self.cached(page.final_url), page)

    async def capture(self, url: str | Request, **how: Any) -> PageCapture:
        """`Browser.capture`, which also waits briefly for the contract's required fields.

        It honours Retry-After, and loads a page again that was cut short.
        """
        attempt = partial(self.capture_once, url, **how)
        # A tap holds the traffic of one load.
        return await (attempt() if how.get("tap") else self.retrying(url, attempt))

    async def retrying(
        self, url: str | Request, attempt: Callable[[], Awaitable[PageCapture]]
    ) -> PageCapture:
        if self.config.replay:
            return await attempt()
        return await self._pauses.load(Request.of(url).url, attempt)

    async def capture_once(
        self, url: str | Request, examples: Mapping[str, Any] | None = None, **how: Any
    ) -> PageCapture:
        if self._learner:
            request = self.config.browser.request_of(url)
            cached = self.cached(request.url)  # a broken cache is reported before a page loads
            given = checked_examples(cached.owner.fields, examples)
            how.setdefault(
                "then",
                lambda tab, page: self._panels.reveal(
                    self.cached(page.final_url), given, request, tab, page
                ),
            )
            how.setdefault("ready", self.ready)
        return await self.browser.capture(url, **how)

    async def extract(
        self, page: PageCapture, examples: Mapping[str, Any] | None = None
    ) -> Extraction:
        """The page's records, with selectors discovered or healed as needed. No browser starts.

        `examples` gives values that fields have on this page.
        """
        if not self.state.selectors.is_dir():
            self.state.create()
        self.keep_for_debugging(page)
        refusal = unusable(page, self.contract)
        if refusal or self._learner is None or self.contract is None:
            return refusal or Extraction()
        given = checked_examples(self.contract.field_specs(), examples)
        extraction = await anyio.to_thread.run_sync(self._learner.extract, page, given)
        self.count(extraction)
        return extraction

    def keep_for_debugging(self, page: PageCapture) -> None:
        if self.config.debug:
            shown = page if page.is_redacted else page.redacted(Redactor())
            self.state.keep_html(shown.final_url, page_digest(page.source.url), shown.html)

    async def judged(self, page: PageCapture) -> PageCapture:
        """The page with the outcome that the run's other pages imply."""
        signature = PageSignature.of(page)
        self.wrong_pages.note_seen(signature)
        known = await anyio.to_thread.run_sync(self.cached(page.final_url).verify, page)
        return page.marked(outcome=await self.outcome_of(signature, known, page))

    async def read(
        self,
        page: PageCapture,
        examples: Mapping[str, Any] | None = None,
        from_batch: Extraction | None = None,
    ) -> tuple[PageCapture, Extraction]:
        """`judged`, then `extract`, unless a batch of its template has given `from_batch`."""
        if self._learner is None or not page.ok:
            return page, await self.extract(page, examples)
        signature = PageSignature.of(page)
        self.wrong_pages.note_seen(signature)
        page = page if examples else await self.judged(page)
        if from_batch and page.ok:
            self.keep_for_debugging(page)
            self.count(extraction := from_batch)
        else:
            extraction = await self.extract(page, examples)
        self.wrong_pages.note_read(signature, extraction)
        return page, extraction

    async def outcome_of(
        self, signature: PageSignature, known: Extraction, page: PageCapture | None
    ) -> PageOutcome:
        """`known` is what the cached selectors give. With `page`, discovery may be tried on it."""
        findable = partial(self._learner.findable, page) if self._learner and page else None
        cached = self.cached(signature.url)
        return await self.wrong_pages.outcome_of(signature, cached, known, findable)

    def count(self, extraction: Extraction) -> None:
        """Add a page's cache hits to the statistics. `extract` does it for its own pages."""
        origins = [result.origin for result in extraction.fields.values()]
        self.counts["cache_hits"] += origins.count("cache") + origins.count("override")

    async def scrape(
        self, url: str, examples: Mapping[str, Any] | None = None
    ) -> AsyncIterator[dict[str, Any]]:
        """Load `url` and yield its records.

        After the valid ones, a record that lacks a required field raises `InvalidRecordError`.
        """
        self.cached(parse_url(url))
        page, extraction = await self.read(await self.capture(url, examples=examples), examples)
        raise_for_failed_page(page, extraction)
        raise_for_missing_example(extraction)
        for line in (*extraction.heals, *extraction.doubts(), *extraction.warnings):
            logger.warning("%s: %s", page.url, line)
        for record in extraction.records:
            yield record
        if not extraction.records:
            logger.warning("%s: no record: %s", page.url, extraction.reason)
        self.raise_for_lost_record(page, extraction)

    def raise_for_lost_record(self, page: PageCapture, extraction: Extraction) -> None:
        """If a record was dropped, or there is none although a field is required."""
        if self.contract and extraction.rejected:
            raise_if_invalid(
                self.contract, extraction.rejected[0], f"{page.url}: {extraction.errors[0]}"
            )
        if self.contract and not extraction.records:
            fields = self.contract.field_specs()
            if required := [field.name for field in fields if field.required and not field.is_root]:
                message = f"{page.url}: no record with {', '.join(required)}: {extraction.reason}"
                optional = {field.name: None for field in fields if not field.required}
                raise_if_invalid(self.contract, optional, message)


def raise_for_failed_page(page: PageCapture, extraction: Extraction) -> None:
    if not page.ok:
        raise CaptureError(f"{page.url}: {extraction.reason}", page.outcome)


def raise_for_missing_example(extraction: Extraction) -> None:
    for name in extraction.missing_examples:
        raise ExampleNotFoundError(f"example {name}: {extraction.fields[name].reason}")
