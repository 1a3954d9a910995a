"""What a page's authors called an element, and which of those names will last."""

import re
from functools import lru_cache

from yosoi_browser.discovery.vocabulary.words import word_list, words_in
from yosoi_browser.fingerprint.class_names import stable_classes
from yosoi_browser.page.dom import Element

# Attributes whose value names the element's part in the page.
ROLE_ATTRIBUTES = (
    "itemprop",
    "data-testid",
    "data-test-id",
    "data-test",
    "data-qa",
    "data-cy",
    "data-automation",
    "data-component",
    "data-field",
    "data-column",
    "data-label",
    "data-role",
    "col-id",
    "property",
    "slot",
    "rel",
)
NAMING_ATTRIBUTES = frozenset({"class", "id", *ROLE_ATTRIBUTES})
IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
ABOUT_THIS_PAGE = re.compile(r"(?:tag|category)-.*-.*|.*[-_]\d{2,}")
POST = re.compile(r"(?:^|[-_])(?:post(?:bit|container)?|comment|message|reply)$", re.IGNORECASE)
# Too doubtful for a fingerprint to drop, but no selector should lean on them.
LIKELY_MINTED = re.compile(
    r"\d{3}|^_|^[A-Za-z]{1,2}\d[A-Za-z0-9]{3,}$|^(?:ember|mui-|radix-)|^[a-z]+\d[a-z]+$"
)


def names_of(element: Element) -> str:
    """The words of the element's class, id and test attributes, with ` | ` between names."""
    values = [value for name, value in element.items() if name in NAMING_ATTRIBUTES]
    if "-" in str(element.tag):
        values.append(str(element.tag))
    return _words(" ".join(values)) if values else ""


@lru_cache(maxsize=16384)
def _words(names: str) -> str:
    # Names with a colon or a bracket are utility classes: `md:hidden`, `w-[20px]`.
    kept = [name for name in names.split() if "[" not in name and not re.match(r"\w{1,5}:", name)]
    return " | ".join(" ".join(words_in(name)) for name in kept)


@lru_cache(maxsize=16384)
def is_generated(name: str) -> bool:
    """Whether a build tool or a database made this name, so that it differs next time."""
    plain = re.sub(r"[ :./]", "-", name)
    return stable_classes(plain) != [plain] or bool(LIKELY_MINTED.search(name))


def lasting_stem(name: str, lasting: str | None = None) -> str | None:
    """`Card_title__` of `Card_title__x3Fq9` and `_price` of `S-YCwq_price`: what a person wrote,
    with the marks that join it to the hash. `lasting` is that part, if the page has shown it."""
    stem = lasting or next(iter(stable_classes(name)), "")
    stem = stem if stem in name else stem.rpartition("-module__")[2]
    if stem in ("", name) or stem not in name or is_generated(stem) or is_styling(stem):
        return None
    if name.endswith(stem):
        return name[-len(stem) - 1 :]
    before, _, after = name.partition(stem)
    mark = next(filter(after.startswith, ("__", "_", "-sc-")), "")
    joined = before[-1:] + stem + mark
    is_marked = bool(mark) and not after.strip("_").isdigit()
    telling = (len(words_in(stem)) > 1 or is_marked) and not stem.endswith("css")
    return joined if telling else None


@lru_cache(maxsize=16384)
def is_styling(name: str) -> bool:
    """Whether a class says only how the element looks or what state it is in."""
    words = words_in(name)
    if not words or not IDENTIFIER.fullmatch(name) or is_state(name):
        return True
    if len(words) > 1 and "-" in name and words[0] in word_list("styling_prefixes"):
        return True
    return all(word in word_list("styling") or len(word) < 3 or word.isdigit() for word in words)


def is_state(name: str) -> bool:
    words, states = words_in(name), word_list("states")
    return bool(words) and (words[-1] in states or words[0] in ("is", "has"))


def classes_of(element: Element) -> tuple[str, ...]:
    """The classes that the elements of one kind share."""
    return _shared_classes(element.get("class", ""))


@lru_cache(maxsize=16384)
def _shared_classes(classes: str) -> tuple[str, ...]:
    names = [n for n in classes.split() if not is_state(n) and not re.search(r"[-_]\d{2,}$", n)]
    return tuple(dict.fromkeys(names))


def is_lasting(name: str) -> bool:
    """Whether a selector can be written with this name, and rely on it."""
    return bool(IDENTIFIER.fullmatch(name)) and not is_generated(name)


def lasting_classes(element: Element) -> frozenset[str]:
    return _lasting_classes(element.get("class", ""))


@lru_cache(maxsize=16384)
def _lasting_classes(classes: str) -> frozenset[str]:
    return frozenset(filter(is_lasting, _shared_classes(classes))).intersection(
        stable_classes(classes)
    )


@lru_cache(maxsize=16384)
def telling_classes(classes: str) -> tuple[str, ...]:
    """Those that the same place has on other pages, and after the site's next build."""
    names = (name for name in stable_classes(classes) if not is_state(name))
    return tuple(name for name in names if not ABOUT_THIS_PAGE.fullmatch(name))
