"""Every signal. The ranker's parameters know them by their names."""

from collections.abc import Callable
from typing import TypeAlias

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.features import (
    appearance_signals,
    evidence_signals,
    meaning_signals,
    memory_signals,
    place_signals,
    run_signals,
    text_signals,
)
from yosoi_browser.discovery.question import Question

Signals: TypeAlias = tuple[Callable[[Question, Candidate], float], ...]

EVIDENCE: Signals = (
    evidence_signals.stated,
    evidence_signals.labelled,
    evidence_signals.opens_with_label,
    evidence_signals.named,
    evidence_signals.named_nearby,
    meaning_signals.label_means,
    meaning_signals.class_means,
    meaning_signals.container_means,
    meaning_signals.key_means,
    meaning_signals.unit_means,
    meaning_signals.icon_means,
    evidence_signals.shaped,
    evidence_signals.self_evident,
    evidence_signals.linked,
    evidence_signals.like_a_name,
    evidence_signals.timestamped,
    evidence_signals.heading,
    appearance_signals.largest_text,
    evidence_signals.in_page_title,
    evidence_signals.in_address,
    evidence_signals.sentences,
    evidence_signals.picture,
    run_signals.most_prose,
    run_signals.example_items,
)
"""A candidate with none of these, or of the next, is not considered."""
REMEMBERED_EVIDENCE: Signals = (
    memory_signals.same_label,
    memory_signals.same_names,
    memory_signals.same_key,
    memory_signals.same_text,
    memory_signals.still_matched,
    memory_signals.is_the_match,
    run_signals.shaped_as_before,
)
CONTEXT: Signals = (
    place_signals.near_headline,
    place_signals.in_headline,
    place_signals.in_main,
    place_signals.preferred_kind,
    place_signals.long_title,
    place_signals.first_in_row,
    text_signals.is_the_headline,
    place_signals.in_chrome,
    place_signals.about_something_else,
    place_signals.in_a_card,
    place_signals.around_the_headline,
    place_signals.hidden,
    appearance_signals.unshown,
    appearance_signals.prominent,
    appearance_signals.far_down,
    place_signals.in_a_control,
    place_signals.struck_out,
    place_signals.look_alike,
    place_signals.worded_otherwise,
    place_signals.unqualified,
    place_signals.otherwise_labelled,
    meaning_signals.key_of_another,
    text_signals.is_a_label,
    text_signals.holds_its_label,
    text_signals.composite,
    place_signals.in_running_text,
    text_signals.fragment,
    text_signals.wordy,
    text_signals.misshapen,
    text_signals.part_of_a_value,
    text_signals.with_controls,
    place_signals.one_of_many,
    text_signals.names_the_site,
    place_signals.leads_away,
    place_signals.constant,
    run_signals.many_items,
    run_signals.shaped_items,
    run_signals.scraps,
    text_signals.no_currency,
    text_signals.cut_short,
    run_signals.lumped,
    run_signals.more_than_the_post,
    run_signals.less_than_the_post,
    run_signals.whole_items,
    run_signals.list_items,
    run_signals.plainly_paragraphs,
    run_signals.opens_with_a_summary,
    run_signals.lone_item,
    run_signals.items_are_lists,
    run_signals.repeats_itself,
)
REMEMBERED_CONTEXT: Signals = (
    memory_signals.same_surroundings,
    memory_signals.same_tag,
    memory_signals.same_place,
    memory_signals.same_setting,
    memory_signals.moved,
    memory_signals.new_words,
    memory_signals.new_label,
    memory_signals.other_label,
    memory_signals.other_shape,
)
LIKENESSES = (
    *REMEMBERED_EVIDENCE,
    memory_signals.same_surroundings,
    memory_signals.same_tag,
    memory_signals.same_place,
    memory_signals.same_setting,
)
TRAPS = {
    "new_words": 1,
    "new_label": 1,
    "in_a_card": 0.5,
    "about_something_else": 0.5,
    "struck_out": 0.5,
    "look_alike": 0.7,
    "unqualified": 0.5,
}
"""The strength from which a signal marks a trap. A trap is made like the real thing, so its
likeness to a memory counts for nothing."""
