"""What is wrong with a page, and what of that is new, as phrases that name the cause."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set

from yosoi_browser.page.accessibility.controls import IN_A_LIST, NUMBER
from yosoi_browser.page.health.page_health import FailedRequest, GarbledText, PageHealth
from yosoi_browser.page.health.shapes import (
    MISSING,
    NO_JSON,
    TOP,
    JsonShape,
    lacks_key,
    types_at,
)

# What differs between two builds or two loads that throw the same error: an address, a number, a
# hash, and a name that a minifier made up.
PASSING_PART = re.compile(r"\w+://\S+|[\w$]*\d[\w$]*|(?<![\w$])[\w$]{1,2}(?![\w$])")
BUILD_HASH = re.compile(r"[.-](?=[\w-]*[A-Z\d])[\w-]{6,}(?=(?:\.\w+)+$)")
MAX_KEYS_NAMED = 5


def faults_of(health: PageHealth) -> list[str]:
    """What is wrong, as far as that shows without an earlier state to go by."""
    needed = [request for request in health.failed_requests if request.is_needed]
    return _distinct(
        *map(str, needed),
        *map(_error_phrase, health.errors),
        *map(_garbled_phrase, health.garbled_texts),
    )


def new_faults(old: PageHealth, new: PageHealth, old_controls: Set[str]) -> list[str]:
    """All that got worse, causes before their effects. `old_controls` are the old page's."""
    return _distinct(
        *new_load_faults(old, new),
        *answer_faults(old.answers, new.answers),
        *new_text_faults(old, new),
        *new_control_faults(old, new, old_controls),
    )


def new_load_faults(old: PageHealth, new: PageHealth) -> Iterator[str]:
    if not (old.is_watched and new.is_watched):
        return
    yield from map(str, _newly_failed(old, new))
    known = {PASSING_PART.sub("", error) for error in old.errors}
    for error in new.errors:
        if PASSING_PART.sub("", error) not in known:
            yield _error_phrase(error)


def answer_faults(old: Mapping[str, JsonShape], new: Mapping[str, JsonShape]) -> Iterator[str]:
    """A gained key, a null and an empty array are content. So is a key that only some items had."""
    for call, before in old.items():
        now = new.get(call)
        if now is None or NO_JSON in types_at(before, TOP):
            continue
        if now.get(TOP) == NO_JSON:
            yield f"call {call} no longer answers JSON"
            continue
        required = (path for path in before if MISSING not in types_at(before, path))
        if lost := [path for path in required if lacks_key(now, path)]:
            gained = [path for path in now if lacks_key(before, path)]
            instead = f", and gained {_listed(gained)}" if gained else ""
            yield f"call {call} lost the key{'s' if lost[1:] else ''} {_listed(lost)}{instead}"
        for path in before:
            was, is_now = (types_at(shape, path) - {"null", MISSING} for shape in (before, now))
            if was and is_now and was.isdisjoint(is_now):
                old_type, new_type = (" or ".join(sorted(types)) for types in (was, is_now))
                yield f"call {call} gives {_listed([path])} as {new_type}, not {old_type}"


def new_text_faults(old: PageHealth, new: PageHealth) -> Iterator[str]:
    places = {garbled.place for garbled in old.garbled_texts}
    texts = {NUMBER.sub("#", garbled.text) for garbled in old.garbled_texts}
    for garbled in new.garbled_texts:
        if garbled.place not in places and NUMBER.sub("#", garbled.text) not in texts:
            yield _garbled_phrase(garbled)
    have_turned = new.prices < old.prices and new.zero_prices > old.zero_prices
    if have_turned and new.zero_prices >= new.prices:  # fewer may be new items that are free
        yield "the page's prices fell to zero"


def new_control_faults(old: PageHealth, new: PageHealth, old_controls: Set[str]) -> Iterator[str]:
    """A control that was alone may now be one of a list."""
    usable = old_controls - old.unusable_controls.keys()
    for control, state in new.unusable_controls.items():
        was = control if control in old_controls else control.removesuffix(IN_A_LIST)
        if was in usable:
            yield f"{control} is {state}"


def routes_with_data(health: PageHealth) -> set[str]:
    """Of the calls that were answered with JSON."""
    calls = (call for call, shape in health.answers.items() if shape.get(TOP) != NO_JSON)
    return {re.split("[? ]", call)[0] for call in calls}


def has_an_emptied_array(old: PageHealth, new: PageHealth) -> bool:
    return any(
        "array" in types_at(shape, path) and new.answers.get(call, {}).get(path) == "null"
        for call, shape in old.answers.items()
        for path in shape
    )


def _newly_failed(old: PageHealth, new: PageHealth) -> Iterator[FailedRequest]:
    """A file that was broken may have a new hash, so only more failures on its route are new. A
    call that failed for some items may fail for more, as long as it works for one."""
    before, lost_data = _by_route(old), routes_with_data(old) - routes_with_data(new)
    for (kind, route), requests in _by_route(new).items():
        known = [request.address for request in before[kind, route]]
        if len(requests) <= len(known) or (kind == "picture" and not old.has_pictures):
            continue
        if kind == "call" and known and requests[0].route not in lost_data:
            continue
        for request in requests:
            if request.address not in known and (request.is_needed or request.route in lost_data):
                yield request


def _by_route(health: PageHealth) -> defaultdict[tuple[str, str], list[FailedRequest]]:
    grouped = defaultdict(list)
    for request in health.failed_requests:
        grouped[request.kind, BUILD_HASH.sub("", request.route)].append(request)
    return grouped


def _error_phrase(error: str) -> str:
    return f"uncaught {error}"


def _garbled_phrase(garbled: GarbledText) -> str:
    return f'shows "{garbled.text}"'


def _listed(paths: list[str]) -> str:
    names = [path.removeprefix(TOP).removeprefix(".") or "its answer" for path in paths]
    if rest := names[MAX_KEYS_NAMED:]:
        return f"{', '.join(names[:MAX_KEYS_NAMED])} and {len(rest)} more"
    return ", ".join(names)


def _distinct(*phrases: str) -> list[str]:
    return list(dict.fromkeys(phrases))
