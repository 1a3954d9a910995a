"""The templates of a sample: merge the two nearest groups, for as long as any are near enough."""

import heapq
from collections.abc import Iterable, Sequence
from itertools import combinations

from yosoi_browser.fingerprint.distance import Group, Site, strain_of
from yosoi_browser.fingerprint.routes import Kinship
from yosoi_browser.fingerprint.specimens import Sample


def cluster(site: Site, sample: Sequence[Sample]) -> list[Group]:
    """Groups whose members are positions in `sample`, which `site` was made from."""
    groups = _agglomerate(site, sample, range(len(sample)), trust_routes=True)
    # A route that serves several templates, such as `/node/{id}`, is no evidence of sameness.
    mixed = {
        group
        for pair in combinations([group for group in groups if group.pages > 1], 2)
        if pair[0].routes.kinship(pair[1].routes) is Kinship.SAME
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
    tuning = site.tuning
    # For two groups, the sum of the distances from each member of one to each of the other.
    sums: dict[int, dict[int, float]] = {index: {} for index in groups}
    for first, second in combinations(groups, 2):
        distance = site.distance(groups[first], groups[second], trust_routes=trust_routes)
        sums[first][second] = sums[second][first] = distance

    # A pair's distance and limit are slow to work out, and most pairs never come up. So each
    # waits under the least strain that it can have, and is worked out when its turn comes.
    widest = max(tuning.same_route, tuning.sibling_route, tuning.other_route)
    waiting: dict[int, list[tuple[float, int]]] = {}
    nearest: list[tuple[float, int, int, float | None]] = []

    def queue_next(second: int) -> None:
        """One pair of each group is queued at a time: the nearest with an older group."""
        while waiting[second]:
            least, first = waiting[second].pop()
            if first in groups:
                heapq.heappush(nearest, (strain_of(least, widest), first, second, None))
                return

    def distance_of(first: int, second: int) -> float:
        one, other = groups[first], groups[second]
        mean = sums[first][second] / len(other.members) / len(one.members)
        distance = site.distance(one, other, trust_routes=trust_routes)
        return distance + tuning.pairwise * (mean - distance)

    for second, row in sums.items():
        waiting[second] = sorted(((row[it], it) for it in row if it < second), reverse=True)
        queue_next(second)
    number = len(sample)
    while nearest and len(groups) > 1:
        strain, first, second, known = heapq.heappop(nearest)
        if strain >= 1:
            break
        if known is None and second in groups:
            queue_next(second)
        if first not in groups or second not in groups:
            continue
        if known is None:
            distance = distance_of(first, second)
            limit = site.limit(groups[first], groups[second], trust_routes=trust_routes)
            if distance < limit and distance <= tuning.same_route:
                heapq.heappush(nearest, (strain_of(distance, limit), first, second, distance))
            continue
        merged = site.merged(groups.pop(first), groups.pop(second), known)
        ours, theirs = sums.pop(first), sums.pop(second)
        row = sums[number] = {rest: ours[rest] + theirs[rest] for rest in groups}
        for rest, total in row.items():
            sums[rest][number] = total
        share = tuning.pairwise / len(merged.members)
        bounds = ((share * total / len(groups[rest].members), rest) for rest, total in row.items())
        waiting[number] = sorted(bounds, reverse=True)
        groups[number] = merged
        queue_next(number)
        number += 1
    return list(groups.values())
