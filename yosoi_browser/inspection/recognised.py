"""The fields that discovery knows by name."""

import re
from collections.abc import Mapping, Sequence

from yosoi_browser.discovery.fields import discover_fields
from yosoi_browser.discovery.findings import FieldQuery
from yosoi_browser.inspection.offers import FieldOffer, offer_by_example, offer_of, spec_for
from yosoi_browser.markdown.blocks import Block
from yosoi_browser.markdown.content.choosing import main_blocks, page_blocks
from yosoi_browser.markdown.content.model import trained_model
from yosoi_browser.page.dom import Document, Element

OF_A_PAGE = {
    "title": "title",
    "price": "price",
    "old_price": "price",
    "author": "author",
    "date": "date",
    "brand": "text",
    "sku": "text",
    "availability": "text",
    "rating": "rating",
    "company": "text",
    "salary": "text",
    "ingredients": "list",
    "tags": "list",
    "image": "url",
    "description": "text",
    "body": "body",
}
OF_A_POST = {"author": "author", "date": "date", "rating": "rating"}
OF_A_ROW = {
    "title": "title",
    "price": "price",
    "author": "author",
    "date": "date",
    "availability": "text",
    "rating": "rating",
    "url": "url",
    "image": "url",
}
# Nobody asked for these fields, so a guess that would serve a user who did is not enough.
LEAST_CONFIDENCE = 0.7
NOT_THE_SUBJECT = re.compile(r"avatar|logo|icon|default|placeholder", re.IGNORECASE)
ONLY_OF_GOODS = ("sku", "brand", "old_price", "availability")
LINKED_HEADING = "count(.//h2|.//h3|.//h4) = 1 and (.//h2|.//h3|.//h4)[.//a or ancestor::a]"
COMPARED_LETTERS = 40
LEAST_WORDS_OF_A_TEXT = 8


def recognised_fields(
    document: Document, names: Mapping[str, str], rows: Sequence[Element] | None = None
) -> list[FieldOffer]:
    queries = [FieldQuery(spec_for(name, type_name)) for name, type_name in names.items()]
    offers: list[FieldOffer] = []
    findings = discover_fields(document, queries, rows)
    for name in names:
        finding = findings[name]
        offer = offer_of(document, name, names[name], finding, rows)
        is_new = offer and all(offer.values != other.values for other in offers)
        if offer and is_new and finding.confidence >= LEAST_CONFIDENCE:
            offers.append(offer)
    return offers


def page_fields(document: Document) -> list[FieldOffer]:
    offers = [it for it in recognised_fields(document, OF_A_PAGE) if _is_credible(document, it)]
    names = {it.name for it in offers}
    if "price" not in names:
        offers = [it for it in offers if it.name not in ONLY_OF_GOODS]
    if names.isdisjoint(("body", "description")):
        offers += filter(None, [_main_text(document)])
    return offers


def _is_credible(document: Document, offer: FieldOffer) -> bool:
    """A page's <meta> tags often describe its site, and any page has some paragraph."""
    value = str(offer.values[0])
    if offer.elements and all(map(_is_in_a_card, offer.elements)) and offer.name != "title":
        return False
    if offer.type == "url":
        return not NOT_THE_SUBJECT.search(value)
    if offer.name not in ("body", "description", "author"):
        return True
    blocks = document.derived(_content if offer.name == "body" else page_blocks)
    shown = _letters(" ".join(block.text for block in blocks))
    parts = [_letters(part)[:COMPARED_LETTERS] for part in value.split("\n\n")]
    return sum(part in shown for part in parts) > len(parts) / 2


def _is_in_a_card(element: Element) -> bool:
    """A card's heading links to the other page that the card is about."""
    card = next(element.iterancestors("li", "article"), None)
    return card is not None and card.find(".//h1") is None and bool(card.xpath(LINKED_HEADING))


def _main_text(document: Document) -> FieldOffer | None:
    """The text that the main content's first paragraph belongs to."""
    for block in document.derived(_content):
        is_prose = block.box.element.tag == "p" and block.linked < len(block.text) / 2
        if is_prose and len(block.text.split()) >= LEAST_WORDS_OF_A_TEXT:
            return offer_by_example(document, "body", "body", block.text, None)
    return None


def _content(document: Document) -> list[Block]:
    return main_blocks(document, trained_model())


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text.casefold())
