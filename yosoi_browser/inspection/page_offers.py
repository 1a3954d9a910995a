"""All that a page offers, and whether its record is the page or each row of one list."""

from dataclasses import dataclass

from yosoi_browser.discovery.candidates.regions import regions_of
from yosoi_browser.inspection.furniture import is_content
from yosoi_browser.inspection.json_offers import json_fields, json_lists
from yosoi_browser.inspection.labelled import labelled_fields
from yosoi_browser.inspection.lists import PARTS_OF_A_PAGE, page_lists
from yosoi_browser.inspection.offers import FieldOffer, ListOffer
from yosoi_browser.inspection.recognised import page_fields
from yosoi_browser.page.dom import Document
from yosoi_browser.page.elements.text import text_of, text_pieces
from yosoi_browser.page.json_pages import is_json_page

SUBJECT_FIELDS = ("price", "sku", "ingredients", "salary")
LEAST_SHARE_OF_A_LISTING = 0.3
SHARE_THAT_LEAVES_NO_DOUBT = 0.75


@dataclass(frozen=True)
class PageOffers:
    fields: list[FieldOffer]
    lists: list[ListOffer]
    listing: ListOffer | None
    """The list that the page is there to show."""

    @property
    def parts(self) -> list[ListOffer]:
        """The lists that belong to the page's own record, such as its comments."""
        return [it for it in self.lists if it.name in PARTS_OF_A_PAGE]


def page_offers(document: Document) -> PageOffers:
    if is_json_page(document):
        return _of_json(document)
    lists = page_lists(document)
    fields = _all_fields(document)
    # What is true of one row is not true of the page. A thread's first post is the page's.
    others = [it for it in lists if it.name not in PARTS_OF_A_PAGE]
    fields = [it for it in fields if it.type == "body" or not any(o.holds(it) for o in others)]
    listing = max(others, key=lambda it: _share(document, it), default=None)
    if listing and _is_the_subject(document, listing, fields):
        lists.sort(key=lambda it: it is not listing)
        return PageOffers([it for it in fields if it.type != "body"], lists, listing)
    return PageOffers(fields, lists, None)


def _of_json(document: Document) -> PageOffers:
    """A list is the subject unless the object around it has a name or an id of its own."""
    fields, lists = json_fields(document), json_lists(document)
    is_one_thing = any(it.name.rpartition("_")[2] in ("id", "name", "title") for it in fields)
    return PageOffers(fields, lists, lists[0] if lists and not is_one_thing else None)


def _all_fields(document: Document) -> list[FieldOffer]:
    recognised = page_fields(document)
    labelled = labelled_fields(document, recognised)
    # The page's own word for a value is safer than ours.
    renamed = {it.values for it in labelled}
    return [it for it in recognised if it.type != "text" or it.values not in renamed] + labelled


def _is_the_subject(document: Document, rows: ListOffer, fields: list[FieldOffer]) -> bool:
    if "related" in regions_of(document, rows.rows[0]):
        return False
    length = sum(len(text_of(row)) for row in rows.rows)
    has_its_own = any(
        it.name in SUBJECT_FIELDS or (it.type == "body" and len(it.values[0]) > length / 2)
        for it in fields
        if it.elements and not rows.holds(it) and not it.covers(rows.rows[0])
    )
    least = SHARE_THAT_LEAVES_NO_DOUBT if has_its_own else LEAST_SHARE_OF_A_LISTING
    has_a_price = any(it.name == "price" and it.elements for it in fields)
    return _share(document, rows) >= least and not has_a_price


def _share(document: Document, rows: ListOffer) -> float:
    return sum(len(text_of(row)) for row in rows.rows) / document.derived(_content_length)


def _content_length(document: Document) -> int:
    body = document.root.find("body")
    pieces = () if body is None else text_pieces(body, lambda it: not is_content(document, it))
    return len(" ".join("".join(pieces).split())) or 1
