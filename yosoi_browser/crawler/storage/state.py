"""The parts of a crawl that live in its database, opened together and made ready to go on."""

import json
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.spec import digest
from yosoi_browser.contract.spelling import Spelling
from yosoi_browser.crawler.frontier.admission import Admission
from yosoi_browser.crawler.frontier.queue import Frontier
from yosoi_browser.crawler.given_pages import GivenPages
from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.results import CrawlSummary
from yosoi_browser.crawler.storage.database import PRIVATE_STORE, CrawlDatabase
from yosoi_browser.crawler.storage.history import prepare_history
from yosoi_browser.crawler.storage.keys import key_of
from yosoi_browser.crawler.storage.page_store import PageStore
from yosoi_browser.crawler.storage.private_store import name_for
from yosoi_browser.crawler.storage.visitors import check_visitor
from yosoi_browser.crawler.waiting import WaitingPages
from yosoi_browser.errors import InputError
from yosoi_browser.net.request import Request
from yosoi_browser.net.urls import canonical_url
from yosoi_browser.redaction.redactor import Redactor

CURE = "use --fresh to discard it, or choose another --out"


@dataclass(frozen=True)
class CrawlState:
    folder: Path
    options: CrawlOptions
    database: CrawlDatabase
    frontier: Frontier
    admission: Admission
    page_store: PageStore
    summary: CrawlSummary
    redactor: Redactor
    given: GivenPages | None = None
    """Only in a crawl that follows no link."""
    is_read_again: bool = False
    """Whether this is `extract`, which follows no link."""
    waiting: WaitingPages = field(default_factory=WaitingPages)

    @classmethod
    def resume(
        cls,
        database: CrawlDatabase,
        folder: Path,
        requests: Sequence[Request],
        contract: type[Contract] | None,
        options: CrawlOptions,
        redactor: Redactor,
        is_recorded: Callable[[str], bool] | None = None,
        given: GivenPages | None = None,
        visitor: dict[str, str] | None = None,
    ) -> "CrawlState":
        summary = CrawlSummary(folder=folder if options.out else None)
        with database.transaction():
            prepare_history(database)
            claim(database, folder, requests, contract, options)
            if options.out and not database.recall(PRIVATE_STORE):
                database.remember(PRIVATE_STORE, name_for(options.out))
            check_visitor(database, visitor or {}, folder)
            # With a limit on depth, each URL must be reached by its shortest way.
            seeks_records = bool(contract) and options.max_depth is None and not options.paginate
            frontier = Frontier(database, redactor, seeks_records=seeks_records)
            frontier.add_given(requests)
            urls = [request.url for request in requests]
            admission = Admission(database, frontier, options, urls, is_recorded)
            admission.reconsider_skips()
            admission.follows_links &= given is None
            page_store = PageStore(
                database, frontier, summary, options.unique, is_scrape=bool(given)
            )
            if options.retry_failed or not summary.tiers:
                page_store.reopen_failures()
            if options.next_clicks > database.recall("max_next", options.next_clicks):
                page_store.reopen_cut_lists()
            database.remember("max_next", options.next_clicks)
        summary.pages_before = summary.pages
        return cls(
            folder, options, database, frontier, admission, page_store, summary, redactor, given
        )

    @classmethod
    def to_read_again(
        cls,
        database: CrawlDatabase,
        folder: Path,
        urls: Sequence[str],
        contract: type[Contract] | None,
        options: CrawlOptions,
        redactor: Redactor,
    ) -> "CrawlState":
        summary = CrawlSummary(folder=folder)
        with database.transaction():
            prepare_history(database)
            database.remember("needed_before", database.recall("needed"))
            _remember_what_is_read(database, contract, options)
            if not database.recall(PRIVATE_STORE):
                database.remember(PRIVATE_STORE, name_for(folder.parent))
            frontier = Frontier(database, redactor)
        frontier.needs_requests = False
        admission = Admission(database, frontier, options, urls)
        admission.follows_links = False
        page_store = PageStore(database, frontier, summary, options.unique)
        parts = database, frontier, admission, page_store, summary, redactor
        return cls(folder, options, *parts, is_read_again=True)


def folder_name(urls: Sequence[str], contract: type[Contract] | None, *more: object) -> str:
    """The same for the same command, so that it resumes."""
    if not urls:
        return ""
    host = canonical_url(urls[0]).split("/")[2].replace(":", "_").strip("[]")
    command = json.dumps([_identity_of(contract), urls[0], *map(str, more)])
    return f"{host}_{key_of(command).hex()[:8]}"


def claim(
    database: CrawlDatabase,
    folder: Path,
    requests: Sequence[Request],
    contract: type[Contract] | None,
    options: CrawlOptions,
) -> None:
    """Refuse to mix two crawls. A folder in which no page came through holds none."""
    if database.value("SELECT 1 FROM pages WHERE outcome = 'ok'"):
        if database.recall("contract") != _identity_of(contract):
            known = database.recall("spelling")
            raise _read_otherwise(
                folder, f"contract ({Spelling(**known)})" if known else "contract"
            )
        if database.recall("unique") != list(options.unique):
            raise _read_otherwise(folder, "--unique")
        if database.recall("paginate", False) != options.paginate:
            raise InputError(f"{folder} holds a crawl with a different --paginate; {CURE}")
        keys = (key_of(request.key) for request in requests)
        if not any(database.value("SELECT given FROM urls WHERE key = ?", key) for key in keys):
            raise InputError(f"{folder} holds a crawl of different start URLs; {CURE}")
    else:
        for table in ("pages", "rejected", "urls", "counts", "meta", "kept_pages"):
            database.execute(f"DELETE FROM {table}")
    database.remember("paginate", options.paginate)
    _remember_what_is_read(database, contract, options)


def _read_otherwise(folder: Path, what: str) -> InputError:
    command = shlex.join(["yosoi-browser", "extract", str(folder)])
    return InputError(
        f"{folder} holds a crawl with a different {what}; `{command}` with the new options reads"
        f" its pages again. Or {CURE}"
    )


def _remember_what_is_read(
    database: CrawlDatabase, contract: type[Contract] | None, options: CrawlOptions
) -> None:
    database.remember("contract", _identity_of(contract))
    database.remember("unique", list(options.unique))
    database.remember("needed", contract and needed_by(contract))
    names = "records_at", "max_next", "keep_pages"
    database.remember("reading", {name: getattr(options, name) for name in names})


def needed_by(contract: type[Contract]) -> dict[str, str]:
    """What a page must have to give a record: a digest for each required field, and the root."""
    fields = (field for field in contract.field_specs() if not field.may_be_absent)
    return {field.name: digest(field.identity()) for field in fields}


def _identity_of(contract: type[Contract] | None) -> str | None:
    return contract.to_spec().fingerprint if contract else None
