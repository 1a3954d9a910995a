"""One visit to a recording: what each request is answered with, and which were missed."""

import re
from collections.abc import Callable, Iterable, Iterator
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from yosoi_browser.browser.hooks import SERVED_COOKIE_HEADER
from yosoi_browser.browser.interception.paused import Command, PausedRequest
from yosoi_browser.errors import StoredFileError
from yosoi_browser.net.exchange import Exchange, bytes_of_text
from yosoi_browser.net.headers import HeaderPairs, header_value
from yosoi_browser.net.request import Request
from yosoi_browser.replay.matching.matcher import Difference, Matcher, RecordedAnswer, request_line
from yosoi_browser.replay.prefetches import is_prefetch
from yosoi_browser.replay.recording import PageRecording
from yosoi_browser.replay.serving.library import Library

# Whether these load depends on the browser and its settings, and no script waits for them.
UNIMPORTANT_KINDS = frozenset(
    {"image", "font", "media", "ping", "prefetch", "manifest", "texttrack"}
)
EXPIRES = re.compile(r";\s*expires=([^;]+)", re.IGNORECASE)
INTEGRITY_SOURCE = re.compile(r"'sha(?:256|384|512)-")


class Miss(NamedTuple):
    """A request that the recording has no answer for. It was failed, and never sent."""

    request: str
    explanation: str
    kind: str

    def __str__(self) -> str:
        return f"not in the recording: {self.request}; {self.explanation}"


class Playback:
    def __init__(self, library: Library, url: str, on_miss: Callable[[Miss], None]) -> None:
        self.misses: list[Miss] = []
        self._library = library
        self._on_miss = on_miss
        self._damage: StoredFileError | None = None
        self.open(url)

    def open(self, url: str) -> None:
        """Start over, at the recording that suits this page best."""
        self._url = url
        self.matcher = Matcher(self._library.recording_for(url), url, self._library.keys)
        self._others: dict[Request, Matcher] = {}

    @property
    def recording(self) -> PageRecording:
        return self.matcher.recording

    def answer(self, request: Request) -> RecordedAnswer | None:
        """A page may lead to another, so the other pages' recordings are tried after its own."""
        if request.method == "OPTIONS" and _header(request, "access-control-request-method"):
            return RecordedAnswer(_permission_for(request), [], is_repeat=False)
        if match := self.matcher.take(request):
            return match
        nearest = self.matcher
        for recording in self._recordings_holding(request.url):
            if recording.request != self.recording.request:
                if recording.request not in self._others:
                    keys = self._library.keys
                    self._others[recording.request] = Matcher(recording, self._url, keys)
                if match := self._others[recording.request].take(request):
                    return match
                nearest = nearest if nearest.knows(request) else self._others[recording.request]
        is_unimportant = request.kind in UNIMPORTANT_KINDS or request.url.endswith("/favicon.ico")
        if not is_unimportant and not is_prefetch(request, self._url):
            self.missed(Miss(request_line(request), nearest.explain(request), request.kind))
        return None

    def _recordings_holding(self, url: str) -> Iterator[PageRecording]:
        """An error cannot be raised from inside the browser's event, so it is kept for later."""
        try:
            yield from self._library.holding(url)
        except StoredFileError as error:
            self._damage = error

    def raise_for_damage(self) -> None:
        if self._damage:
            raise self._damage

    def missed(self, miss: Miss) -> None:
        if miss not in self.misses:
            self.misses.append(miss)
            self._on_miss(miss)


def reply_to(paused: PausedRequest, match: RecordedAnswer | None) -> Command | None:
    """None leaves the request waiting."""
    if match is None or match.exchange.state == "failed":
        return paused.fail("ConnectionRefused")
    exchange = match.exchange
    # A stream that is asked for again must not repeat its messages.
    if exchange.state == "unanswered" or (exchange.state == "streaming" and match.is_repeat):
        return None
    body = with_echoes(exchange.body, match.echoes)
    headers = list(exchange.headers)
    if paused.request.kind == "document":
        headers += [(SERVED_COOKIE_HEADER, text) for name, text in headers if name == "set-cookie"]
    served = [
        (name, _served_value(name, value, exchange, body))
        for name, value in headers
        if re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name)
    ]
    return paused.fulfil(exchange.status, exchange.status_text or "OK", served, body)


def with_echoes(body: bytes, echoes: Iterable[Difference]) -> bytes:
    """`body` as the answer to the ids that the page made up this time."""
    for slot, recorded, asked, _ in echoes:
        old, new = bytes_of_text(recorded or ""), bytes_of_text(asked or "")
        if slot.name == "id" and len(old) < 8:  # a counter is too short to replace everywhere
            if found := re.search(rb'"id":\s*"?(%b)(?![\w.])' % re.escape(old), body):
                body = body[: found.start(1)] + new + body[found.end(1) :]
        else:
            body = body.replace(old, new)
    return body


def cookies_of(recording: PageRecording) -> list[Any]:
    """Those that the page started with, without the expiry that may have passed since."""
    cookies = (recording.environment.storage_state or {}).get("cookies", ())
    return [cookie | {"expires": -1} for cookie in cookies]


def _served_value(name: str, value: str, exchange: Exchange, body: bytes) -> str:
    if name == "content-length" and exchange.request.method != "HEAD":
        return str(len(body))
    if name == "set-cookie" and "max-age" not in value.lower():
        return EXPIRES.sub(lambda found: _lifetime(found[1], exchange.started_at), value)
    if (
        name == "content-security-policy"
        and b"REDACTED_" in body
        and INTEGRITY_SOURCE.search(value)
    ):
        return ""  # scrubbing may have changed an inline script that the policy names by its hash
    return value


def _lifetime(expires: str, recorded_at: float) -> str:
    """A cookie lives as long from now as it did from the moment of recording."""
    try:
        return f"; Max-Age={int(parsedate_to_datetime(expires).timestamp() - recorded_at)}"
    except (ValueError, OverflowError):
        return ""


def _header(request: Request, name: str) -> str:
    return header_value(request.headers, name) or ""


def _permission_for(preflight: Request) -> Exchange:
    """The request that follows is only in the recording if the server allowed it."""
    headers: HeaderPairs = (
        ("access-control-allow-origin", _header(preflight, "origin")),
        ("access-control-allow-methods", _header(preflight, "access-control-request-method")),
        ("access-control-allow-headers", _header(preflight, "access-control-request-headers")),
        ("access-control-allow-credentials", "true"),
    )
    return Exchange(preflight, status=204, headers=headers)
