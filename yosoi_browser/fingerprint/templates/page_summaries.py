"""Pages reduced to what grouping needs, small enough to hold a hundred thousand."""

import hashlib
import re
from array import array
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from yosoi_browser.fingerprint.page_fingerprint import PageFingerprint
from yosoi_browser.fingerprint.templates.traits import Trait, trait_of
from yosoi_browser.fingerprint.weights import LAYERS
from yosoi_browser.net.routes import ID, Route, segments_with_anchor

# An id may hold slashes, as a file's path or a scoped package's name does.
RUN_OF_IDS = re.compile(r"(?:/\{id\}){2,}")


class Sample(NamedTuple):
    """A page from which a site's templates are learnt."""

    traits: frozenset[Trait]
    route: Route
    pages: int
    skeleton: frozenset[str]


@dataclass(slots=True, eq=False)
class PageSummary:
    """All the pages that have the same traits and route."""

    structure: bytes
    """The numbers that a `SummaryCollector` gave the traits."""
    digest: int
    """Of the traits themselves, so the same whatever order the pages came in."""
    route: Route
    rank: tuple[int, str, int]
    final_url: str
    features: bytes
    """These two are of the page that ranks first, which is the one with the shortest URL."""
    urls: list[str] = field(default_factory=list)


def traits_of(url: str, fingerprint: PageFingerprint) -> frozenset[Trait]:
    found = {
        trait_of(layer.name, feature)
        for layer in LAYERS[:-1]
        for feature in getattr(fingerprint, layer.field)
    }
    found.update(trait_of("endpoint", call) for call in own_endpoints(url, fingerprint))
    return frozenset(trait for trait in found if trait.weight)


def own_endpoints(
    url: str, fingerprint: PageFingerprint, route_words: Collection[str] = ()
) -> Iterator[str]:
    """Endpoints without the page's own host, and without ids that they take from its URL."""
    if not fingerprint.endpoints:
        return
    segments = segments_with_anchor(url)
    words = {unquote(word) for word in segments[1:] or segments if word not in route_words}
    own_host = host_of(url)
    for feature in fingerprint.endpoints:
        host, *path = feature.removeprefix("ep:").split("/")
        # The first word of either path names a route far more often than an item.
        path[1:] = [
            ID if unquote(word).removesuffix(".json") in words else word for word in path[1:]
        ]
        call = "/".join([f"ep:{relative_host(host, own_host)}", *path])
        yield RUN_OF_IDS.sub(f"/{ID}", call)


def relative_host(host: str, own_host: str) -> str:
    """Nothing for the page's own host, and `api.{host}` for one below it."""
    name, own = host.removeprefix("www."), own_host.removeprefix("www.")
    if name == own:
        return ""
    return name.removesuffix(own) + "{host}" if own and name.endswith(f".{own}") else host


def host_of(url: str) -> str:
    """The host as endpoint features spell it."""
    try:
        host = urlsplit(url).netloc.rpartition("@")[2].lower()
    except ValueError:
        return ""
    return host.removesuffix(":80").removesuffix(":443")


class SummaryCollector:
    """Numbers every feature and trait once, and keeps each page as those numbers."""

    def __init__(self) -> None:
        self.summaries: dict[tuple[bytes, Route], PageSummary] = {}
        self.traits: list[Trait] = []
        self._trait_numbers: dict[Trait, int] = {}
        self._trait_digests: list[int] = []
        self._features: list[tuple[int, str]] = []
        self._feature_numbers: list[dict[str, int]] = [{} for _ in LAYERS]
        self._trait_of_feature: list[int] = []
        self._packed: dict[bytes, bytes] = {}

    def add(self, url: str, fingerprint: PageFingerprint, final_url: str) -> PageSummary:
        features: list[int] = []
        for index, (layer, numbers) in enumerate(zip(LAYERS, self._feature_numbers, strict=True)):
            found: frozenset[str] = getattr(fingerprint, layer.field)
            for feature in found.difference(numbers):
                numbers[feature] = len(self._features)
                self._features.append((index, feature))
                is_local = layer.name == "endpoint"  # its trait depends on the page's URL
                trait = -1 if is_local else self._number(trait_of(layer.name, feature))
                self._trait_of_feature.append(trait)
            features += map(numbers.__getitem__, found)
        traits = set(map(self._trait_of_feature.__getitem__, features))
        calls = own_endpoints(final_url, fingerprint)
        traits.update(self._number(trait_of("endpoint", call)) for call in calls)
        traits.discard(-1)

        key = self._pack(sorted(traits)), Route.of_visit(final_url)
        rank = (len(url), url, len(features))
        summary = self.summaries.get(key)
        if summary is None:
            digest = sum(map(self._trait_digests.__getitem__, traits))
            packed = self._pack(sorted(features))
            summary = self.summaries[key] = PageSummary(
                key[0], digest, key[1], rank, final_url, packed
            )
        elif rank < summary.rank:
            summary.rank, summary.final_url = rank, final_url
            summary.features = self._pack(sorted(features))
        summary.urls.append(url)
        return summary

    def traits_in(self, summary: PageSummary) -> frozenset[Trait]:
        return frozenset(map(self.traits.__getitem__, array("I", summary.structure)))

    def sample_of(self, summary: PageSummary) -> Sample:
        skeleton = self.fingerprint_of(summary).skeleton
        return Sample(self.traits_in(summary), summary.route, len(summary.urls), skeleton)

    def fingerprint_of(self, summary: PageSummary) -> PageFingerprint:
        layers: dict[str, set[str]] = {layer.field: set() for layer in LAYERS}
        for index, feature in map(self._features.__getitem__, array("I", summary.features)):
            layers[LAYERS[index].field].add(feature)
        return PageFingerprint.model_validate(layers)

    def _number(self, trait: Trait) -> int:
        if not trait.weight:
            return -1
        if trait not in self._trait_numbers:
            self._trait_numbers[trait] = len(self.traits)
            self.traits.append(trait)
            digest = hashlib.blake2b(repr(trait).encode(), digest_size=6).digest()
            self._trait_digests.append(int.from_bytes(digest))
        return self._trait_numbers[trait]

    def _pack(self, numbers: list[int]) -> bytes:
        packed = array("I", numbers).tobytes()
        return self._packed.setdefault(packed, packed)
