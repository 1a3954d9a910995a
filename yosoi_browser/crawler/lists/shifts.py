"""A row that moves to the top while its list is read pushes the others on, and is itself missed.

The sign is a page that opens with a row of the page before. The first page is then read again.
"""

from collections.abc import Sequence

from yosoi_browser.crawler.frontier.queue import Entry
from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.crawler.storage.keys import key_of


class Shifts:
    """It knows rows by their links. Without them a changed value would pass for another row."""

    def __init__(self, database: CrawlDatabase) -> None:
        self._database = database

    def note(self, entry: Entry, links: Sequence[str | None]) -> list[bool]:
        """Gives, for each of the page's rows, whether its link is new to the list."""
        number = entry.list_id or entry.id
        if not all(links) or len(set(links)) < len(links):
            return [False] * len(links)
        note = "INSERT OR IGNORE INTO rows_met VALUES (?, ?)"
        keys = [key_of(f"{number} links to {link}") for link in links]
        are_new = [bool(self._database.execute(note, (key, entry.id)).rowcount) for key in keys]
        if keys and not entry.list_id:
            self._database.remember(f"top of list {number}", keys[0].hex())
        elif any(are_new) and not are_new[0] and not entry.is_a_second_look:
            is_pinned = self._database.recall(f"top of list {number}") == keys[0].hex()
            if not is_pinned:
                self._database.remember(f"shift of list {number}", True)
        return are_new

    def has_shifted(self, entry: Entry) -> bool:
        return bool(self._database.recall(f"shift of list {entry.list_id}"))
