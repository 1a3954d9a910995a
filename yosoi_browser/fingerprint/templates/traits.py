"""Features as grouping sees them: without passing state, and weighed by how little prose they are.

`same_shape` has fixed weights that suit comparing any two pages. Within one site the question is
narrower: which parts did the template's author write, and which came with the content?
"""

import re
from functools import lru_cache
from typing import NamedTuple

from yosoi_browser.fingerprint.weights import TRANSPORT_HEADER, tag_of

LAYOUT, PLAIN, PROSE, NOTHING = 4, 2, 1, 0
SCHEMA_TYPE = 12

PROSE_TAGS = frozenset(
    """a abbr b blockquote br caption cite code dd del details dl dt em figcaption figure h2 h3 h4
    h5 h6 hr i img ins kbd li mark ol p picture pre q s samp small source span strong sub summary
    sup table tbody td tfoot th thead tr u ul var""".split()  # noqa: SIM905
)
# What is inside these is running text, a code sample or a drawing.
TEXT_TAGS = frozenset(
    """abbr b blockquote cite code em i kbd mark math p pre q samp strong sub sup
    svg g defs clippath mask text lineargradient""".split()  # noqa: SIM905
)
PROSE_ROLES = frozenset(
    """blockquote caption cell code columnheader definition deletion descriptionlist emphasis figure
    generic heading image insertion link list listitem mark note paragraph row rowgroup rowheader
    separator strong subscript superscript table term text""".split()  # noqa: SIM905
)
STATE_CLASS = re.compile(
    r"(?:.*[-_])?(?:active|checked|collapsed|current|disabled|even|expanded|first|focused|hidden"
    r"|last|loaded|odd|open|selected|show|visible)",
    re.IGNORECASE,
)
SYNTAX_CLASS = re.compile(r"\.(?:hljs|token\b|cm-|mtk|ace_|pl-[a-z]|katex|mjx)")


class Trait(NamedTuple):
    layer: str
    name: str
    weight: int


@lru_cache(maxsize=65536)
def trait_of(layer: str, feature: str) -> Trait:
    """Several features may come to the same trait."""
    if layer == "skeleton":
        return _skeleton_trait(feature)
    family, _, name = feature.partition(":")
    if family == "schema":
        return Trait(layer, feature, SCHEMA_TYPE)
    if layer in ("semantic", "ax"):
        is_content = name in PROSE_ROLES or re.fullmatch(r"h\d", family)
        return Trait(layer, feature, NOTHING if is_content else PLAIN)
    if layer == "network":  # headers follow the visitor at least as much as the route
        return Trait(layer, feature, NOTHING if TRANSPORT_HEADER.fullmatch(feature) else PROSE)
    return Trait(layer, feature, LAYOUT)


def _skeleton_trait(feature: str) -> Trait:
    above, _, below = feature.partition("/")
    parent, child = _without_state(above), _without_state(below)
    parent_tag, child_tag = tag_of(above), tag_of(below)
    bare_parent, bare_child = len(parent) == 1, len(child) == 1
    # A modifier on a container, such as `.sold-out`, must not rename the edge to every child. So
    # the parent's class is kept only for a child that has none to be known by.
    kept = 2 if bare_child and parent_tag not in ("html", "body") else 1
    name = f"{'.'.join(parent[:kept])}/{'.'.join(child)}"
    is_code_token = child_tag == "span" and not bare_child and len(max(child[1:], key=len)) <= 2
    if parent_tag in ("pre", "code") or is_code_token or SYNTAX_CLASS.search(feature):
        return Trait("skeleton", name, NOTHING)
    if bare_parent and parent_tag in PROSE_TAGS | TEXT_TAGS and child_tag in PROSE_TAGS:
        return Trait("skeleton", name, NOTHING if bare_child or parent_tag in TEXT_TAGS else PROSE)
    if parent_tag in TEXT_TAGS or (bare_child and child_tag in PROSE_TAGS):
        return Trait("skeleton", name, PROSE)
    return Trait("skeleton", name, PLAIN if bare_child or child_tag in PROSE_TAGS else LAYOUT)


def _without_state(symbol: str) -> list[str]:
    """The tag, then the classes that do not come and go, without their numbers."""
    tag, *classes = symbol.split(".")
    return [tag, *(re.sub(r"\d+", "", name) for name in classes if not STATE_CLASS.fullmatch(name))]
