"""Playwright's storage state: the cookies and local storage of a signed-in browser."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from yosoi_browser.browser.site_data.cookie_files import netscape_cookies, playwright_cookie
from yosoi_browser.errors import InputError
from yosoi_browser.page.encoding import decode_text
from yosoi_browser.redaction.places import places_in_stored_value
from yosoi_browser.redaction.redactor import Redactor
from yosoi_browser.store.files import read_json_object
from yosoi_browser.store.json_faults import is_meant_as_json, placed_json_fault

CURE = "save one with `yosoi-browser login URL`, or give a cookies.txt or a JSON list of cookies"
AREAS = ("localStorage", "sessionStorage")


def read_storage_state(source: Path | str | Mapping[str, Any] | None) -> dict[str, Any]:
    if source is None:
        return {"cookies": [], "origins": []}
    name = "the storage state" if isinstance(source, Mapping) else str(source)
    if not isinstance(source, Mapping):
        path = Path(source).expanduser()
        if not path.is_file():
            raise InputError(f"the storage state {name} is not a file; {CURE}")
        source = _read_file(path)
    if fault := next(_faults(source), None):
        raise InputError(
            f"{name} is not in the form of Playwright's storage state ({fault}); {CURE}"
        )
    cookies, origins = source.get("cookies", []), source.get("origins", [])
    return {
        "cookies": [*map(playwright_cookie, cookies)],
        "origins": [{"localStorage": [], **origin} for origin in origins],
    }


def _read_file(path: Path) -> dict[str, Any]:
    text = decode_text(path.read_bytes())
    if not is_meant_as_json(text):
        found = netscape_cookies(text, str(path))
    else:
        try:
            found = json.loads(text)
        except (ValueError, RecursionError) as error:
            cause = placed_json_fault(error)
            raise InputError(f"{path} is not valid JSON ({cause}); correct it") from None
    if isinstance(found, dict):
        return read_json_object(path)  # which also refuses a key that stands twice
    if not found:
        raise InputError(f"{path} holds no cookie; {CURE}")
    return {"cookies": found}


def _faults(state: Mapping[str, Any]) -> Iterator[str]:
    """Each as a clause that quotes no value. Only the first can be asked for."""
    if not {"cookies", "origins"} & state.keys():
        yield 'it has neither "cookies" nor "origins"'
    cookies, origins = state.get("cookies", []), state.get("origins", [])
    yield from _lacks(cookies, "cookie", "name", "value")
    for number, cookie in enumerate(cookies, 1):
        if not isinstance(cookie.get("url", cookie.get("domain")), str):
            yield f'cookie {number} has no text as its "domain" or "url"'
    yield from _lacks(origins, "origin", "origin")
    for origin in origins:
        for area in AREAS:
            yield from _lacks(origin.get(area, []), f"{area} item", "name", "value")


def _lacks(items: object, what: str, *names: str) -> Iterator[str]:
    if not isinstance(items, list):
        yield f"its {what}s are not a list"
        return
    for number, item in enumerate(items, 1):
        for name in names:
            if not (isinstance(item, dict) and isinstance(item.get(name), str)):
                yield f'{what} {number} has no text as its "{name}"'


def learn_secrets(state: Mapping[str, Any], redactor: Redactor) -> None:
    for cookie in state["cookies"]:
        redactor.observe_cookie(cookie["name"], cookie["value"], private=True)
    for item in stored_items(state):
        redactor.observe_places(places_in_stored_value(item["name"], item["value"]))


def stored_items(state: Mapping[str, Any]) -> list[dict[str, str]]:
    """Those of local and session storage, of every origin."""
    origins = state.get("origins", ())
    return [item for origin in origins for area in AREAS for item in origin.get(area, ())]
