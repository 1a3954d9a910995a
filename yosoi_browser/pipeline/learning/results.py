"""What follows from a lesson: whether its template is wanted, the set to keep, and its records."""

from collections.abc import Iterator
from dataclasses import replace

from yosoi_browser.contract.spec import ROOT
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.extraction.verification import Check, Outcome, Verification, check_of
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.learning.cache_updates import placed, without_secrets
from yosoi_browser.pipeline.learning.lesson import Lesson
from yosoi_browser.pipeline.serving.audit import audited
from yosoi_browser.pipeline.serving.cached import CachedSelectors
from yosoi_browser.pipeline.serving.fit import (
    PAGES_THAT_SETTLE,
    Choice,
    fit_of,
    is_complete,
    is_outdone,
    telling_fields,
)
from yosoi_browser.selectors.contexts import ITEMS_THAT_CONFIRM
from yosoi_browser.selectors.selector_set import SelectorSet

NOT_ALL = "most pages of its template lack a required field"


class LessonResult:
    def __init__(self, cached: CachedSelectors, lesson: Lesson) -> None:
        self._cached, self._lesson = cached, lesson
        pages, may_lack = [*lesson.pages, *lesson.earlier], cached.may_lack(lesson.found)
        verified = [(page, lesson.verification(page)) for page in pages]
        self._complete = [(page, one) for page, one in verified if is_complete(one, may_lack)]
        self._is_taught = not lesson.examples.keys().isdisjoint(lesson.origins)
        self._was_in_use = lesson.before.fits and cached.is_stored(lesson.old)
        self._fit = 1.0 if self._is_taught else fit_of([one for _, one in verified])
        self.is_another_kind = not self._is_taught and not lesson.is_at_home and self._loses()
        self.is_kept = self._is_taught or (not self.is_another_kind and self._has_the_fields())

    def _loses(self) -> bool:
        """A second template must be nearly as good as the best, and in more than its titles."""
        lesson, owner = self._lesson, self._cached.owner
        if telling_fields(owner.fields):
            return is_outdone(self._fit, [*filter(owner.owns, self._cached.sets)])
        is_taught = any(evidence.memory.taught for evidence in lesson.old.evidence.values())
        return is_taught or ROOT in owner.identities

    def _has_the_fields(self) -> bool:
        """Most pages of a new template must. A pin says, as an example does, that those which have
        the field are wanted."""
        lesson, complete = self._lesson, [page.source for page, _ in self._complete]
        # Its first pages may all have lacked a field, as a shelf of sold-out products does.
        is_enough = len(lesson.pages) >= PAGES_THAT_SETTLE
        pages = lesson.pages if is_enough else [*lesson.pages, *lesson.earlier]
        if sum(page.source in complete for page in pages) >= len(pages) / 2:
            return True
        checks = (check for page in pages for check in lesson.verification(page).checks.values())
        lacked = (one.field for one in checks if not (one.served or one.field.may_be_absent))
        are_pinned = all(self._cached.owner.is_locked(field, lesson.found) for field in lacked)
        return bool(complete) and (self._was_in_use or are_pinned)

    @property
    def replaces(self) -> str | None:
        """The id of the set that a redesign has superseded."""
        lesson = self._lesson
        return lesson.old.id if self.is_kept and lesson.is_a_redesign and self._was_in_use else None

    def set_to_keep(self) -> SelectorSet | None:
        """With its audit trail. Of a lesson that is not kept, only the failures are noted."""
        lesson, run = self._lesson, self._cached.run
        if not (self.is_kept or self._was_in_use):
            return None
        found = self._learnt() if self.is_kept else lesson.old
        for page in lesson.pages:
            found = audited(page, replace(lesson.verification(page), selector_set=found), run)
        return found

    def _learnt(self) -> SelectorSet:
        lesson, cached = self._lesson, self._cached
        found = without_secrets(lesson.found, lesson.pages)
        is_stored = cached.is_stored(lesson.old)
        is_new = not is_stored or (not lesson.before.fits and bool(lesson.origins))
        if is_new or self.replaces:
            found = found.changed(pages=max(1, len(self._complete)))
        elif found.pages < PAGES_THAT_SETTLE:
            found = found.changed(pages=max(found.pages, len(self._complete)))
        if not lesson.findings and lesson.before.fits:
            return found
        found = found.changed(fit=self._fit if is_new else max(found.fit, self._fit))
        # Another version of the contract may share the set, and was not taught the new meaning.
        parts = bool(self.replaces or (lesson.retaught and len(found.fingerprints) > 1))
        pages = self._complete or [(page, lesson.verification(page)) for page in lesson.pages]
        return placed(cached.owner, found, pages, is_new=is_new, parts=parts)

    def extractions(
        self, cached: CachedSelectors, kept: SelectorSet | None
    ) -> Iterator[Extraction]:
        """What was learnt is told once, with the first page that it serves."""
        lesson, untold = self._lesson, set(self._lesson.findings)
        heals = tuple(lesson.heals) if self.is_kept else ()
        found = lesson.found.changed(id=kept.id) if kept else lesson.found
        fits = self.is_kept or (lesson.is_at_home and not self.is_another_kind)
        for page in lesson.pages:
            checks = dict(lesson.verification(page).checks)
            for name, check in checks.items():
                checks[name] = self._explained(page, check, is_first=name in untold)
                if check.served:
                    untold.discard(name)
            choice = Choice(Verification(found, checks), fits)
            extraction = cached.extraction(
                page,
                choice,
                heals=heals,
                missing_examples=tuple(lesson.missing_examples),
                warnings=tuple(self._unmet_examples(checks)),
            )
            if extraction.records and not self.is_kept:
                extraction = extraction.with_records([], [], reason=NOT_ALL)
            yield extraction
            heals = ()

    def _explained(self, page: PageCapture, check: Check, *, is_first: bool) -> Check:
        lesson, name = self._lesson, check.field.name
        finding, origin = lesson.findings.get(name), lesson.origins.get(name)
        if finding is None:
            return check
        attempts = tuple(dict.fromkeys((*finding.attempts, *check.result.attempts)))
        if not check.served:
            reason = check.result.reason
            if name not in lesson.found.snapshots and len(lesson.pages) > 1:
                reason = on_other_pages(reason)
            changes = {"reason": reason, "attempts": attempts}
            return replace(check, result=check.result.model_copy(update=changes))
        if (
            name in lesson.lost
            and origin
            and len(lesson.pages) * len(check.decisions) < ITEMS_THAT_CONFIRM
        ):
            check = _as_unconfirmed(check, lesson.found, f"it was healed; {finding.reason}")
        if not (origin and is_first):
            return check
        reason = (
            finding.reason
            if check.outcomes <= {Outcome.CONFIRMED, Outcome.ABSENT}
            else check.result.reason
        )
        told = {
            "origin": origin,
            "reason": reason,
            "attempts": attempts,
            "candidates": finding.candidates,
        }
        return replace(check, result=check.result.model_copy(update=told))

    def _unmet_examples(self, checks: dict[str, Check]) -> Iterator[str]:
        lesson = self._lesson
        for name, check in checks.items():
            if lesson.contradicts(check) and self._cached.owner.is_locked(
                check.field, lesson.found
            ):
                yield f"{name} is pinned, overridden or frozen, and does not give its example"


def on_other_pages(reason: str) -> str:
    """It may quote another page's text, and so has to say that it does."""
    opening = "not found on pages like this one: "
    return opening + reason.removeprefix(opening)


def _as_unconfirmed(check: Check, found: SelectorSet, reason: str) -> Check:
    """A page or two are too few to be sure of a new design."""
    decisions = {
        row: replace(one, outcome=Outcome.FOUND, reason=reason) if one.reading else one
        for row, one in check.decisions.items()
    }
    return check_of(check.field, decisions, found)
