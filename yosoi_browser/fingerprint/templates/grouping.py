"""A site's templates, from any number of pages in any order.

The templates are learnt from a sample that has every kind of URL in it, and each other page joins
the nearest. Pages that are near none are sampled in their turn.
"""

import copy
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Protocol, TypeAlias

from yosoi_browser.errors import InputError
from yosoi_browser.fingerprint.page_fingerprint import PageFingerprint
from yosoi_browser.fingerprint.templates.clustering import cluster
from yosoi_browser.fingerprint.templates.distance import Group, Site, Tuning
from yosoi_browser.fingerprint.templates.page_summaries import PageSummary, SummaryCollector
from yosoi_browser.fingerprint.templates.route_groups import LEARNT
from yosoi_browser.fingerprint.templates.template import Template, describe_templates
from yosoi_browser.fingerprint.templates.traits import Trait
from yosoi_browser.net.routes import Segments

SAMPLE_SIZE = 300
MAX_ROUNDS = 12
# A word in fewer URLs than this is taken for an id when sampling.
FEWEST_USES_OF_A_ROUTE_WORD = 3
CANDIDATES = 4
BEYOND_DOUBT = 0.03


class LocatedPage(Protocol):
    @property
    def url(self) -> str: ...
    @property
    def fingerprint(self) -> PageFingerprint: ...


Page: TypeAlias = LocatedPage | tuple[str, PageFingerprint] | PageFingerprint


def group_templates(pages: Iterable[Page]) -> list[Template]:
    """The templates of captures or of `(url, fingerprint)` pairs, the largest first.

    The pages are read once and not kept. Bare fingerprints are named by their position.
    """
    return assign_templates(pages)[0]


def assign_templates(
    pages: Iterable[Page], tuning: Tuning | None = None
) -> tuple[list[Template], list[Template]]:
    """The templates, and the template of each page: two pages may have one URL."""
    collector = SummaryCollector()
    summaries = [collector.add(*_unpack(page, index)) for index, page in enumerate(pages)]
    groups = list(_groups(collector, tuning or Tuning()))
    described = describe_templates(collector, groups)
    template_of = {summary: template for template, group in described for summary in group}
    return [template for template, _ in described], [template_of[each] for each in summaries]


def _unpack(page: Page, position: int) -> tuple[str, PageFingerprint, str]:
    if isinstance(page, PageFingerprint):
        return str(position), page, str(position)
    if isinstance(page, tuple | list) and len(page) == 2:
        url, fingerprint = page
        if isinstance(url, str) and isinstance(fingerprint, PageFingerprint):
            return url, fingerprint, url
    elif isinstance(given := getattr(page, "url", None), str):
        # A capture keeps its parsed tree once asked for its fingerprint, so ask a copy.
        known = getattr(page, "__dict__", {}).get("fingerprint")
        found = known or getattr(copy.copy(page), "fingerprint", None)
        if isinstance(found, PageFingerprint):
            return given, found, getattr(page, "final_url", None) or given
    raise InputError(
        f"a {type(page).__name__} cannot be grouped; give captures or (url, fingerprint) pairs"
    )


def _groups(collector: SummaryCollector, tuning: Tuning) -> Iterator[list[PageSummary]]:
    waiting = sorted(collector.summaries.values(), key=_shuffled)
    family = _families(waiting)
    for _ in range(MAX_ROUNDS):
        if not waiting:
            return
        waiting = _varied_first(waiting, family)
        chosen, rest = waiting[:SAMPLE_SIZE], waiting[SAMPLE_SIZE:]
        sample = [collector.sample_of(summary) for summary in chosen]
        site = Site(sample, tuning)
        members = {group: [chosen[i] for i in group.members] for group in cluster(site, sample)}
        waiting = _place(rest, members, site, collector, family)
        yield from members.values()
    # Thousands of templates have been found by now, so structure is of no help on this site.
    by_family: dict[Segments, list[PageSummary]] = {}
    for summary in waiting:
        by_family.setdefault(family[summary], []).append(summary)
    yield from by_family.values()


def _place(
    summaries: Sequence[PageSummary],
    members: dict[Group, list[PageSummary]],
    site: Site,
    collector: SummaryCollector,
    family: dict[PageSummary, Segments],
) -> list[PageSummary]:
    """Add each summary to its group, and give back those that have none."""
    on_route: dict[Segments, dict[Group, None]] = {}
    owners: dict[Trait, list[Group]] = {}
    for group in sorted(members, key=lambda group: -group.pages):
        for summary in members[group]:
            on_route.setdefault(family[summary], {})[group] = None
        for trait, count in group.counts.items():
            if count * 2 > group.pages:
                owners.setdefault(trait, []).append(group)
    telling = {trait for trait, groups in owners.items() if len(groups) <= CANDIDATES}
    rank = {group: position for position, group in enumerate(members)}

    left: list[PageSummary] = []
    for summary in summaries:
        traits = collector.traits_in(summary)
        page = site.group_of(traits, summary.route)
        candidates = list(islice(on_route.get(family[summary], ()), CANDIDATES))
        if len(candidates) == 1 and site.distance(page, candidates[0]) <= BEYOND_DOUBT:
            members[candidates[0]].append(summary)
            continue
        if len(members) > 2 * CANDIDATES:
            votes = Counter(chain.from_iterable(map(owners.__getitem__, traits & telling)))
            candidates += sorted(votes, key=lambda group: (-votes[group], rank[group]))[:CANDIDATES]
        else:
            candidates += members
        found = site.nearest(page, dict.fromkeys(candidates))
        (left if found is None else members[found]).append(summary)
    return left


def _shuffled(summary: PageSummary) -> tuple[int, int, Segments, list[str]]:
    """An order that looks random and owes nothing to the order in which the pages came."""
    segments, parameters, _ = summary.route
    mixed = zlib.crc32(ascii((summary.digest, segments)).encode())
    return mixed, summary.digest, segments, sorted(parameters)


def _families(summaries: Sequence[PageSummary]) -> dict[PageSummary, Segments]:
    """Each route without its rare words."""
    paths = {summary.route.segments for summary in summaries}
    uses = Counter(word for path in paths for word in path)
    return {
        summary: tuple(
            word if uses[word] >= FEWEST_USES_OF_A_ROUTE_WORD else LEARNT
            for word in summary.route.segments
        )
        for summary in summaries
    }


def _varied_first(
    summaries: list[PageSummary], family: dict[PageSummary, Segments]
) -> list[PageSummary]:
    """One from each family of routes in turn, and within it one of each structure in turn."""
    seen: Counter[object] = Counter()

    def turn(key: object) -> int:
        seen[key] += 1
        return seen[key]

    by_structure = sorted(summaries, key=lambda each: turn((family[each], each.digest)))
    return sorted(by_structure, key=lambda each: turn(family[each]))
