"""The templates of a sample: merge the two nearest groups, for as long as any are near enough."""

import heapq
from collections.abc import Iterable, Sequence
from itertools import combinations

from yosoi_browser.fingerprint.templates.distance import Group, Site, share_of_limit
from yosoi_browser.fingerprint.templates.page_summaries import Sample
from yosoi_browser.fingerprint.templates.route_groups import RouteRelation


def cluster(site: Site, sample: Sequence[Sample]) -> list[Group]:
    """Groups whose members are positions in `sample`, which `site` was made from."""
    groups = _agglomerate(site, sample, range(len(sample)), trust_routes=True)
    # A route that serves several templates, such as `/node/{id}`, is no evidence of sameness.
    mixed = {
        group
        for pair in combinations([group for group in groups if group.pages > 1], 2)
        if pair[0].routes.relation(pair[1].routes) is RouteRelation.SAME
        for group in pair
    }
    again = sorted(member for group in mixed for member in group.members)
    kept = [group for group in groups if group not in mixed]
    return kept + _agglomerate(site, sample, again, trust_routes=False)


def _agglomerate(
    site: Site, sample: Sequence[Sample], chosen: Iterable[int], *, trust_routes: bool
) -> list[Group]:
    groups: dict[int, Group] = {}
    for index in chosen:
        page = sample[index]
        group = groups[index] = site.group_of(page.traits, page.route, page.pages)
        group.members.append(index)
        group.counts.update(dict.fromkeys(page.traits, group.pages))
    merger = _Merger(site, groups, trust_routes=trust_routes)
    number = len(sample)
    while pair := merger.nearest_pair():
        merger.merge(*pair, number)
        number += 1
    return list(groups.values())


class _Merger:
    """Merges `groups` in place, first the pair whose distance is least for its limit.

    A pair's distance and limit are slow to work out, and most pairs never come up. So each waits
    under the least share of its limit that it can have, and is worked out when its turn comes.
    """

    def __init__(self, site: Site, groups: dict[int, Group], *, trust_routes: bool) -> None:
        self._site, self._groups, self._trust_routes = site, groups, trust_routes
        tuning = site.tuning
        self._widest = max(tuning.same_route, tuning.sibling_route, tuning.other_route)
        # For two groups, the sum of the distances from each member of one to each of the other.
        self._sums: dict[int, dict[int, float]] = {index: {} for index in groups}
        for first, second in combinations(groups, 2):
            distance = site.distance(groups[first], groups[second], trust_routes=trust_routes)
            self._sums[first][second] = self._sums[second][first] = distance
        # For each group the older ones, with the least distance to each. The nearest is last.
        self._older: dict[int, list[tuple[float, int]]] = {}
        # A share of the limit, two groups, and their distance once it is known.
        self._queue: list[tuple[float, int, int, float | None]] = []
        for second, row in self._sums.items():
            self._line_up(second, ((row[first], first) for first in row if first < second))

    def nearest_pair(self) -> tuple[int, int, float] | None:
        """Two groups and their distance, if any are near enough."""
        groups = self._groups
        while self._queue and self._queue[0][0] < 1 and len(groups) > 1:
            _, first, second, distance = heapq.heappop(self._queue)
            if distance is None and second in groups:
                self._queue_next(second)
            if first in groups and second in groups:
                if distance is not None:
                    return first, second, distance
                self._work_out(first, second)
        return None

    def merge(self, first: int, second: int, distance: float, number: int) -> None:
        groups, sums = self._groups, self._sums
        merged = self._site.merged(groups.pop(first), groups.pop(second), distance)
        ours, theirs = sums.pop(first), sums.pop(second)
        row = sums[number] = {rest: ours[rest] + theirs[rest] for rest in groups}
        for rest, total in row.items():
            sums[rest][number] = total
        groups[number] = merged
        share = self._site.tuning.pairwise / len(merged.members)
        self._line_up(number, ((share * row[it] / len(groups[it].members), it) for it in row))

    def _line_up(self, second: int, older: Iterable[tuple[float, int]]) -> None:
        self._older[second] = sorted(older, reverse=True)
        self._queue_next(second)

    def _queue_next(self, second: int) -> None:
        while self._older[second]:
            least, first = self._older[second].pop()
            if first in self._groups:
                heapq.heappush(
                    self._queue, (share_of_limit(least, self._widest), first, second, None)
                )
                return

    def _work_out(self, first: int, second: int) -> None:
        site, one, other = self._site, self._groups[first], self._groups[second]
        mean = self._sums[first][second] / len(other.members) / len(one.members)
        distance = site.distance(one, other, trust_routes=self._trust_routes)
        distance += site.tuning.pairwise * (mean - distance)
        limit = site.limit(one, other, trust_routes=self._trust_routes)
        if distance < limit and distance <= site.tuning.same_route:
            heapq.heappush(self._queue, (share_of_limit(distance, limit), first, second, distance))
