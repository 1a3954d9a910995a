"""Where the secrets are in a URL, a header or a body.

`page.secrets` decides which names are secret. A recording has to run again afterwards, so the
rules here are stricter about the rest: a label, a piece of code or an item's key must stay.
"""

import base64
import html
import json
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias
from urllib.parse import unquote

from yosoi_browser.redaction.redactor import (
    ADDRESS,
    ATTRIBUTE,
    AUTHORIZATION,
    DOUBTFUL_NAME,
    FORM_TAG,
    JWT,
    NAME_HEAD,
    SHORTEST_SECRET,
    is_secret,
    is_secret_name,
    looks_like_token,
    name_words,
)

Source: TypeAlias = Literal["request", "response", "script"]

QUOTE = r"""\\{0,3}["']|&quot;|&\#34;|&\#39;"""
ASSIGNED = re.compile(rf"[:=]\s{{0,8}}({QUOTE})((?:(?!\1)(?:\\.|[^\\\n])){{1,4096}}+)(?=\1)")
ASSIGNED_IN_SCRIPT = re.compile(r"""[:=] ?(["'`])((?=[^"'`\d]{0,64}\d)[\w.~+/=:|-]{10,4096}+)\1""")
NAME_END = re.compile(rf"(?:{QUOTE})?\]?\s*$")
SENT_PARAMETER = re.compile(r"(?:^|[?&#;])([\w.%\[\]-]{2,64})=([^&;#?\s\"'<>\\]+)")
LINKED_PARAMETER = re.compile(
    r"(?:[?&#]|&amp;|\\u0026|;(?=jsessionid))([\w.%\[\]-]{2,64})=([\w.%~+/=:-]++)(?![(\[{$,])"
)
NESTED_PARAMETER = re.compile(r"%(?:3F|26)([\w.-]{2,64})%3D((?:[\w.~-]|%(?!26|23)\w\w)+)")
ENCODED_JSON_FIELD = re.compile(r"%22([\w.-]{2,64})%22(?:%3A|:)%22((?:[\w.~+-]|%(?!22)\w\w)+)")
XML_FIELD = re.compile(r"<(?:\w+:)?([\w.-]{2,64})>([^<>]{1,4096})</")
MULTIPART_FIELD = re.compile(r'; name="([^"]+)"\r\n(?:[^\r\n]+\r\n)*\r\n([^\r\n]+)')
USERINFO = re.compile(r"://()([^/\s\"'`<>?#\\:@${}]{1,256}:[^/\s\"'`<>?#\\@${}]{1,256})@")
COOKIE = re.compile(r"(?:^|; ?)([^=;]*)=\"?([^;\"]+)")

PASSWORD_NAME = re.compile(r"pass|pwd|otp")
# `csrfHeader` and `passwordHint` say something about a secret, and are none.
ABOUT_A_SECRET = re.compile(
    r"\b(?:name|header|param|parameter|field|url|uri|path|endpoint|label|placeholder|hint|error"
    r"|message|type|selector|title|text|policy|pattern|length|enabled|required|at|api|route)$"
)
ITEM_KEY_NAME = re.compile(r"\b(?:key|code|ticket)$")
EMPTY_VALUES = frozenset(
    {"undefined", "null", "none", "true", "false", "deleted", "include", "anonymous", "disabled"}
)
PATH = re.compile(r"[a-z._-]*/(?:[a-z/._-]|v\d/)*")
SETTING = re.compile(r"[A-Za-z]{1,7}|[a-z]{2}[_-][A-Za-z]{2}|\d{1,4}")


class Place(NamedTuple):
    start: int
    end: int
    name: str
    value: str
    """Decoded, so that one secret is the same in a URL, a cookie and JSON."""
    kind: str
    is_distinctive: bool
    """Whether it can be struck wherever else it occurs, without hitting ordinary text."""


def places_in_text(text: str, source: Source) -> Iterator[Place]:
    """The secrets of a URL or a body. Places may overlap; the more reliable come first."""
    for found in JWT.finditer(text):
        yield Place(*found.span(), "JWT", found[0], "JWT", True)
    for found in USERINFO.finditer(text):
        yield Place(*found.span(2), "userinfo", found[2], "userinfo", False)
    for found in AUTHORIZATION.finditer(text):
        yield Place(*found.span(1), "authorization", found[1], "authorization", True)
    if source == "response":
        yield from _places_in_form_tags(text)
    yield from _assigned_places(text, source)
    patterns = [SENT_PARAMETER if source == "request" else LINKED_PARAMETER]
    if source != "script":
        patterns += [NESTED_PARAMETER, ENCODED_JSON_FIELD]
    if source == "request" or text.startswith("<?xml"):
        patterns += [MULTIPART_FIELD, XML_FIELD]
    for pattern in patterns:
        for found in pattern.finditer(text):
            name, value = unquote(found[1]), unquote(found[2])
            if _is_secret_parameter(name, value, source):
                yield _place(found, 2, name, value, "parameter", source)


def places_in_header(name: str, text: str, page_url: str, is_own: bool) -> Iterator[Place]:
    lowered = name.lower()
    if lowered in ("cookie", "set-cookie"):
        pairs = text if lowered == "cookie" else text.partition(";")[0]
        if "=" not in pairs and pairs:
            yield Place(0, len(pairs), "cookie", pairs, "cookie", False)
        for found in COOKIE.finditer(pairs):
            if place := cookie_place(found[1].strip(), found[2], page_url):
                yield place._replace(start=found.start(2), end=found.end(2))
    elif lowered.endswith("authorization"):
        scheme, _, credentials = text.partition(" ")
        value = credentials or scheme
        if value and value not in EMPTY_VALUES:
            start = len(text) - len(value)
            yield Place(start, len(text), lowered, value, "header", _is_distinctive(name, value))
            yield from _basic_password(scheme, credentials)
    elif text and _is_secret_parameter(name, text, "request") and lowered != "sec-websocket-key":
        yield Place(0, len(text), lowered, text, "header", _is_distinctive(name, text))
    elif is_own and text and not lowered.startswith(("accept", "referer", "user-agent", "origin")):
        yield Place(0, len(text), lowered, text, "header", looks_like_token(text))
    else:
        yield from places_in_text(text, "request")


def cookie_place(name: str, text: str, page_url: str) -> Place | None:
    """None for a setting such as `theme=dark`, on which the page's scripts may depend."""
    value = unquote(text)
    named = is_secret_name(name) or DOUBTFUL_NAME.search(name_words(name))
    if not value or value in EMPTY_VALUES or (not named and SETTING.fullmatch(value)):
        return None
    odd = len(value) >= 10 and bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))
    is_a_place = ADDRESS.match(value) or value in page_url
    distinctive = _is_distinctive(name, value) if named else odd and not is_a_place
    return Place(0, len(text), name, value, "cookie", distinctive)


def places_in_stored_value(name: str, text: str) -> Iterator[Place]:
    """The secrets of one item of local storage."""
    if not text.startswith(("{", "[")) and (is_secret(name, text) or looks_like_token(text)):
        value = text.strip('"')
        start = text.index(value)
        yield Place(start, start + len(value), name, value, "stored", _is_distinctive(name, value))
    yield from places_in_text(text, "request")


def _basic_password(scheme: str, credentials: str) -> Iterator[Place]:
    """An empty place: the password is not in the header as it is, but may be elsewhere."""
    try:
        password = base64.b64decode(credentials).decode().partition(":")[2]
    except ValueError:
        return
    if scheme.lower() == "basic" and _is_distinctive("password", password):
        yield Place(0, 0, "password", password, "header", True)


def _places_in_form_tags(text: str) -> Iterator[Place]:
    for tag in FORM_TAG.finditer(text):
        found = {match[1].lower(): match for match in ATTRIBUTE.finditer(text, *tag.span())}
        values = {name: match[match.lastindex or 0] for name, match in found.items()}
        holder = "value" if "value" in found else "content"
        kind, value = values.get("type", "").lower(), html.unescape(values.get(holder, ""))
        names = [values.get(key, "") for key in ("name", "id")]
        name = next((name for name in names if _is_secret_parameter(name, value, "request")), "")
        if kind == "password":
            name = name or "password"
        # A template in a script has code where the value would be.
        is_code = re.search(r"\$\{|\{\{|^['\"]\s*\+", value)
        if name and value and not is_code and kind not in ("submit", "button", "checkbox", "radio"):
            yield _place(
                found[holder], found[holder].lastindex or 0, name, value, "input", "request"
            )


def _assigned_places(text: str, source: Source) -> Iterator[Place]:
    """`"token": "…"` in JSON, `token = '…'` in a script and `data-token="…"` in a tag."""
    pattern, position = ASSIGNED_IN_SCRIPT if source == "script" else ASSIGNED, 0
    while found := pattern.search(text, position):
        position = found.start(2)  # a value may hold JSON of its own
        before = NAME_END.sub("", text[max(0, found.start() - 64) : found.start()])
        head = NAME_HEAD.search(before)
        name = head[0] if head else ""
        name = name[1:] if before.endswith("\\" + name) else name  # as in "\ntoken"
        doubtful = is_secret(name, found[2]) and not ITEM_KEY_NAME.search(name_words(name))
        if not (doubtful or is_secret_name(name)):
            continue
        value = _unescaped(found[2])
        if _is_secret_parameter(name, value, source):
            yield _place(found, 2, name, value, "field", source)


def _is_secret_parameter(name: str, value: str, source: Source) -> bool:
    if not is_secret(name, value) or value.lower() in EMPTY_VALUES:
        return False
    words = name_words(name)
    if ABOUT_A_SECRET.search(words):
        return False
    if not is_secret_name(name):
        return looks_like_token(value) or not ITEM_KEY_NAME.search(words)
    if source == "request":
        # `?session_id=7` and `?token=ETH` name items, which must stay apart from others.
        return bool(PASSWORD_NAME.search(words)) or len(value) >= SHORTEST_SECRET
    if source == "script":
        return len(value) >= 10 and bool(re.search(r"\d", value)) and not _is_label(name, value)
    return not _is_label(name, value)


def _is_label(name: str, value: str) -> bool:
    """Whether a response has words for people or programs here: `"password": "Your password"`."""
    if value.startswith(("http:", "https:", "#", "{", "[", "$")) or PATH.fullmatch(value):
        return True
    if re.search(r"\d", value):
        return bool(re.fullmatch(r"\d{1,5}", value)) or len(value.split()) > 2
    bare = re.sub(r"[\W_]", "", value).lower()
    return (
        len(value) < 8
        or not value.isascii()
        or " " in value
        or bool(re.fullmatch(r"[A-Z][a-z]+|[a-z]+(?:\.[a-z]+)+", value))
        or bare in name_words(name).replace(" ", "")
    )


def _is_distinctive(name: str, value: str, *, is_sent: bool = False) -> bool:
    """A word that a page sends under a secret's name is likelier one than a word it was given."""
    if value.isdigit():
        return len(value) >= 10
    if value.isalpha() and value[1:].islower():
        shortest = 8 if is_sent or PASSWORD_NAME.search(name_words(name)) else 12
        return len(value) >= shortest and value.lower() != "password"
    return len(value) >= SHORTEST_SECRET


def _place(
    found: re.Match[str], group: int, name: str, value: str, kind: str, source: Source
) -> Place:
    distinctive = _is_distinctive(name, value, is_sent=source == "request")
    return Place(*found.span(group), name, value, kind, distinctive)


def _unescaped(text: str) -> str:
    try:
        return str(json.loads(f'"{text}"'))
    except ValueError:
        return text
