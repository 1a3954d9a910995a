"""The elements and names that belong to a candidate, as several signals need them."""

from yosoi_browser.discovery.ask import Ask
from yosoi_browser.discovery.candidates import Candidate
from yosoi_browser.discovery.names import names_of
from yosoi_browser.page.dom import Element

NEARBY_LEVELS = 3


def own_elements(ask: Ask, candidate: Candidate) -> list[Element]:
    """The candidate's element and those that only wrap it."""
    if candidate.known_elements is None:
        element = candidate.members[0] if candidate.members else candidate.element
        candidate.known_elements = (
            [] if element is None else ask.survey.wrappers(element, ask.scope)
        )
    return candidate.known_elements


def own_names(ask: Ask, candidate: Candidate) -> str:
    if candidate.known_names is None:
        candidate.known_names = " | ".join(
            filter(None, map(names_of, own_elements(ask, candidate)))
        )
    return candidate.known_names


def nearby_names(ask: Ask, candidate: Candidate) -> str:
    """The names of the small containers around the candidate."""
    if candidate.known_nearby_names is None:
        names, own = [], own_elements(ask, candidate)
        limit = 200 + 3 * sum(map(len, candidate.items or (candidate.text,)))
        above = own[-1].iterancestors() if own and own[-1] is not ask.scope else ()
        for element, _ in zip(above, range(NEARBY_LEVELS + bool(candidate.members)), strict=False):
            if element is ask.scope or ask.survey.extents[element].length > limit:
                break
            names.append(names_of(element))
        candidate.known_nearby_names = " | ".join(filter(None, names))
    return candidate.known_nearby_names


def link_of(ask: Ask, candidate: Candidate) -> str:
    return next((e.get("href", "") for e in own_elements(ask, candidate) if e.tag == "a"), "")
