"""Templates while a crawl is still running. The final ones come from `group_templates`."""

from collections import Counter

from yosoi_browser.fingerprint.clustering import cluster
from yosoi_browser.fingerprint.distance import Group, Site, Tuning
from yosoi_browser.fingerprint.page_fingerprint import PageFingerprint
from yosoi_browser.fingerprint.routes import (
    ID,
    LEARNT,
    Segments,
    covers,
    patterns_of,
    route_of,
    shape_of,
    spell,
)
from yosoi_browser.fingerprint.specimens import Sample, traits_of
from yosoi_browser.fingerprint.template import template_id

MOST_PAGES_KEPT = 160
PAGES_KEPT_OF_A_TEMPLATE = 6
PAGES_KEPT_OF_A_TEMPLATE_ON_NEW_ROUTES = 24
GROWTH_BETWEEN_REGROUPINGS = 1.15
MOST_REMEMBERED = 2000
# A few words at the root, such as /about and /terms, are likelier to be routes than ids.
VALUES_OF_AN_ID, VALUES_OF_AN_ID_AT_THE_ROOT = 3, 6
MAIN_TEMPLATE_SHARE = 0.8


class TemplateMap:
    """Gives each page a provisional template as it arrives. Its memory is bounded."""

    def __init__(self) -> None:
        self._kept: list[Sample] = []
        self._site = Site([], Tuning())
        self._grouped = 0
        self._names: dict[Group, str] = {}
        self._group_of_kept: dict[int, Group] = {}
        self._learnt: list[Segments] = []
        self._answers: dict[int, Group] = {}
        # For each pattern, its visits by a kept page that stands for the template they showed.
        self._visits: dict[Segments, Counter[int]] = {}

    def __len__(self) -> int:
        return len(self._names)

    def add(self, url: str, fingerprint: PageFingerprint) -> str:
        """The id of this page's template, as far as the pages so far can tell."""
        route = route_of(url)
        shape = self._shape(route.segments)
        key = hash((fingerprint.skeleton, fingerprint.semantic, shape, route.parameters))
        group = self._answers.get(key)
        if group is None or self._wants_more_of(group, shape):
            page = Sample(traits_of(url, fingerprint), route, 1, fingerprint.skeleton)
            group = self._site.nearest(self._site.group_of(page.traits, route), self._names)
            if len(self._kept) < MOST_PAGES_KEPT and (
                not group or self._wants_more_of(group, shape)
            ):
                group = self._keep(page, group)
                shape = self._shape(route.segments)
            if group is None:
                return template_id(spell(shape), Counter())
            if len(self._answers) >= MOST_REMEMBERED:
                self._answers.clear()
            self._answers[key] = group
        if shape not in self._visits and len(self._visits) >= MOST_REMEMBERED:
            del self._visits[min(self._visits, key=lambda seen: self._visits[seen].total())]
        self._visits.setdefault(shape, Counter())[group.members[0]] += 1
        return self._names[group]

    def pattern_of(self, url: str) -> str:
        """The pattern of any URL, visited or not, with the alphabetic ids learnt so far."""
        return spell(self._shape(route_of(url).segments))

    def sampled(self, url: str) -> int:
        """How many pages of this URL's pattern have shown its template.

        If the pattern has two common templates, the count is that of the rarer.
        """
        seen: Counter[Group] = Counter()
        for kept, count in self._visits.get(self._shape(route_of(url).segments), {}).items():
            seen[self._group_of_kept[kept]] += count
        most, next_most, *_ = [*sorted(seen.values(), reverse=True), 0, 0]
        return most if most >= MAIN_TEMPLATE_SHARE * seen.total() else next_most

    def _shape(self, segments: Segments) -> Segments:
        return next((shape for shape in self._learnt if covers(shape, segments)), segments)

    def _wants_more_of(self, group: Group, shape: Segments) -> bool:
        """More pages show what varies in a template, and more routes which words are ids."""
        is_new = shape not in self._visits
        wanted = PAGES_KEPT_OF_A_TEMPLATE_ON_NEW_ROUTES if is_new else PAGES_KEPT_OF_A_TEMPLATE
        return len(group.members) < wanted and len(self._kept) < MOST_PAGES_KEPT

    def _keep(self, page: Sample, group: Group | None) -> Group:
        position = len(self._kept)
        self._kept.append(page)
        if group is None or len(self._kept) >= self._grouped * GROWTH_BETWEEN_REGROUPINGS:
            self._regroup()
        else:
            group.members.append(position)
            self._group_of_kept[position] = group
        self._learn_patterns()
        return self._group_of_kept[position]

    def _regroup(self) -> None:
        self._site, self._grouped = Site(self._kept, Tuning()), len(self._kept)
        groups = sorted(cluster(self._site, self._kept), key=lambda group: group.members[0])
        taken: Counter[str] = Counter()
        self._names = {
            group: template_id(patterns_of(self._paths(group))[0], taken) for group in groups
        }
        self._group_of_kept = {member: group for group in groups for member in group.members}
        self._answers.clear()

    def _paths(self, group: Group) -> list[Segments]:
        return [self._kept[member].route.segments for member in group.members]

    def _learn_patterns(self) -> None:
        learnt = {shape for group in self._names for shape in _shapes_with_ids(self._paths(group))}
        # The most specific is tried first.
        ordered = sorted(learnt, key=lambda shape: ("".join(shape).count(LEARNT), shape))
        if ordered != self._learnt:
            self._learnt, earlier, self._visits = ordered, self._visits, {}
            for shape, visits in earlier.items():
                self._visits.setdefault(self._shape(shape), Counter()).update(visits)


def _shapes_with_ids(paths: list[Segments]) -> list[Segments]:
    """Cautiously: a URL that wrongly fits one of these may never be visited."""
    sections: dict[tuple[int, Segments], set[Segments]] = {}
    for path in paths:
        sections.setdefault((len(path), path[:-1][:1]), set()).add(path)
        sections.setdefault((len(path), ()), set()).add(path)
    shapes = []
    for (length, _), found in sections.items():
        shape = shape_of(found)
        has_word = any(word not in (ID, LEARNT, "#") for word in shape)
        needed = VALUES_OF_AN_ID if has_word else VALUES_OF_AN_ID_AT_THE_ROOT
        values = [set(column) for column in zip(*found, strict=True) if len(set(column)) > 1]
        if values and min(map(len, values)) >= needed and (has_word or length == 1):
            shapes.append(shape)
    return shapes
