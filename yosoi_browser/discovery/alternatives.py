"""What a template does have, for the message about a field that it lacks."""

import shlex
from collections.abc import Iterator

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.asking import ask
from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.labels import CLEAR_LABEL, COLONS, HAS_WORD
from yosoi_browser.discovery.candidates.pool import pool_of
from yosoi_browser.discovery.findings import FieldQuery
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.ranking.explaining import quoted
from yosoi_browser.discovery.sample import Sample
from yosoi_browser.discovery.slots import certainty_of, keys_of, share_elsewhere
from yosoi_browser.discovery.synthesis.choosing import quick_selector
from yosoi_browser.discovery.vocabulary.meaning import FieldName, phrase_of, synonyms_of

MAX_NAMED = 4
ANY_TEXT = FieldSpec(name="_")


def alternatives_to(field: FieldSpec, sample: Sample) -> str:
    """The slots nearest to the field's name, each as an option to paste. Empty if there is none."""
    item = sample.varied(1)[0]
    question = ask(FieldQuery(ANY_TEXT), item, sample.others(item))
    phrase = phrase_of(field.leaf_name) or field.leaf_name
    name = FieldName(phrase, "", synonyms_of(phrase), uses_encoder=False)
    slots: dict[str, Candidate] = {}
    for key, candidate in _named_slots(question):
        slots.setdefault(key, candidate)

    def nearness(key: str) -> tuple[float, float]:
        return name.nearness(key).closeness, name.nearness(key).spelling

    options = [
        f"{key} ({quoted(slots[key].text)}): --field {shlex.quote(f'{field.name}={entry}')}"
        for key in sorted(slots, key=nearness, reverse=True)[:MAX_NAMED]
        if (entry := quick_selector(question, slots[key]))
    ]
    return f"to use another value, pin it: {', '.join(options)}" if options else ""


def _named_slots(question: Question) -> Iterator[tuple[str, Candidate]]:
    """Those with a label first, and then those with only a name."""
    pool = pool_of(question)
    values = [
        c for c in (pool.data if question.is_json else pool.texts) if _is_a_value(question, c)
    ]
    for candidate in values:
        for key in keys_of(question, candidate):
            if key.label and certainty_of(question, candidate, key.label) >= CLEAR_LABEL:
                yield key.text, candidate
    for candidate in values:
        for key in keys_of(question, candidate):
            if key.source in ("class", "data") and not share_elsewhere(question, candidate.text):
                yield key.text, candidate


def _is_a_value(question: Question, candidate: Candidate) -> bool:
    element = candidate.element
    if element is None:
        return "[*]" not in candidate.paths[0]
    is_one_text = question.text_index.extents[element].blocks <= 1 and candidate.is_visible
    is_in_the_open = question.regions_of(candidate) <= {"main"}
    is_a_label = candidate.text.endswith(COLONS) or not HAS_WORD.search(candidate.text)
    return is_one_text and is_in_the_open and not is_a_label
