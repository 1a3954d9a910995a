"""Templates while a crawl is still running. The final ones come from `group_templates`."""

from collections import Counter
from collections.abc import Iterator, Mapping

from yosoi_browser.fingerprint.page_fingerprint import PageFingerprint
from yosoi_browser.fingerprint.templates.clustering import cluster
from yosoi_browser.fingerprint.templates.distance import Group, Site, Tuning
from yosoi_browser.fingerprint.templates.page_summaries import Sample, traits_of
from yosoi_browser.fingerprint.templates.route_groups import (
    LEARNT,
    covers,
    patterns_of,
    shape_of,
    spell,
)
from yosoi_browser.fingerprint.templates.template import template_id
from yosoi_browser.net.routes import ID, Route, Segments

MAX_PAGES_KEPT = 200
PAGES_KEPT_OF_A_TEMPLATE, PAGES_KEPT_OF_A_LOOSE_GROUP = 6, 40
MAX_PATHS_KEPT = 1000
MAX_ANSWERS_KEPT = 2000
GROWTH_BEFORE_RELEARNING = 1.1
# A few words at the root, such as /about and /terms, are likelier to be routes than ids.
VALUES_OF_AN_ID, VALUES_OF_AN_ID_AT_THE_ROOT = 3, 8
MAIN_TEMPLATE_SHARE = 0.8
# Early in a crawl, look-alike routes with a page each form one group that is not this close.
CLOSE = 0.06
CLOSE_WITHOUT_THE_LAYOUT = 0.15  # the same pages are farther apart once that does not count


class TemplateMap:
    """Gives each page a provisional template as it arrives. Its memory is bounded."""

    def __init__(self) -> None:
        self._kept: list[Sample] = []
        self._site = Site([], Tuning())
        self._names: dict[Group, str] = {}
        self._group_of_kept: dict[int, Group] = {}
        self._answers: dict[int, Group] = {}
        self._learnt: list[Segments] = []
        # Visits are filed under a kept page of their template, since groups come and go.
        self._path_visits: dict[Segments, Counter[int]] = {}
        self._shape_visits: dict[Segments, Counter[int]] = {}
        self._pages_grouped = self._paths_studied = 0

    def __len__(self) -> int:
        return len(self._names)

    def add(self, url: str, fingerprint: PageFingerprint) -> str:
        """The id of this page's template, as far as the pages so far can tell."""
        route = Route.of_visit(url)
        shape = self._shape(route.segments)
        key = hash((fingerprint.skeleton, fingerprint.semantic, shape, route.parameters))
        group = self._answers.get(key)
        if group is None or self._wants_more_of(group):
            page = Sample(traits_of(url, fingerprint), route, 1, fingerprint.skeleton)
            alone = self._site.group_of(page.traits, route)
            group = self._site.nearest(alone, self._names)
            is_unusual = group is not None and self._site.distance(alone, group) > self._close
            if self._wants_more_of(group, is_unusual=is_unusual):
                group = self._keep(page, group)
            if group is None:
                return template_id(spell(shape), Counter())
            if len(self._answers) >= MAX_ANSWERS_KEPT:
                self._answers.clear()
            self._answers[key] = group
        self._count_visit(route.segments, shape, group)
        return self._names[group]

    def pattern_of(self, url: str) -> str:
        """The pattern of any URL, visited or not, with the alphabetic ids learnt so far."""
        return spell(self._shape(Route.of_visit(url).segments))

    def sampled(self, url: str) -> int:
        """How many pages of this URL's pattern have shown its template.

        If the pattern has two common templates, the count is that of the rarer.
        """
        seen: Counter[Group] = Counter()
        for kept, count in self._shape_visits.get(
            self._shape(Route.of_visit(url).segments), {}
        ).items():
            seen[self._group_of_kept[kept]] += count
        most, next_most, *_ = [*sorted(seen.values(), reverse=True), 0, 0]
        return most if most >= MAIN_TEMPLATE_SHARE * seen.total() else next_most

    @property
    def _close(self) -> float:
        return CLOSE_WITHOUT_THE_LAYOUT if self._site.regions.layout else CLOSE

    def _shape(self, path: Segments) -> Segments:
        return next((shape for shape in self._learnt if covers(shape, path)), path)

    def _wants_more_of(self, group: Group | None, *, is_unusual: bool = False) -> bool:
        wanted = PAGES_KEPT_OF_A_LOOSE_GROUP if is_unusual else PAGES_KEPT_OF_A_TEMPLATE
        has_room = len(self._kept) < MAX_PAGES_KEPT
        return has_room and (group is None or len(group.members) < wanted)

    def _keep(self, page: Sample, group: Group | None) -> Group:
        position = len(self._kept)
        self._kept.append(page)
        if group is None or len(self._kept) >= self._pages_grouped * GROWTH_BEFORE_RELEARNING:
            self._regroup()
        else:
            group.members.append(position)
            self._group_of_kept[position] = group
        return self._group_of_kept[position]

    def _regroup(self) -> None:
        self._site, self._pages_grouped = Site(self._kept, Tuning()), len(self._kept)
        groups = sorted(cluster(self._site, self._kept), key=lambda group: group.members[0])
        taken: Counter[str] = Counter()
        self._names = {}
        for group in groups:
            pattern = patterns_of(self._kept[member].route.segments for member in group.members)[0]
            self._names[group] = template_id(pattern, taken)
        self._group_of_kept = {member: group for group in groups for member in group.members}
        self._answers.clear()

    def _count_visit(self, path: Segments, shape: Segments, group: Group) -> None:
        paths, shapes = self._path_visits, self._shape_visits
        # A known pattern with plenty of paths has nothing more to teach, so they go under it.
        is_plentiful = shapes.get(shape, Counter()).total() > MAX_PATHS_KEPT // 20
        filed = shape if is_plentiful else path
        if filed not in paths and not is_plentiful and len(paths) >= MAX_PATHS_KEPT:
            return
        kept = group.members[-1]
        paths.setdefault(filed, Counter())[kept] += 1
        shapes.setdefault(shape, Counter())[kept] += 1
        if len(paths) >= self._paths_studied * GROWTH_BEFORE_RELEARNING:
            self._paths_studied = len(paths)
            templates = {
                seen: self._group_of_kept[visits.most_common(1)[0][0]]
                for seen, visits in paths.items()
            }
            self._learnt = _shapes_with_ids(templates, self._close)
            shapes.clear()
            for seen, visits in paths.items():
                shapes.setdefault(self._shape(seen), Counter()).update(visits)


def _shapes_with_ids(templates: Mapping[Segments, Group], close: float) -> list[Segments]:
    """The widest first. Cautiously: a URL that wrongly fits one of them may never be visited."""
    candidates: dict[tuple[Group, Segments], list[Segments]] = {}
    for path, group in templates.items():
        for mask in _masks(path) if group.spread <= close else ():
            candidates.setdefault((group, mask), []).append(path)
    plausible = {
        (group, shape)
        for (group, _), paths in candidates.items()
        if len(paths) >= VALUES_OF_AN_ID and _varies_as_ids_do(shape := shape_of(paths), paths)
    }
    shapes = set()
    for group, shape in plausible:
        covered = [found for path, found in templates.items() if covers(shape, path)]
        if covered.count(group) >= MAIN_TEMPLATE_SHARE * len(covered):
            shapes.add(shape)
    return sorted(shapes, key=lambda shape: (-"".join(shape).count(LEARNT), shape))


def _masks(path: Segments) -> Iterator[Segments]:
    """The path without one word, and without two, as `/{owner}/{name}` needs."""
    for first in range(len(path)):
        for last in range(first, len(path)):
            yield tuple("" if at in (first, last) else word for at, word in enumerate(path))


def _varies_as_ids_do(shape: Segments, paths: list[Segments]) -> bool:
    has_word = any(word not in (ID, LEARNT, "#") for word in shape)
    needed = VALUES_OF_AN_ID if has_word else VALUES_OF_AN_ID_AT_THE_ROOT
    columns = zip(shape, zip(*paths, strict=True), strict=True)
    values = [len(set(column)) for word, column in columns if word[-1] == LEARNT]
    return (
        bool(values)
        and min(values) >= needed * len(values)
        and (has_word or len(values) == len(shape) == 1)
    )
