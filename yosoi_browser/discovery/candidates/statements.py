"""What a page states for programs: JSON-LD, other embedded JSON, microdata and <meta> tags."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.text_index import text_index_of
from yosoi_browser.discovery.values import fold
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.selectors.json_data.embedded import embedded_json, json_ld
from yosoi_browser.selectors.json_data.linked_data import SITE_FURNITURE, plain_text
from yosoi_browser.selectors.json_data.variants import names_a_variant

# Keys whose contents still describe the page's subject, unlike those of `review` or `publisher`.
TRANSPARENT = frozenset(
    """offers pricespecification aggregaterating address mainentity joblocation basesalary value
    nutrition hasvariant workexample location interactionstatistic""".split()  # noqa: SIM905
)
# An article around a recipe has these too, so a path to them names the type.
OF_ANY_WORK = ("author", "datePublished", "dateModified", "description", "image", "url")
ARTICLE = re.compile(r"Article|Posting$(?<!JobPosting)|Report|Review$")
PAGE = re.compile(r"Page$")
PERIPHERAL = SITE_FURNITURE | {
    "Person",
    "NewsMediaOrganization",
    "ItemList",
    "Corporation",
    "Comment",
}
# Standings. That of an ordinary statement is 1.
OF_THE_SUBJECT = 1.3
OF_THE_PAGE = 0.6
DOUBTFUL = 0.5
EMBEDDED = 0.4
FOREIGN = 0.15
MAX_VALUES = 3000
DEEPEST = 12
Path = tuple[str | int, ...]


def key_of(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def data_statements(document: Document) -> list[Candidate]:
    return [*_linked_data(document), *_other_json(document)]


def _linked_data(document: Document) -> Iterator[Candidate]:
    items = json_ld(document)
    by_id = {item["@id"]: item for item in items if isinstance(item.get("@id"), str)}
    for item, standing in zip(items, _standings(document, items), strict=True):
        for path, texts in _leaves(item, ()):
            rivalled = standing == OF_THE_SUBJECT and path[0] in OF_ANY_WORK
            paths = _item_paths(item, path, by_type=rivalled)
            yield _statement(path, texts, paths, _standing_at(path, item, standing))
        for key, value in item.items():  # `"author": {"@id": ...}`, written out elsewhere
            for link in value if isinstance(value, list) else [value]:
                bare = isinstance(link, dict) and "name" not in link
                target = by_id.get(str(link.get("@id")), {}) if bare else {}
                if texts := _texts(target.get("name")):
                    yield _statement((key,), texts, _item_paths(target, ("name",)), standing)


def _other_json(document: Document) -> Iterator[Candidate]:
    for script, data in embedded_json(document).items():
        for path, texts in islice(_leaves(data, ()), MAX_VALUES):
            standing = FOREIGN if any(isinstance(step, int) for step in path) else EMBEDDED
            yield _statement(path, texts, (f"{script} ${_steps(path)}",), standing)


def markup_keys(element: Element) -> tuple[tuple[str, ...], float]:
    """The keys that microdata or a <meta> tag gives an element, and their standing."""
    name = element.get("itemprop") or element.get("property")
    if element.tag in ("meta", "input", "link"):
        name = name or element.get("name") or element.get("rel")
    if not name:
        return (), 1.0
    keys = [key_of(word) for word in name.split()]
    if element.get("itemprop") is None:
        short = key_of(re.split(r"[:.]", name)[-1])
        return (*keys, f"~{short}"), DOUBTFUL if element.tag == "input" else 1.0
    scopes = [above for above in element.iterancestors() if above.get("itemscope") is not None]
    outer = [key_of(scope.get("itemprop", "")) for scope in scopes if scope.get("itemprop")]
    if keys == ["name"] and outer and scopes[0].get("itemprop") and outer[0] != "mainentity":
        keys = [outer.pop(0)]
    kind = scopes[0].get("itemtype", "").rpartition("/")[2] if scopes else ""
    foreign = not TRANSPARENT.issuperset(outer) or (
        kind in PERIPHERAL | {"ListItem", "Review"}
        and not scopes[0].get("itemprop")
        and kind != "WebPage"
    )
    return tuple(keys), FOREIGN if foreign else 1.0


def _statement(path: Path, texts: list[str], paths: tuple[str, ...], standing: float) -> Candidate:
    key = next((key_of(step) for step in reversed(path) if isinstance(step, str)), "")
    return Candidate(
        "data", texts[0], keys=(key,), standing=standing, paths=paths, items=tuple(texts)
    )


def _type_of(item: dict[str, Any]) -> str:
    return next(iter(_texts(item.get("@type"))), "")


def _standings(document: Document, items: list[dict[str, Any]]) -> list[float]:
    """How surely each item is what the page is about. A page about a recipe is also an article
    and a web page, and says most about the recipe."""
    text_index, kinds = text_index_of(document), [_type_of(item) for item in items]
    standings = []
    for item, kind in zip(items, kinds, strict=True):
        name = next(iter(_texts(item.get("name"))), "")
        if PAGE.search(kind):
            standings.append(OF_THE_PAGE)
        elif ARTICLE.search(kind) or not kind:
            standings.append(1.0)
        elif kind in PERIPHERAL or (
            name and fold(name) in text_index.site_names and len(items) > 1
        ):
            standings.append(FOREIGN)
        elif kind.endswith("Object") or (kind == "Product" and "NewsArticle" in kinds):
            standings.append(DOUBTFUL if len(items) > 1 else 1.0)
        elif not name or text_index.is_headlined(name):
            standings.append(OF_THE_SUBJECT if kinds.count(kind) < 3 else DOUBTFUL)
        else:
            standings.append(
                DOUBTFUL if kinds.count(kind) > 1 or any(map(ARTICLE.search, kinds)) else 1.0
            )
    outranked = OF_THE_SUBJECT in standings
    return [0.8 if outranked and standing == 1.0 else standing for standing in standings]


def _standing_at(path: Path, item: dict[str, Any], standing: float) -> float:
    outer = [key_of(step) for step in path if isinstance(step, str)][:-1]
    if not TRANSPARENT.issuperset(outer):
        return FOREIGN
    if "mainentity" in outer:
        return FOREIGN if _type_of(item) == "FAQPage" else 1.0
    return standing


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each value with its path. A thing that has a name stands for that name."""
    if path and (texts := _texts(value)):
        yield path, texts
    if len(path) >= DEEPEST:
        return
    if isinstance(value, dict):
        for key, member in value.items():
            named = key == "name" and path and path[-1] != "mainEntity"
            if not key.startswith("@") and not named:
                yield from _leaves(member, (*path, key))
    elif isinstance(value, list):
        for index, member in enumerate(value[: 1 if names_a_variant(value) else 20]):
            if isinstance(member, dict):
                yield from ((p, t) for p, t in _leaves(member, (*path, index)) if p[-1] != index)


def _texts(value: Any) -> list[str]:
    if isinstance(value, list):
        return [text for member in value if not isinstance(member, list) for text in _texts(member)]
    if isinstance(value, dict):
        inner = next((value[key] for key in ("@value", "name", "text") if key in value), None)
        return [] if isinstance(inner, dict) else _texts(inner)
    if value is None:
        return []
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return [text] if (text := plain_text(text)) else []


def _item_paths(item: dict[str, Any], path: Path, *, by_type: bool = False) -> tuple[str, ...]:
    """The plainest path first, then one that names the item's type."""
    steps, kind = _steps(path), _type_of(item)
    test = (
        f"@['@type'] == '{kind}'"
        if isinstance(item.get("@type"), str)
        else f"'{kind}' in @['@type']"
    )
    typed = [f"$[?{test}]{steps}"] if kind.isalnum() else []
    plain = [f"${steps}"]
    if len(path) > 1 and path[0] == "offers":  # one offer on this page, a list on the next
        plain.insert(0, f"$.offers.{_steps(path[-1:])}")
    # Every item has a name, so that key needs the type.
    return (*typed, *plain) if by_type or path == ("name",) else (*plain, *typed)


def _steps(path: Path) -> str:
    return "".join(
        f".{step}"
        if isinstance(step, str) and step.isidentifier() and step.isascii()
        else f"[{json.dumps(step)}]"
        for step in path
    )
