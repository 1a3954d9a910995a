"""Which selector set serves a page, and which templates the contract describes.

A set serves a page whose values stand in its confirmed contexts. If none does, a familiar URL means
a redesign, and an unfamiliar one another template. Templates then compete for the contract.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from statistics import fmean

from yosoi_browser.contract.spec import ROOT, FieldSpec
from yosoi_browser.discovery.vocabulary.concepts import concept_for
from yosoi_browser.extraction.verification import Check, Outcome, Verification
from yosoi_browser.pipeline.serving.known_routes import is_familiar
from yosoi_browser.selectors.selector_set import SelectorSet

SHARE_OF_THE_BEST = 0.8
PAGES_THAT_SETTLE = 4


@dataclass(frozen=True)
class Choice:
    """The set that did best on a page."""

    verification: Verification
    fits: bool
    """Whether the page is of this set's template, and the contract describes that."""


def choose(
    url: str, sets: Sequence[SelectorSet], match: Callable[[SelectorSet], Verification]
) -> Choice:
    """`sets` is in order of likelihood, and has at least one member."""
    choices = []
    for selector_set in sets:
        verification = match(selector_set)
        is_its_page = is_familiar(selector_set, url) or _recognises(verification)
        choices.append(Choice(verification, is_its_page and not is_outdone(selector_set.fit, sets)))
        if choices[-1].fits and all(map(_is_confirmed, verification.checks.values())):
            break
    return max(choices, key=_merit)


def is_complete(verification: Verification, may_lack: Collection[str] = ()) -> bool:
    """Whether the page has what a record needs. It may lack a required field that was never found
    only if it shows two others, since every page has a title."""
    checks = verification.checks.values()
    values = [check for check in checks if check.served and not check.field.is_root]
    for check in checks:
        field = check.field
        if check.served or not (field.required and check.decisions):
            continue
        if field.name in verification.selector_set.snapshots:
            can_do_without = field.may_be_absent
        else:
            can_do_without = sum(map(_is_its_own, values)) > 1 and (
                field.may_be_absent or field.name in may_lack
            )
        if not can_do_without:
            return False
    return bool(values)


def fit_of(verifications: Sequence[Verification]) -> float:
    """How surely a template's pages have the fields that set the wanted kind of page apart. The
    optional ones count where the others say nothing."""
    fields = telling_fields([check.field for check in verifications[0].checks.values()])
    needed = [field for field in fields if not field.may_be_absent and field.within in (None, ROOT)]

    def chance(field: FieldSpec) -> float:
        checks = (verification.checks[field.name] for verification in verifications)
        return fmean([check.result.confidence for check in checks if _is_its_own(check)] or [0])

    if not fields:
        return 1.0
    return round(fmean([*map(chance, needed)] or [0]) or fmean(map(chance, fields)), 2)


def is_outdone(fit: float, sets: Sequence[SelectorSet]) -> bool:
    """Whether another template fits the contract clearly better."""
    best = max((one.fit for one in sets if not one.superseded), default=0.0)
    return fit < SHARE_OF_THE_BEST * best


def telling_fields(fields: Sequence[FieldSpec]) -> list[FieldSpec]:
    """Every page has a title and links, and most have some list of them."""
    common = {"headline", "link"}
    values = (field for field in fields if field.name != ROOT)
    return [field for field in values if common.isdisjoint(concept_for(field).traits)]


def is_settled(selector_set: SelectorSet, name: str) -> bool:
    """Whether a field's selectors rest on more than what discovery made of a page or two."""
    snapshot, evidence = selector_set.snapshots[name], selector_set.evidence_for(name)
    is_a_guess = snapshot.source == "discovered" and evidence.memory and not evidence.memory.taught
    return not is_a_guess or selector_set.pages >= PAGES_THAT_SETTLE


def _recognises(verification: Verification) -> bool:
    """Whether a page at an unfamiliar URL has its values where the set's own pages have them."""
    checks, snapshots = verification.checks, verification.selector_set.snapshots
    by_hand = {
        name for name in checks if name in snapshots and snapshots[name].source != "discovered"
    }
    if by_hand == checks.keys():
        return True
    at_home = {
        name
        for name, check in checks.items()
        if _is_confirmed(check) or (check.served and name in by_hand)
    }
    known = [check.field for name, check in checks.items() if name in snapshots]
    needed = {f.name for f in known if not f.may_be_absent and f.within in (None, ROOT)}
    telling = telling_fields(known) or known
    evidence = verification.selector_set.evidence_for
    sure = by_hand | {n for n in at_home if _is_its_own(checks[n]) or evidence(n).memory.taught}
    return needed <= at_home and any(field.name in at_home & sure for field in telling)


def _is_its_own(check: Check) -> bool:
    """Whether it is served from more than a <meta> tag, which any page of a site has."""
    elements = (reading.matches[0].element for reading in check.readings.values())
    return any(element is None or element.tag != "meta" for element in elements)


def _is_confirmed(check: Check) -> bool:
    return Outcome.CONFIRMED in check.outcomes


def _merit(choice: Choice) -> tuple[bool, bool, int, int]:
    checks = choice.verification.checks.values()
    confirmed, served = sum(map(_is_confirmed, checks)), sum(check.served for check in checks)
    return choice.fits, is_complete(choice.verification), confirmed, served
