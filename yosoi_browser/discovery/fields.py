"""Match a contract's fields to the places of a sample."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.ambiguity import rows_with_the_examples
from yosoi_browser.discovery.asking import value_in
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.discovery.learning import learn
from yosoi_browser.discovery.sample import Sample
from yosoi_browser.discovery.values import identity, is_much_the_same
from yosoi_browser.discovery.vocabulary.concepts import concept_for
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import Reading, read_entry
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.selectors.entry import SelectorEntry

MAX_ITEMS_COMPARED = 300


def discover_fields(
    document: Document, queries: Sequence[FieldQuery], rows: Sequence[Element] | None = None
) -> dict[str, Finding]:
    """A quick look at one page, or at its rows."""
    sample = Sample([Item(document, row) for row in rows] if rows else [Item(document)])
    return learn_fields(queries, sample, is_quick=True)


def learn_fields(
    queries: Sequence[FieldQuery],
    sample: Sample,
    known: Sequence[tuple[FieldSpec, SelectorEntry]] = (),
    *,
    is_quick: bool = False,
) -> dict[str, Finding]:
    """A finding for each field, by name. `known` are the contract's fields that have selectors.

    One place is seldom two things, so it goes to the field that is surer of it. A pin takes no
    place away, since a person may want one value twice.
    """
    in_use = {field.name: entry for field, entry in known}
    likeliest = rows_with_the_examples(queries, sample)
    findings = {
        query.field.name: learn(
            query,
            sample,
            is_quick=is_quick,
            in_use=in_use.get(query.field.name),
            likeliest=likeliest,
        )
        for query in queries
    }
    owners = [
        (field, _places(sample, field, entry))
        for field, entry in known
        if field.name not in findings and field.selector is None
    ]
    for query in sorted(queries, key=lambda one: -findings[one.field.name].confidence):
        field, finding = query.field, findings[query.field.name]
        places = _places(sample, field, finding.primary)
        owner = next((one for one in owners if _are_the_same(places, one[1])), None)
        if owner and not query.is_taught:
            finding = findings[field.name] = _next_best(query, sample, finding, *owner, is_quick)
            places = _places(sample, field, finding.primary)
        owners.append((field, places))
    return findings


def _next_best(
    query: FieldQuery,
    sample: Sample,
    first: Finding,
    owner: FieldSpec,
    places: Mapping[Item, Reading],
    is_quick: bool,
) -> Finding:
    taken: dict[Item, Any] = {item: value_in(item, owner, one) for item, one in places.items()}
    second = learn(query, sample, is_quick=is_quick, taken=taken)
    if second.selectors:
        return second
    ours, theirs = concept_for(query.field), concept_for(owner)
    if ours.name and ours.name == theirs.name and not (ours.qualifier or theirs.qualifier):
        return first
    return replace(second, reason=f"its best match is the {owner.leaf_name}")


def _places(sample: Sample, field: FieldSpec, entry: SelectorEntry | None) -> dict[Item, Reading]:
    if entry is None:
        return {}
    items = sample.items[:MAX_ITEMS_COMPARED]
    readings = {item: read_entry(item.document, field, entry, item.row) for item in items}
    return {item: reading for item, reading in readings.items() if reading.failure is None}


def _are_the_same(ours: Mapping[Item, Reading], theirs: Mapping[Item, Reading]) -> bool:
    same = [item for item in ours.keys() & theirs.keys() if _is_one(ours[item], theirs[item])]
    return len(same) > len(ours) / 2


def _is_one(one: Reading, other: Reading) -> bool:
    """Two elements with one value are two places, as a commit's author and committer are."""
    here, there = one.matches[0].element, other.matches[0].element
    if not is_much_the_same(identity(one.value), identity(other.value)):
        return False
    if here is None or there is None:
        return one.entry == other.entry
    return here is there or here in there.iterancestors() or there in here.iterancestors()
