"""Which values are secrets. A secret authenticates, and a name alone never makes one."""

import base64
import re
from enum import IntEnum
from functools import lru_cache
from typing import Literal, TypeAlias
from urllib.parse import unquote

from yosoi_browser.net.routes import case_changes

Source: TypeAlias = Literal["link", "request", "response", "script"]
"""Where a value stands. A `link` is a URL on its own, or in plain text."""
NameKind: TypeAlias = Literal["credential", "token", "vague", "item"]


class Certainty(IntEnum):
    NONE = 0
    DOUBTFUL = 1
    """Removed where it is named, and left alone elsewhere."""
    CERTAIN = 2
    """Removed wherever it occurs."""


# From the names that are used for nothing else to those that mostly name an item. The first fits.
NAME_KINDS: dict[NameKind, re.Pattern[str]] = {
    "credential": re.compile(
        r"[cx]srf|antiforgery|passw(?:or)?d|passphrase|passcode|saml ?response|authorization$"
        r"|(?:access|refresh|\bid|auth\w*|api|session|bearer|private|security|verification|login"
        r"|reset|user|secret) ?token(?: (?:id|value|hash))?$"
        r"|(?:api|access|private|auth|license|subscription|session|sess|secret) ?key"
        r"|(?:client|api|app|consumer|shared) ?secret"
        r"|\b(?:pwd|jwt|bearer|otp|wpnonce|jsessionid|phpsessid)$"
    ),
    "token": re.compile(
        r"(?:token(?: (?:id|value|hash))?|secret|credentials?|signature|sess(?:ion)? ?id)$"
    ),
    "vague": re.compile(r"\b(?:auth|session|sess|sid|sig|pass|nonce|hmac|cookie)$"),
    "item": re.compile(r"\b(?:key|code|ticket)$"),
}
NAME_HINTS = (
    "token secret pass pwd srf key sess sid auth sig nonce hmac credential jwt bearer otp cookie"
    " forgery saml"
)
"""Every name above, but for those of items, has one of these in it."""
# A cursor says which page of a list is meant. `csrfHeader` says something about a secret.
HARMLESS_NAME = re.compile(
    r"(?:page|paging|pagination|next|prev|continuation|cursor) ?token$|^sec websocket key$"
    r"|\b(?:name|header|param|parameter|field|url|uri|path|endpoint|label|placeholder|hint|error"
    r"|message|type|selector|title|text|policy|pattern|length|enabled|required|at|api|route)$"
)
PASSWORD_NAME = re.compile(r"pass|pwd|otp")
# Such a cookie holds the id of something that the site shows.
HISTORY_COOKIE = re.compile(
    r"last|recent|view|seen|prev|history|compare|wish|fav|selected|product|item|sku|article"
)
NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
WORD_OR_NUMBER = re.compile(r"\w{0,4}|\d{5}|[A-Z]{1,14}|[A-Z]?[a-z]{2,14}(?:[A-Z][a-z]{2,14}){0,3}")
# A slug or a SKU keeps to one case, or to capitals at the start of its words.
ODD_CASE = re.compile(r"(?=.*[a-z]).*[A-Z]{5}")
EMPTY_VALUES = frozenset(
    {"undefined", "null", "none", "true", "false", "deleted", "include", "anonymous", "disabled"}
)
# Sites keep the page to return to in a cookie. Base64 may start with a slash too, but not so.
ADDRESS = re.compile(r"https?://|/(?:#!?/)?[a-z0-9@._~-]{2,}(?:[/?#]|$)|/[A-Z][a-z]{2,}[/?#]")
PATH = re.compile(r"[a-z._-]*/(?:[a-z/._-]|v\d/)*")
SETTING = re.compile(r"[A-Za-z]{1,7}|[a-z]{2}[_-][A-Za-z]{2}|\d{1,4}")
SHORTEST_SECRET = 6


@lru_cache(maxsize=4096)
def name_words(name: str) -> str:
    return " ".join(NAME_WORD.findall(unquote(name))).lower()


@lru_cache(maxsize=4096)
def kind_of_name(name: str) -> NameKind | None:
    words = name_words(name)
    if HARMLESS_NAME.search(words):
        return None
    return next((kind for kind, pattern in NAME_KINDS.items() if pattern.search(words)), None)


def certainty_of(name: str, value: str, source: Source = "request") -> Certainty:
    """Of a parameter, header, input or field."""
    kind, is_sent = kind_of_name(name), source in ("link", "request")
    if kind is None or not value or value.lower() in EMPTY_VALUES:
        return Certainty.NONE
    if not is_sent and _is_label(name, value, source):
        return Certainty.NONE
    if kind == "item":
        if is_random(value):  # a call is let in by such a value; a link may name an item by it
            return Certainty.CERTAIN if source == "request" else Certainty.DOUBTFUL
        return Certainty(len(value) >= 12 and bool(ODD_CASE.match(value)))
    if kind == "credential":
        if value.isdigit() and len(value) < SHORTEST_SECRET and not _is_password(name):
            return Certainty.NONE
        return Certainty(1 + is_distinctive(value, is_likely=is_sent or _is_password(name)))
    if len(value) >= (SHORTEST_SECRET if kind == "token" else 10) and not is_wordy(value):
        return Certainty.DOUBTFUL if value.isdigit() else Certainty.CERTAIN
    # `?token=ETHEREUM` is too short to let anybody in, and `data-token="brand-blue"` is a name.
    return Certainty(kind == "token" and len(value) > (8 if is_sent else 15))


def certainty_of_cookie(name: str, value: str, page_url: str, *, is_private: bool) -> Certainty:
    """A private cookie is one that scripts may not read, or that the user gave.

    Any cookie may be a session's, so only a setting such as `theme=dark` is no secret at all.
    """
    kind = kind_of_name(name)
    is_named = kind not in (None, "item")
    if not value or value in EMPTY_VALUES or (not is_named and SETTING.fullmatch(value)):
        return Certainty.NONE
    if is_named:
        is_a_word = kind != "credential" and value.isalpha() and is_wordy(value)
        return Certainty(1 + (is_distinctive(value) and not is_a_word))
    if ADDRESS.match(value) or value in page_url or HISTORY_COOKIE.search(name.lower()):
        return Certainty.DOUBTFUL
    is_opaque = is_private and len(value) >= 12 and not is_wordy(value)
    return Certainty(1 + (is_opaque or is_random(value)))


def basic_password(credentials: str) -> str | None:
    """The password in the value of `Authorization: Basic`, if that is what this is."""
    try:
        _, colon, password = base64.b64decode(credentials, validate=True).decode().partition(":")
    except ValueError:
        return None
    return password if colon else None


def is_wordy(value: str) -> bool:
    """Whether it is made of words and short numbers, as a slug, a SKU or a time zone is."""
    return not value.isascii() or all(map(WORD_OR_NUMBER.fullmatch, re.split(r"[\W_]+", value)))


def is_random(value: str) -> bool:
    """Whether it looks drawn at random, and more so than a UUID or a database's id does."""
    for piece in re.findall(r"[A-Za-z0-9]{12,}", value):
        changes = case_changes(piece)
        is_mixed = not (piece.islower() or piece.isupper())
        if changes >= 4 and (is_mixed or len(piece) >= 32) and not is_wordy(piece):
            return True
    return False


def is_distinctive(value: str, *, is_likely: bool = False) -> bool:
    """Whether it can be struck wherever it occurs, without hitting ordinary text."""
    if value.isdigit():
        return len(value) >= 10
    if value.isalpha() and value[1:].islower():
        return len(value) >= (8 if is_likely else 12) and value.lower() != "password"
    return len(value) >= SHORTEST_SECRET


def _is_password(name: str) -> bool:
    return bool(PASSWORD_NAME.search(name_words(name)))


def _is_label(name: str, value: str, source: Source) -> bool:
    """Whether a site has words for people or programs here: `"password": "Your password"`."""
    if value.startswith(("http:", "https:", "#", "{", "[", "$")) or PATH.fullmatch(value):
        return True
    if re.search(r"\d", value):
        is_short = len(value) < 10 if source == "script" else re.fullmatch(r"\d{1,5}", value)
        return bool(is_short) or len(value.split()) > 2
    return (
        source == "script"
        or len(value) < 8
        or not value.isascii()
        or " " in value
        or bool(re.fullmatch(r"[A-Z][a-z]+|[a-z]+(?:\.[a-z]+)+", value))
        or re.sub(r"[\W_]", "", value).lower() in name_words(name).replace(" ", "")
    )
