"""Discovery's choices, in words for the person who reviews them."""

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.field_context import FieldContext
from yosoi_browser.discovery.ranking import model
from yosoi_browser.discovery.ranking.scoring import Scored
from yosoi_browser.discovery.synthesis.slots import quick_selector
from yosoi_browser.extraction.results import Suggestion

LONGEST_QUOTE = 60
MAX_SUGGESTIONS = 3
GROUNDS = {
    "stated": "structured data states it",
    "labelled": "it has the field's label",
    "opens_with_label": "it opens with the field's label",
    "named": "its element is named for the field",
    "named_nearby": "its container is named for the field",
    "shaped": "it has the shape of such a value",
    "linked": "it links to such a page",
    "like_a_name": "it is a name beside the headline",
    "timestamped": "it is marked as a time",
    "heading": "it is a heading",
    "in_page_title": "the page's title agrees",
    "in_address": "the URL agrees",
    "picture": "it is an image",
    "most_prose": "it is the page's main text",
    "same_label": "it has the same label as before",
    "same_names": "its element is named as before",
    "same_key": "structured data states it as before",
    "still_matched": "the old selector finds it among others",
    "same_text": "this page had the same text before",
}


def quoted(text: str) -> str:
    return repr(shortened(text))


def grounds(places: list[Scored]) -> str:
    """The strongest evidence for a value."""
    weights = model.parameters().places
    strength = {
        name: weights[name] * max(place.signals.get(name, 0) for place in places)
        for name in GROUNDS
    }
    strongest = sorted(
        (name for name in GROUNDS if strength[name]), key=lambda name: -strength[name]
    )
    return "; ".join(GROUNDS[name] for name in strongest[:3])


def suggestions(
    context: FieldContext, chances: list[tuple[Candidate, float]]
) -> tuple[Suggestion, ...]:
    return tuple(
        Suggestion(selector=entry, text=shortened(candidate.text), score=round(chance, 2))
        for candidate, chance in chances[:MAX_SUGGESTIONS]
        if (entry := quick_selector(context, candidate))
    )


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1] + "…"
