"""One look at several pages of a template: the selectors that hold on all of them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from yosoi_browser.contract.spec import ROOT, FieldSpec
from yosoi_browser.discovery import FieldQuery, Finding
from yosoi_browser.discovery.samples.beliefs import Option, Witness, value_in
from yosoi_browser.discovery.samples.masking import without
from yosoi_browser.discovery.samples.voting import vote
from yosoi_browser.discovery.threads import has_one_post
from yosoi_browser.extraction.profile import profile_of_sample
from yosoi_browser.extraction.results import Heal, Origin
from yosoi_browser.extraction.verification import Check, Verification
from yosoi_browser.net.routes import Route
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.learning.discovery_run import (
    DiscoveryRun,
    discover,
    evidence_of,
    storable,
    with_selectors,
)
from yosoi_browser.pipeline.serving.cached import CachedSelectors
from yosoi_browser.pipeline.serving.resolve import (
    PAGES_THAT_SETTLE,
    STRONG_CONFIDENCE,
    Choice,
    is_settled,
    is_sound,
    is_worth_keeping,
    verify_on,
)
from yosoi_browser.selectors.entry import FieldSelectors, SelectorEntry
from yosoi_browser.selectors.selector_set import SelectorSet

PAGES_EXAMINED = 16
LISTINGS_EXAMINED = 3
"""A listing's rows are a sample already."""
MAX_ROWS_READ = 24
CHANCE_OF_A_SETTLED_VALUE = 0.95
QUALITY_IN_USE = 6.0
"""On the scale of a proposal's. It keeps the cache from changing for nothing."""


class SampleRun:
    """`pages` have yet to give records. `earlier` ones have, and what they gave is believed."""

    def __init__(
        self, cached: CachedSelectors, pages: Sequence[PageCapture], earlier: Sequence[PageCapture]
    ) -> None:
        self._cached, self._new, self.pages = cached, len(pages), [*pages, *earlier]
        choices = [cached.choice(page) for page in self.pages]
        usual = Counter(map(_key, choices)).most_common(1)[0][0]
        first = next(index for index, choice in enumerate(choices) if _key(choice) == usual)
        self.before, self.lead = choices[first], self.pages[first]
        self.old = self.found = self.before.verification.selector_set
        self._as_before = self.verifications = self._verify(self.old)
        self.notes: dict[str, dict[str, Any]] = {}
        self.heals: list[Heal] = []
        self.learnt: dict[str, Origin] = {}

    def run(self, single: DiscoveryRun) -> None:
        """`single` has looked at the lead page alone, with atoms and a model if there are any."""
        self.notes = dict(single.notes)
        offered = single.verification.selector_set
        for name, origin in single.learnt.items():
            if origin != "discovered":
                snapshot, evidence = offered.snapshots[name], offered.evidence_for(name)
                self._take(name, self.found.with_field(name, snapshot, evidence), origin)
        fields = self._cached.owner.fields
        for field in sorted(fields, key=lambda it: (_depth(it, fields), it.may_be_absent)):
            if not self._cached.owner.is_locked(field, self.found):
                self._decide(field)
            is_needed = not (field.may_be_absent or field.within not in (None, ROOT))
            if is_needed and not any(check.served for check in self._checks(field)):
                return

    @property
    def fits(self) -> bool:
        """Whether the contract describes this template."""
        good = [is_worth_keeping(self.before, it) for it in self.verifications]
        # Its first pages may all have lacked a field, as a shelf of sold-out products does.
        judged = good[: self._new] if self._new >= PAGES_THAT_SETTLE else good
        if 2 * sum(judged) >= len(judged):
            return True
        return any(good) and (self.was_in_use or self._lacks_only_pinned_fields)

    @property
    def _lacks_only_pinned_fields(self) -> bool:
        """A pin says, as an example does, that the pages which have the field are wanted."""
        checks = (check for it in self.verifications for check in it.checks.values())
        lacked = (it.field for it in checks if not (it.served or it.field.may_be_absent))
        return all(self._cached.owner.is_locked(field, self.found) for field in lacked)

    @property
    def may_be_mixed(self) -> bool:
        """A few pages may look alike by chance, unless their URLs bear it out."""
        routes = {Route.of(page.final_url).section for page in self.pages}
        is_one_route = len(routes) == 1 and routes.pop().says_what
        return len(self.pages) < PAGES_THAT_SETTLE and not is_one_route

    @property
    def was_in_use(self) -> bool:
        """Whether the old selectors serve some of the pages, so that there was no redesign."""
        is_known = self.before.fits and any(s.id == self.old.id for s in self._cached.sets)
        return is_known and any(is_worth_keeping(self.before, it) for it in self._as_before)

    def _decide(self, field: FieldSpec) -> None:
        checks = self._checks(field)
        is_trusted = field.name in self.learnt or is_settled(self.found, field.name)
        if is_trusted and all(map(is_sound, checks)):
            return
        witnesses = self._witnesses(field, checks, is_trusted=is_trusted)
        if not witnesses:
            return
        in_use = self._in_use(field)
        result = vote(field, witnesses, in_use)
        is_refuted = in_use is not None and in_use.entry in result.chrome and not is_trusted
        if result.chrome and not is_trusted:
            witnesses = self._witnesses(field, checks, is_trusted=False, chrome=result.chrome)
            second = vote(field, witnesses)
            result = second if second.finding.selectors else result
        finding = result.finding
        selectors = finding.selectors and storable(self.pages, finding.selectors)
        is_new_ground = not self.before.fits and not self._is_served_by(field, selectors)
        if (
            selectors
            and selectors.entries
            and finding.confidence >= STRONG_CONFIDENCE * is_new_ground
        ):
            self._accept(field, selectors, finding)
            return
        why = f"weak evidence: {finding.reason}" if finding.selectors else finding.reason
        if is_refuted:
            self._take(field.name, self.found.without(field.name), "discovered")
        if not any(check.served for check in self._checks(field)):
            self.notes[field.name] = _note(finding) | {"reason": why}

    def _witnesses(
        self,
        field: FieldSpec,
        checks: list[Check],
        *,
        is_trusted: bool,
        chrome: Sequence[SelectorEntry] = (),
    ) -> list[Witness]:
        """Pages on which trusted selectors do well vouch for them. The others are examined."""
        in_a_listing = ROOT in (field.name, field.within)
        looks = LISTINGS_EXAMINED if in_a_listing else PAGES_EXAMINED
        witnesses = []
        for index in sorted(range(len(checks)), key=lambda index: checks[index].served):
            check, page, rows = checks[index], self.pages[index], None
            if field.within:
                rows = self.verifications[index].rows(field.within)[:MAX_ROWS_READ]
            if rows == []:
                continue
            witness = Witness(page.source, rows or [None])
            if is_trusted and (is_sound(check) or index >= self._new):
                _vouch(witness, check)
            elif looks:
                looks -= 1
                document = without(page.source, chrome) if chrome else page.source
                witness.hear(field, self._examine(field, document, rows, checks))
            # A selector for replies also finds a lone opening post, and that is no fault.
            if any(witness.chances.values()) or not has_one_post(page.source, field):
                witnesses.append(witness)
        return witnesses

    def _examine(
        self, field: FieldSpec, document: Document, rows: list[Element] | None, checks: list[Check]
    ) -> Finding:
        """What was learnt from one page may be wrong, so its memory guides only a heal."""

        def query(wanted: FieldSpec) -> FieldQuery:
            snapshot = self.found.snapshots.get(wanted.name)
            guides = is_settled(self.found, wanted.name) or not any(c.served for c in checks)
            if snapshot is None or not snapshot.entries or not guides:
                return FieldQuery(wanted)
            memory = self.found.evidence_for(wanted.name).memory
            return FieldQuery(wanted, None, memory or None, snapshot.selectors)

        siblings = [other.source for other in self.pages if other.source.url != document.url]
        fields = self._cached.owner.fields
        return discover(document, [field], query, fields, rows, siblings)[field.name]

    def _accept(self, field: FieldSpec, selectors: FieldSelectors, finding: Finding) -> None:
        name = field.name
        evidence = self.found.evidence_for(name)
        is_confirmed = (
            self._is_served_by(field, selectors) and finding.variants <= evidence.variants
        )
        found = self.found
        if not is_confirmed:
            evidence = evidence_of(finding, *self.pages)
            found = with_selectors(self._cached.owner, found, field, selectors, evidence)
            evidence = found.evidence[name]
        snapshot, bare = found.snapshots[name], evidence.model_copy(update={"profile": {}})
        readings = [
            list(check.readings.values())
            for verification in self._verify(found.with_field(name, snapshot, bare))
            if (check := verification.checks[name]).served
        ]
        if not readings:
            return
        update: dict[str, Any] = {"profile": profile_of_sample(field, readings), "degraded": False}
        if not is_settled(self.old, name):
            update["confidence"] = round(finding.confidence, 3)
        found = found.with_field(name, snapshot, evidence.model_copy(update=update))
        if is_confirmed:
            self.found, self.verifications = found, self._verify(found)
            if name not in self.learnt:
                self.notes.pop(name, None)
            return
        self.notes[name] = _note(finding) | {"origin": "discovered", "reason": finding.reason}
        self._take(name, found, "discovered")

    def _take(self, name: str, found: SelectorSet, origin: Origin) -> None:
        self.found, self.verifications = found, self._verify(found)
        self.learnt[name] = origin
        self.heals = [heal for heal in self.heals if heal.field != name]
        old, new = self.old.snapshots.get(name), found.snapshots.get(name)
        if self.before.fits and old and old.primary and new and old.primary != new.primary:
            checks = (verification.checks[name] for verification in self._as_before)
            why = next((c.result.reason for c in checks if not is_sound(c)), "learnt again")
            reason = f"{why}; {self.notes[name].get('reason', '')}"
            self.heals.append(
                Heal(field=name, old=str(old.primary), new=str(new.primary), reason=reason)
            )
            self.notes[name] = self.notes[name] | {"origin": "healed"}

    def _in_use(self, field: FieldSpec) -> Option | None:
        snapshot = self.found.snapshots.get(field.name)
        if snapshot is None or snapshot.primary is None:
            return None
        evidence = self.found.evidence_for(field.name)
        finding = Finding(snapshot.selectors, evidence.confidence, "it was known", evidence.memory)
        return Option(snapshot.primary, evidence.memory, QUALITY_IN_USE, finding)

    def _is_served_by(self, field: FieldSpec, selectors: FieldSelectors | None) -> bool:
        snapshot = self.found.snapshots.get(field.name)
        return bool(snapshot and selectors and snapshot.primary == selectors.primary)

    def _checks(self, field: FieldSpec) -> list[Check]:
        return [verification.checks[field.name] for verification in self.verifications]

    def _verify(self, found: SelectorSet) -> list[Verification]:
        """The pages are of one template, so none is strange to selectors that are theirs."""
        if self.before.fits or found is not self.old:
            found = found.changed(routes=())
        return [verify_on(page.source, self._cached.owner.fields, found) for page in self.pages]


def _key(choice: Choice) -> tuple[str, bool]:
    return choice.verification.selector_set.id, choice.fits


def _depth(field: FieldSpec, fields: Sequence[FieldSpec]) -> int:
    root = next((other for other in fields if other.name == field.within), None)
    return 0 if root is None else 1 + _depth(root, fields)


def _vouch(witness: Witness, check: Check) -> None:
    for scope in witness.scopes:
        reading = check.readings.get(scope)
        has_value = reading is not None and reading.failure is None
        witness.chances[scope] = (
            {value_in(check.field, reading): CHANCE_OF_A_SETTLED_VALUE}
            if reading and has_value
            else {}
        )


def _note(finding: Finding) -> dict[str, Any]:
    return {"attempts": finding.attempts, "candidates": finding.candidates}
