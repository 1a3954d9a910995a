"""Notice a sale's price beside the usual one, when nothing strikes the usual one out."""

from contextlib import suppress
from itertools import islice

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.candidates.labels import labels_of
from yosoi_browser.discovery.candidates.regions import regions_of
from yosoi_browser.discovery.vocabulary.concepts import Concept
from yosoi_browser.discovery.vocabulary.names import names_of
from yosoi_browser.extraction.reading import value_of
from yosoi_browser.extraction.twin_prices import LEVELS, LONGEST_BLOCK
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.text import short_text_of, text_of
from yosoi_browser.selectors.matching import Match


def is_undercut(
    document: Document, field: FieldSpec, concept: Concept, element: Element | None
) -> bool:
    """Whether a lower price stands beside this one, and only that is named as the one to pay."""
    if element is None or concept.name != "price" or concept.qualifier:
        return False
    for block in islice((element, *element.iterancestors()), LEVELS):
        if short_text_of(block, LONGEST_BLOCK) is None or concept.good.search(_said_of(block)):
            return False
        for neighbour in (block.getprevious(), block.getnext()):
            if neighbour is None or short_text_of(neighbour, LONGEST_BLOCK) is None:
                continue
            for other in neighbour.iter("*"):
                if _is_the_price_to_pay(concept, other) and _is_lower(
                    document, field, other, element
                ):
                    return True
    return False


def _said_of(element: Element) -> str:
    return " | ".join([names_of(element), *(label.key for label in labels_of(element))])


def _is_the_price_to_pay(concept: Concept, element: Element) -> bool:
    said, text = _said_of(element), text_of(element).casefold()
    is_an_amount = concept.looks is not None and concept.looks.search(text)
    return bool(
        is_an_amount and concept.good.search(said) and not concept.against.search(f"{said} {text}")
    )


def _is_lower(document: Document, field: FieldSpec, other: Element, element: Element) -> bool:
    if regions_of(document, other) != regions_of(document, element):
        return False
    with suppress(ValueError):
        theirs, ours = (
            value_of(document, field, Match(text_of(it), it, is_element=True))
            for it in (other, element)
        )
        return None not in (theirs, ours) and bool(theirs < ours)
    return False
