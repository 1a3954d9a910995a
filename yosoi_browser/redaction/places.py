"""Where the secrets are in a URL, a header or a body.

A redacted page has to run again in a replay, so a label, a piece of code or an item's key stays.
"""

import html
import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from yosoi_browser.redaction.labels import labelled_secrets
from yosoi_browser.redaction.secrets import (
    EMPTY_VALUES,
    NAME_HINTS,
    SHORTEST_SECRET,
    Certainty,
    Source,
    basic_password,
    certainty_of,
    certainty_of_cookie,
    is_distinctive,
    is_wordy,
    kind_of_name,
)

JWT = re.compile(r"eyJ[\w-]{5,}\.[\w-]{2,}\.[\w-]*")
USERINFO = re.compile(r"://([^/\s\"'`<>?#\\:@${}]{1,256}:[^/\s\"'`<>?#\\@${}]{1,256})@")
AUTHORIZATION = re.compile(r"B(earer|asic) ([\w.~+/=-]{12,})")
FORM_TAG = re.compile(r"<(?:input|meta)\s(?:[^<>\"']|\"[^\"]*\"|'[^']*')*+>", re.IGNORECASE)
ATTRIBUTE = re.compile(
    r"""(?<![^\s=<>"'])([^\s=<>"']++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))"""
)
QUOTE = r"""\\{0,3}["']|&quot;|&\#34;|&\#39;"""
ASSIGNMENT = rf"(?:{QUOTE})?\]?\s{{0,8}}[:=]\s{{0,8}}"
# Starting at a literal keeps the search of a large page quick; the name is then read backwards.
ASSIGNED_NAME_ENDS = [
    re.compile(rf"{hint}[\w-]{{0,24}}+(?={ASSIGNMENT}(?:{QUOTE}|`))".encode())
    for hint in NAME_HINTS.split()
]
NAME_BACKWARDS = re.compile(r"[\w-]*")
ASSIGNED = re.compile(rf"{ASSIGNMENT}({QUOTE})((?:(?!\1)(?:\\.|[^\\\n])){{1,4096}}+)(?=\1)")
ASSIGNED_IN_SCRIPT = re.compile(rf"""{ASSIGNMENT}(["'`])([\w.~+/=:|-]{{10,4096}}+)\1""")
PARAMETER = r"([\w.%\[\]-]{2,64})="
SENT_PARAMETER = re.compile(rf"(?:^|[?&#;]){PARAMETER}([^&;#?\s\"'<>\\]+)")
# Starting with a set of characters makes the search several times as quick as alternatives do.
LINKED_PARAMETER = re.compile(
    r"[?&#\\;](?:(?<=[?&#])(?:amp;)?|(?<=\\)u0026|(?<=;)(?=jsessionid))"
    rf"{PARAMETER}([\w.%~+/=:-]++)(?![(\[{{$,])"
)
NESTED_PARAMETER = re.compile(r"%(?:3F|26)([\w.-]{2,64})%3D((?:[\w.~-]|%(?!26|23)\w\w)+)")
ENCODED_JSON_FIELD = re.compile(r"%22([\w.-]{2,64})%22(?:%3A|:)%22((?:[\w.~+-]|%(?!22)\w\w)+)")
XML_FIELD = re.compile(r"<(?:\w+:)?([\w.-]{2,64})>([^<>]{1,4096})</")
MULTIPART_FIELD = re.compile(r'; name="([^"]+)"\r\n(?:[^\r\n]+\r\n)*\r\n([^\r\n]+)')
NAMED_VALUES: dict[Source, tuple[re.Pattern[str], ...]] = {
    "link": (SENT_PARAMETER, ENCODED_JSON_FIELD),
    "request": (SENT_PARAMETER, NESTED_PARAMETER, ENCODED_JSON_FIELD, MULTIPART_FIELD, XML_FIELD),
    "response": (LINKED_PARAMETER, NESTED_PARAMETER, ENCODED_JSON_FIELD),
    "script": (LINKED_PARAMETER,),
}
COOKIE = re.compile(r"(?:^|; ?)([^=;]*)=\"?([^;\"]+)")
HEADERS_OF_NO_SECRET = ("accept", "referer", "user-agent", "origin")


class Place(NamedTuple):
    start: int
    end: int
    name: str
    value: str
    """Decoded, so that one secret is the same in a URL, a cookie and JSON."""
    kind: str
    certainty: Certainty = Certainty.CERTAIN


def places_in_text(text: str, source: Source) -> Iterator[Place]:
    """The secrets of a URL or a body. Places may overlap; the more reliable come first."""
    for found in JWT.finditer(text):
        yield Place(*found.span(), "JWT", found[0], "JWT")
    for found in USERINFO.finditer(text):
        yield Place(*found.span(1), "userinfo", found[1], "userinfo", Certainty.DOUBTFUL)
    for found in AUTHORIZATION.finditer(text):
        is_basic, value = found[1] == "asic", found[2]
        if basic_password(value) is not None if is_basic else not is_wordy(value):
            yield Place(*found.span(2), "authorization", value, "authorization")
    if source == "response":
        yield from _places_in_form_tags(text)
        for label, value in labelled_secrets(text):  # with no place, it is struck everywhere
            yield Place(0, 0, label, value, "label")
    if source != "link":
        yield from _assigned_places(text, source)
    for pattern in (*NAMED_VALUES[source], *[XML_FIELD] * text.startswith("<?xml")):
        for found in pattern.finditer(text):
            if source == "link" and _holds_a_signed_url(found[2]):
                yield Place(*found.span(2), found[1], found[2], "parameter", Certainty.DOUBTFUL)
            elif kind_of_name(found[1]):
                yield from _named(
                    found, 2, unquote(found[1]), unquote(found[2]), "parameter", source
                )


def places_in_header(
    name: str, text: str, page_url: str, *, is_own: bool = False
) -> Iterator[Place]:
    """A header of the user's own is nobody else's business, whatever it holds."""
    name = name.lower()
    if name in ("cookie", "set-cookie"):
        pairs = text if name == "cookie" else text.partition(";")[0]
        is_private = "httponly" in text[len(pairs) :].lower()
        if "=" not in pairs and pairs:
            yield Place(0, len(pairs), "cookie", pairs, "cookie", Certainty.DOUBTFUL)
        for found in COOKIE.finditer(pairs):
            for place in places_in_cookie(found[1].strip(), found[2], page_url, is_private):
                yield place._replace(start=found.start(2), end=found.end(2))
    elif name.endswith("authorization"):
        yield from _places_in_authorization(name, text)
    elif certainty := certainty_of(name, text):
        yield Place(0, len(text), name, text, "header", certainty)
    elif is_own and text and not name.startswith(HEADERS_OF_NO_SECRET):
        yield Place(0, len(text), name, text, "header", Certainty(1 + _is_opaque(text)))
    else:
        yield from places_in_text(text, "request")


def places_in_cookie(name: str, text: str, page_url: str, is_private: bool) -> Iterator[Place]:
    value = unquote(text)
    if certainty := certainty_of_cookie(name, value, page_url, is_private=is_private):
        yield Place(0, len(text), name, value, "cookie", certainty)


def places_in_stored_value(name: str, text: str) -> Iterator[Place]:
    """The secrets of one item of local storage."""
    if not text.startswith(("{", "[")):
        value = text.strip('"')
        certainty = certainty_of(name, value)
        if not certainty and _is_opaque(value):
            certainty = certainty_of_cookie(name, value, "", is_private=False)
        if certainty:
            start = text.index(value)
            yield Place(start, start + len(value), name, value, "stored", certainty)
    yield from places_in_text(text, "request")


def places_of_patterns(text: str, patterns: Iterable[re.Pattern[str]]) -> Iterator[Place]:
    """What the user's own patterns match, or only their group `secret`."""
    for pattern in patterns:
        for found in pattern.finditer(text):
            group = "secret" if found.groupdict().get("secret") else 0
            if value := found[group]:
                certainty = Certainty(1 + (len(value) >= SHORTEST_SECRET or not group))
                yield Place(*found.span(group), "pattern", value, "pattern", certainty)


def _places_in_authorization(name: str, text: str) -> Iterator[Place]:
    scheme, _, credentials = text.partition(" ")
    value = credentials or scheme
    if value and value not in EMPTY_VALUES:
        certainty = Certainty(1 + is_distinctive(value))
        yield Place(len(text) - len(value), len(text), name, value, "header", certainty)
    password = basic_password(credentials) if scheme.lower() == "basic" else None
    if password and is_distinctive(password, is_likely=True):
        # An empty place: the password is not in the header as it is, but may be elsewhere.
        yield Place(0, 0, "password", password, "header")


def _places_in_form_tags(text: str) -> Iterator[Place]:
    for tag in FORM_TAG.finditer(text):
        found = {match[1].lower(): match for match in ATTRIBUTE.finditer(text, *tag.span())}
        values = {name: match[match.lastindex or 0] for name, match in found.items()}
        holder = "value" if "value" in found else "content"
        kind, value = values.get("type", "").lower(), html.unescape(values.get(holder, ""))
        # A template in a script has code where the value would be.
        is_code = re.search(r"\$\{|\{\{|^['\"]\s*\+", value)
        if not value or is_code or kind in ("submit", "button", "checkbox", "radio"):
            continue
        names = [values.get(key, "") for key in ("name", "id")]
        names += ["password"] * (kind == "password" or "password" in values.get("autocomplete", ""))
        name = max(names, key=lambda name: certainty_of(name, value))
        match = found[holder]
        yield from _named(match, match.lastindex or 0, name, value, "input", "request")


def _assigned_places(text: str, source: Source) -> Iterator[Place]:
    """`"token": "…"` in JSON, `token = '…'` in a script and `data-token="…"` in a tag."""
    lowered = text.encode("ascii", "replace").lower()  # a byte for each character
    ends = {found.end() for pattern in ASSIGNED_NAME_ENDS for found in pattern.finditer(lowered)}
    for end in sorted(ends):
        before = text[max(0, end - 64) : end]
        backwards = NAME_BACKWARDS.match(before[::-1])
        name = backwards[0][::-1] if backwards else ""
        name = name[1:] if before.endswith("\\" + name) else name  # as in "\ntoken"
        if kind_of_name(name) in (None, "item"):
            continue
        if found := (ASSIGNED_IN_SCRIPT if source == "script" else ASSIGNED).match(text, end):
            yield from _named(found, 2, name, _unescaped(found[2]), "field", source)


def _named(
    found: re.Match[str], group: int, name: str, value: str, kind: str, source: Source
) -> Iterator[Place]:
    if certainty := certainty_of(name, value, source):
        yield Place(*found.span(group), name, value, kind, certainty)


def _holds_a_signed_url(value: str) -> bool:
    """As `?next=` may."""
    nested = NESTED_PARAMETER.findall(value) if "%3D" in value else ()
    return any(kind_of_name(name) == "token" or certainty_of(name, it) for name, it in nested)


def _is_opaque(text: str) -> bool:
    return bool(re.fullmatch(r"[\w.~+/=:%|-]{16,}", text)) and not is_wordy(text)


def _unescaped(text: str) -> str:
    try:
        return str(json.loads(f'"{text}"'))
    except ValueError:
        return text
