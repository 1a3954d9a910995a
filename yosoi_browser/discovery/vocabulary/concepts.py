"""What a field means: the keys, class names, labels and shapes that go with it."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.candidates.labels import label_key
from yosoi_browser.discovery.vocabulary.meaning import synonyms_of
from yosoi_browser.discovery.vocabulary.words import any_of, listed, table, word_list, words_in

BY_TYPE = {
    "title": "title",
    "author": "author",
    "price": "price",
    "rating": "rating",
    "datetime": "date",
    "body_text": "body",
    "url": "link",
}
LONGEST_UNKNOWN = 5000
# A name's last word says what such a value looks like, though not which one is meant.
OF_A_FORM = frozenset({"picture", "self_evident", "link", "money", "moment", "prose"})
# These speak against a page's own author or date, and not against those of one of its posts.
OF_A_POST = {"comment", "comments", "reviewer", "review"}
# In `product_price` the first word only says whose price it is; in `shipping_price` it says which.
OWNERS = frozenset(
    "product item article post page job book movie video recipe listing event package".split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True, eq=False)
class Concept:
    name: str | None
    """Its table in concepts.toml, or None for a field known only by its own words."""
    names: frozenset[str]
    keys: frozenset[str]
    weak_keys: frozenset[str]
    hints: re.Pattern[str]
    weak_hints: re.Pattern[str]
    good: re.Pattern[str]
    against: re.Pattern[str]
    labels: frozenset[str]
    weak_labels: frozenset[str]
    in_labels: re.Pattern[str]
    described: frozenset[str]
    label_words: frozenset[str]
    """Every word that one of its labels could hold."""
    usual_words: frozenset[str]
    """Those that may stand beside such a value without making it another thing."""
    qualifier: re.Pattern[str] | None
    """Words of the name that set this field apart from the usual one of its kind."""
    links: tuple[str, ...]
    must: re.Pattern[str] | None
    looks: re.Pattern[str] | None
    longest: int
    traits: frozenset[str]

    def allows(self, text: str) -> bool:
        """Whether a text has the length and the form that every such value has."""
        return len(text) <= self.longest and (self.must is None or bool(self.must.search(text)))


def concept_for(
    field: FieldSpec, known_as: str | None = None, *, in_a_comment: bool = False
) -> Concept:
    """`known_as` is what an example showed the field to be, for one whose name does not say."""
    moment = field.kind in ("date", "datetime")
    kind = field.yosoi_type or ("datetime" if moment else None)
    is_nested = in_a_comment or "." in field.name
    return _concept(field.leaf_name, kind, field.description or "", known_as, is_nested)


@cache
def _by_name() -> dict[str, str]:
    concepts = table("concepts").items()
    return {name: concept for concept, entry in concepts for name in listed(entry["names"])}


def _identify(words: tuple[str, ...], kind: str | None) -> tuple[str | None, tuple[str, ...]]:
    """The concept, and the words of the name that it does not account for."""
    names, typed = _by_name(), BY_TYPE.get(kind or "")
    if kind == "title":
        return "title", ()
    if len(words) > 1 and words[-1] in ("name", "text", "url", "link", "list", "value"):
        stem = names.get(" ".join(words[:-1]))
        if stem and stem != "title" and (kind != "url" or stem in ("image", "website")):
            return stem, ()
    for start in range(len(words)):
        found = names.get(" ".join(words[start:]))
        if found and (not typed or _suits(found, typed)):
            rest = tuple(word for word in words[:start] if word not in OWNERS)
            if typed or not rest or OF_A_FORM.intersection(_listed(found, "traits")):
                return found, rest
    if typed not in ("price", "date"):
        return typed, ()
    # A page has many amounts and moments, so `due` or `deposit` must be borne out by it.
    usual = {*_listed(typed, "hints"), *_listed(typed, "weak_hints"), *word_list("filler"), *OWNERS}
    return typed, tuple(word for word in words if len(word) > 2 and word not in usual)


def _listed(concept: str, key: str) -> tuple[str, ...]:
    return listed(table("concepts")[concept].get(key, ""))


def _suits(found: str, typed: str) -> bool:
    """Whether a name narrows its type (`director`, an author) rather than contradicts it."""
    narrower = {
        "price": ("old_price", "salary"),
        "date": ("updated",),
        "author": ("director", "publisher", "company", "brand"),
        "body": ("description", "instructions"),
        "link": ("image", "website"),
    }
    return found == typed or found in narrower.get(typed, ())


@lru_cache(maxsize=512)
def _concept(
    name: str, kind: str | None, description: str, known_as: str | None, is_nested: bool
) -> Concept:
    words = words_in(name)
    found, rest = _identify(words, kind)
    if found is None and known_as in table("concepts"):
        found = known_as
    entry: dict[str, Any] = table("concepts").get(found or "", {})

    def get(key: str) -> set[str]:
        return set(listed(entry.get(key, "")))

    def pattern(key: str) -> re.Pattern[str] | None:
        source = entry.get(key) or table("concepts").get(entry.get("like", ""), {}).get(key)
        return re.compile(source, re.IGNORECASE) if source else None

    phrase = " ".join(words)
    own = {phrase, phrase.removesuffix("s")} if any(len(word) > 1 for word in words) else set()
    # A name that the table lists has been weighed there already, perhaps as a weak word.
    own_hints, own_labels = own - get("weak_hints"), own - get("weak_labels")
    if found == "title" and phrase not in get("names"):
        own_hints, own_labels = set(), set()
    labels = get("labels") | own_labels | (get("nested_labels") if is_nested else set())
    parts = {word for word in words if len(word) > 2} - word_list("filler") - OWNERS
    described = set(words_in(description)) - word_list("filler")
    unknown = set() if found else parts | described
    harmless = get("harmless") or _listed(entry.get("like", "title"), "harmless")
    qualifiers = {*rest, *(synonym for word in rest for synonym in synonyms_of(word))}
    return Concept(
        name=found,
        names=frozenset(() if rest else get("names")),
        keys=frozenset(get("keys") | ({"".join(words)} - get("weak_keys"))),
        weak_keys=frozenset(get("weak_keys")),
        hints=any_of(get("hints") | own_hints, run_together=True),
        weak_hints=any_of(get("weak_hints") | unknown),
        good=any_of(get("good")),
        against=any_of(
            get("against") - set(words) - qualifiers - (OF_A_POST if is_nested else set())
        ),
        labels=frozenset(map(label_key, labels)),
        weak_labels=frozenset(map(label_key, get("weak_labels") | own)),
        in_labels=any_of(
            label_key(label) for label in labels if len(label.encode()) > 4 or label in own
        ),
        described=frozenset(unknown),
        label_words=frozenset(
            label_key(" ".join([*labels, *get("weak_labels"), *own, *unknown])).split()
        ),
        usual_words=frozenset(
            " ".join([*labels, *words, *qualifiers, *get("good"), *harmless]).split()
        ),
        qualifier=any_of(qualifiers, run_together=True) if rest else None,
        links=tuple(sorted(get("links"))),
        must=pattern("must"),
        looks=pattern("looks"),
        longest=entry.get("longest", LONGEST_UNKNOWN),
        traits=frozenset(get("traits") | ({"of_a_post"} if phrase in get("post_names") else set())),
    )
