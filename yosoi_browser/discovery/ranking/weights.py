"""The weight of every signal, and the scores at which discovery answers."""

from collections.abc import Callable
from typing import TypeAlias

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.features import (
    appearance_signals,
    evidence_signals,
    memory_signals,
    place_signals,
    run_signals,
    text_signals,
)
from yosoi_browser.discovery.field_context import FieldContext

Weights: TypeAlias = dict[Callable[[FieldContext, Candidate], float], float]

ENOUGH = 3.0
"""The score that a value needs."""
ENOUGH_IF_TAUGHT = 4.25
"""The score for a field that an example taught, where nothing but its meaning is as before."""
CLEAR_LEAD = 0.5
"""How far it must be ahead of any other value."""
LEAD_OVER_ITS_KIND = 2.0
"""How far ahead of the values in other elements of the same kind."""
SECTIONS_NOT_ITEMS = -4.5
"""The `items_are_lists` score at which a run is no answer, whatever speaks for it."""
RECOGNISED_AT = 2.0
"""How much better an example must score as a known concept to be taken for one."""
FIRM_STATEMENT = 4.4
"""The `stated` score from which JSON-LD is taken at its word."""
CLEARLY_LABELLED = 4.5
"""The `labelled` score from which the page tells its reader what a value is."""
CONTRADICTED = -4.0
"""For every other value when it is."""
WITNESS = 0.4
"""The share of its score that an independent source adds to a value it agrees with."""

EVIDENCE: Weights = {
    evidence_signals.stated: 4.5,
    evidence_signals.labelled: 5.0,
    evidence_signals.opens_with_label: 2.0,
    evidence_signals.named: 2.5,
    evidence_signals.named_nearby: 1.5,
    evidence_signals.shaped: 1.5,
    evidence_signals.self_evident: 1.8,
    evidence_signals.linked: 2.0,
    evidence_signals.timestamped: 1.5,
    evidence_signals.heading: 3.2,
    appearance_signals.largest_text: 3.2,
    evidence_signals.in_page_title: 3.0,
    evidence_signals.in_address: 2.5,
    evidence_signals.sentences: 3.0,
    evidence_signals.picture: 3.0,
    run_signals.most_prose: 8.0,
    run_signals.example_items: 20.0,
}
REMEMBERED_EVIDENCE: Weights = {
    memory_signals.same_label: 4.5,
    memory_signals.same_names: 3.4,
    memory_signals.same_key: 3.0,
    memory_signals.same_text: 3.0,
    memory_signals.still_matched: 1.5,
    run_signals.shaped_as_before: 0.3,
}
CONTEXT: Weights = {
    place_signals.near_headline: 1.5,
    place_signals.in_headline: 1.5,
    place_signals.in_main: 0.3,
    place_signals.preferred_kind: 0.8,
    place_signals.long_title: 1.2,
    place_signals.first_in_row: 1.2,
    text_signals.is_the_headline: -3.0,
    place_signals.in_chrome: -2.0,
    place_signals.about_something_else: -4.5,
    place_signals.hidden: -1.0,
    appearance_signals.unshown: -2.0,
    appearance_signals.prominent: 1.0,
    appearance_signals.far_down: -0.7,
    place_signals.in_a_control: -2.0,
    place_signals.struck_out: -5.0,
    place_signals.look_alike: -3.0,
    place_signals.unqualified: -5.0,
    place_signals.otherwise_labelled: -1.0,
    text_signals.is_a_label: -6.0,
    text_signals.holds_its_label: -2.0,
    text_signals.composite: -2.5,
    place_signals.in_running_text: -3.0,
    text_signals.fragment: -1.2,
    text_signals.wordy: -3.0,
    place_signals.one_of_many: -2.0,
    text_signals.names_the_site: -6.0,
    place_signals.leads_away: -1.2,
    place_signals.constant: -3.0,
    run_signals.many_items: 2.0,
    run_signals.shaped_items: 2.0,
    run_signals.scraps: -5.0,
    text_signals.no_currency: -1.5,
    text_signals.cut_short: -1.0,
    run_signals.lumped: -1.0,
    run_signals.whole_items: 1.0,
    run_signals.list_items: 0.8,
    run_signals.plainly_paragraphs: 0.3,
    run_signals.opens_with_a_summary: -0.5,
    run_signals.lone_item: -3.0,
    run_signals.items_are_lists: -4.5,
    run_signals.repeats_itself: -3.0,
}
TRAPS = (
    place_signals.about_something_else,
    place_signals.struck_out,
    place_signals.look_alike,
    place_signals.unqualified,
)
"""A trap is made like the real thing, so its likeness to a memory counts for nothing."""
REMEMBERED_CONTEXT: Weights = {
    memory_signals.same_surroundings: 1.0,
    memory_signals.same_tag: 0.6,
    memory_signals.same_place: 0.7,
    memory_signals.other_label: -3.0,
    memory_signals.other_shape: -3.0,
}
