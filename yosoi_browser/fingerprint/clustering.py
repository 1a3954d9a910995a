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
    # For two groups, the sum of the distances from each member of one to each of the other.
    sums: dict[int, dict[int, float]] = {index: {} for index in groups}
    # A pair's limit is slow to work out, and most pairs never come up. So each is queued under
    # the widest limit, and goes back under its own, marked as exact, when its turn comes.
    nearest: list[tuple[float, int, int, float, bool]] = []
    widest = max(site.tuning.same_route, site.tuning.sibling_route, site.tuning.other_route)

    def consider(first: int, second: int, distance: float) -> None:
        if distance <= site.tuning.same_route:
            heapq.heappush(nearest, (strain_of(distance, widest), first, second, distance, False))

    for first, second in combinations(groups, 2):
        distance = site.distance(groups[first], groups[second], trust_routes=trust_routes)
        sums[first][second] = sums[second][first] = distance
        consider(first, second, distance)
    number = len(sample)
    while nearest and len(groups) > 1:
        _, first, second, distance, is_exact = heapq.heappop(nearest)
        if first not in groups or second not in groups:
            continue
        if not is_exact:
            limit = site.limit(groups[first], groups[second], trust_routes=trust_routes)
            if distance < limit:
                heapq.heappush(nearest, (strain_of(distance, limit), first, second, distance, True))
            continue
        merged = site.merged(groups.pop(first), groups.pop(second), distance)
        ours, theirs = sums.pop(first), sums.pop(second)
        sums[number] = {rest: ours[rest] + theirs[rest] for rest in groups}
        groups[number] = merged
        for rest, total in sums[number].items():
            sums[rest][number] = total
            mean = total / len(merged.members) / len(groups[rest].members)
            distance = site.distance(merged, groups[rest], trust_routes=trust_routes)
            consider(rest, number, distance + site.tuning.pairwise * (mean - distance))
        number += 1
        if len(nearest) > len(groups) ** 2:  # half are of groups that are gone, and slow to pop
            nearest[:] = [pair for pair in nearest if pair[1] in groups and pair[2] in groups]
            heapq.heapify(nearest)
    return list(groups.values())
