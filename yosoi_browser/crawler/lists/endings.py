"""How each list ended, and which rows are without their details."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from yosoi_browser.crawler.results import ListResult
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.outcomes import ListEnding

ENDINGS: dict[ListEnding, str] = {
    "last_page": "it ended at its last page",
    "no_new_rows": "it ended where its pages had no new rows",
    "known_page": "it ended where the next page was one that had been met before",
    "max_next": "it was cut off while clicking or scrolling; a higher --max-next goes further",
    "failed": "it broke off where more rows could not be had; pages.jsonl says why",
    "refused": "it broke off at a page that is not visited; skipped.jsonl says why",
    "unfinished": "it has further pages",
}
ENDING_BY_STATE: dict[str, ListEnding] = {"done": "failed", "skipped": "refused"}
NO_WAY_ON = "it is unfinished, as no way to the rest worked"
MAX_LISTS_NOTED = 10
NOT_THE_NEXT_PAGE = "not_the_next_page"
"""Why a page that was tried is skipped."""
STATES_MORE = "states_more"
"""Stored for a page that says that it is not the last. It matters only if no other follows."""


def sum_up_lists(state: CrawlState) -> None:
    summary, database = state.summary, state.database
    summary.lists = [*_results(state)]
    summary.doubts += Counter(fewer_than_stated=sum(_lacks_rows(it) for it in summary.lists))
    odd_first = sorted(summary.lists, key=lambda it: it.ending == "last_page" and not it.is_short)
    summary.notes += map(_sentence, odd_first[:MAX_LISTS_NOTED])
    unvisited = database.execute(
        "SELECT coalesce(reason, 'no_link'), count(*) FROM joined_rows"
        " LEFT JOIN urls ON id = detail WHERE detail IS NULL"
        " OR (state = 'skipped' AND reason NOT IN ('excluded', 'not_included')) GROUP BY 1"
    )
    summary.failures += Counter(dict(unvisited))
    if lacking := database.value(
        "SELECT count(*) FROM records WHERE json_extract(data, '$._detail_error') IS NOT NULL"
    ):
        summary.notes.append(f"{lacking:,} row(s) without details; _detail_error says why")


def _results(state: CrawlState) -> Iterator[ListResult]:
    lists: dict[int, ListResult] = {}
    for number, url, url_state, reason, rows, total, ending in state.database.execute(
        "SELECT coalesce(list_id, id), pages.url, state, reason, row_count, total, ending FROM urls"
        " LEFT JOIN pages USING (id) LEFT JOIN list_pages ON page = id"
        " WHERE NOT is_detail AND (given OR list_id) ORDER BY id"
    ):
        if rows is None and number not in lists:
            continue  # its first page has not come through
        known = lists.get(number) or ListResult(url, 0, 0, total, "unfinished")
        if reason == NOT_THE_NEXT_PAGE:
            ending = STATES_MORE if known.states_more else "no_new_rows"
        states_more = ending == STATES_MORE
        lists[number] = ListResult(
            known.url,
            known.pages + (rows is not None),
            known.rows + (rows or 0),
            known.stated_total,
            "unfinished" if states_more else ending or ENDING_BY_STATE.get(url_state, "unfinished"),
            states_more,
        )
    yield from map(_against_its_total, lists.values())


def _against_its_total(result: ListResult) -> ListResult:
    """A stated total outweighs whatever else the last page says."""
    seems_over = result.states_more or result.ending in ("last_page", "no_new_rows", "known_page")
    if result.stated_total is None or not seems_over:
        return result
    if result.rows < result.stated_total:
        return replace(result, ending="unfinished", states_more=True)
    return replace(result, ending="last_page", states_more=False) if result.states_more else result


def _lacks_rows(result: ListResult) -> bool:
    return result.is_short and result.rows < (result.stated_total or 0)


def _sentence(result: ListResult) -> str:
    text = f"list {result.url}: {result.rows:,} row(s) on {result.pages:,} page(s)"
    if result.is_short:
        stated = f"{result.stated_total:,}" if result.stated_total else "that there are more"
        text += f", but the site states {stated}"
    return f"{text}; {NO_WAY_ON if result.states_more else ENDINGS[result.ending]}"
