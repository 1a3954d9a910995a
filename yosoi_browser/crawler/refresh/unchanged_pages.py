"""Pages that need no loading, since the server says that nothing they were made of has changed.

A page's own "not modified" says nothing of the data that its scripts fetch. So the page, its
frames, its scripts and every one of its calls have to give that answer.
"""

import json
import zlib
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ValidationError

from yosoi_browser.crawler.fetched import FetchedPage, Links, Reading, Response
from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.jobs import PageJob
from yosoi_browser.crawler.loaders.revalidation import NOT_MODIFIED
from yosoi_browser.crawler.policy.page_loads import PageLoads
from yosoi_browser.crawler.politeness.robots import RobotsRules
from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.crawler.storage.history import store_history
from yosoi_browser.crawler.storage.kept_pages import packed_data
from yosoi_browser.crawler.storage.keys import key_of
from yosoi_browser.crawler.storage.markdown_files import MARKDOWN
from yosoi_browser.crawler.storage.packing import unpacked_fingerprint, unpacked_inventory
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.net.urls import canonical_url, origin_of
from yosoi_browser.net.validators import Validator
from yosoi_browser.pipeline.config import Config
from yosoi_browser.pipeline.serving.cached import CachedSelectors

OF_THE_RESPONSE = (
    "final_url",
    "landed_at",
    "true_address",
    "status",
    "tier",
    "stop_reason",
    "offers_sign_out",
)
OF_THE_READING = ("content", "own_content", "markdown", "markdown_notes")


class _ReusablePage(BaseModel):
    """Stored in crawl.db, so its fields keep their names."""

    settings: str
    validators: tuple[Validator, ...]
    plain: dict[str, Any]
    endpoints: tuple[str, ...] | None
    links: tuple[str, ...]
    unsafe_links: frozenset[str]
    extraction: Extraction | None

    @classmethod
    def of(cls, page: FetchedPage, settings: str) -> "_ReusablePage":
        plain = {name: getattr(page.response, name) for name in OF_THE_RESPONSE}
        plain |= {name: getattr(page.reading, name) for name in OF_THE_READING}
        plain |= {"redacted_links": page.links.redacted, "unfollowed": page.links.unfollowed}
        return cls.model_construct(
            settings=settings,
            validators=page.response.validators,
            plain=plain | {"url": page.url},
            endpoints=page.response.endpoints,
            links=page.links.urls,
            unsafe_links=page.links.unsafe,
            extraction=page.reading.extraction,
        )

    def page(self) -> FetchedPage:
        plain = self.plain
        response = Response(
            validators=self.validators,
            endpoints=self.endpoints,
            **{name: plain[name] for name in OF_THE_RESPONSE if name in plain},
        )
        reading = Reading(
            extraction=self.extraction and self.extraction.model_copy(update={"heals": ()}),
            **{name: plain[name] for name in OF_THE_READING if name in plain},
        )
        links = Links(self.links, plain["redacted_links"], self.unsafe_links, plain["unfollowed"])
        return FetchedPage(plain["url"], response=response, reading=reading, links=links)


class UnchangedPages:
    """Every crawl stores what a refresh needs. One that has an `old` crawl uses it."""

    def __init__(self, loads: PageLoads, config: Config, old: CrawlDatabase | None) -> None:
        self._loads, options, browser = loads, loads.state.options, config.browser
        wants_evidence = options.record or options.keep_captures or config.replay or browser.hook
        # A server may call a page not modified that it now shows otherwise to this visitor.
        is_known = browser.headers or browser.storage_state or browser.login
        self._old = None if wants_evidence or is_known else old
        shown = (
            browser.scroll,
            browser.wait_for,
            browser.user_agent,
            browser.locale,
            browser.viewport,
            *(["known"] if is_known else []),
            *([origin_of(browser.proxy)] if browser.proxy else []),
        )
        markdown = MARKDOWN in options.formats and ("whole" if options.whole_page else "main")
        written = browser.keep, config.audit, markdown
        settings = [*shown, *written, bool(options.next_clicks), *options.records_at]
        self._settings = key_of(json.dumps(settings)).hex()

    def store(self, entry: Entry, page: FetchedPage) -> None:
        """Call it inside the page's transaction."""
        if page.ok and page.reading.inventory:
            reusable = self._packed(entry, page) if _is_reusable(entry, page) else None
            store_history(
                self._loads.state.database, entry.id, page.url, page.reading.inventory, reusable
            )

    async def reused(self, entry: Entry, rules: RobotsRules) -> FetchedPage | None:
        row = (
            self._old
            and self._old.execute(
                "SELECT reusable, inventories.data, fingerprints.data, image, urls.id"
                " FROM urls JOIN pages USING (id) JOIN page_history ON page_history.page = urls.id"
                " JOIN inventories ON inventories.key = inventory"
                " JOIN fingerprints ON fingerprints.id = fingerprint"
                " LEFT JOIN thumbnails ON thumbnails.page = urls.id"
                " WHERE urls.key = ? AND reusable IS NOT NULL",
                (key_of(entry.key),),
            ).fetchone()
        )
        if not (row and self._old) or self._loads.examples:
            return None
        packed = row[0] or self._old.private.get(_private_name(entry)) or b""
        try:
            stored = _ReusablePage.model_validate_json(zlib.decompress(packed))
        except (ValidationError, zlib.error):
            return None
        if stored.settings != self._settings_for(entry, stored.extraction):
            return None
        job = PageJob(entry.request, "revalidation", robots=rules, validators=stored.validators)
        if (await self._loads.polite_fetcher.fetch(job)).response.status != NOT_MODIFIED:
            return None
        self._loads.state.summary.unchanged += 1
        kept = packed_data(self._old, row[4]) if self._loads.state.options.keep_pages else None
        return (
            stored.page()
            .with_response(packed=kept)
            .with_reading(
                inventory=unpacked_inventory(row[1]),
                fingerprint=unpacked_fingerprint(row[2]),
                thumbnail=row[3],
                corrections=self._loads.extractor.corrections,
            )
        )

    def _settings_for(self, entry: Entry, read: Extraction | None) -> str:
        """All that decides what is read from a page. A selector may have been corrected since."""
        cached = self._loads.extractor.selectors_for(entry.url)
        selectors = _digest_of(cached, read.selector_set if read and read.records else None)
        return f"{self._settings} {selectors} {self._loads.follows_links(entry)}"

    def _packed(self, entry: Entry, page: FetchedPage) -> bytes:
        """Empty if it holds a secret, and so is in the private store."""
        stored = _ReusablePage.of(page, self._settings_for(entry, page.reading.extraction))
        left_out = {"extraction": {"fields": {"__all__": {"attempts", "candidates"}}}}
        packed = zlib.compress(stored.model_dump_json(exclude=left_out).encode(), 1)
        response, state = page.response, self._loads.state
        asked = " ".join(validator.url for validator in response.validators)
        is_redacted = page.links.redacted or response.landed_at != response.final_url
        if is_redacted or state.redactor.url(asked) != asked:
            state.database.private.put(_private_name(entry), packed)
            return b""
        return packed


def _private_name(entry: Entry) -> str:
    return f"page {key_of(entry.key).hex()}"


@lru_cache(maxsize=16)
def _digest_of(cached: CachedSelectors | None, only: str | None) -> str:
    selectors = [
        (name, [*map(str, snapshot.entries)])
        for found in (cached.sets if cached else ())
        for name, snapshot in sorted(found.snapshots.items())
        if not found.superseded and only in (None, found.id)
    ]
    return key_of(json.dumps(sorted(selectors))).hex()


def _is_reusable(entry: Entry, page: FetchedPage) -> bool:
    """Only a whole page at its own address, read without a fault or a doubt."""
    read = page.reading.extraction
    is_in_doubt = read and read.fits and (read.errors or read.redacted or read.doubts())
    return bool(
        page.response.validators
        and entry.request.is_plain
        and canonical_url(page.response.validators[0].url)
        == canonical_url(entry.url.partition("#")[0])
        and len(page.reading.screens) <= 1
        and not (page.response.partial or page.links.has_next or is_in_doubt)
    )
