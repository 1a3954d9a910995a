"""Discovery's choices, in words for the person who reviews them."""

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.ranking import model
from yosoi_browser.discovery.ranking.deciding import Ranking, is_sure
from yosoi_browser.discovery.ranking.rivals import are_rivals
from yosoi_browser.discovery.ranking.scoring import Scored
from yosoi_browser.discovery.synthesis.choosing import quick_selector
from yosoi_browser.extraction.results import Suggestion

LONGEST_QUOTE = 60
MAX_SUGGESTIONS = 3
GROUNDS = {
    "stated": "structured data states it",
    "labelled": "it has the field's label",
    "opens_with_label": "it opens with the field's label",
    "named": "its element is named for the field",
    "named_nearby": "its container is named for the field",
    "label_means": "its label means the field's name",
    "class_means": "its element's name means the field's",
    "key_means": "structured data states it under a like key",
    "unit_means": "its unit means the field's name",
    "icon_means": "its icon means the field's name",
    "link_means": "its link's address means the field's name",
    "value_means": "it is a usual value of such a field",
    "one_of_its_choices": "it is one of the field's choices",
    "has_its_form": "it has the form that the name asks for",
    "names_the_item": "it names the item",
    "names_its_items": "they name the cards of such items",
    "links_the_lead": "the row's name links to it",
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
FLAWS = {
    "struck_out": "is struck out",
    "unshown": "is hidden",
    "key_of_another": "is stated of something else",
    "in_a_card": "is in a card about another page",
    "about_something_else": "is among related items or comments",
    "in_chrome": "is in the site's navigation",
    "look_alike": "is named or labelled as another thing",
    "other_label": "has another label",
    "new_label": "has a new label",
    "worded_otherwise": "is said to be for something else",
    "new_words": "has new words beside it",
    "was_another_value": "stood beside the field before",
    "misshapen": "lacks the form of such a value",
    "one_of_many": "is one of several alike",
}


def quoted(text: str) -> str:
    return repr(shortened(text))


def grounds(places: list[Scored]) -> str:
    """The strongest evidence for a value."""
    weights = model.parameters().places
    strength = {
        name: weights.get(name, 0) * max(place.signals.get(name, 0) for place in places)
        for name in GROUNDS
    }
    strongest = sorted(
        (name for name in GROUNDS if strength[name]), key=lambda name: -strength[name]
    )
    return "; ".join(GROUNDS[name] for name in strongest[:3]) or "it is the likeliest value"


def why_not(ranking: Ranking) -> str:
    """Why there is no answer."""
    absent = f"nothing on the page is clearly its {ranking.question.field.leaf_name}"
    if not ranking.answers:
        is_a_json_page = ranking.question.is_json and ranking.question.scope is None
        cure = "; pin it with json:PATH, or give --root auto for a list"
        return absent + cure if is_a_json_page else absent
    first, *others = ranking.answers
    text, signals = quoted(first.best.text), first.places[0].signals
    rival = next((other for other in others if are_rivals(first, other)), None)
    if signals.get("items_are_lists", 0) >= 1:
        return f"{text} is a whole section, and its items cannot be told apart; give an example"
    if "one_of_many" in signals and first.features["rivals_of_its_kind"] > 1:
        return f"{text} is one of several alike; for a listing, set a root"
    if rival and rival.chance >= first.chance / 2 and not is_sure(ranking.chance_of_none):
        return f"{text} and {quoted(rival.best.text)} are about equally likely; give an example"
    return f"{absent}; the nearest is {text}"


def flaws_of(places: list[Scored]) -> str:
    """What speaks most against a value, or the empty string."""
    weights, signals = model.parameters().places, places[0].signals
    found = [name for name in FLAWS if signals.get(name, 0) > 0]
    return FLAWS[min(found, key=lambda name: weights[name] * signals[name])] if found else ""


def suggestions(
    question: Question, chances: list[tuple[Candidate, float]]
) -> tuple[Suggestion, ...]:
    return tuple(
        Suggestion(selector=entry, text=shortened(candidate.text), score=round(chance, 2))
        for candidate, chance in chances[:MAX_SUGGESTIONS]
        if (entry := quick_selector(question.for_selectors, candidate))
    )


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1] + "…"
