"""What only the end of a run can tell: its templates, its fields, and what was lost."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.spec import ROOT
from yosoi_browser.crawler.lists.endings import sum_up_lists
from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.results import CrawlSummary, EmptyRoute, ListResult
from yosoi_browser.crawler.storage.history import stored_records
from yosoi_browser.crawler.storage.packing import stored_fingerprints
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.fingerprint import Template, group_templates
from yosoi_browser.net.routes import Route
from yosoi_browser.report.field_summaries import summarise_fields

PAGES_THAT_MAKE_A_ROUTE = 3
DEFAULTS = CrawlOptions()
WITHOUT_RECORDS = (
    "FROM pages JOIN urls USING (id) WHERE outcome = 'ok' AND NOT is_detail AND list_id IS NULL"
    " AND id NOT IN (SELECT page FROM records)"
)


@dataclass
class Totals:
    templates: list[Template]
    of_other_kinds: set[int] = field(default_factory=set)
    """The pages that lack a required field since they are not what the contract describes."""
    empty_lists: set[int] = field(default_factory=set)


@dataclass
class _Kind:
    """The pages of one template in one section of the site."""

    gives_records: bool = False
    has_a_field: bool = False
    """Whether a field was found on a page that gave no record."""
    empty_urls: list[str] = field(default_factory=list)
    reasons: Counter[str] = field(default_factory=Counter)


def sum_up(state: CrawlState, contract: type[Contract] | None) -> Totals:
    """Complete the summary."""
    summary, database = state.summary, state.database
    if state.options.paginate:
        sum_up_lists(state)
    with database.transaction():
        state.page_store.drop_late_repeats()
        state.page_store.fail_early_walls()
    summary.skips += state.frontier.skips()
    summary.queued = state.frontier.queued.total() + state.frontier.taken()
    totals = Totals(_templates(state))
    summary.templates = len(totals.templates) or summary.templates
    if contract:
        _sum_up_fields(state, contract)
        _sum_up_pages_without_records(state, totals)
    summary.losses = _losses(summary, state.options, expects_records=bool(contract))
    if state.given:
        rows = database.execute(
            "SELECT id FROM pages WHERE failure IS NOT NULL UNION SELECT page FROM rejected"
        )
        lost = {number for (number,) in rows} - totals.of_other_kinds
        state.given.conclude(database, lost, totals.empty_lists)
    return totals


def _templates(state: CrawlState) -> list[Template]:
    """Grouping takes time, so a run that writes no files does it only to judge a page by."""
    database, pages = state.database, stored_fingerprints(state.database)
    if state.given:
        is_needed = database.value("SELECT 1 FROM rejected WHERE NOT is_sure")
        pages = chain(pages, state.given.saved_fingerprints())
    else:
        is_needed = state.options.out or database.value(f"SELECT 1 {WITHOUT_RECORDS}")
    return group_templates(pages) if is_needed else []


def _sum_up_fields(state: CrawlState, contract: type[Contract]) -> None:
    summary = state.summary
    names = [spec.name for spec in contract.field_specs() if not spec.is_root]
    if summary.records:
        summary.fields = summarise_fields(names, stored_records(state.database))
    for name, of_field in summary.fields.items():
        of_field.doubted, of_field.unread = summary.doubted[name], summary.unread[name]


def _sum_up_pages_without_records(state: CrawlState, totals: Totals) -> None:
    """Such a page has lost its record if others of its kind have one. A cart has lost none."""
    summary, database = state.summary, state.database
    template_of = {url: template.id for template in totals.templates for url in template.urls}
    kinds: dict[object, _Kind] = defaultdict(_Kind)

    def kind_of(url: str) -> _Kind:
        section = Route.of(url).section.segments if not state.given else None
        return kinds[template_of.get(url), section]

    for (url,) in database.execute("SELECT url FROM pages WHERE id IN (SELECT page FROM records)"):
        kind_of(url).gives_records = True
    for number, data in database.execute(f"SELECT id, line {WITHOUT_RECORDS}"):
        line = json.loads(data)
        if _is_an_empty_list(line):
            totals.empty_lists.add(number)
        elif line["reason"]:
            kind = kind_of(line["url"])
            kind.empty_urls.append(line["url"])
            kind.reasons[line["reason"]] += 1
            kind.has_a_field |= _has_a_field(line)
    for number, url, count in database.execute(
        "SELECT id, url, count(*) FROM rejected JOIN pages ON id = page"
        " WHERE NOT is_sure GROUP BY id"
    ):
        if kind_of(url).gives_records:
            summary.dropped["invalid"] += count
        else:
            totals.of_other_kinds.add(number)
    summary.empty_lists = len(totals.empty_lists)
    is_fruitless = not (summary.records or summary.empty_lists)
    named = [
        _empty_route(kind)
        for kind in kinds.values()
        if kind.empty_urls and not state.given and (is_fruitless or _looks_like_records(kind))
    ]
    summary.empty_routes = sorted(named, key=lambda route: -route.pages)


def _is_an_empty_list(line: dict[str, Any]) -> bool:
    root = line["fields"].get(ROOT)
    return bool(root and root["verdict"] == "FRESH" and line["fits"] and not line["errors"])


def _has_a_field(line: dict[str, Any]) -> bool:
    return any(result["selector"] for name, result in line["fields"].items() if name != ROOT)


def _looks_like_records(kind: _Kind) -> bool:
    is_a_route = len(kind.empty_urls) >= PAGES_THAT_MAKE_A_ROUTE
    return kind.gives_records or (kind.has_a_field and is_a_route)


def _empty_route(kind: _Kind) -> EmptyRoute:
    [(reason, _)] = kind.reasons.most_common(1)
    urls = kind.empty_urls
    return EmptyRoute(Route.shared_by(urls).pattern, len(urls), urls[0], reason)


def _losses(summary: CrawlSummary, options: CrawlOptions, *, expects_records: bool) -> Counter[str]:
    """A limit that the user has set loses nothing. One that was left as it is does."""
    losses = Counter(
        failed_pages=summary.failures.total(),
        dropped_records=summary.dropped["invalid"],
        unread_fields=len(summary.unread),
        cut_pages=summary.doubts["truncated"],
    )
    if options.paginate:
        losses["cut_lists"] = sum(_is_cut(result, options) for result in summary.lists)
    else:
        losses["cut_lists"] = summary.doubts["scroll_limit"]
        if options.max_next == DEFAULTS.max_next:
            losses["cut_lists"] += summary.doubts["max_next"]
    if summary.stopped_by != "max_pages" or options.max_pages == DEFAULTS.max_pages:
        losses["unvisited_urls"] = summary.queued
    if expects_records and not (summary.records or summary.empty_lists):
        losses["no_record"] = 1
    return +losses


def _is_cut(result: ListResult, options: CrawlOptions) -> bool:
    if result.ending == "max_next":
        return options.max_next == DEFAULTS.max_next
    if result.ending == "refused":
        return not (options.include or options.exclude)
    is_whole = result.ending in ("last_page", "no_new_rows", "known_page", "unfinished")
    return result.is_short or not is_whole
