"""One look at a template's pages: find the fields that need it, and read them all."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.alternatives import alternatives_to
from yosoi_browser.discovery.denials import denied, was_denied
from yosoi_browser.discovery.fields import learn_fields
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.discovery.judging.judge import Effort
from yosoi_browser.discovery.judging.verifying import (
    Judged,
    items_for,
    judge_field,
    members_of,
    query_for,
)
from yosoi_browser.discovery.root_learning import learn_root
from yosoi_browser.discovery.sample import Sample
from yosoi_browser.extraction.examples import agrees
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.results import Heal, Origin
from yosoi_browser.extraction.verification import Check, Outcome, Verification
from yosoi_browser.page.dom import Document
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.learning.atom_lookup import AtomLookup
from yosoi_browser.pipeline.learning.cache_updates import with_finding
from yosoi_browser.pipeline.serving.cached import CachedSelectors
from yosoi_browser.pipeline.serving.fit import Choice, is_settled, telling_fields
from yosoi_browser.pipeline.serving.run_memory import NO_RECORD
from yosoi_browser.selectors.atoms import AtomSource
from yosoi_browser.selectors.contexts import ITEMS_THAT_CONFIRM
from yosoi_browser.selectors.json_data.sources import is_json
from yosoi_browser.selectors.selector_set import Evidence

Adviser: TypeAlias = Callable[
    [Sequence[PageCapture], list[FieldQuery], Sequence[Item], dict[str, Finding]],
    dict[str, Finding],
]
"""Given the built-in findings, returns a model's for the fields that it has settled."""


class Lesson:
    """It works on a copy of the chosen set. Whether to keep the result is the caller's decision.

    `pages` have yet to give records. `earlier` ones of the template have, and are only consulted.
    """

    def __init__(
        self,
        cached: CachedSelectors,
        pages: Sequence[PageCapture],
        earlier: Sequence[PageCapture] = (),
        examples: Mapping[str, Any] | None = None,
    ) -> None:
        self._cached, self._fields = cached, cached.owner.fields
        self.pages, self.earlier, self.examples = pages, earlier, examples or {}
        self.before = _usual([cached.choice(page) for page in (*pages, *earlier)])
        self.old = self.before.verification.selector_set
        self.is_at_home = self.before.fits
        if self.examples and not self.before.fits:
            # The user vouches for this page, so it is a template of its own.
            self.old, self.is_at_home = cached.owner.only_locked(self.old), True
        self.found = self.old
        self._checks: dict[Document, dict[str, Check]] = {p.source: {} for p in (*pages, *earlier)}
        self.misses: dict[str, Finding] = {}
        self.findings: dict[str, Finding] = {}
        self.origins: dict[str, Origin] = {}
        """Of the fields that got other selectors."""
        self.sources: dict[str, AtomSource] = {}
        self.heals: list[Heal] = []
        self.is_a_redesign = False
        self.retaught: list[str] = []
        self.missing_examples: list[str] = []
        self.lost: set[str] = set()
        """The fields that none of their known selectors gave."""
        self._failures: dict[str, str] = {}

    def run(self, atoms: AtomLookup | None = None, adviser: Adviser | None = None) -> "Lesson":
        """Region by region, since fields can be read only once their root is known."""
        if adviser is None and self._is_clearly_another_kind():
            for field in self._fields:
                self._commit(field, self._judged(field, Effort.MATCH))
            return self
        for region in (None, *(field.name for field in self._fields if field.is_root)):
            fields = [field for field in self._fields if field.within == region]
            queries = [query for field in fields if (query := self._query_if_needed(field))]
            queries = [one for one in queries if not (atoms and self._take_atom(one.field, atoms))]
            if queries:
                self._discover(queries, adviser)
            for field in fields:
                if field.name not in self._checks[self.pages[0].source]:
                    self._commit(field, self._judged(field, Effort.SEARCH))
        return self

    def verification(self, page: PageCapture) -> Verification:
        checks = self._checks[page.source]
        return Verification(
            self.found, {f.name: checks[f.name] for f in self._fields if f.name in checks}
        )

    def contradicts(self, check: Check) -> bool:
        """Whether there is an example for this field that its selectors do not give."""
        example, document = self.examples.get(check.field.name), self.pages[0].source
        return example is not None and not agrees(document, check.field, check.values, example)

    def _is_clearly_another_kind(self) -> bool:
        """Most of a site's pages are, and a search for one required field is enough to show it."""
        known = (f for f in telling_fields(self._fields) if f.name in self.old.snapshots)
        field = next((f for f in known if not (f.may_be_absent or f.within or f.selector)), None)
        if self.is_at_home or field is None or self.old.evidence_for(field.name).memory.taught:
            return False
        query = FieldQuery(field)
        finding = self._findings([query])[field.name]
        if finding.selectors is None:
            self._take(query, finding, "discovered")
        return finding.selectors is None

    def _query_if_needed(self, field: FieldSpec) -> FieldQuery | None:
        """What to ask discovery, unless judging the known selectors' matches is enough."""
        name = field.name
        if self._cached.owner.is_locked(field, self.found) or not self._items(field):
            return None
        checks = list(self._judged(field, Effort.MATCH).checks.values())
        is_confirmed = any(Outcome.CONFIRMED in check.outcomes for check in checks)
        if name in self.examples:
            if checks[0].served and self.contradicts(checks[0]):
                self.retaught.append(name)
            is_needed = self.contradicts(checks[0]) or not is_confirmed
            return FieldQuery(field, self.examples[name]) if is_needed else None
        known = query_for(field, self.found)
        if known.old is None:
            return known if any(Outcome.PENDING in check.outcomes for check in checks) else None
        if not (self.is_at_home or known.is_taught):
            return FieldQuery(field)
        if is_confirmed or self._was_confirmed(field):
            is_a_sample = len(self.pages) + len(self.earlier) > 1
            return FieldQuery(field) if is_a_sample and not is_settled(self.found, name) else None
        return known if self._has_failed(field) else None

    def _was_confirmed(self, field: FieldSpec) -> bool:
        """Whether the selectors have served other pages of this run, so there was no redesign."""
        is_in_use = self._cached.run.served[self.found.id] >= ITEMS_THAT_CONFIRM
        if is_in_use and not field.may_be_absent and self._cached.is_stored(self.found):
            return True
        checks = self._judged_earlier(field).values()
        return any(Outcome.CONFIRMED in check.outcomes for check in checks)

    def _has_failed(self, field: FieldSpec) -> bool:
        """Whether no item has the value where the primary selector reads, though some may have it.
        On a page or two, a spare selector serves until a later run."""
        judged = self._judged(field, Effort.JUDGE)
        checks, primary = list(judged.checks.values()), self.found.snapshots[field.name].primary
        outcomes = frozenset().union(*(check.outcomes for check in checks))
        entries = {reading.entry for check in checks for reading in check.readings.values()}
        if entries:
            is_flagged = self.found.evidence_for(field.name).degraded
            is_due = is_flagged and (self.found.id, field.name) not in self._cached.run.flagged
            has_failed = primary not in entries and (is_due or len(checks) >= ITEMS_THAT_CONFIRM)
        else:
            is_new = judged.miss != self._miss(field)
            has_failed = outcomes != {Outcome.ABSENT} or (is_new and not field.may_be_absent)
        if has_failed:
            self._failures[field.name] = checks[0].result.reason
            self.lost.update(() if entries else [field.name])
        elif Outcome.FOUND not in outcomes:
            self._commit(field, judged)
        return has_failed

    def _take_atom(self, field: FieldSpec, atoms: AtomLookup) -> bool:
        name, known = field.name, self.found
        atom = None if name in known.snapshots else atoms.offer(field, known)
        if atom is None:
            return False
        evidence = Evidence(**atom.evidence, quarantined=atom.quarantined)
        self.found = self._cached.owner.with_selectors(known, field, atom.selectors, evidence)
        judged = self._judged(field, Effort.JUDGE)
        first = judged.checks[self.pages[0].source]
        if Outcome.CONFIRMED not in first.outcomes or self.contradicts(first):
            self.found = known
            return False
        where = "a similar page" if atom.quarantined else "a page of the same shape"
        self.findings[name] = Finding(atom.selectors, reason=f"learnt on {where}; verified here")
        self.origins[name], self.sources[name] = "atom", atom.source
        return True

    def _discover(self, queries: list[FieldQuery], adviser: Adviser | None) -> None:
        findings, advice = self._findings(queries), {}
        items = self._items(queries[0].field)
        askable = [query for query in queries if self._is_worth_a_call(query)]
        if adviser and askable and not is_json(*items[0]):
            advice = adviser([*self.pages], askable, _for_a_model(items), findings)
        for query in queries:
            name, finding = query.field.name, findings[query.field.name]
            denials = self.found.denied.get(name, ())
            if name in advice and not advice[name].selectors:
                denials = (*denials, str(finding.primary))
                self.found = self.found.changed(denied=self.found.denied | {name: denials})
            if name in advice and advice[name].selectors:
                self._take(query, advice[name], "model")
            elif not query.is_taught and was_denied(query.field, finding, denials, items):
                self._take(query, denied(finding, items), "discovered")
            else:
                self._take(query, finding, "discovered")

    def _is_worth_a_call(self, query: FieldQuery) -> bool:
        """A model is asked once for a template, and not to check a guess."""
        field, run = query.field, self._cached.run
        is_a_check = self.is_at_home and query.old is None and field.name in self.found.snapshots
        was_searched = self._miss(field).searched or run.miss(self._urls, NO_RECORD).searched
        return query.example is not None or not (field.frozen or is_a_check or was_searched)

    def _findings(self, queries: list[FieldQuery]) -> dict[str, Finding]:
        within = queries[0].field.within
        sample = Sample([*self._items(queries[0].field), *self._earlier_items(queries[0].field)])
        afresh = {
            query.field.name
            for query in queries
            if query.old or query.example is not None or not self.is_at_home
        }
        known = [
            (field, snapshot.primary)
            for field in self._fields
            if field.within == within and field.name not in afresh
            if (snapshot := self.found.snapshots.get(field.name)) and snapshot.primary
        ]
        values = [query for query in queries if not query.field.is_root]
        findings = learn_fields(values, sample, known) if values else {}
        in_use = {field.name: entry for field, entry in known}
        for root in (query for query in queries if query.field.is_root):
            members = [self._member(field) for field in members_of(root.field, self._fields)]
            findings[root.field.name] = learn_root(
                root, members, sample, in_use.get(root.field.name)
            )
        return findings

    def _member(self, field: FieldSpec) -> FieldQuery:
        if field.name in self.examples:
            return FieldQuery(field, self.examples[field.name])
        known = query_for(field, self.found)
        return known if self.is_at_home or known.is_taught else FieldQuery(field)

    def _take(self, query: FieldQuery, finding: Finding, origin: Origin) -> None:
        field, name = query.field, query.field.name
        old = self.found.snapshots.get(name)
        pages = [*self.pages, *self.earlier]
        found = with_finding(self._cached.owner, self.found, field, finding, pages)
        if found is None and finding.selectors:
            finding = Finding(reason="each selector for it would spell out a secret; pin one")
        self.findings[name] = finding
        if found is None:
            self._note_miss(query, finding)
            return
        self.found, new = found, found.snapshots[name].primary
        if old and old.primary == new and query.example is None:
            return
        self.origins[name], self.sources[name] = origin, "llm" if origin == "model" else "verified"
        if old and old.primary and self.is_at_home and query.example is None:
            reason = f"{self._failures.get(name, 'learnt again')}; {finding.reason}"
            self.heals.append(Heal(field=name, old=str(old.primary), new=str(new), reason=reason))
            self.origins[name] = "healed"
            self.is_a_redesign |= name in self._failures

    def _note_miss(self, query: FieldQuery, finding: Finding) -> None:
        """Selectors that failed stay, as the next page may have the field. A refuted guess goes."""
        name = query.field.name
        if query.example is not None:
            self.missing_examples.append(name)
        if query.old is None:
            self.found = self.found.without(name)
            if self._is_unknown(query):
                others = alternatives_to(query.field, Sample(self._items(query.field)))
                finding = replace(finding, reason="; ".join(filter(None, [finding.reason, others])))
            searched = self._miss(query.field).searched | finding.searched
            self.misses[name] = replace(finding, searched=searched)

    def _is_unknown(self, query: FieldQuery) -> bool:
        """Whether a required name has been found nowhere, so that it may be the name's fault."""
        field = query.field
        is_known = any(field.name in known.snapshots for known in self._cached.sets)
        return field.required and not (field.is_root or is_known or query.example is not None)

    def _commit(self, field: FieldSpec, judged: Judged) -> None:
        self.found = judged.selector_set
        if judged.miss.searched:
            self.misses[field.name] = judged.miss
        checks = judged.checks | self._judged_earlier(field)
        for document, by_name in self._checks.items():
            by_name[field.name] = checks[document]

    def _judged(self, field: FieldSpec, effort: Effort) -> Judged:
        items = {page.source: self._items_of(field, page) for page in self.pages}
        miss, earlier = self._miss(field), self._earlier_items(field)
        return judge_field(field, self._fields, items, self.found, miss, effort, earlier)

    def _judged_earlier(self, field: FieldSpec) -> dict[Document, Check]:
        items = {page.source: self._items_of(field, page) for page in self.earlier}
        return judge_field(field, self._fields, items, self.found, Finding(), Effort.MATCH).checks

    def _miss(self, field: FieldSpec) -> Finding:
        if field.name in self.misses:
            return self.misses[field.name]
        return self._cached.run.miss(self._urls, field.name, self.found)

    @property
    def _urls(self) -> list[str]:
        return [page.source.url for page in self.pages]

    def _items(self, field: FieldSpec) -> list[Item]:
        return [item for page in self.pages for item in self._items_of(field, page)]

    def _earlier_items(self, field: FieldSpec) -> list[Item]:
        return [item for page in self.earlier for item in self._items_of(field, page)]

    def _items_of(self, field: FieldSpec, page: PageCapture) -> list[Item]:
        return items_for(field, page.source, Verification(self.found, self._checks[page.source]))


def _for_a_model(items: Sequence[Item]) -> list[Item]:
    """The first page's rows, or that page and one of another make."""
    if items[0].row is not None:
        return [item for item in items if item.document is items[0].document]
    return [*dict.fromkeys([items[0], *Sample(items).varied(2)])][:2]


def _usual(choices: list[Choice]) -> Choice:
    """The pages are of one template, so the set that fits most of them is theirs."""
    fitting = [choice for choice in choices if choice.fits] or choices
    usual = Counter(choice.verification.selector_set.id for choice in fitting).most_common(1)[0][0]
    return next(choice for choice in fitting if choice.verification.selector_set.id == usual)
