"""Scores of rankings that were made without their site."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ranker.samples import Sample
from yosoi_browser.discovery.ranking.answers import Answer
from yosoi_browser.discovery.ranking.deciding import THRESHOLD


class Outcome(NamedTuple):
    sample: Sample
    first: Answer | None
    chance: float

    @property
    def is_right(self) -> bool:
        return self.first is not None and self.first.value in self.sample.right


def calibration_error(answers: Sequence[tuple[float, bool]]) -> float:
    """The gap between confidence and the share that is right, averaged over tenths."""
    tenths: dict[int, float] = defaultdict(float)
    for chance, right in answers:
        tenths[min(9, int(chance * 10))] += chance - right
    return sum(map(abs, tenths.values())) / max(1, len(answers))


def report(outcomes: Sequence[Outcome], least: float = THRESHOLD) -> None:
    groups = defaultdict(list)
    for outcome in outcomes:
        sample = outcome.sample
        if sample.variant in ("as it is", "no JSON-LD"):
            absent = "" if sample.labels else ", absent"
            groups[f"{sample.task}{absent}, {sample.variant}"].append(outcome)
        else:
            groups[sample.variant].append(outcome)
    for name, group in sorted(groups.items()):
        given = [(one.chance, one.is_right) for one in group if one.chance >= least]
        right = sum(is_right for _, is_right in given)
        print(
            f"{name:34} {len(group):5}  right {right / len(group):.3f}"
            f"  wrong {(len(given) - right) / len(group):.3f}"
            f"  on the shortlist {sum(bool(o.sample.right) for o in group) / len(group):.3f}"
            f"  calibration error {calibration_error(given):.3f}"
        )
