"""The one redactor. Pages are read as they came, and pass through it on their way out."""

import copy
import html as html_text
import json
import re
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, takewhile
from typing import Any
from urllib.parse import quote, quote_plus, unquote, urlsplit

from yosoi_browser.errors import InputError
from yosoi_browser.net.headers import HeaderPairs
from yosoi_browser.net.routes import looks_like_token
from yosoi_browser.redaction.placeholders import REDACTED, Placeholders
from yosoi_browser.redaction.places import (
    Place,
    places_in_cookie,
    places_in_header,
    places_in_text,
    places_of_patterns,
)
from yosoi_browser.redaction.secrets import (
    SHORTEST_SECRET,
    Certainty,
    Source,
    certainty_of,
    is_distinctive,
)

USERINFO = re.compile(r"(?<=://)[^/\s\"'<>?#\\]{1,512}@")
# A site may mint a new cookie for every page, and each value kept is searched for in every page.
MAX_OBSERVED_SECRETS = 128
# So that a page full of signed links does not push the session's secrets out.
MAX_OBSERVED_OF_A_PAGE = 16
TELLING_START = 12
_observing = threading.Lock()  # pages are read in threads
_running: "weakref.WeakSet[Redactor]" = weakref.WeakSet()


def compile_patterns(patterns: Iterable[str], purpose: str) -> list[re.Pattern[str]]:
    try:
        return [re.compile(pattern) for pattern in patterns]
    except re.error as error:
        raise InputError(
            f"the {purpose} pattern {error.pattern!r} does not compile ({error.msg}); correct it"
        ) from None


class Redactor:
    """Knows the secrets of a run: those that the user gave, and those that sites have issued.

    `patterns` are regular expressions for further secrets. A site's value that begins with a
    match of one in `keep` is no secret.
    """

    def __init__(self, patterns: Iterable[str] = (), keep: Iterable[str] = ()) -> None:
        self.patterns = compile_patterns(patterns, "secret")
        self._keep = compile_patterns(keep, "--keep")
        self._given: dict[str, tuple[str, ...]] = {}
        self._observed: dict[str, tuple[str, ...]] = {}

    def learn(self, value: str) -> None:
        """Strike the user's `value` from everything, unless it is too short to be told apart."""
        if len(value) >= SHORTEST_SECRET and value not in REDACTED:
            with _observing:
                self._given = self._given | {value: spellings_of(value)}
                _running.add(self)

    def observe(self, value: str) -> None:
        """Like `learn`, for a value that a site has issued: only the most recent are kept."""
        if not is_distinctive(value, is_likely=True) or REDACTED in value or self.keeps(value):
            return
        with _observing:
            # Replaced and not changed, so that another thread never finds a known value missing.
            earlier = [pair for pair in self._observed.items() if pair[0] != value]
            spellings = self._observed.get(value) or spellings_of(value)
            self._observed = dict([*earlier, (value, spellings)][-MAX_OBSERVED_SECRETS:])
            _running.add(self)

    def observe_places(self, places: Iterable[Place]) -> None:
        for place in places:
            if place.certainty is Certainty.CERTAIN:
                self.observe(place.value)

    def observe_cookie(
        self, name: str, value: str, page_url: str = "", *, private: bool = False
    ) -> None:
        """A `private` cookie is one that scripts may not read, or that the user gave."""
        self.observe_places(places_in_cookie(name, value.strip().strip('"'), page_url, private))

    def learn_url(self, url: str) -> None:
        """Learn the password and the secret parameters of a URL that is to be loaded."""
        if userinfo := USERINFO.search(url):
            user, _, password = userinfo[0][:-1].partition(":")
            self.observe(unquote(password or user))
        self.observe_places(places_in_text(url, "link"))

    def keeps(self, value: str) -> bool:
        return value not in self._given and any(pattern.match(value) for pattern in self._keep)

    def known(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Each secret, with its spellings."""
        return chain(self._given.items(), self._observed.items())

    def text(self, text: str) -> str:
        return Redaction(self).text(text)

    def url(self, url: str) -> str:
        return Redaction(self).url(url)

    def html(self, text: str) -> str:
        return Redaction(self).html(text)

    def endpoint(self, url: str) -> str:
        return Redaction(self).endpoint(url)

    def headers(self, pairs: Iterable[tuple[str, str]]) -> HeaderPairs:
        return Redaction(self).headers(pairs)


class Redaction:
    """The redactor at work on one page. It remembers what it took out, for the page's records.

    Each secret becomes `REDACTED`, or with `placeholders` a mark of its own.
    """

    def __init__(
        self,
        redactor: Redactor,
        placeholders: Placeholders | None = None,
        patterns: Sequence[re.Pattern[str]] = (),
    ) -> None:
        self.secrets: dict[str, str] = {}
        """The mark for each spelling that is struck wherever it occurs."""
        self.has_shown_a_secret = False
        """Whether the page has one under a label, where a picture of it would too."""
        self._redactor = redactor
        self._placeholders = placeholders
        self._patterns = [*redactor.patterns, *patterns]
        self._doubtful: dict[str, str] = {}
        self._observed: set[str] = set()
        self._observes = True

    def at_places(self, text: str, places: Iterable[Place]) -> str:
        """Replace what stands at `places`, and note what is to be struck elsewhere."""

        def note(place: Place, mark: str) -> None:
            if place.certainty is Certainty.DOUBTFUL:
                self._doubtful[place.value] = mark
                return
            self.has_shown_a_secret |= place.kind == "label"
            spellings = (*spellings_of(place.value), text[place.start : place.end] or place.value)
            for spelling in spellings:
                self.secrets.setdefault(spelling, mark)
            has_room = len(self._observed) < MAX_OBSERVED_OF_A_PAGE
            if self._observes and has_room and place.kind != "pattern":
                self._observed.add(place.value)
                self._redactor.observe(place.value)

        return self._replaced(text, places, note)

    def elsewhere(self, text: str) -> str:
        """Strike every secret that this page or the run has given away."""
        for value, spellings in self._redactor.known():
            if found := [it for it in spellings if it not in self.secrets and it in text]:
                mark = self.secrets.get(value) or self._mark(value, "secret", "secret")
                self.secrets = self.secrets | dict.fromkeys(found, mark)
        # A place may have held only a part of what a pattern matches.
        return without_secrets(self.at_places(text, ()) if self._patterns else text, self.secrets)

    def conclude(self, is_still_shown: Callable[[str], bool]) -> None:
        """A record can only have got a doubtful value from its place if nothing else shows it."""
        gone = {
            value: mark
            for value, mark in self._doubtful.items()
            if len(value) > 2 and not is_still_shown(value)
        }
        self.secrets, self._doubtful = gone | self.secrets, {}

    def html(self, text: str) -> str:
        redacted = self.elsewhere(self.at_places(text, places_in_text(text, "response")))
        self.conclude(redacted.__contains__)
        return redacted

    def aside(self, text: str, source: Source) -> str:
        """A body that came with the page. What it gives away changes no record."""
        twin = copy.copy(self)
        twin.secrets, twin._doubtful, twin._observes = dict(self.secrets), {}, False
        return twin.elsewhere(twin.at_places(text, places_in_text(text, source)))

    def text(self, text: str) -> str:
        """Plain text, such as a record's value. Nothing is learnt from it."""
        return self.elsewhere(self._replaced(text, places_in_text(text, "link"), None))

    def url(self, url: str) -> str:
        """A page's URL or a link, still usable: opaque ids in its path stay."""
        return self.text(USERINFO.sub("", url))

    def message(self, text: str) -> str:
        return self.without_known(self.url(text))

    def without_known(self, text: str) -> str:
        """For a text made from a page, in which a secret may be cut short or case-folded."""
        text = self.elsewhere(text)
        known = (spelling for _, spellings in self._redactor.known() for spelling in spellings)
        for secret in {*self.secrets, *known}:
            start = secret[:TELLING_START].lower()
            while len(secret) >= TELLING_START and (at := _lowered(text).find(start)) >= 0:
                end = at + sum(
                    takewhile(bool, map(str.__eq__, _lowered(text[at:]), secret.lower()))
                )
                text = f"{text[:at]}\0{text[end:]}"
        return text.replace("\0", REDACTED)

    def endpoint(self, url: str) -> str:
        """Scheme, host and path of a call, without any segment that looks like a token."""
        try:
            parts = urlsplit(self.url(url))
        except ValueError:  # with no host to tell apart, no part is known to be safe
            return REDACTED
        segments = [segment.partition(";")[0] for segment in parts.path.split("/")]
        kept = [
            REDACTED
            if REDACTED in segment
            or looks_like_token(segment)
            or (len(segment) >= 8 and certainty_of(before, segment, "response"))
            else segment
            for before, segment in zip(["", *segments], segments, strict=False)
        ]
        return f"{parts.scheme}://{parts.netloc}{'/'.join(kept)}"

    def headers(self, pairs: Iterable[tuple[str, str]]) -> HeaderPairs:
        """The same headers, with every name of a header or a cookie kept."""
        return tuple((name, self._header_value(name.lower(), value)) for name, value in pairs)

    def _header_value(self, name: str, value: str) -> str:
        if name == "set-cookie":
            return re.sub(r"(?m)^([^=;\n]*=)?[^;\n]*", rf"\1{REDACTED}", value)
        if name == "cookie":
            return re.sub(r"=[^;]*", f"={REDACTED}", value)
        if name.endswith("authorization"):
            return REDACTED
        return self.elsewhere(self._replaced(value, places_in_header(name, value, ""), None))

    def _replaced(
        self, text: str, places: Iterable[Place], note: Callable[[Place, str], None] | None
    ) -> str:
        chosen: list[tuple[int, int, str]] = []
        taken = bytearray(len(text))
        for place in chain(places, places_of_patterns(text, self._patterns)):
            is_kept = place.kind not in ("pattern", "header") and self._redactor.keeps(place.value)
            if is_kept or REDACTED in place.value or any(taken[place.start : place.end]):
                continue
            mark = self._mark(place.value, place.name, place.kind)
            if note:
                note(place, mark)
            if place.end > place.start:
                taken[place.start : place.end] = b"\1" * (place.end - place.start)
                chosen.append((place.start, place.end, mark))
        pieces, position = [], 0
        for start, end, mark in sorted(chosen):
            pieces += [text[position:start], mark]
            position = end
        return "".join([*pieces, text[position:]])

    def _mark(self, value: str, name: str, kind: str) -> str:
        return self._placeholders.of(value, name, kind) if self._placeholders else REDACTED


def redact_message(text: str) -> str:
    """By the redactors of all runs under way, for an exit that they share, such as the log."""
    with _observing:
        redactors = [*_running] or [Redactor()]
    for redactor in redactors:
        text = Redaction(redactor).message(text)
    return text


def without_secrets(text: str, secrets: Mapping[str, str]) -> str:
    found = sorted((secret for secret in secrets if secret in text), key=len, reverse=True)
    if not found:
        return text
    return re.sub("|".join(map(re.escape, found)), lambda match: secrets[match[0]], text)


def map_texts(value: Any, change: Callable[[str], str]) -> Any:
    """JSON-like `value`, with `change` applied to each text in it."""
    if isinstance(value, dict):
        return {name: map_texts(item, change) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map_texts(item, change) for item in value)
    return change(value) if isinstance(value, str) else value


def spellings_of(value: str) -> tuple[str, ...]:
    """A secret as it looks in a URL, in markup and in JSON."""
    in_urls = (
        unquote(value),
        quote(value, "", errors="replace"),
        quote_plus(value, errors="replace"),
    )
    in_markup = html_text.escape(value), html_text.escape(value, quote=False)
    in_json = json.dumps(value)[1:-1], value.replace("/", "\\/"), value.replace("&", "\\u0026")
    forms = dict.fromkeys((value, *in_urls, *in_markup, *in_json))
    return tuple(form for form in forms if len(form) >= SHORTEST_SECRET or form == value)


def _lowered(text: str) -> str:
    """With as many characters as `text`, which `lower` does not promise."""
    return text.encode("ascii", "replace").decode().lower()
