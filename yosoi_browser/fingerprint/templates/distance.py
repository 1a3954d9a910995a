"""How far apart two groups of pages are, and how far is too far.

Two groups are far apart when each has parts that nearly all of its pages show and the other's
never do. Content mostly adds parts, so a difference on one side only counts for little. How far
is too far depends on what the URLs say.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from yosoi_browser.fingerprint.templates.page_summaries import Sample
from yosoi_browser.fingerprint.templates.regions import regions_of
from yosoi_browser.fingerprint.templates.route_groups import RouteRelation, Routes
from yosoi_browser.fingerprint.templates.traits import Trait
from yosoi_browser.net.routes import Route

# The share of a group's pages that makes a trait its own, and that makes it known there.
CORE_SHARE, KNOWN_SHARE = 0.75, 0.15
PAGES_TO_SETTLE = 3
PAGES_TO_TRUST_A_LEARNT_ID = 9
# What a text is made of counts for nothing, but that there is one counts as much as a component.
PROSE_AS_A_WHOLE = 20
# One class that names the item or its category, as in `.of-kitchen`, is half overlooked.
FORGIVEN = 2
# A crawl's cheaper tiers and saved files lack these, which is no difference between templates.
COLLECTED_LAYERS = ("ax", "network", "endpoint")


@dataclass(frozen=True)
class Tuning:
    """The numbers that were fitted to labelled sites. `scripts/benchmark_templates.py` refits."""

    one_sided: float = 0.33
    """What the larger of the two sides' differences counts, where the smaller counts 1."""
    chrome: float = 0.4
    """What it counts to share something that every page has, where anything else counts 1."""
    settled_chrome: float = 0.15
    """The same between two groups of several pages, whose own traits are known by then."""
    frame: float = 0.04
    """The same inside a header, a menu or a footer."""
    slack: float = 6
    """Likeness granted to any two pages, so that one stray element cannot part two thin ones."""
    pairwise: float = 0.5
    """The say of the mean distance between pages. It keeps a varied group from swallowing all."""

    # The greatest distance within a template...
    same_route: float = 0.45
    sibling_route: float = 0.28
    other_route: float = 0.2
    front_page: float = 0.06
    # ...which is less for a settled group, since what sets it apart is known not to be chance...
    settled_same_route: float = 0.25
    settled_stray: float = 0.15
    settled_named_route: float = 0.04
    # ...unless its own pages differ a lot.
    spread: float = 1.2


@dataclass(slots=True, eq=False)
class Group:
    pages: int
    routes: Routes
    core: int
    known: int
    uncollected: int
    """The bits of the layers that none of its pages carry."""
    unseen: int = 0
    """How many of its traits the sample did not have."""
    members: list[int] = field(default_factory=list)
    counts: Counter[Trait] = field(default_factory=Counter)
    inner_distances: float = 0

    @property
    def spread(self) -> float:
        return self.inner_distances / max(len(self.members) - 1, 1)


class Site:
    """The traits of a sample of pages. Each has as many bits as it weighs, so that a set of traits
    is an integer and its weight a count of bits."""

    def __init__(self, sample: Sequence[Sample], tuning: Tuning) -> None:
        self.tuning = tuning
        self.regions = regions = regions_of(sample)
        self._bits: dict[Trait, int] = {}
        self._layer_bits = dict.fromkeys(COLLECTED_LAYERS, 0)
        position = 0
        for trait in frozenset().union(*(page.traits for page in sample)):
            weight = PROSE_AS_A_WHOLE if trait in regions.prose_holders else trait.weight
            weight = 0 if trait in regions.prose or trait in regions.layout else weight
            self._bits[trait] = ((1 << weight) - 1) << position
            position += weight
            if trait.layer in self._layer_bits:
                self._layer_bits[trait.layer] |= self._bits[trait]
        self._sections = {page.route.segments[:1] for page in sample if page.route.segments[1:]}
        self._chrome, self._frame = self._mask(regions.chrome), self._mask(regions.frame)

    def group_of(self, traits: frozenset[Trait], route: Route, pages: int = 1) -> Group:
        """Pages that are all alike. They need not be from the sample."""
        own = traits - self.regions.chrome
        unseen = own.difference(self._bits)
        # Most of a page is chrome, so starting from all of that is the short way.
        mask = self._chrome ^ self._mask(self.regions.chrome - traits) | self._mask(own - unseen)
        uncollected = sum(bits for bits in self._layer_bits.values() if not bits & mask)
        novelty = sum(trait.weight for trait in unseen if trait.layer not in COLLECTED_LAYERS)
        return Group(
            min(pages, PAGES_TO_SETTLE), Routes.of(route), mask, mask, uncollected, novelty
        )

    def merged(self, one: Group, other: Group, distance: float) -> Group:
        """The union of two groups of the sample, neither of which may be used again."""
        if len(one.counts) < len(other.counts):
            one, other = other, one
        pages, counts = one.pages + other.pages, one.counts
        counts.update(other.counts)
        return Group(
            pages=pages,
            routes=one.routes.joined(other.routes),
            core=self._mask(t for t, count in counts.items() if count >= CORE_SHARE * pages),
            known=self._mask(t for t, count in counts.items() if count >= KNOWN_SHARE * pages),
            uncollected=one.uncollected & other.uncollected,
            members=sorted(one.members + other.members),
            counts=counts,
            inner_distances=one.inner_distances + other.inner_distances + distance,
        )

    def distance(self, one: Group, other: Group, *, trust_routes: bool = True) -> float:
        """From 0, when nothing tells them apart, to nearly 1."""
        tuning, ignored = self.tuning, one.uncollected | other.uncollected
        ours = _outside(one.core, other.known | ignored) + one.unseen
        theirs = _outside(other.core, one.known | ignored) + other.unseen
        less, more = (ours, theirs) if ours < theirs else (theirs, ours)
        difference = max(less - FORGIVEN, 0) + tuning.one_sided * more
        shared = one.known & other.known & (one.core | other.core)
        chrome, frame = (shared & self._chrome).bit_count(), (shared & self._frame).bit_count()
        are_settled = min(one.pages, other.pages) >= PAGES_TO_SETTLE
        is_vouched_for = (
            trust_routes and are_settled and one.routes.relation(other.routes) is RouteRelation.SAME
        )
        worth = tuning.settled_chrome if are_settled and not is_vouched_for else tuning.chrome
        likeness = shared.bit_count() - chrome + worth * (chrome - frame)
        return difference / (difference + likeness + tuning.frame * frame + tuning.slack)

    def limit(self, one: Group, other: Group, *, trust_routes: bool = True) -> float:
        """The greatest distance at which these two are one template."""
        tuning, is_large = self.tuning, max(one.pages, other.pages) >= PAGES_TO_TRUST_A_LEARNT_ID
        relation = one.routes.relation(other.routes, trust_wildcards=is_large)
        widest = tuning.other_route
        if trust_routes and relation in (RouteRelation.SAME, RouteRelation.SIBLING):
            widest = tuning.same_route if relation is RouteRelation.SAME else tuning.sibling_route
        settled = [group for group in (one, other) if group.pages >= PAGES_TO_SETTLE]
        if relation is RouteRelation.SAME and len(settled) == 2:
            least = tuning.settled_same_route
        elif relation in (RouteRelation.SAME, RouteRelation.SAME_PATH):
            return widest
        elif any(group.routes.end_in_a_word for group in settled) or (
            settled and one.routes.fork_after_an_id(other.routes)
        ):
            least = tuning.settled_named_route
        elif self._is_a_front_page(one) != self._is_a_front_page(other):
            return min(widest, tuning.front_page + tuning.spread * max(one.spread, other.spread))
        elif len(settled) == 1 and settled[0].routes.are_one_route:
            least = tuning.settled_stray
        else:
            return tuning.other_route if len(settled) == 2 else widest
        return min(widest, least + tuning.spread * min(group.spread for group in settled))

    def nearest(self, page: Group, groups: Iterable[Group]) -> Group | None:
        """The group that a page from outside the sample belongs to, if any."""
        best, least = None, 1.0
        for group in groups:
            distance = self.distance(page, group)
            if distance <= self.tuning.same_route:
                share = share_of_limit(distance, self.limit(page, group))
                if share < least:
                    best, least = group, share
        return best

    def _is_a_front_page(self, group: Group) -> bool:
        """Whether it is at `/`, or at `/blog` beside `/blog/first-post`, and so is not an item."""
        shape, *others = group.routes.shapes.values()
        return not others and (
            not shape or (group.routes.end_in_a_word and shape in self._sections)
        )

    def _mask(self, traits: Iterable[Trait]) -> int:
        return sum(map(self._bits.__getitem__, traits))


def share_of_limit(distance: float, limit: float) -> float:
    """Under 1 within the limit. Between equal distances, even of 0, the URLs decide."""
    return (distance + 0.01) / (limit + 0.01)


def _outside(bits: int, others: int) -> int:
    return (bits ^ (bits & others)).bit_count()
