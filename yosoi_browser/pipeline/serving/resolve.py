"""The policy: which selector set serves a page, and how sure discovery must be to change that.

A set serves because it verifies. If none does, a familiar URL means a redesign, and the fields are
healed. An unfamiliar one means another template, which gets its own set only on strong evidence.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery import drift, drift_of_a_spare, drift_on_strange_page, resembles
from yosoi_browser.extraction.verification import Check, Verification, verify
from yosoi_browser.page.dom import Document
from yosoi_browser.pipeline.serving.known_routes import is_familiar
from yosoi_browser.selectors.selector_set import SelectorSet
from yosoi_browser.selectors.snapshot import CacheVerdict

STRONG_CONFIDENCE = 0.75
PAGES_THAT_SETTLE = 4


@dataclass(frozen=True)
class Choice:
    """The set that did best on a page."""

    verification: Verification
    fits: bool
    """Whether the page is of this set's template, by its URL or by what verified."""

    @property
    def intact(self) -> bool:
        """Whether enough verified that an optional field with no match is simply not there."""
        return self.fits and _mostly_verified(self.verification, tie=True)


def choose(document: Document, fields: Sequence[FieldSpec], sets: list[SelectorSet]) -> Choice:
    """`sets` is in order of likelihood, and has at least one member."""
    choices = []
    for selector_set in sets:
        verification = verify_on(document, fields, selector_set)
        by_hand = all(_is_by_hand(selector_set, field) for field in fields)
        familiar = by_hand or is_familiar(selector_set, document.url)
        choices.append(Choice(verification, familiar or _mostly_verified(verification)))
        if all(map(is_sound, verification.checks.values())):
            break
    return max(choices, key=lambda choice: (choice.fits, _health(choice.verification)))


def verify_on(
    document: Document, fields: Sequence[FieldSpec], selector_set: SelectorSet
) -> Verification:
    """At an unfamiliar URL, a match must also stand in the surroundings that it was learnt in."""
    familiar = is_familiar(selector_set, document.url)
    judge = drift if familiar else drift_on_strange_page
    return verify(document, fields, selector_set, judge, drift_of_a_spare)


def is_sound(check: Check) -> bool:
    """Lists are as long as their content makes them, so a count alone says little."""
    return check.result.verdict is CacheVerdict.FRESH or check.only_count_differs


def is_settled(selector_set: SelectorSet, name: str) -> bool:
    """Whether a field's selectors rest on more than what discovery made of one page."""
    memory = selector_set.evidence_for(name).memory
    is_a_guess = bool(memory) and not memory.get("taught")
    is_known = name in selector_set.snapshots
    return is_known and (selector_set.pages >= PAGES_THAT_SETTLE or not is_a_guess)


def is_absent(choice: Choice, check: Check) -> bool:
    """Whether a field is just missing from this page, which is not being stale."""
    known = check.field.name in choice.verification.selector_set.snapshots
    return known and _is_lacked(choice.verification, check) and choice.intact


def is_unknown(choice: Choice, check: Check) -> bool:
    """Whether a field was never found, on a page that gives a record without it."""
    verification = choice.verification
    is_known = check.field.name in verification.selector_set.snapshots
    has_values = any(it.served and not it.field.is_root for it in verification.checks.values())
    is_lacked = not is_known and _is_lacked(verification, check)
    return is_lacked and has_values and is_complete(verification)


def is_complete(verification: Verification) -> bool:
    """Whether a record can be made. A required list that was never found may be empty, if other
    fields show that this is the right kind of page."""
    checks = verification.checks.values()
    missing = [check for check in checks if check.field.required and not check.served]
    known = verification.selector_set.snapshots
    return all(
        _is_lacked(verification, check) and (check.field.name in known or _is_vouched_for(checks))
        for check in missing
    )


def _is_lacked(verification: Verification, check: Check) -> bool:
    """Whether nothing of the field's own was found, and a page may be without it."""
    if check.served or check.drifted:
        return False
    rows = verification.checks.get(check.field.within or "")
    return check.field.may_be_absent or (rows is not None and _is_lacked(verification, rows))


def _is_vouched_for(checks: Iterable[Check]) -> bool:
    """Every page has a title, so one value says nothing of a page's kind."""
    single = (check for check in checks if not check.field.is_list and not check.field.is_root)
    return sum(check.field.required and is_sound(check) for check in single) > 1


def least_confidence(choice: Choice, check: Check) -> float:
    """Discovery refuses when it is unsure. Where finding nothing is likely, that is not enough."""
    return STRONG_CONFIDENCE if not choice.fits or is_absent(choice, check) else 0.0


def is_worth_keeping(before: Choice, after: Verification, *, is_alone: bool = False) -> bool:
    """Whether what was learnt makes the page one that the contract describes."""
    checks = after.checks.values()
    if not before.fits:
        is_outvoted = is_alone and before.verification.selector_set.pages > 1
        is_alike = _is_what_was_taught(before, after, by_a_sample=is_outvoted)
        return _mostly_verified(after, among_all=True) and is_alike
    rows_only = not any(check.served for check in checks if not check.field.is_root)
    return not rows_only and is_complete(after)


def _is_what_was_taught(before: Choice, after: Verification, *, by_a_sample: bool) -> bool:
    """An example asks for the values of pages like its own. Every page has a title, and most
    have an author or a date somewhere, so to find such things is not enough. A sample of pages
    weighs as much against one page alone, such as a delivery page with its rate."""
    served = [c.field.name for c in after.checks.values() if c.served and not c.field.is_root]
    old = {name: before.verification.selector_set.evidence_for(name).memory for name in served}
    taught = [name for name in served if old[name].get("taught")]
    if all(name in taught and old[name].get("concept") == "title" for name in served):
        return False
    # Nearly every page has some run of links, so rows of only those are judged the same way.
    in_rows = all(after.checks[name].field.within for name in served)
    if in_rows and all(old[name].get("concept") in ("title", "link") for name in served):
        taught = served
    if by_a_sample and len(served) > 1:
        taught = served
    alike = sum(resembles(old[n], after.selector_set.evidence_for(n).memory) for n in taught)
    return 2 * alike >= len(taught)


def _mostly_verified(
    verification: Verification, *, tie: bool = False, among_all: bool = False
) -> bool:
    snapshots = verification.selector_set.snapshots
    checks = list(verification.checks.values())
    if _is_vouched_for(checks):
        checks = [check for check in checks if not _is_lacked(verification, check)]
    elif tie:
        checks = [c for c in checks if not (c.field.required and _is_lacked(verification, c))]
    counted = [
        c for c in checks if not c.field.is_root and (among_all or c.field.name in snapshots)
    ]
    sound = sum(map(is_sound, counted))
    enough = sound > 0 and 2 * sound + tie > len(counted)
    required = [check for check in checks if check.field.required]
    if tie and any(not check.field.is_root for check in required):
        enough = True
    return enough and all(map(is_sound, required))


def _health(verification: Verification) -> tuple[bool, int]:
    checks = verification.checks.values()
    return is_complete(verification), sum(check.served + is_sound(check) for check in checks)


def _is_by_hand(selector_set: SelectorSet, field: FieldSpec) -> bool:
    snapshot = selector_set.snapshots.get(field.name)
    return snapshot is not None and snapshot.source != "discovered"
