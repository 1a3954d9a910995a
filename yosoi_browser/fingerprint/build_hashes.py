"""The hash that a build puts into a class name, and the part of the name that a person wrote.

Most hashes show by their spelling. One that happens to read like a word, as in `header_title`, is
known by the other names of its page, or by the same page of another build.
"""

import re
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from typing import NamedTuple

# Forms that nobody writes by hand, so whatever stands in the hash's place is one. The groups last.
UNMISTAKABLE = re.compile(
    r"(.+-module__)_?[\w-]{6}__(.+)"  # Turbopack
    r"|(.+-module_.+?)___?[\w-]{5}"  # Rollup, tsup
    r"|(.+-module--.+?)--[\w+-]{5}"  # Gatsby
    r"|(.+?)___[\w-]{5}"  # css-loader
    r"|_([A-Za-z][\w-]*)_[a-z0-9]{4,6}_\d+"  # Vite, for Vue, Svelte and React alike
    r"|(?:[a-z]+-)?css-(?=[a-z]*\d|\w+-[A-Z])[a-z0-9]{5,8}-(.+)"  # Emotion, with a label
    r"|__(className|variable)_[0-9a-f]{6}"  # next/font
    r"|jsx-[0-9a-f]{6,}|svelte-[a-z0-9]{4,10}"
)
HASH_FIRST = re.compile(r"(?:_(?=[\d-]))?([\w-]{6})_([A-Za-z][\w-]*)")  # Lightning CSS
HASH_LAST = {
    (mark, length): re.compile(rf"([A-Za-z][\w-]*?(?<!_)){mark}([\w-]{{{length}}})")
    for mark in ("__", "_")
    for length in (5, 4, 6)
}
ONLY_A_HASH = re.compile(  # css-loader's default
    r"(?=(?:.*[A-Z]){5})(?=(?:.*[a-z]){4})(?!.*(?:__|[a-z]{6}))_?[\w-]{20,23}(?:_\d)?"
)
# How many of the names of a form must plainly be hashed, and which share, for the rest to count.
EVIDENCE_AT_THE_START, EVIDENCE_AT_THE_END = (1, 0.5), (3, 2 / 3)
WORDS = re.compile(
    r"_*(?:[a-z]+(?:[-_]+[a-z]+)*|[A-Z]{2,}(?:[-_][A-Z]{2,})*"
    r"|(?:[A-Z]?[a-z]{2,}|[a-z])(?:[-_]?[A-Z][a-z]{2,}|[-_][a-z]{2,})*)(?:[-_]?\d{1,3})?"
)
UNSPEAKABLE = re.compile(r"[^aeiouy\W\d_]{6}|q[b-df-hjkmnpv-xz]|[fhjkvwxz][jqxz]|[jz][bfgkvw]")
UNSPEAKABLE_CAPITALISED = re.compile(r"(?!Btn|Img|Msg|Txt)[B-DF-HJ-NP-TV-XZ][bdfgjkmqvxz]")
STYLED_MARKER = re.compile(r"sc-[A-Za-z0-9]{5,10}(?:-\d+)?|.+-sc-[a-z0-9]{5,9}-\d+")
SHORT_LETTERS = re.compile(r"[A-Za-z]{4,7}")
EMOTION_TARGET = re.compile(r"e[a-z0-9]{5,8}\d")
# Vue, Astro and their like mark the elements of a component with an attribute of its own.
SCOPE_ATTRIBUTE = re.compile(r"(data-v)-[0-9a-f]{6,8}(?:-s)?|(data-astro-cid)-\w{8}")


class _Split(NamedTuple):
    """One way to read a name as a hash and a lasting part."""

    form: object
    hash: str
    lasting: str


def without_hashes(names: list[str]) -> list[str]:
    """The classes of one element, as far as their own spelling shows the hashes."""
    if markers := [at for at, name in enumerate(names) if STYLED_MARKER.fullmatch(name)]:
        # styled-components pairs each marker with a short name of random letters, mostly after it.
        short = [name for name in names if SHORT_LETTERS.fullmatch(name)]
        short.sort(
            key=lambda it: (it.islower(), not is_like_a_hash(it), names.index(it) < markers[-1])
        )
        minted = {*short[: len(markers)], *(name for name in short if not name.islower())}
        names = [name for name in names if name not in minted]
    if any(name.startswith("css-") for name in names):
        names = [name for name in names if not EMOTION_TARGET.fullmatch(name)]
    return [*map(lasting_part, names)]


@lru_cache(maxsize=16384)
def lasting_part(name: str) -> str:
    """`price` of `S-YCwq_price`, and nothing of a name that is all hash."""
    if found := UNMISTAKABLE.fullmatch(name):
        return "".join(filter(None, found.groups()))
    if (found := HASH_FIRST.fullmatch(name)) and is_like_a_hash(found[1]):
        is_bem = "__" in found[2] or not is_like_a_hash(found[1].removesuffix("_"))
        return name if is_bem else found[2]
    return "" if ONLY_A_HASH.fullmatch(name) and is_like_a_hash(name) else name


def is_like_a_hash(text: str) -> bool:
    is_unspeakable = UNSPEAKABLE.search(text.lower()) or UNSPEAKABLE_CAPITALISED.search(text)
    return bool(is_unspeakable) or not WORDS.fullmatch(text)


def hashed_among(attributes: Iterable[str]) -> dict[str, str]:
    """Of a page's `class` attributes, the names whose form is mostly that of hashed names there,
    each with its lasting part."""
    by_form: dict[object, dict[str, _Split]] = {}
    for attribute in attributes:
        for name, split in _splits_in(attribute):
            by_form.setdefault(split.form, {})[name] = split
    found: dict[str, str] = {}
    for form, splits in sorted(by_form.items(), key=lambda item: (-len(item[1]), str(item[0]))):
        hashes = {it.hash.rstrip("_") for it in splits.values() if not it.hash.startswith("_")}
        if form is HASH_FIRST:
            (fewest, share), plain = EVIDENCE_AT_THE_START, sum(map(is_like_a_hash, hashes))
        else:  # a written ending is seldom in camelCase, and several of one length hardly ever
            fewest, share = EVIDENCE_AT_THE_END
            plain = sum(is_like_a_hash(it) or it[1:] != it[1:].lower() for it in hashes)
        if plain >= max(fewest, share * len(hashes)):
            for name, split in splits.items():
                found.setdefault(name, split.lasting)
    return {name: lasting for name, lasting in found.items() if lasting_part(name) != lasting}


def hashed_between(ours: Set[str], theirs: Set[str]) -> dict[str, str]:
    """Of the classes of one page in two builds, those that differ only in a hash's place."""

    def readings(names: Set[str]) -> set[str]:
        return {*names, *(split.lasting for name in names for _, split in _splits_in(name))}

    found: dict[str, str] = {}
    for own, other in ((ours - theirs, theirs - ours), (theirs - ours, ours - theirs)):
        known = readings(other)
        found |= {
            name: split.lasting
            for each in own
            for name, split in _splits_in(each)
            if split.lasting in known
        }
    return found


def without_scope(attribute_name: str) -> str:
    """`data-v` of `data-v-7ba5bd90`."""
    found = SCOPE_ATTRIBUTE.fullmatch(attribute_name)
    return found[1] or found[2] if found else attribute_name


@lru_cache(maxsize=16384)
def _splits_in(attribute: str) -> tuple[tuple[str, _Split], ...]:
    names = (name for name in attribute.split() if "_" in name)
    return tuple((name, split) for name in names for split in _splits(name))


def _splits(name: str) -> Iterator[_Split]:
    if UNMISTAKABLE.fullmatch(name):
        return
    if (found := HASH_FIRST.fullmatch(name)) and "__" not in found[2]:
        yield _Split(HASH_FIRST, found[1], found[2])
    for form, pattern in HASH_LAST.items():
        if found := pattern.fullmatch(name):
            yield _Split(form, found[2], found[1])
