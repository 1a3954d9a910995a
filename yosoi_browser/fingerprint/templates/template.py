"""A template as users see it: its name, its URL pattern and what sets it apart."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from yosoi_browser.fingerprint.page_fingerprint import PageFingerprint
from yosoi_browser.fingerprint.templates.page_summaries import (
    PageSummary,
    SummaryCollector,
    own_endpoints,
)
from yosoi_browser.fingerprint.templates.route_groups import patterns_of
from yosoi_browser.fingerprint.templates.traits import Trait, trait_of
from yosoi_browser.fingerprint.weights import LAYERS
from yosoi_browser.net.routes import ID

SUMMARIES_DESCRIBED = 40
FEATURES_SHOWN = 8
ENDPOINTS_SHOWN = 20
USUAL_ENDPOINT_SHARE = 0.25


@dataclass(frozen=True)
class Template:
    """A group of pages that are built alike, such as all the product pages of a shop."""

    id: str
    """Made from the pattern, so it is the same in every crawl that finds that pattern."""
    patterns: tuple[str, ...]
    """Such as `/view/{id}`. The commonest is first."""
    urls: list[str] = field(repr=False, hash=False)
    """As they were given, sorted."""
    typical_url: str
    features: tuple[str, ...]
    """What most of its pages have and other templates do not."""
    endpoints: tuple[str, ...]
    """What its pages usually call. Those on the page's own host are bare paths."""
    fingerprint: PageFingerprint = field(repr=False)
    """Of the typical page."""

    @property
    def pattern(self) -> str:
        return self.patterns[0]

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "pattern": self.pattern,
            "patterns": list(self.patterns),
            "count": len(self.urls),
            "typical_url": self.typical_url,
            "features": list(self.features),
            "endpoints": list(self.endpoints),
            "urls": self.urls,
        }


def template_id(pattern: str, taken: Counter[str]) -> str:
    """Such as `product-3f9a`. A second template on one pattern gets `-2`; `taken` counts them."""
    words = re.findall(r"[^\W_]+", pattern.replace(ID, "").lower())
    stem = "-".join(words[-2:])[-24:].lstrip("-") or ("page" if ID in pattern else "home")
    name = f"{stem}-{hashlib.sha256(pattern.encode(errors='replace')).hexdigest()[:4]}"
    taken[name] += 1
    return name if taken[name] == 1 else f"{name}-{taken[name]}"


def describe_templates(
    collector: SummaryCollector, groups: Iterable[list[PageSummary]]
) -> list[tuple[Template, list[PageSummary]]]:
    """Each group as a template, the largest first."""
    sized = [(sorted(url for each in group for url in each.urls), group) for group in groups]
    sized.sort(key=lambda item: (-len(item[0]), item[0][0]))
    shares = [_shares(collector, group[:SUMMARIES_DESCRIBED]) for _, group in sized]
    everywhere: dict[Trait, float] = {}
    for found in shares:
        for trait, share in found.items():
            everywhere[trait] = everywhere.get(trait, 0) + share

    taken: Counter[str] = Counter()
    described = []
    for (urls, group), found in zip(sized, shares, strict=True):
        typical = _typical(collector, group[:SUMMARIES_DESCRIBED], found)
        fingerprint = collector.fingerprint_of(typical)
        patterns = patterns_of(each.route.segments for each in group for _ in each.urls)
        template = Template(
            id=template_id(patterns[0], taken),
            patterns=tuple(patterns),
            urls=urls,
            typical_url=typical.rank[1],
            features=_distinctive(fingerprint, found, everywhere),
            endpoints=_usual_endpoints(collector, group[:SUMMARIES_DESCRIBED], patterns[0]),
            fingerprint=fingerprint,
        )
        described.append((template, group))
    return described


def _shares(collector: SummaryCollector, summaries: Sequence[PageSummary]) -> dict[Trait, float]:
    """The share of the pages that has each trait."""
    counts: Counter[Trait] = Counter()
    for summary in summaries:
        counts.update(dict.fromkeys(collector.traits_in(summary), len(summary.urls)))
    pages = sum(len(summary.urls) for summary in summaries)
    return {trait: count / pages for trait, count in counts.items()}


def _typical(
    collector: SummaryCollector, summaries: Sequence[PageSummary], shares: dict[Trait, float]
) -> PageSummary:
    usual = {trait for trait, share in shares.items() if share > 0.5}
    return min(summaries, key=lambda each: (len(collector.traits_in(each) ^ usual), each.rank))


def _usual_endpoints(
    collector: SummaryCollector, summaries: Sequence[PageSummary], pattern: str
) -> tuple[str, ...]:
    counts: Counter[str] = Counter()
    for each in summaries:
        calls = own_endpoints(each.final_url, collector.fingerprint_of(each), pattern.split("/"))
        counts.update(dict.fromkeys(calls, len(each.urls)))
    least = USUAL_ENDPOINT_SHARE * sum(len(each.urls) for each in summaries)
    usual = sorted(call.removeprefix("ep:") for call, count in counts.items() if count >= least)
    return tuple(usual[:ENDPOINTS_SHOWN])


def _distinctive(
    typical: PageFingerprint, shares: dict[Trait, float], everywhere: dict[Trait, float]
) -> tuple[str, ...]:
    ranked = []
    for layer in LAYERS:
        for feature in getattr(typical, layer.field):
            trait = trait_of(layer.name, feature)
            share = shares.get(trait, 0)
            lead = share - (everywhere.get(trait, 0) - share)
            if lead >= 0.5:
                ranked.append((-round(lead * trait.weight, 3), -layer.weights[feature], feature))
    return tuple(feature for *_, feature in sorted(ranked)[:FEATURES_SHOWN])
