"""`--format markdown`: each page's text waits in the database, and becomes a file at the end."""

import dataclasses
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import Path
from typing import Any, NamedTuple

from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.errors import InputError
from yosoi_browser.store.files import write_atomic

MARKDOWN = "markdown"
"""The name of the format, of its folder and of its table."""
CHUNKS = "chunks.jsonl"
TABLE = "markdown (page INTEGER PRIMARY KEY, text TEXT NOT NULL)"
OUR_NAME = re.compile(r".+-[0-9a-f]{10}(?:-\d+)?\.md")


class _MarkdownPage(NamedTuple):
    number: int
    key: str
    """The URL that was asked for."""
    url: str
    title: str
    text: str
    words_left_out: int | None
    anchors: dict[str, list[str]]


def record_formats(formats: Iterable[str]) -> list[str]:
    return [name for name in formats if name != MARKDOWN]


def prepare_for_markdown(database: CrawlDatabase, options: CrawlOptions) -> CrawlOptions:
    """A crawl goes on with the Markdown that it began with, or its files would silently differ."""
    if _has_table(database, MARKDOWN):
        was_whole = _has_whole_pages(database)
        if options.whole_page and not was_whole and database.value("SELECT 1 FROM markdown"):
            raise _too_late(options, "only the main content of its pages")
        whole_page = options.whole_page or was_whole
        formats = [*record_formats(options.formats), MARKDOWN]
        options = dataclasses.replace(options, formats=formats, whole_page=whole_page)
    elif MARKDOWN in options.formats:
        if database.value("SELECT 1 FROM pages WHERE outcome = 'ok'"):
            raise _too_late(options, "no Markdown")
        database.execute(f"CREATE TABLE {TABLE}")
    elif options.whole_page:
        raise InputError("--whole-page is for Markdown; add --format markdown")
    else:
        return options
    database.execute(
        "CREATE TABLE IF NOT EXISTS markdown_notes (page INTEGER PRIMARY KEY, data TEXT NOT NULL)"
    )
    return options


def options_like(old: CrawlDatabase, options: CrawlOptions) -> CrawlOptions:
    """A refresh writes the Markdown that the crawl before it wrote."""
    if not _has_table(old, MARKDOWN):
        return options
    whole_page = options.whole_page or _has_whole_pages(old)
    return dataclasses.replace(options, formats=[*options.formats, MARKDOWN], whole_page=whole_page)


def start_markdown_over(database: CrawlDatabase, options: CrawlOptions) -> CrawlOptions:
    """Where every page is read again, it is not too late for Markdown, nor for whole pages."""
    options = options_like(database, options)
    if MARKDOWN in options.formats:
        database.execute("DROP TABLE IF EXISTS markdown")
        database.execute("DROP TABLE IF EXISTS markdown_notes")
        database.execute(f"CREATE TABLE {TABLE}")
    return options


def store_markdown(database: CrawlDatabase, page: int, text: str, notes: object) -> None:
    database.execute("INSERT OR REPLACE INTO markdown VALUES (?, ?)", (page, text))
    database.execute(
        "INSERT OR REPLACE INTO markdown_notes VALUES (?, ?)", (page, json.dumps(notes))
    )


def write_markdown_files(
    database: CrawlDatabase, template_of: Mapping[str, str], folder: Path, notes: list[str]
) -> None:
    """How much was left out is added to the summary's `notes`."""
    from yosoi_browser.markdown.files import file_name, front_matter
    from yosoi_browser.markdown.words import count_words

    folder.mkdir(exist_ok=True)
    taken: set[str] = set()
    kept = left_out = 0
    for page in _pages(database, template_of):
        name = file_name(page.key)
        if name in taken:  # two URLs that differ only in a secret
            name = f"{name.removesuffix('.md')}-{page.number}.md"
        taken.add(name)
        data = f"{front_matter(page.url, page.title, page.words_left_out)}{page.text}\n".encode()
        if not (folder / name).is_file() or (folder / name).read_bytes() != data:
            write_atomic(folder / name, data)
        kept += count_words(page.text)
        left_out += page.words_left_out or 0
    remove_markdown(folder, but=taken)
    if left_out:
        notes.append(
            f"Markdown: {kept:,} words kept, and {left_out:,} left out, which --whole-page keeps"
        )


def chunk_lines(
    database: CrawlDatabase, template_of: Mapping[str, str]
) -> Iterator[dict[str, Any]]:
    """Also of the pages that a refresh could not read, whose files stay."""
    from yosoi_browser.markdown.chunks import chunks_of
    from yosoi_browser.markdown.files import parts_of_file

    for page in _pages(database, template_of):
        yield from chunks_of(page.url, page.title, page.text, page.anchors)
    if _has_table(database, "kept_markdown"):
        for (text,) in database.execute("SELECT text FROM kept_markdown"):
            yield from chunks_of(*parts_of_file(text), {})


def _pages(database: CrawlDatabase, template_of: Mapping[str, str]) -> Iterator[_MarkdownPage]:
    """Template by template, without what all of a template's pages repeat."""
    from yosoi_browser.markdown.files import parts_of_file
    from yosoi_browser.markdown.repeats import repeated_passages, without_repeats
    from yosoi_browser.markdown.words import count_words

    def parts(number: int) -> tuple[str, str, str]:
        return parts_of_file(database.value("SELECT text FROM markdown WHERE page = ?", number))

    templates: dict[str | None, dict[int, str]] = defaultdict(dict)
    for number, url in database.execute(
        "SELECT id, url FROM pages JOIN markdown ON id = page WHERE outcome = 'ok' ORDER BY id"
    ):
        templates[template_of.get(url)][number] = url
    for template, pages in templates.items():
        is_compared = template is not None and not _has_whole_pages(database)
        repeated = repeated_passages(parts(number)[2] for number in pages if is_compared)
        for number, key in pages.items():
            url, title, body = parts(number)
            text = without_repeats(body, repeated)
            stored = database.value("SELECT data FROM markdown_notes WHERE page = ?", number)
            notes: dict[str, Any] = (
                json.loads(stored or "null") or {}
            )  # earlier releases stored none
            left_out = notes.get("words_left_out")
            if left_out is not None and text != body:
                left_out += count_words(body) - count_words(text)
            yield _MarkdownPage(number, key, url, title, text, left_out, notes.get("anchors", {}))


def _has_whole_pages(database: CrawlDatabase) -> bool:
    if not _has_table(database, "markdown_notes"):
        return False
    return bool(database.value("SELECT json_extract(data, '$.whole_page') FROM markdown_notes"))


def _has_table(database: CrawlDatabase, name: str) -> bool:
    return bool(database.value("SELECT 1 FROM sqlite_master WHERE name = ?", name))


def _too_late(options: CrawlOptions, kept: str) -> InputError:
    return InputError(
        f"{options.out} holds a crawl that kept {kept}; give this option to `extract`, use --fresh"
        " to load its pages again, or choose another --out"
    )


def remove_markdown(folder: Path, but: Set[str] = frozenset()) -> None:
    for path in folder.glob("*.md"):
        if OUR_NAME.fullmatch(path.name) and path.name not in but:
            path.unlink()
