"""Markdown of a page's main content, of all of it, or of chosen elements."""

from collections.abc import Iterable

from yosoi_browser.markdown.blocks import Block
from yosoi_browser.markdown.content.choosing import main_blocks, page_blocks
from yosoi_browser.markdown.content.model import ContentModel, trained_model
from yosoi_browser.markdown.reading import read_blocks
from yosoi_browser.markdown.visibility import unread_test
from yosoi_browser.markdown.words import WORD
from yosoi_browser.markdown.writing import write_markdown
from yosoi_browser.page.dom import Document, Element


def page_markdown(document: Document, model: ContentModel | None = None) -> str:
    return write_markdown(main_blocks(document, model) if model else kept_blocks(document))


def whole_page_markdown(document: Document) -> str:
    return write_markdown(kept_blocks(document, whole_page=True))


def kept_blocks(document: Document, *, whole_page: bool = False) -> list[Block]:
    return document.derived(page_blocks if whole_page else _main_blocks)


def words_left_out(document: Document) -> int:
    """How many of the words that the page shows are not in its main content."""
    kept = set(kept_blocks(document))
    others = (block for block in document.derived(page_blocks) if block not in kept)
    return sum(len(WORD.findall(block.text)) for block in others)


def elements_markdown(document: Document, elements: Iterable[Element]) -> str:
    """All that a reader sees in them. The page's body stands for its main content."""
    elements = list(elements)
    if any(element.tag in ("html", "body") for element in elements):
        return document.derived(page_markdown)
    is_unread = unread_test(document)
    return write_markdown(
        [block for element in elements for block in read_blocks(document, element, is_unread)]
    )


def _main_blocks(document: Document) -> list[Block]:
    return main_blocks(document, trained_model())
