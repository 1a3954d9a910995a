"""Markdown of a whole page's main content, or of chosen elements."""

from collections.abc import Iterable

from yosoi_browser.markdown.blocks import read_blocks
from yosoi_browser.markdown.content.choosing import main_blocks
from yosoi_browser.markdown.content.model import ContentModel, trained_model
from yosoi_browser.markdown.visibility import unread_test
from yosoi_browser.markdown.writing import write_markdown
from yosoi_browser.page.dom import Document, Element


def page_markdown(document: Document, model: ContentModel | None = None) -> str:
    return write_markdown(main_blocks(document, model or trained_model()))


def elements_markdown(document: Document, elements: Iterable[Element]) -> str:
    """All that a reader sees in them. The page's body stands for its main content."""
    elements = list(elements)
    if any(element.tag in ("html", "body") for element in elements):
        return document.derived(page_markdown)
    is_unread = unread_test(document)
    return write_markdown([it for one in elements for it in read_blocks(document, one, is_unread)])
