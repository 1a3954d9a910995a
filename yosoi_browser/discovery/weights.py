"""The weight of every signal, and the scores at which discovery answers."""

from collections.abc import Callable
from typing import TypeAlias

from yosoi_browser.discovery import memory, run_signals, signals
from yosoi_browser.discovery.ask import Ask
from yosoi_browser.discovery.candidates import Candidate

Weights: TypeAlias = dict[Callable[[Ask, Candidate], float], float]

ENOUGH = 3.0
"""The score that a value needs."""
CLEAR_LEAD = 0.5
"""How far it must be ahead of any other value."""
FIRM_STATEMENT = 4.4
"""The `stated` score from which JSON-LD is taken at its word."""
CONTRADICTED = -4.0
"""For every other value when it is."""
WITNESS = 0.4
"""The share of its score that an independent source adds to a value it agrees with."""

EVIDENCE: Weights = {
    signals.stated: 4.5,
    signals.labelled: 5.0,
    signals.named: 2.5,
    signals.named_nearby: 1.5,
    signals.shaped: 1.5,
    signals.self_evident: 1.8,
    signals.linked: 2.0,
    signals.timestamped: 1.5,
    signals.heading: 3.2,
    signals.in_page_title: 3.0,
    signals.in_address: 2.5,
    signals.sentences: 3.0,
    signals.picture: 3.0,
    run_signals.most_prose: 8.0,
    run_signals.example_items: 20.0,
}
REMEMBERED_EVIDENCE: Weights = {
    memory.same_label: 4.5,
    memory.same_names: 3.0,
    memory.same_key: 3.0,
    memory.same_text: 3.0,
    memory.still_matched: 1.5,
}
CONTEXT: Weights = {
    signals.near_headline: 1.5,
    signals.in_headline: 1.5,
    signals.in_main: 0.3,
    signals.preferred_kind: 0.8,
    signals.long_title: 1.2,
    signals.first_in_row: 1.2,
    signals.is_the_headline: -3.0,
    signals.in_chrome: -2.0,
    signals.about_something_else: -3.5,
    signals.hidden: -1.0,
    signals.struck_out: -5.0,
    signals.look_alike: -3.0,
    signals.unqualified: -5.0,
    signals.otherwise_labelled: -1.0,
    signals.is_a_label: -6.0,
    signals.holds_its_label: -2.0,
    signals.composite: -2.5,
    signals.in_running_text: -3.0,
    signals.fragment: -1.2,
    signals.wordy: -3.0,
    signals.one_of_many: -2.0,
    signals.names_the_site: -4.0,
    signals.leads_away: -1.2,
    signals.constant: -3.0,
    run_signals.many_items: 2.0,
    run_signals.shaped_items: 2.0,
    run_signals.scraps: -5.0,
    signals.no_currency: -1.5,
    run_signals.whole_items: 1.0,
    run_signals.list_items: 0.8,
    run_signals.plainly_paragraphs: 0.3,
    run_signals.lone_item: -2.0,
    run_signals.items_are_lists: -3.0,
    run_signals.repeats_itself: -3.0,
}
REMEMBERED_CONTEXT: Weights = {
    memory.same_surroundings: 1.0,
    memory.same_tag: 0.6,
    memory.same_place: 0.7,
    memory.other_label: -3.0,
    memory.other_shape: -3.0,
}
