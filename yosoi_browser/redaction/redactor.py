"""The one scrubber: everything that is shown, logged or stored passes through it."""

import html as html_text
import re
import threading
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote, unquote, urlsplit

import regex

from yosoi_browser.errors import InputError
from yosoi_browser.net.headers import HeaderPairs
from yosoi_browser.net.urls import looks_like_id

REDACTED = "REDACTED"

SECRET_NAME = re.compile(
    r"token$|token (?:id|value|hash)$|secret|passw(?:or)?d|passphrase|passcode|[cx]srf|credential"
    r"|(?:api|access|private|auth|license|subscription|session|sess) ?key|sess(?:ion)? ?id"
    r"|signature$|authorization|antiforgery|saml ?response|\b(?:pwd|jwt|bearer|otp|cookie)$"
)
# A cursor says which page of a list is meant, so it is part of that page's identity.
CURSOR_NAME = re.compile(r"(?:page|paging|pagination|next|prev|continuation|cursor) ?token$")
# `?session=2024` and `?key=colour` are no secrets, so for these names the value decides.
DOUBTFUL_NAME = re.compile(r"\b(?:auth|session|sess|sid|sig|pass|key|nonce|hmac)$")
GRANT_NAME = re.compile(r"code|ticket")
# Not a slug or a time zone, which the page may show as content.
OPAQUE_VALUE = re.compile(r"(?=.*(?:\d|[A-Z]{3}))\S+")
# Sites keep the page to return to in a cookie. Base64 may start with a slash too, but not so.
ADDRESS = re.compile(r"https?://|/(?:#!?/)?[a-z0-9@._~-]{2,}(?:[/?#]|$)|/[A-Z][a-z]{2,}[/?#]")
NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

JWT = re.compile(r"eyJ[\w-]{5,}\.[\w-]{2,}\.[\w-]*")
USERINFO = re.compile(r"://[^/\s\"'<>?#\\]{1,512}@")
# A name and its value. Starting at the `=` makes the search of a page three times as quick.
PARAMETER = regex.compile(r"=(?!\")(?<=[?&#;]([\w.%\[\]-]{2,64})=)([^&;#\s\"'<>\\]+)")
AUTHORIZATION = re.compile(r"(?:Bearer|Basic) (?=[\w.~+/=-]*\d)([\w.~+/=-]{12,})")
FORM_TAG = re.compile(r"<(?:input|meta)\s(?:[^<>\"']|\"[^\"]*\"|'[^']*')*+>", re.IGNORECASE)
ATTRIBUTE = re.compile(r"""([^\s=<>"']++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
# Starting at a literal keeps the search of a large page quick; the name is read backwards.
ASSIGNED_VALUE = re.compile(r"""(?:\\?["']|&quot;)?\s?[:=]\s?(?:\\?["']|&quot;)([^"'\s<>&\\]+)""")
ASSIGNED_NAME_HINTS = (b"token", b"srf", b"secret", b"passw", b"key", b"session_?id")
NAME_TAIL = re.compile(r"[\w-]{0,40}")
NAME_HEAD = re.compile(r"[\w-]*$")

SHORTEST_SECRET = 6
# A site may mint a new cookie for every page, and each value kept is searched for in every page.
MAX_OBSERVED_SECRETS = 128
_observing = threading.Lock()  # pages are read in threads


@lru_cache(maxsize=4096)
def name_words(name: str) -> str:
    return " ".join(NAME_WORD.findall(unquote(name))).lower()


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """Whether a parameter, header, cookie or input of this name holds a secret, whatever it is."""
    words = name_words(name)
    return bool(SECRET_NAME.search(words)) and not CURSOR_NAME.search(words)


def is_secret(name: str, value: str) -> bool:
    """Whether this value under this name is a secret."""
    if is_secret_name(name):
        return bool(value)
    if DOUBTFUL_NAME.search(name_words(name)):
        return len(value) >= 16 or (len(value) >= 10 and not value.isdigit() and _is_odd(value))
    return (
        len(value) >= 20
        and bool(GRANT_NAME.fullmatch(name_words(name)))
        and looks_like_token(value)
    )


def looks_like_token(text: str) -> bool:
    """Whether `text` is long and random enough to be a credential, whatever it is called."""
    if len(text) < 16 or not re.fullmatch(r"[\w.~+=:%|-]+", text):
        return False
    return any(
        len(piece) >= 8 and not piece.isdigit() and looks_like_id(piece)
        for piece in re.split(r"[\W_]", text)
    ) or (len(text) >= 20 and sum(map(str.isdigit, text)) >= 4)


def _is_odd(value: str) -> bool:
    """False for what could be an ordinary word, which must not be struck from a whole page."""
    return len(value) >= 16 or not (value.isalpha() and value[1:].islower())


class Redactor:
    """Replaces secrets with `REDACTED`. `patterns` are regular expressions for further ones."""

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        try:
            self._patterns = [re.compile(pattern) for pattern in patterns]
        except re.error as error:
            raise InputError(
                f"the secret pattern {error.pattern!r} does not compile ({error.msg}); correct it"
            ) from None
        self._known: dict[str, tuple[str, ...]] = {}
        self._observed: dict[str, tuple[str, ...]] = {}

    def learn(self, value: str) -> None:
        """Strike `value` from everything from now on, unless it is too short to be told apart."""
        if len(value) >= SHORTEST_SECRET and value not in REDACTED:
            self._known[value] = spellings_of(value)

    def observe(self, value: str) -> None:
        """Like `learn`, for values that a site mints: only the most recent are kept."""
        if len(value) < 8 or value in REDACTED or not _is_odd(value):
            return
        with _observing:
            # Replaced and not changed, so that another thread never finds a known value missing.
            earlier = [pair for pair in self._observed.items() if pair[0] != value]
            spellings = self._observed.get(value) or spellings_of(value)
            self._observed = dict([*earlier, (value, spellings)][-MAX_OBSERVED_SECRETS:])

    def observe_cookie(
        self, name: str, value: str, page_url: str = "", *, private: bool = False
    ) -> None:
        """Observe a cookie's value, unless it is a preference or names a page.

        A `private` cookie is one that scripts may not read, or that the user gave.
        """
        value = value.strip().strip('"')
        named = is_secret_name(name) or DOUBTFUL_NAME.search(name_words(name))
        opaque = len(value) >= (12 if private else 16) and OPAQUE_VALUE.fullmatch(value)
        is_a_place = ADDRESS.match(unquote(value)) or value in urlsplit(page_url).path
        if named or (opaque and not is_a_place):
            self.observe(value)

    def learn_url(self, url: str) -> None:
        """Learn the password and the secret parameters of a URL that the user gave."""
        if userinfo := USERINFO.search(url):
            user, _, password = userinfo[0][3:-1].partition(":")
            self.observe(unquote(password or user))
        for name, value in PARAMETER.findall(url):
            if is_secret_name(name):
                self.observe(value)

    def url(self, url: str) -> str:
        """A page's URL or a link, still usable: opaque ids in its path stay."""
        return self.text(url)

    def endpoint(self, url: str) -> str:
        """Scheme, host and path of a call, without any segment that looks like a token."""
        parts = urlsplit(self.text(url))
        segments = [segment.partition(";")[0] for segment in parts.path.split("/")]
        kept = [
            REDACTED
            if REDACTED in segment
            or looks_like_token(segment)
            or (len(segment) >= 8 and is_secret_name(before) and _is_odd(segment))
            else segment
            for before, segment in zip(["", *segments], segments, strict=False)
        ]
        return f"{parts.scheme}://{parts.netloc}{'/'.join(kept)}"

    def headers(self, pairs: Iterable[tuple[str, str]]) -> HeaderPairs:
        """The same headers, with every name of a header or a cookie kept."""
        return tuple((name, self._header_value(name.lower(), value)) for name, value in pairs)

    def html(self, text: str) -> str:
        """Markup without password and CSRF values, wherever else they are repeated."""
        self._observe_assignments(text)
        return self.text(FORM_TAG.sub(self._scrub_form_tag, text))

    def text(self, text: str) -> str:
        """Any text, such as a message or a log line."""
        secrets = [
            spelling
            for spellings in (*self._known.values(), *self._observed.values())
            for spelling in spellings
            if spelling in text
        ]
        for secret in sorted(secrets, key=len, reverse=True):
            text = text.replace(secret, REDACTED)
        for pattern in self._patterns:
            text = pattern.sub(REDACTED, text)
        text = USERINFO.sub("://", JWT.sub(REDACTED, text))
        # Letting go of the interpreter's lock would cost a turn of another thread for each match.
        text = PARAMETER.sub(_scrub_parameter, text, concurrent=False)
        if "Bearer " in text or "Basic " in text:
            text = AUTHORIZATION.sub(lambda found: _redact_group(found, 1), text)
        return text

    def _header_value(self, name: str, value: str) -> str:
        if name == "set-cookie":
            return re.sub(r"(?m)^([^=;\n]*=)?[^;\n]*", rf"\1{REDACTED}", value)
        if name == "cookie":
            return re.sub(r"=[^;]*", f"={REDACTED}", value)
        return REDACTED if is_secret(name, value) else self.text(value)

    def _scrub_form_tag(self, tag: re.Match[str]) -> str:
        found = {match[1].lower(): match for match in ATTRIBUTE.finditer(tag[0])}
        values = {name: match[match.lastindex or 0] for name, match in found.items()}
        holder = "value" if "value" in found else "content"
        kind, value = values.get("type", "").lower(), values.get(holder, "")
        if not value or kind in ("submit", "button", "checkbox", "radio"):
            return tag[0]
        named = any(is_secret(values.get(key, ""), value) for key in ("name", "id"))
        if not (named or kind == "password" or "password" in values.get("autocomplete", "")):
            return tag[0]
        # Rails names its token's parameter in a `csrf-param` tag, and that name is no secret.
        if not values.get("name", "").endswith(("param", "header")):
            self.observe(html_text.unescape(value))
        start, end = found[holder].span(found[holder].lastindex or 0)
        return tag[0][:start] + REDACTED + tag[0][end:]

    def _observe_assignments(self, text: str) -> None:
        """Observe `csrfToken: "…"` in scripts and `data-token="…"` in tags."""
        lowered = text.encode("ascii", "replace").lower()  # a byte for each character
        for hint in ASSIGNED_NAME_HINTS:
            for found in re.finditer(hint, lowered):
                tail = NAME_TAIL.match(text, found.end())
                assigned = ASSIGNED_VALUE.match(text, tail.end()) if tail else None
                if assigned is None or not re.search(r"\d|[A-Z]{3}", assigned[1]):
                    continue
                head = NAME_HEAD.search(text, max(0, found.start() - 40), assigned.start())
                if head and is_secret_name(head[0]) and not assigned[1].startswith(("/", "http")):
                    self.observe(assigned[1])


def spellings_of(value: str) -> tuple[str, ...]:
    """A secret as it looks in a URL, in markup and in JSON."""
    forms = (value, unquote(value), quote(value, safe=""), html_text.escape(value))
    escaped = (html_text.escape(value, quote=False), value.replace("/", "\\/"))
    return tuple(form for form in dict.fromkeys(forms + escaped) if len(form) >= SHORTEST_SECRET)


def _scrub_parameter(found: regex.Match[str]) -> str:
    name, value = found.groups()
    if is_secret(name, value):
        return _redact_group(found, 2)
    if "%3D" in value or "?" in value:  # a URL inside a parameter, such as `?next=`
        inner = PARAMETER.findall(unquote(value))
        if any(is_secret(*pair) for pair in inner):
            return _redact_group(found, 2)
    return found[0]


def _redact_group(found: re.Match[str] | regex.Match[str], group: int) -> str:
    return found[0][: found.start(group) - found.start()] + REDACTED
