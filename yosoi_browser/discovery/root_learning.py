"""Learn a root's selectors from a sample of pages."""

from collections.abc import Sequence
from dataclasses import replace

from yosoi_browser.discovery.asking import value_in
from yosoi_browser.discovery.context import context_of_root, marks_of
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.discovery.posts import has_one_post
from yosoi_browser.discovery.roots import discover_root
from yosoi_browser.discovery.sample import Sample
from yosoi_browser.discovery.voting import IN_USE, Chances, Options, best_trial, pooled_chance
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.selectors.contexts import Contexts
from yosoi_browser.selectors.entry import FieldSelectors, SelectorEntry

LISTS_COMPARED = 3
MAX_ITEMS_SEARCHED = 16


def learn_root(
    root: FieldQuery,
    members: Sequence[FieldQuery],
    sample: Sample,
    in_use: SelectorEntry | None = None,
) -> Finding:
    """The selector that gives each page its own likeliest rows."""
    findings, searched = _findings(root, members, sample)
    found = {item: finding for item, finding in findings.items() if finding.selectors}
    if not found:
        return replace(min(findings.values(), key=lambda one: one.confidence), searched=searched)
    said: dict[Item, Chances] = {}
    options: Options = {}
    for item, finding in findings.items():
        if finding.selectors:
            entries = finding.selectors.entries
            rows = read_entry(item.document, root.field, entries[0], item.row)
            said[item] = {value_in(item, root.field, rows): finding.confidence}
            options = {entry: -place for place, entry in enumerate(entries)} | options
        elif not has_one_post(item.document, root.field):  # a selector for replies finds that too
            said[item] = {}
    if in_use:
        options[in_use] = IN_USE
    trial = best_trial(root.field, options, said, may_lack=root.field.may_be_absent)
    right = [item for item in found if trial.chances.get(item)]
    source = max((found[item] for item in right), key=lambda one: one.confidence)
    spares = source.selectors.entries[1:] if source.selectors else ()
    marks = {mark for item in right for mark in context_of_root(item, trial.readings[item])}
    return replace(
        source,
        selectors=FieldSelectors.of(trial.entry, *spares),
        confidence=round(pooled_chance({item: trial.chances[item] for item in right}, said), 2),
        contexts=Contexts(confirmed=frozenset(marks)),
    )


def _findings(
    root: FieldQuery, members: Sequence[FieldQuery], sample: Sample
) -> tuple[dict[Item, Finding], frozenset[str]]:
    """Of the first few items that have such rows, and of those searched on the way."""
    findings, searched = dict[Item, Finding](), frozenset[str]()
    for item in sample.items[:MAX_ITEMS_SEARCHED]:
        if sum(bool(finding.selectors) for finding in findings.values()) == LISTS_COMPARED:
            break
        if not (searched and marks_of(item) <= searched):
            findings[item] = discover_root(item, root, members)
            if findings[item].selectors is None:
                searched |= marks_of(item)
    return findings, searched
