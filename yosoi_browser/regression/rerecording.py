"""A page recorded again, with as few bytes changed as the site's changes allow."""

import re
from collections import defaultdict, deque
from dataclasses import replace
from typing import Any, NamedTuple

from yosoi_browser.browser.words import BACKGROUND_URL
from yosoi_browser.differences.crawls import has_been_emptied
from yosoi_browser.differences.inventory import SECURITY_HEADERS
from yosoi_browser.errors import StoredFileError
from yosoi_browser.fingerprint import PageFingerprint
from yosoi_browser.fingerprint.weights import TRANSPORT_HEADER
from yosoi_browser.net.exchange import DATA_KINDS, Exchange, bytes_of_text
from yosoi_browser.regression.proof import DURATION
from yosoi_browser.replay.files.session import Expected, SessionFolder
from yosoi_browser.replay.matching.matcher import Matcher
from yosoi_browser.replay.recording import PageRecording

CODE_KINDS = ("script", "stylesheet")
CONTENT_KINDS = DATA_KINDS | {"document", "websocket"}
# What a server makes anew for each answer: the time, how long it took, a nonce, an id.
PASSING_VALUE = re.compile(
    rb"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.]*|\b\d\d:\d\d:\d\d\b|\b1\d{9}(?:\d{3})?(?:\.\d+)?\b"
    rb"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{16,}\b"
    rb"|\b20\d\d,? \d\d:\d\d\b|"
    + DURATION.pattern.encode()
    + rb"|(?<=nonce)[-=:\\\"' ]{1,6}[\w+/=-]{8,}"
    rb"|(?<![\w-])(?=[\w-]{0,40}[a-z][A-Z\d])(?=[\w-]{0,40}[A-Z]{2}|[\w-]{0,40}\d[A-Z])[\w-]{20,}"
)
TELLING_HEADERS = SECURITY_HEADERS | {"content-type", "location", "access-control-allow-origin"}


class StoredPage(NamedTuple):
    recording: PageRecording
    expected: Expected


class PageUpdate(NamedTuple):
    page: StoredPage
    is_stored: bool
    """Whether it is the very page that the folder has, so that nothing needs writing."""


def smallest_update(folder: SessionFolder, name: str, new: StoredPage) -> PageUpdate | None:
    """What to store in place of `new`, if it replays. None if the folder has nothing to go by."""
    try:
        old = StoredPage(folder.recording(name), folder.expected(name))
    except StoredFileError:
        return None
    if _essentials(old.expected) == _essentials(new.expected) and _is_same_traffic(
        old.recording, new.recording
    ):
        return PageUpdate(old, True)
    recording = _with_old_exchanges(old.recording, new.recording)
    return PageUpdate(StoredPage(recording, new.expected), False)


def has_less(new: Expected, old: Expected) -> bool:
    """Whether a page has lost its outcome, its records or half of its markup."""
    if old.outcome == "ok" and new.outcome != "ok":
        return True
    if old.records and not new.records:
        return True
    before, now = (PageFingerprint.from_json(it.fingerprint).skeleton for it in (old, new))
    return has_been_emptied(before, now)


def _essentials(expected: Expected) -> dict[str, Any]:
    """Given the same answers, the layers of the markup differ only by a race of scripts."""
    gist = expected.model_dump(mode="json", exclude={"recorded_at", "selector_set", "fingerprint"})
    headers = expected.fingerprint.get("network", ())
    return gist | {"headers": [it for it in headers if not TRANSPORT_HEADER.fullmatch(it)]}


def _is_same_traffic(old: PageRecording, new: PageRecording) -> bool:
    """Which files had arrived when the page was read is chance. That one was replaced is not."""
    answered = [*filter(_counts, old.exchanges)]
    matcher = Matcher(replace(old, exchanges=answered), old.url)
    unused, unmatched = {id(item): item for item in answered}, set()
    for item in filter(_counts, new.exchanges):
        match = matcher.take(item.request)
        if match is None:
            unmatched.add(item.request.kind)
        elif _without_passing_values(match.exchange) != _without_passing_values(item):
            return False
        else:
            unused.pop(id(match.exchange), None)
    left = {item.request.kind for item in unused.values()}
    return not ((unmatched | left) & CONTENT_KINDS or (unmatched & left).intersection(CODE_KINDS))


def _counts(item: Exchange) -> bool:
    request = item.request
    is_call = request.kind in DATA_KINDS or request.kind == "ping"
    return (
        item.state in ("answered", "streaming")
        and not BACKGROUND_URL.match(request.url)
        and not (is_call and item.is_background)
    )


def _without_passing_values(item: Exchange) -> tuple[object, ...]:
    texts = [f"{name}: {value}" for name, value in item.headers if name in TELLING_HEADERS]
    parts = [*sorted(texts), *(message.data for message in item.messages)]
    data = [part if isinstance(part, bytes) else bytes_of_text(part) for part in parts]
    is_content = item.request.kind in CONTENT_KINDS
    body = PASSING_VALUE.sub(b"", item.body) if is_content else item.body
    return item.status, body, [PASSING_VALUE.sub(b"", part) for part in data]


def _with_old_exchanges(old: PageRecording, new: PageRecording) -> PageRecording:
    """An answer that is the same keeps its date and its other passing headers, and its place."""
    earlier: dict[str, deque[tuple[int, Exchange]]] = defaultdict(deque)
    for place, item in enumerate(old.exchanges):
        earlier[item.request.key].append((place, item))
    places: list[int | None] = []
    exchanges = []
    for item in new.exchanges:
        waiting = earlier[item.request.key]
        is_same = waiting and _is_same_answer(waiting[0][1], item)
        exchanges.append(waiting[0][1] if is_same else item)
        places.append(waiting.popleft()[0] if waiting else None)
    known = [at for at, place in enumerate(places) if place is not None]
    ordered = list(exchanges)
    for at, source in zip(known, sorted(known, key=lambda at: places[at] or 0), strict=True):
        ordered[at] = exchanges[source]
    environment = new.environment
    if None not in places and environment.readings.keys() == old.environment.readings.keys():
        kept = old.environment.model_dump(include={"readings", "random_seed"})
        environment = environment.model_copy(update=kept)
    return replace(new, exchanges=ordered, environment=environment)


def _is_same_answer(one: Exchange, other: Exchange) -> bool:
    ours, theirs = (
        (
            (item.state, item.status, item.body, item.messages),
            {name for name, _ in item.headers} if item.request.kind == "document" else None,
            sorted(pair for pair in item.headers if pair[0] in TELLING_HEADERS),
            [value.partition(";")[0] for name, value in item.headers if name == "set-cookie"],
        )
        for item in (one, other)
    )
    return ours == theirs
