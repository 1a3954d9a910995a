"""Taking back all that a crawl made of its pages, so that they can be committed again.

URLs keep their ids, and so the records keep their order.
"""

import json
from typing import Any

from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.spec import ROOT
from yosoi_browser.crawler.fetched import FetchedPage, Response
from yosoi_browser.crawler.frontier.queue import EARLIER
from yosoi_browser.crawler.storage.history import stored_records
from yosoi_browser.crawler.storage.keys import unique_key
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.extraction.results import values_of
from yosoi_browser.report.field_summaries import summarise_fields

MADE_OF_PAGES = ("records", "rejected", "rows_met", "joined_rows", "details", "list_pages", "pages")
CAME_THROUGH = "outcome IN ('ok', 'duplicate', 'no_details')"
ROUNDS = ("had_records", "outcome != 'duplicate'", "outcome = 'duplicate'")
NOT_READ_AGAIN = "its page could not be read again, so its values are those of the earlier crawl"


class Reopening:
    """While it lasts, the URLs that the crawl had yet to visit are `postponed`."""

    def __init__(self, state: CrawlState) -> None:
        self._state, self._database = state, state.database
        execute = self._database.execute
        with self._database.transaction():
            execute(
                "CREATE TEMP TABLE earlier_pages (id INTEGER PRIMARY KEY, outcome, line,"
                " came_through, had_records)"
            )
            execute(
                f"INSERT INTO earlier_pages SELECT id, outcome, iif({CAME_THROUGH}, NULL, line),"
                f" {CAME_THROUGH}, id IN (SELECT page FROM records) FROM pages"
            )
            execute("CREATE TEMP TABLE earlier_records AS SELECT page, data FROM records")
            execute("UPDATE urls SET state = 'postponed' WHERE state = 'queued'")

    def pages_of_other_kinds(self) -> set[int]:
        """Those that need no new search, as the contract still needs all that they lacked.

        Call it before `queue_pages`.
        """
        database, before = self._database, self._database.recall("needed_before")
        needed = database.recall("needed")
        if not before or (ROOT in before) != (ROOT in needed):
            return set()
        changed = [name for name in before if needed.get(name) != before[name]]
        summaries = summarise_fields(changed, stored_records(database))
        if ROOT in changed or any(summary.filled for summary in summaries.values()):
            return set()
        rows = database.execute(
            "SELECT id FROM pages WHERE outcome = 'ok' AND NOT json_extract(line, '$.fits')"
            " AND json_extract(line, '$.fields') != '{}' AND EXISTS (SELECT 1 FROM records)"
            " AND json_extract(line, '$.template') NOT IN (SELECT json_extract(line, '$.template')"
            " FROM pages WHERE id IN (SELECT page FROM records))"
        )
        return {number for (number,) in rows}

    def pages_known_to_be_right(self) -> set[int]:
        """Those that gave records need no second trial as notices, unless others that were taken
        for notices are to be judged by them again."""
        refused = "SELECT 1 FROM earlier_pages JOIN kept_pages ON page = id WHERE NOT came_through"
        if self._database.value(refused):
            return set()
        rows = self._database.execute("SELECT id FROM earlier_pages WHERE had_records")
        return {number for (number,) in rows}

    def queue_pages(self) -> None:
        """A list's later pages and its rows' own wait until the page that leads there is read."""
        database = self._database
        with database.transaction():
            for table in MADE_OF_PAGES:
                database.execute(f"DELETE FROM {table}")
            database.execute("DELETE FROM counts WHERE kind != 'retries'")
            database.execute(f"UPDATE urls SET state = '{EARLIER}' WHERE state = 'done'")
            self._state.page_store.recount()
        self.queue_next_round()

    def queue_next_round(self) -> bool:
        """Pages that had records teach first. Duplicates come last, so no record changes URL."""
        frontier = self._state.frontier
        rounds = ("true",) if self._state.options.paginate else ROUNDS
        for condition in rounds:
            frontier.requeue(
                f"state = '{EARLIER}' AND list_id IS NULL AND NOT is_detail"
                f" AND id IN (SELECT id FROM earlier_pages WHERE {condition})"
            )
            if frontier.queued:
                return True
        return False

    def earlier_failure(self, number: int) -> FetchedPage | None:
        """It stays one, until `crawl --retry-failed` tries it again."""
        query = "SELECT line FROM earlier_pages WHERE id = ? AND NOT came_through"
        if (data := self._database.value(query, number)) is None:
            return None
        line = json.loads(data)
        response = Response(line["status"], line["tier"], line["final_url"])
        return FetchedPage(line["url"], line["outcome"], line["reason"], response)

    def close(self, contract: type[Contract]) -> None:
        database, summary = self._database, self._state.summary
        with database.transaction():
            carried = self._carry_records_over(contract) + self._carry_details_over()
            left = database.execute("UPDATE urls SET state = 'queued' WHERE state = 'postponed'")
        if carried:
            summary.notes.append(
                f"{carried:,} record(s) keep earlier values, since their pages could not be read"
            )
        if left.rowcount:
            summary.notes.append(
                f"the crawl has yet to visit {left.rowcount:,} URL(s); `crawl` goes on with them"
            )

    def _carry_records_over(self, contract: type[Contract]) -> int:
        """Those whose pages could not be loaded, now or by the refresh before."""
        execute = self._database.execute
        unread = execute(
            "SELECT data FROM kept_records UNION ALL SELECT data FROM earlier_records"
            " JOIN urls ON id = page LEFT JOIN pages USING (id)"
            " WHERE state != 'done' OR (failure IS NOT NULL AND outcome != 'ok')"
        ).fetchall()
        execute("DELETE FROM kept_records")
        for (data,) in unread:
            earlier = json.loads(data)
            record = {name: earlier.get(name) for name in contract.model_fields}
            record |= {name: value for name, value in earlier.items() if name.startswith("_")}
            record["_doubts"] = [NOT_READ_AGAIN]
            key = unique_key(record, self._state.options.unique)
            row = record.get("_url", ""), key, json.dumps(record)
            execute("INSERT INTO kept_records VALUES (?, ?, ?)", row)
        return len(unread)

    def _carry_details_over(self) -> int:
        execute = self._database.execute
        lacking: dict[str, list[tuple[int, dict[str, Any], set[str]]]] = {}
        for number, whole, row in execute(
            "SELECT records.rowid, records.data, joined_rows.data FROM records"
            " JOIN joined_rows USING (page, position) JOIN pages ON id = detail"
            " WHERE outcome NOT IN ('ok', 'no_details')"
        ):
            record = json.loads(whole)
            names = values_of(record).keys() - json.loads(row).keys()
            lacking.setdefault(record["_detail_url"], []).append((number, record, names))
        carried = 0
        for (data,) in execute("SELECT data FROM earlier_records") if lacking else ():
            earlier = json.loads(data)
            for number, record, names in lacking.pop(earlier.get("_detail_url"), ()):
                if known := {
                    name: earlier[name] for name in names if earlier.get(name) is not None
                }:
                    record |= known | {"_doubts": [*record.get("_doubts", ()), NOT_READ_AGAIN]}
                    execute(
                        "UPDATE records SET data = ? WHERE rowid = ?", (json.dumps(record), number)
                    )
                    carried += 1
        return carried
