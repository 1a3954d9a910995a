"""A selector set against the pages of a sample, field by field."""

from collections.abc import Sequence
from typing import NamedTuple

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.discovery.judging.judge import Effort, Judge, decision_from
from yosoi_browser.discovery.judging.rows_judge import RowsJudge
from yosoi_browser.discovery.sample import Sample
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.verification import Check, Decision, Verification, check_of
from yosoi_browser.page.dom import Document
from yosoi_browser.selectors.selector_set import SelectorSet


class Judged(NamedTuple):
    """One field on several pages, and what was learnt from that."""

    checks: dict[Document, Check]
    selector_set: SelectorSet
    miss: Finding


def items_for(field: FieldSpec, document: Document, verification: Verification) -> list[Item]:
    """The page, or its rows, once the field's root has been checked."""
    rows = verification.rows(field.within) if field.within else [None]
    return [Item(document, row) for row in rows]


def query_for(field: FieldSpec, selector_set: SelectorSet) -> FieldQuery:
    snapshot = selector_set.snapshots.get(field.name)
    if snapshot is None or not snapshot.entries:
        return FieldQuery(field)
    return FieldQuery(field, None, selector_set.evidence_for(field.name).memory, snapshot.selectors)


def members_of(root: FieldSpec, fields: Sequence[FieldSpec]) -> list[FieldSpec]:
    return [field for field in fields if field.within == root.name and not field.is_root]


def judge_field(
    field: FieldSpec,
    fields: Sequence[FieldSpec],
    items: dict[Document, list[Item]],
    selector_set: SelectorSet,
    miss: Finding,
    effort: Effort,
    earlier: Sequence[Item] = (),
) -> Judged:
    """`miss` is what is known of the items that lack the field. The `earlier` items are not read,
    and only show what the template's items have in common."""
    unread = [item for of_a_page in items.values() for item in of_a_page]
    snapshot = selector_set.snapshots.get(field.name)
    decisions: dict[Item, Decision]
    if snapshot is None or not snapshot.entries:
        decisions = {item: decision_from(miss, item) for item in unread}
    else:
        judge = _judge_for(field, fields, selector_set, miss, effort)
        decisions = judge.decide_all(Sample([*unread, *earlier]), unread)
        miss = judge.miss
        if judge.evidence != selector_set.evidence_for(field.name):
            selector_set = selector_set.with_evidence(field.name, judge.evidence)
    checks = {
        document: check_of(field, {item.row: decisions[item] for item in its_items}, selector_set)
        for document, its_items in items.items()
    }
    return Judged(checks, selector_set, miss)


def verify(
    document: Document,
    fields: Sequence[FieldSpec],
    selector_set: SelectorSet,
    misses: dict[str, Finding],
    effort: Effort,
) -> Verification:
    """One page alone. Nothing that is learnt on the way is kept."""
    verification = Verification(selector_set, {})
    for field in fields:
        items = {document: items_for(field, document, verification)}
        judged = judge_field(field, fields, items, selector_set, misses[field.name], effort)
        verification.checks[field.name] = judged.checks[document]
    return verification


def _judge_for(
    field: FieldSpec,
    fields: Sequence[FieldSpec],
    selector_set: SelectorSet,
    miss: Finding,
    effort: Effort,
) -> Judge:
    if not field.is_root:
        return Judge(field, selector_set, miss, effort)
    members = [query_for(member, selector_set) for member in members_of(field, fields)]
    return RowsJudge(field, selector_set, miss, effort, members)
