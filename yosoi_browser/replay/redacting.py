"""Makes a page's recording safe to commit, in such a way that it still replays.

Secrets are first learnt from every place that names one, and then replaced wherever they occur.
A page that is served a placeholder sends that placeholder back, so its requests still match.
"""

import base64
import copy
import hashlib
import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, TypeAlias
from urllib.parse import quote_plus

from yosoi_browser.net.headers import HeaderPairs
from yosoi_browser.redaction.placeholders import Placeholders
from yosoi_browser.redaction.places import (
    Place,
    Source,
    cookie_place,
    places_in_header,
    places_in_stored_value,
    places_in_text,
)
from yosoi_browser.redaction.redactor import REDACTED, spellings_of
from yosoi_browser.replay.exchange import (
    Exchange,
    PageRecording,
    SocketMessage,
    bytes_of_text,
    media_type,
    text_of_bytes,
)

PATTERN = "pattern"
MEDIA = re.compile(r"image/(?!svg)|audio/|video/|font/|application/(?:wasm|font|x-font|pdf|zip)")
SCRIPT = re.compile(r"javascript|ecmascript|text/css")
INTEGRITY_ALGORITHMS = ("sha256", "sha384", "sha512")

Edit: TypeAlias = Callable[[str, Iterable[Place]], str]


def redact_recording(
    recording: PageRecording,
    patterns: Sequence[re.Pattern[str]] = (),
    known: Collection[str] = (),
    own_headers: Collection[str] = (),
) -> PageRecording:
    """`known` holds secrets that other pages gave away, which this one may show without a name.
    `own_headers` names the headers that the user added, whose values are nobody else's business."""
    placeholders = Placeholders()
    secrets: dict[str, str] = {}
    ordinary: dict[str, str] = {}

    def replace_places(text: str, places: Iterable[Place]) -> str:
        chosen: list[tuple[int, int, str]] = []
        taken = bytearray(len(text))
        for place in chain(places, _pattern_places(text, patterns)):
            if REDACTED in place.value or any(taken[place.start : place.end]):
                continue
            placeholder = placeholders.of(place.value, place.name, place.kind)
            if place.is_distinctive:
                spellings = _spellings(place.value, text[place.start : place.end])
                secrets.update(dict.fromkeys(spellings - secrets.keys(), placeholder))
            elif len(place.value) > 2:
                ordinary[place.value] = placeholder
            if place.end > place.start:
                taken[place.start : place.end] = b"\1" * (place.end - place.start)
                chosen.append((place.start, place.end, placeholder))
        return _spliced(text, sorted(chosen))

    def replace_elsewhere(text: str, _: Iterable[Place]) -> str:
        for secret in known:
            if secret not in secrets and secret in text:
                secrets[secret] = placeholders.of(secret, "secret", "secret")
        # A place may have held only a part of what a pattern matches.
        text = replace_places(text, ())
        return without_secrets(text, secrets)

    scrubbed = _edited(_edited(recording, replace_places, own_headers), replace_elsewhere, ())
    # A record can only have got an ordinary word from a secret if no body has that word any more.
    for value, placeholder in ordinary.items():
        data = bytes_of_text(value)
        if value not in scrubbed.url and not any(data in item.body for item in scrubbed.exchanges):
            secrets.setdefault(value, placeholder)
    _mend_integrity_hashes(recording.exchanges, scrubbed.exchanges)
    return replace(scrubbed, removed=placeholders.descriptions, secrets=secrets)


def without_secrets(text: str, secrets: Mapping[str, str]) -> str:
    found = sorted((secret for secret in secrets if secret in text), key=len, reverse=True)
    if not found:
        return text
    return re.sub("|".join(map(re.escape, found)), lambda match: secrets[match[0]], text)


def _spellings(value: str, as_found: str) -> set[str]:
    forms = {value, as_found, quote_plus(value, errors="replace"), json.dumps(value)[1:-1]}
    return {*filter(None, forms), *spellings_of(value.encode(errors="replace").decode())}


def _pattern_places(text: str, patterns: Sequence[re.Pattern[str]]) -> Iterable[Place]:
    for pattern in patterns:
        for found in pattern.finditer(text):
            group = "secret" if found.groupdict().get("secret") else 0
            if value := found[group]:
                yield Place(
                    *found.span(group), PATTERN, value, PATTERN, len(value) >= 6 or not group
                )


def _spliced(text: str, replacements: Sequence[tuple[int, int, str]]) -> str:
    pieces, position = [], 0
    for start, end, placeholder in replacements:
        pieces += [text[position:start], placeholder]
        position = end
    return "".join([*pieces, text[position:]])


def _edited(recording: PageRecording, edit: Edit, own_headers: Collection[str]) -> PageRecording:
    """A copy in which `edit` has been applied to every text, in a fixed order."""

    def text(value: str, source: Source) -> str:
        return edit(value, places_in_text(value, source))

    def headers(pairs: HeaderPairs) -> HeaderPairs:
        return tuple(
            (name, edit(value, places_in_header(name, value, recording.url, name in own_headers)))
            for name, value in pairs
        )

    def body(data: bytes, source: Source) -> bytes:
        return bytes_of_text(text(text_of_bytes(data), source))

    def message(old: SocketMessage) -> SocketMessage:
        source: Source = "request" if old.sent else "response"
        data = text(old.data, source) if isinstance(old.data, str) else body(old.data, source)
        return replace(old, data=data)

    def exchange(old: Exchange) -> Exchange:
        request, kind = old.request, media_type(old.content_type)
        source: Source = "script" if SCRIPT.search(kind) else "response"
        return replace(
            old,
            request=replace(
                request,
                url=text(request.url, "request"),
                headers=headers(request.headers),
                body=body(request.body, "request"),
            ),
            headers=headers(old.headers),
            body=old.body if MEDIA.match(kind) else body(old.body, source),
            messages=[message(item) for item in old.messages],
        )

    url, environment = text(recording.url, "request"), recording.environment
    changes = {
        "storage_state": _edited_storage(environment.storage_state, recording.url, edit),
        "readings": {site: edit(value, ()) for site, value in environment.readings.items()},
    }
    exchanges = [exchange(old) for old in recording.exchanges]
    return PageRecording(url, exchanges, environment.model_copy(update=changes))


def _edited_storage(state: dict[str, Any] | None, url: str, edit: Edit) -> dict[str, Any] | None:
    state = copy.deepcopy(state)
    for cookie in (state or {}).get("cookies", ()):
        place = cookie_place(cookie["name"], cookie["value"], url)
        cookie["value"] = edit(cookie["value"], [place] if place else [])
    for origin in (state or {}).get("origins", ()):
        for item in origin["localStorage"]:
            item["value"] = edit(item["value"], places_in_stored_value(item["name"], item["value"]))
    return state


def _mend_integrity_hashes(originals: Sequence[Exchange], scrubbed: Sequence[Exchange]) -> None:
    """The browser refuses a script that no longer has the hash that its tag promises."""
    for old, new in zip(originals, scrubbed, strict=True):
        if old.body == new.body or not SCRIPT.search(old.content_type):
            continue
        for algorithm in INTEGRITY_ALGORITHMS:
            before, after = (
                base64.b64encode(hashlib.new(algorithm, data).digest())
                for data in (old.body, new.body)
            )
            for other in scrubbed:
                other.body = other.body.replace(before, after)
