"""Class names without what a build tool or a database made up."""

import re
from functools import lru_cache

from yosoi_browser.fingerprint.build_hashes import without_hashes

# Whole names that CSS-in-JS libraries and compilers mint.
MINTED = re.compile(
    r"(?:[a-z]+-)?css-[a-z0-9]{5,8}(?:-.*)?|sc-[A-Za-z0-9]{5,10}(?:-\d+)?|(?:svelte|astro)-\w{5,8}"
    r"|js[sx]-?\d+|ng-tns-.*|emotion-\d+|.*[\[(].*"  # the last holds a value: `bg-[url(a.png)]`
)
# Names that end in a hash however it is spelt: Next.js, Vite and styled-components.
HASHED_MODULE = re.compile(
    r"([A-Za-z][A-Za-z0-9-]*_[A-Za-z][A-Za-z0-9-]*)___?(?=[\w-]{5}$)(?![a-z]+$).*"
    r"|([A-Z][A-Za-z0-9-]*_[A-Za-z][A-Za-z0-9-]*)___?[\w-]{5}"
    r"|_([A-Za-z][\w-]*)_[a-z0-9]{5}_\d+"
    r"|(.+?)-sc-[a-z0-9]{5,9}(?:-\d+)?"
)
# A number after one of these counts rows or names a record, where `col-6` is a width.
COUNTED = re.compile(
    r"((?:.*[-_])?(?:article|card|cat|category|comment|entry|id|index|item|line|node|page|paged"
    r"|post|postid|product|result|row|slide|term|user))[-_]?\d+|(makeStyles-.*)-\d+"
)
PIECE = re.compile(r"[A-Za-z0-9]+")
CASE_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
LETTER_DIGIT_CHANGE = re.compile(r"(?=[A-Za-z]\d|\d[A-Za-z])")
SIZE = re.compile(r"[a-z]*\d+x\d+|[A-Za-z]{3,}\d{1,2}[A-Za-z]{3,}")
VOWEL = re.compile(r"[aeiouyAEIOUY]")


def stable_classes(attribute: str) -> list[str]:
    """The sorted names in a `class` attribute, as they would be in any build of the site."""
    return sorted(set(map(_stable_name, without_hashes(attribute.split()))) - {""})


def classes_by_first_rules(attribute: str) -> list[str]:
    """As the first release read them, which knew fewer hashes. Its stored files still hold."""
    names = attribute.split()
    if any(name.startswith("sc-") or "-sc-" in name for name in names):
        # styled-components pairs its marker with a short name of random letters.
        names = [name for name in names if not _is_short_mixed_case(name)]
    return sorted(set(map(_stable_name, names)) - {""})


@lru_cache(maxsize=16384)
def _stable_name(name: str) -> str:
    if MINTED.fullmatch(name):
        return ""
    if found := HASHED_MODULE.fullmatch(name) or COUNTED.fullmatch(name):
        name = found[found.lastindex or 0]
    for piece in PIECE.finditer(name):
        if _is_random(piece[0]):
            stem = name[: piece.start()].strip("-_")
            name = stem if len(stem) > 2 else ""
            break
    return re.sub(r"[./#]", "_", name)  # these three are the skeleton's own punctuation


def _is_random(piece: str) -> bool:
    if piece.isdigit():
        return len(piece) > 3 or (len(piece) == 3 and int(piece) % 25 != 0)  # `gray-500` stays
    if len(piece) < 5:
        return False
    if piece.isalpha():
        return _has_random_case(piece)
    if re.fullmatch(r"[0-9a-f]{6,}", piece) or re.search(r"\d{4}", piece):
        return True
    if SIZE.fullmatch(piece):
        return False
    return len(LETTER_DIGIT_CHANGE.findall(piece)) >= 2 or (
        not piece.islower() and (piece[0].isdigit() or _has_random_case(piece))
    )


def _has_random_case(piece: str) -> bool:
    """camelCase is made of words, which are longer than random runs and have vowels."""
    words = CASE_WORD.findall(piece)
    if len(words) < 2 or len(piece) > 10:
        return False
    return not any(len(word) >= 3 and VOWEL.search(word) and not word.isupper() for word in words)


def _is_short_mixed_case(name: str) -> bool:
    return 4 <= len(name) <= 7 and name.isalpha() and not name.islower()
