"""The elements and names that belong to a candidate, as several signals need them."""

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.field_context import FieldContext
from yosoi_browser.discovery.vocabulary.names import names_of
from yosoi_browser.page.dom import Element

NEARBY_LEVELS = 3


def own_elements(context: FieldContext, candidate: Candidate) -> list[Element]:
    """The candidate's element and those that only wrap it."""
    if candidate.known_elements is None:
        element = candidate.members[0] if candidate.members else candidate.element
        candidate.known_elements = (
            [] if element is None else context.text_index.wrappers(element, context.scope)
        )
    return candidate.known_elements


def own_names(context: FieldContext, candidate: Candidate) -> str:
    if candidate.known_names is None:
        candidate.known_names = " | ".join(
            filter(None, map(names_of, own_elements(context, candidate)))
        )
    return candidate.known_names


def nearby_names(context: FieldContext, candidate: Candidate) -> str:
    """The names of the small containers around the candidate."""
    if candidate.known_nearby_names is None:
        names, own = [], own_elements(context, candidate)
        limit = 200 + 3 * sum(map(len, candidate.items or (candidate.text,)))
        above = own[-1].iterancestors() if own and own[-1] is not context.scope else ()
        for element, _ in zip(above, range(NEARBY_LEVELS + bool(candidate.members)), strict=False):
            if element is context.scope or context.text_index.extents[element].length > limit:
                break
            names.append(names_of(element))
        candidate.known_nearby_names = " | ".join(filter(None, names))
    return candidate.known_nearby_names


def link_of(context: FieldContext, candidate: Candidate) -> str:
    return next((e.get("href", "") for e in own_elements(context, candidate) if e.tag == "a"), "")
