"""Makes a page's recording safe to commit, in such a way that it still replays.

Secrets are first learnt from every place that names one, and then replaced wherever they occur.
A page that is served a placeholder sends that placeholder back, so its requests still match.
"""

import base64
import copy
import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from yosoi_browser.browser.site_data.storage_state import stored_items
from yosoi_browser.net.exchange import (
    Exchange,
    SocketMessage,
    bytes_of_text,
    media_type,
    text_of_bytes,
)
from yosoi_browser.net.headers import HeaderPairs
from yosoi_browser.net.request import Request
from yosoi_browser.redaction.placeholders import Placeholders
from yosoi_browser.redaction.places import (
    Place,
    places_in_cookie,
    places_in_header,
    places_in_stored_value,
    places_in_text,
)
from yosoi_browser.redaction.redactor import Redaction, Redactor
from yosoi_browser.redaction.secrets import Source
from yosoi_browser.replay.recording import PageRecording

MEDIA = re.compile(r"image/(?!svg)|audio/|video/|font/|application/(?:wasm|font|x-font|pdf|zip)")
SCRIPT = re.compile(r"javascript|ecmascript|text/css")
INTEGRITY_ALGORITHMS = ("sha256", "sha384", "sha512")

Edit: TypeAlias = Callable[[str, Iterable[Place]], str]


def redact_recording(
    recording: PageRecording,
    redactor: Redactor,
    patterns: Sequence[re.Pattern[str]] = (),
    own_headers: Collection[str] = (),
) -> PageRecording:
    """`own_headers` names the headers that the user added."""
    placeholders = Placeholders()
    redaction = Redaction(redactor, placeholders, patterns)
    redacted = _edited(recording, redaction.at_places, own_headers)
    redacted = _edited(redacted, lambda text, _: redaction.elsewhere(text), ())
    shown = [bytes_of_text(redacted.url), *(item.body for item in redacted.exchanges)]
    redaction.conclude(lambda value: any(bytes_of_text(value) in body for body in shown))
    _mend_integrity_hashes(recording.exchanges, redacted.exchanges)
    return replace(
        redacted,
        removed=placeholders.descriptions,
        secrets=redaction.secrets,
        removed_values=placeholders.values,
    )


def _edited(recording: PageRecording, edit: Edit, own_headers: Collection[str]) -> PageRecording:
    """A copy in which `edit` has been applied to every text, in a fixed order."""

    def text(value: str, source: Source) -> str:
        return edit(value, places_in_text(value, source))

    def headers(pairs: HeaderPairs) -> HeaderPairs:
        return tuple(
            (
                name,
                edit(
                    value, places_in_header(name, value, recording.url, is_own=name in own_headers)
                ),
            )
            for name, value in pairs
        )

    def body(data: bytes, source: Source) -> bytes:
        return bytes_of_text(text(text_of_bytes(data), source))

    def message(old: SocketMessage) -> SocketMessage:
        source: Source = "request" if old.sent else "response"
        data = text(old.data, source) if isinstance(old.data, str) else body(old.data, source)
        return replace(old, data=data)

    def request(old: Request) -> Request:
        url, sent = text(old.url, "request"), headers(old.headers)
        steps = tuple(step._replace(value=edit(step.value, ())) for step in old.steps)
        return replace(old, url=url, headers=sent, body=body(old.body, "request"), steps=steps)

    def exchange(old: Exchange) -> Exchange:
        kind = media_type(old.content_type)
        source: Source = "script" if SCRIPT.search(kind) else "response"
        return replace(
            old,
            request=request(old.request),
            headers=headers(old.headers),
            body=old.body if MEDIA.match(kind) else body(old.body, source),
            messages=[message(item) for item in old.messages],
        )

    page, environment = request(recording.request), recording.environment
    changes = {
        "storage_state": _edited_storage(environment.storage_state, recording.url, edit),
        "readings": {site: edit(value, ()) for site, value in environment.readings.items()},
    }
    exchanges = [exchange(old) for old in recording.exchanges]
    return PageRecording(page, exchanges, environment.model_copy(update=changes))


def _edited_storage(state: dict[str, Any] | None, url: str, edit: Edit) -> dict[str, Any] | None:
    state = copy.deepcopy(state)
    for cookie in (state or {}).get("cookies", ()):
        places = places_in_cookie(
            cookie["name"], cookie["value"], url, cookie.get("httpOnly", False)
        )
        cookie["value"] = edit(cookie["value"], places)
    for item in stored_items(state or {}):
        item["value"] = edit(item["value"], places_in_stored_value(item["name"], item["value"]))
    return state


def _mend_integrity_hashes(originals: Sequence[Exchange], redacted: Sequence[Exchange]) -> None:
    """The browser refuses a script that no longer has the hash that its tag promises."""
    for old, new in zip(originals, redacted, strict=True):
        if old.body == new.body or not SCRIPT.search(old.content_type):
            continue
        for algorithm in INTEGRITY_ALGORITHMS:
            before, after = (
                base64.b64encode(hashlib.new(algorithm, data).digest())
                for data in (old.body, new.body)
            )
            for other in redacted:
                other.body = other.body.replace(before, after)
