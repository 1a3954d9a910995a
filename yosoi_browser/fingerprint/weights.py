"""The six layers, and how much each feature says about a template."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from yosoi_browser.errors import InputError

# Weights are summed as whole twentieths, so a score is exact whatever order a set comes in.
UNITS = 20
MAX_REMEMBERED_WEIGHTS = 50_000

GENERIC_TAGS = frozenset({"html", "body", "div", "span", "ul", "li", "a"})
STRUCTURAL_TAGS = frozenset({"main", "article", "section", "form", "table"})
TEST_OR_COMPONENT_KEY = re.compile(r"[-:_](?:testid|test-id|qa|cy|component)(?:[-_]|$)")
SEMANTIC_WEIGHTS = {
    **dict.fromkeys(("lm:header", "lm:nav", "lm:footer"), 0.35),
    **dict.fromkeys(("lm:main", "lm:article", "lm:form"), 1.5),
}
SEMANTIC_FAMILY_WEIGHTS = {"schema": 3, "role": 2, **{f"h{level}": 1.25 for level in range(1, 7)}}
AX_WEIGHTS = {
    **dict.fromkeys(("link", "text", "generic"), 0.5),
    **dict.fromkeys(("main", "article", "form", "search", "button", "table"), 1.5),
}
HEADER_WEIGHTS = {
    **dict.fromkeys(("date", "content-length", "cache-control", "etag", "last-modified"), 0.25),
    **dict.fromkeys(("server", "x-powered-by"), 1),
}
# These follow a proxy, a cache, or the cookies that the pages before this one have left.
TRANSPORT_HEADER = re.compile(
    r"hdr:(?:age|.*cache.*|content-(?:length|encoding)|transfer-encoding|set-cookie|connection"
    r"|keep-alive|via|vary|server(?:-timing)?|date|etag|expires|last-modified|accept-ranges|alt-svc"
    r"|pragma|upgrade|cf-.*|x-(?:amz|fastly|forwarded|served|vercel)-.*|x-.*(?:-id|timer?))|cookie:.*"
)


def tag_of(symbol: str) -> str:
    """The tag of one half of a skeleton feature, such as `div#.card`."""
    return symbol.partition(".")[0].removesuffix("#")


def _skeleton_weight(feature: str) -> float:
    tags = {tag_of(symbol) for symbol in feature.split("/")}
    weight = 0.35 if tags <= GENERIC_TAGS else 1
    weight += 0.75 * ("." in feature) + ("#" in feature) + 0.5 * bool(tags & STRUCTURAL_TAGS)
    return min(weight, 3)


def _semantic_weight(feature: str) -> float:
    family = feature.partition(":")[0]
    return SEMANTIC_WEIGHTS.get(feature) or SEMANTIC_FAMILY_WEIGHTS.get(family, 1)


def _identity_weight(feature: str) -> float:
    if TEST_OR_COMPONENT_KEY.search(feature):
        return 2
    return 0.5 if feature in ("data:data-mw", "data:data-reactroot") else 1


def _ax_weight(feature: str) -> float:
    return AX_WEIGHTS.get(feature.removeprefix("ax:"), 1)


def _network_weight(feature: str) -> float:
    family, _, name = feature.partition(":")
    if family != "hdr":
        return 1.5 if family == "cookie" else 1
    return 1 if name.startswith("cf-") else HEADER_WEIGHTS.get(name, 0.75)


def _endpoint_weight(feature: str) -> float:
    return 3 if "/" in feature.rstrip("/") else 1


class Weights(dict[str, int]):
    """Features' weights in `UNITS`, each worked out once."""

    def __init__(self, weigh: Callable[[str], float]) -> None:
        self._weigh = weigh

    def __missing__(self, feature: str) -> int:
        if len(self) >= MAX_REMEMBERED_WEIGHTS:
            self.clear()
        weight = self[feature] = round(self._weigh(feature) * UNITS)
        return weight

    def total(self, features: Iterable[str]) -> int:
        return sum(map(self.__getitem__, features))


class Layer(NamedTuple):
    name: str
    """Its name in a `PageSimilarity`."""
    field: str
    """Its name in a `PageFingerprint`."""
    threshold: float
    optional: bool
    weights: Weights


LAYERS = (
    Layer("skeleton", "skeleton", 0.40, False, Weights(_skeleton_weight)),
    Layer("semantic", "semantic", 0.50, False, Weights(_semantic_weight)),
    Layer("identity", "identity", 0.40, True, Weights(_identity_weight)),
    Layer("ax", "ax_spine", 0.50, True, Weights(_ax_weight)),
    Layer("network", "network", 0.50, True, Weights(_network_weight)),
    Layer("endpoint", "endpoints", 0.50, True, Weights(_endpoint_weight)),
)


def layer_named(name: str) -> Layer:
    for layer in LAYERS:
        if name in (layer.name, layer.field):
            return layer
    names = ", ".join(layer.name for layer in LAYERS)
    raise InputError(f"there is no layer called {name!r}; choose one of {names}")


def weighted_jaccard(a: Iterable[str], b: Iterable[str], *, layer: str) -> float:
    """The weight of the shared features over the weight of all. Two empty sets score 1."""
    weights = layer_named(layer).weights
    left, right = frozenset(a), frozenset(b)
    return weights.total(left & right) / weights.total(left | right) if left or right else 1.0
