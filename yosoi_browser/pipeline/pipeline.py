"""The public front of the whole flow, from a URL or a captured page to records."""

from collections import Counter
from collections.abc import AsyncIterator, Mapping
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
from yosoi_browser.net.failed_calls import LONGEST_PAUSE
from yosoi_browser.net.request import Request
from yosoi_browser.net.urls import parse_url
from yosoi_browser.outcomes import PageOutcome
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.config import Config
from yosoi_browser.pipeline.learning.closed_panels import PanelSearch
from yosoi_browser.pipeline.learning.learner import Learner
from yosoi_browser.pipeline.page_signature import PageSignature
from yosoi_browser.pipeline.retries import DEFAULT_RETRIES, Try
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
        *,
        redactor: Redactor | None = None,
    ) -> None:
        if not isinstance(config, Config | None):
            raise InputError(
                "a pipeline's first argument is a Config; write Pipeline(contract=...)"
            )
        self.config = config or Config()
        self.contract, self.force = contract, force
        self.redactor = redactor or Redactor(keep=self.config.browser.keep)
        """The run's, which knows its secrets. Whatever else takes part in the run is given it."""
        self.state = StateFolder(self.config.state_dir)
        self.counts: Counter[str] = Counter()
        """This run's share of `stats.json`."""
        self._counts_saved: Counter[str] = Counter()
        self._browser: Browser | None = None
        self.wrong_pages = WrongPages()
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

            adviser = ModelAdviser(
                contract, self.config.model, 2 * self.config.browser.timeout, self.counts
            )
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
            self._browser = Browser(self.config.browser, tap=tap, redactor=self.redactor)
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

    def _is_ready(self, page: PageCapture) -> bool:
        """Whether the page has the required fields that selectors are known for."""
        return self._learner is None or self._panels.ready(self.cached(page.final_url), page)

    async def capture(self, url: str | Request, **how: Any) -> PageCapture:
        """`Browser.capture`, which also waits briefly for the contract's required fields.

        After a failure that may pass it tries again, as a crawl does, and it keeps Retry-After.
        """
        # A tap holds the traffic of one load.
        usual = 0 if how.get("tap") or self.config.replay else DEFAULT_RETRIES
        retries = 0
        while True:
            try:
                page = await self._capture_once(url, **how)
            except CaptureError as error:
                tried = Try(error.reason)
                if retries >= tried.retries(usual):
                    raise
            else:
                tried = Try.of(page)
                if retries >= tried.retries(usual) or tried.pause(retries) > LONGEST_PAUSE:
                    return page
            await anyio.sleep(tried.pause(retries))
            retries += 1

    async def _capture_once(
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
            how.setdefault("ready", self._is_ready)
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
            shown = page if page.is_redacted else page.redacted(self.redactor)
            self.state.keep_html(shown.final_url, page_digest(page.source.url), shown.html)

    async def read(
        self, page: PageCapture, examples: Mapping[str, Any] | None = None
    ) -> tuple[PageCapture, Extraction]:
        """`extract`, and the page with the outcome that this pipeline's earlier pages imply."""
        if self._learner is None or not page.ok:
            return page, await self.extract(page, examples)
        signature = PageSignature.of(page)
        self.wrong_pages.note_seen(signature)
        if not examples:
            known = await anyio.to_thread.run_sync(self.cached(page.final_url).verify, page)
            page = page.marked(outcome=await self.outcome_of(signature, known, page))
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
        if not page.ok:
            raise CaptureError(f"{page.url}: {extraction.reason}", page.outcome)
        raise_for_missing_example(extraction)
        for line in (*extraction.heals, *extraction.doubts(), *extraction.warnings):
            logger.warning("%s: %s", page.url, line)
        for record in extraction.records:
            yield record
        if not extraction.records:
            logger.warning("%s: no record: %s", page.url, extraction.reason)
        self.raise_for_lost_record(page.url, extraction)

    def raise_for_lost_record(self, url: str, extraction: Extraction) -> None:
        """If a record was dropped, or there is none although a field is required."""
        if self.contract and extraction.rejected:
            raise_if_invalid(
                self.contract, extraction.rejected[0], f"{url}: {extraction.errors[0]}"
            )
        if self.contract and not extraction.records and extraction.unread_fields():
            fields = self.contract.field_specs()
            if required := [field.name for field in fields if field.required and not field.is_root]:
                message = f"{url}: no record with {', '.join(required)}: {extraction.reason}"
                optional = {field.name: None for field in fields if not field.required}
                raise_if_invalid(self.contract, optional, message)


def raise_for_missing_example(extraction: Extraction) -> None:
    for name in extraction.missing_examples:
        raise ExampleNotFoundError(f"example {name}: {extraction.fields[name].reason}")
