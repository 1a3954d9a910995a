"""The value of a `Markdown` field."""

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.selectors.matching import Match

PARTS_OF_A_TEXT = ("ul", "ol", "pre", "table", "blockquote")


def markdown_value(
    document: Document, field: FieldSpec, matches: list[Match]
) -> tuple[str | list[str], list[Match]]:
    from yosoi_browser.markdown.documents import elements_markdown

    elements = [match.element for match in matches if match.element is not None]
    if field.is_list:
        texts = [text for one in elements if (text := elements_markdown(document, [one]))]
        value: str | list[str] = texts
    else:
        value = elements_markdown(document, elements if field.selector else _filled(elements))
    if not value:
        raise ValueError("empty")
    return value, matches


def _filled(paragraphs: list[Element]) -> list[Element]:
    """Discovery selects a text's paragraphs. Its lists and code stand among them."""
    parents = {paragraph.getparent() for paragraph in paragraphs}
    parent = parents.pop()
    if parents or parent is None or any(paragraph.tag != "p" for paragraph in paragraphs):
        return paragraphs
    children = list(parent)
    first, last = children.index(paragraphs[0]), children.index(paragraphs[-1])
    return [
        child
        for number, child in enumerate(children)
        if first <= number <= last or (number > last and child.tag in PARTS_OF_A_TEXT)
    ]
