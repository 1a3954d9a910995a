"""Headers, in whichever form a library hands them over."""

import re
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from yosoi_browser.errors import InputError

HeaderPairs: TypeAlias = tuple[tuple[str, str], ...]

PRODUCT_TOKEN = "yosoi-browser"
"""Our name in the User-Agent header, and so in a robots.txt."""

# Libraries join cookies with a newline or a comma; the comma of an `Expires` date has no `=` next.
NEXT_COOKIE = re.compile(r"\n|,(?=\s*[^\s;,=]+=)")


def header_pairs(headers: object) -> HeaderPairs:
    """Lower-case names with their values, from a mapping, pairs or HAR's name/value objects."""
    if headers is None:
        return ()
    for method in ("multi_items", "items"):
        if hasattr(headers, method):
            headers = getattr(headers, method)()
            break
    if isinstance(headers, str | bytes) or not isinstance(headers, Iterable):
        raise _unknown_form(headers)
    pairs: list[tuple[str, str]] = []
    for item in headers:
        if isinstance(item, Mapping) and "name" in item:
            item = (item["name"], item.get("value", ""))
        if not (isinstance(item, tuple | list) and len(item) == 2):
            raise _unknown_form(item)
        name, values = item
        if not isinstance(name, str | bytes):
            raise _unknown_form(name)
        for value in values if isinstance(values, list | tuple) else [values]:
            pairs.append((_text(name).strip().lower(), _text(value)))
    return tuple(pairs)


def name_value_objects(pairs: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
    """The form that HAR and CDP use."""
    return [{"name": name, "value": value} for name, value in pairs]


def cookies_set(pairs: HeaderPairs) -> list[tuple[str, str]]:
    """The name and value of each cookie that these headers set."""
    cookies = (
        cookie.partition(";")[0].partition("=")
        for name, value in pairs
        if name == "set-cookie"
        for cookie in NEXT_COOKIE.split(value)
    )
    return [(name.strip(), value) for name, equals, value in cookies if equals and name.strip()]


def cookies_sent(header: str) -> dict[str, str]:
    """The values in a Cookie header, by name."""
    pairs = (cookie.partition("=") for cookie in header.split(";"))
    return {name.strip(): value.strip() for name, _, value in pairs}


def cookie_names(pairs: HeaderPairs) -> frozenset[str]:
    """The name of every cookie that these headers set."""
    return frozenset(name for name, _ in cookies_set(pairs))


def header_value(pairs: HeaderPairs | None, name: str) -> str | None:
    """The first value of the header `name`, which is given in lower case."""
    return next((value for key, value in pairs or () if key == name), None)


def with_users_headers(own: Mapping[str, str], users: Mapping[str, str]) -> list[tuple[str, str]]:
    """A request's headers, where the user's replace those of their name.

    A cookie of the user's stands until the site sets one of that name, as it does to renew it.
    """
    merged = {name.lower(): (name, value) for name, value in own.items()}
    for name, value in users.items():
        if name.lower() == "cookie" and "cookie" in merged:
            sites = merged["cookie"][1]
            renewed = cookies_sent(sites).keys()
            given = (it.strip() for it in value.split(";"))
            kept = (cookie for cookie in given if cookie.partition("=")[0] not in renewed)
            value = "; ".join(filter(None, (*kept, sites)))
        merged[name.lower()] = name, value.strip()
    return list(merged.values())


def _text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def _unknown_form(value: object) -> InputError:
    return InputError(
        f"headers cannot be read from {type(value).__name__}; give a mapping or name/value pairs"
    )
