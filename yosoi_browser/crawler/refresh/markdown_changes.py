"""The pages whose Markdown a refresh has found added, changed or gone."""

import difflib
import json
from collections.abc import Iterator, Sequence

from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.crawler.storage.markdown_files import MARKDOWN
from yosoi_browser.crawler.storage.stored_crawl import StoredCrawl
from yosoi_browser.differences.crawls import ChangeKind
from yosoi_browser.differences.records import RecordChange

LONGEST_EXCERPT = 2000


class _Texts:
    """A crawl's Markdown by address. Each text is read only when it is needed."""

    def __init__(self, crawl: StoredCrawl) -> None:
        assert crawl.database
        self._crawl, self._database = crawl, crawl.database
        self.places: dict[str, tuple[str, str, int]] = {}
        queries = {"kept_markdown": "SELECT url, rowid FROM kept_markdown"}
        if has_markdown(crawl.database):
            queries[MARKDOWN] = (
                "SELECT url, id FROM pages JOIN markdown ON id = page WHERE outcome = 'ok'"
            )
        for table, query in queries.items():
            for url, number in crawl.database.execute(query):
                self.places[crawl.address_of(url)] = url, table, number

    def text_at(self, address: str) -> str | None:
        if address not in self.places:
            return None
        _, table, number = self.places[address]
        return str(self._database.value(f"SELECT text FROM {table} WHERE rowid = ?", number))

    def lines_at(self, address: str) -> list[str]:
        return self._crawl.without_host(self.text_at(address) or "").splitlines()


def has_markdown(database: CrawlDatabase) -> bool:
    return bool(database.value("SELECT 1 FROM sqlite_master WHERE name = ?", MARKDOWN))


def keep_markdown(old: StoredCrawl, new: StoredCrawl, missed: Sequence[str]) -> None:
    """Of the pages that `new` could not read. Call it inside a transaction."""
    assert new.database
    new.database.execute("DELETE FROM kept_markdown")
    before, now = _Texts(old), _Texts(new)
    for url in missed:
        address = old.address_of(url)
        if address in before.places and address not in now.places:
            row = url, before.text_at(address)
            new.database.execute("INSERT INTO kept_markdown VALUES (?, ?)", row)


def markdown_changes(old: StoredCrawl, new: StoredCrawl) -> Iterator[RecordChange]:
    """Each has the lines that only one side has. Call `keep_markdown` first."""
    before, now = _Texts(old), _Texts(new)
    for address, (url, *_) in (before.places | now.places).items():
        ours, theirs = before.lines_at(address), now.lines_at(address)
        if ours == theirs:
            continue
        edits = difflib.SequenceMatcher(None, ours, theirs).get_opcodes()
        edits = [edit for edit in edits if edit[0] != "equal"]
        lost = [line for _, start, end, _, _ in edits for line in ours[start:end]]
        gained = [line for *_, start, end in edits for line in theirs[start:end]]
        fields = {MARKDOWN: {"old": _excerpt(lost), "new": _excerpt(gained)}}
        kind: ChangeKind = "changed"
        if not (ours and theirs):
            kind = "added" if theirs else "removed"
        yield RecordChange(kind, address, json.dumps(fields), url)


def _excerpt(lines: list[str]) -> str | None:
    text = "\n".join(lines).strip()
    return text[:LONGEST_EXCERPT] + "…" if len(text) > LONGEST_EXCERPT else text or None
