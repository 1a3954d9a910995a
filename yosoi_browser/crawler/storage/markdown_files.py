"""`--format markdown`: each page's text waits in the database, and becomes a file at the end."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import Path

from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.errors import InputError
from yosoi_browser.store.files import write_atomic

MARKDOWN = "markdown"
"""The name of the format, of its folder and of its table."""
OUR_NAME = re.compile(r".+-[0-9a-f]{10}(?:-\d+)?\.md")


def record_formats(formats: Iterable[str]) -> list[str]:
    return [name for name in formats if name != MARKDOWN]


def prepare_for_markdown(database: CrawlDatabase, options: CrawlOptions) -> CrawlOptions:
    """A crawl that began with Markdown goes on with it, or its files would silently lack pages."""
    if database.value("SELECT 1 FROM sqlite_master WHERE name = 'markdown'"):
        return dataclasses.replace(options, formats=[*record_formats(options.formats), MARKDOWN])
    if MARKDOWN in options.formats:
        if database.value("SELECT 1 FROM pages WHERE outcome = 'ok'"):
            raise InputError(
                f"{options.out} holds a crawl that kept no Markdown; use --fresh to load its"
                " pages again, or choose another --out"
            )
        database.execute("CREATE TABLE markdown (page INTEGER PRIMARY KEY, text TEXT NOT NULL)")
    return options


def store_markdown(database: CrawlDatabase, page: int, text: str) -> None:
    database.execute("INSERT OR REPLACE INTO markdown VALUES (?, ?)", (page, text))


def write_markdown_files(
    database: CrawlDatabase, template_of: Mapping[str, str], folder: Path
) -> None:
    from yosoi_browser.markdown.files import file_name, split_front_matter
    from yosoi_browser.markdown.repeats import repeated_passages, without_repeats

    def texts(pages: Iterable[int]) -> Iterator[tuple[str, str]]:
        query = "SELECT text FROM markdown WHERE page = ?"
        return (split_front_matter(database.value(query, page)) for page in pages)

    names: dict[str | None, dict[int, str]] = defaultdict(dict)
    taken: set[str] = set()
    for page, url in database.execute(
        "SELECT id, url FROM pages JOIN markdown ON id = page WHERE outcome = 'ok' ORDER BY id"
    ):
        name = file_name(url)
        if name in taken:  # two URLs that differ only in a secret
            name = f"{name.removesuffix('.md')}-{page}.md"
        taken.add(name)
        names[template_of.get(url)][page] = name
    folder.mkdir(exist_ok=True)
    for pages in names.values():
        repeated = repeated_passages(body for _, body in texts(pages))
        for name, (front, body) in zip(pages.values(), texts(pages), strict=True):
            data, path = f"{front}{without_repeats(body, repeated)}\n".encode(), folder / name
            if not path.is_file() or path.read_bytes() != data:
                write_atomic(path, data)
    remove_markdown(folder, but=taken)


def remove_markdown(folder: Path, but: Set[str] = frozenset()) -> None:
    for path in folder.glob("*.md"):
        if OUR_NAME.fullmatch(path.name) and path.name not in but:
            path.unlink()
