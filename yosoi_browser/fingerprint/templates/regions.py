"""The parts of a site that say little about any one template: its chrome and its prose."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from yosoi_browser.fingerprint.templates.page_summaries import Sample
from yosoi_browser.fingerprint.templates.traits import Trait, trait_of
from yosoi_browser.fingerprint.weights import tag_of

Children: TypeAlias = dict[str, set[str]]

CHROME_SHARE = 0.9
FRAME_SYMBOL = re.compile(
    r"^(?:header|nav|footer|aside)\b|[.-](?:navbar|nav|menu|sidebar|masthead|header|footer)(?:\.|$)"
)
LAYERS_OF_A_LAYOUT = ("skeleton", "semantic", "ax", "network")
HEAVIEST_WRAPPERS = 16
PROSE_BLOCKS = frozenset({"h2", "h3", "h4", "ul", "ol", "dl", "pre", "blockquote", "figure"})
FEWEST_COMPOSITIONS = 5
PARAGRAPH_SHARE = 0.7


class SiteRegions(NamedTuple):
    chrome: frozenset[Trait]
    """On nearly every page. On a site of one template that is the template too."""
    frame: frozenset[Trait]
    """The chrome that stands only in a header, a menu, a sidebar or a footer."""
    layout: frozenset[Trait]
    """The chrome that is known to be no part of any template."""
    prose: frozenset[Trait]
    """Only inside elements that writers fill as they please."""
    prose_holders: frozenset[Trait]
    """Those elements themselves."""


def regions_of(sample: Sequence[Sample]) -> SiteRegions:
    tree_of = {skeleton: _children(skeleton) for skeleton in {page.skeleton for page in sample}}
    trees = list(tree_of.values())
    chrome = _chrome(sample)
    frame = _only_inside(trees, set(filter(FRAME_SYMBOL.search, set().union(*trees))))
    holders = _prose_holders(trees)
    # What stands there on nearly every such page, a title say, is the template's after all.
    written = [page for page in sample if not holders.isdisjoint(tree_of[page.skeleton])]
    inside = _only_inside(trees, holders)
    entrances = frozenset(
        trait_of("skeleton", f"{parent}/{child}")
        for tree in trees
        for parent, children in tree.items()
        for child in children & holders
    )
    prose = inside - _chrome(written)
    # Pages from one section of a site may all be of one template, and then the layout is its.
    has_sections = len({page.route.section.segments for page in sample}) > 1
    layout = _layout_around_main(trees, chrome) if has_sections else frozenset()
    return SiteRegions(chrome, frame & chrome, layout, prose, entrances - inside)


def _chrome(sample: Sequence[Sample]) -> frozenset[Trait]:
    counts = Counter(trait for page in sample for trait in page.traits)
    # A page that was had without a browser lacks the roles of the chrome, and not the chrome.
    carriers = Counter(layer for page in sample for layer in {t.layer for t in page.traits})
    return frozenset(
        trait
        for trait, count in counts.items()
        if count / (carriers[trait.layer] if trait.layer in ("ax", "network") else len(sample))
        >= CHROME_SHARE
    )


def _layout_around_main(trees: Sequence[Children], chrome: frozenset[Trait]) -> frozenset[Trait]:
    """A layout that puts each page into its `main` is the site's, and no template's."""
    if trait_of("semantic", "lm:main") not in chrome:
        return frozenset()
    # A bare `ul` inside stands for the menu's too, so it takes nearly every page to count.
    counts = Counter(trait for tree in trees for trait in _traits_in_main(tree))
    inside = {trait for trait, count in counts.items() if count >= CHROME_SHARE * len(trees)}
    if sum(trait.weight for trait in chrome & inside) > HEAVIEST_WRAPPERS:
        return frozenset()  # these may all be pages of one template
    return frozenset(trait for trait in chrome - inside if trait.layer in LAYERS_OF_A_LAYOUT)


def _traits_in_main(tree: Children) -> set[Trait]:
    edges: Children = {}
    _add_edges_below(edges, tree, {symbol for symbol in tree if tag_of(symbol) == "main"}, set())
    return {trait_of("skeleton", f"{top}/{child}") for top in edges for child in edges[top]}


def _prose_holders(trees: Iterable[Children]) -> set[str]:
    """Elements that nearly always hold plain paragraphs, among other things that keep changing."""
    compositions: dict[str, list[frozenset[str]]] = {}
    for tree in trees:
        for symbol, children in tree.items():
            if symbol not in ("div", "div#", "body", "main"):  # these stand for many elements
                compositions.setdefault(symbol, []).append(frozenset(children))
    holders = set()
    for symbol, seen in compositions.items():
        kinds = {child.removesuffix("#") for children in seen for child in children}
        if (
            len(set(seen)) >= FEWEST_COMPOSITIONS
            and sum("p" in children for children in seen) >= PARAGRAPH_SHARE * len(seen)
            and len(kinds & PROSE_BLOCKS) >= 2
        ):
            holders.add(symbol)
    return holders


def _only_inside(trees: Iterable[Children], any_walls: set[str]) -> frozenset[Trait]:
    """The traits that no page shows without one of these elements around them."""
    inside: Children = {}
    outside: Children = {}
    for tree in trees:
        walls = any_walls.intersection(tree)
        tops = [symbol for symbol in tree if tag_of(symbol) in ("html", "main")]
        _add_edges_below(inside, tree, walls, stop_at=set())
        _add_edges_below(outside, tree, set(tops) - walls, stop_at=walls)
    inner, outer = (
        frozenset(trait_of("skeleton", f"{top}/{child}") for top in edges for child in edges[top])
        for edges in (inside, outside)
    )
    return inner - outer


def _add_edges_below(edges: Children, tree: Children, starts: set[str], stop_at: set[str]) -> None:
    waiting, met = list(starts), starts | stop_at
    while waiting:
        parent = waiting.pop()
        if children := tree.get(parent):
            edges.setdefault(parent, set()).update(children)
            waiting += children - met
            met |= children


def _children(skeleton: Iterable[str]) -> Children:
    tree: Children = {}
    for feature in skeleton:
        parent, _, child = feature.partition("/")
        tree.setdefault(parent, set()).add(child)
    return tree
