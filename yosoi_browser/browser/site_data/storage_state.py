"""Playwright's storage state: the cookies and local storage of a signed-in browser."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from yosoi_browser.browser.site_data.cookie_files import netscape_cookies, playwright_cookie
from yosoi_browser.errors import InputError
from yosoi_browser.page.encoding import decode_text
from yosoi_browser.redaction.places import places_in_stored_value
from yosoi_browser.redaction.redactor import Redactor
from yosoi_browser.store.files import read_json_object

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
    cookies, origins = source.get("cookies", []), source.get("origins", [])
    valid = (
        {"cookies", "origins"} & source.keys()
        and _all_have(cookies, "name", "value")
        and all(isinstance(cookie.get("url", cookie.get("domain")), str) for cookie in cookies)
        and _all_have(origins, "origin")
        and all(_all_have(it.get(area, []), "name", "value") for it in origins for area in AREAS)
    )
    if not valid:
        raise InputError(f"{name} is not in the form of Playwright's storage state; {CURE}")
    return {
        "cookies": [*map(playwright_cookie, cookies)],
        "origins": [{"localStorage": [], **origin} for origin in origins],
    }


def _read_file(path: Path) -> dict[str, Any]:
    text = decode_text(path.read_bytes())
    if text.lstrip().startswith("{"):
        return read_json_object(path)
    if not text.lstrip().startswith("["):
        cookies = netscape_cookies(text, str(path))
    else:
        try:
            cookies = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not valid JSON ({error}); export it again") from None
    if not cookies:
        raise InputError(f"{path} holds no cookie; {CURE}")
    return {"cookies": cookies}


def learn_secrets(state: Mapping[str, Any], redactor: Redactor) -> None:
    for cookie in state["cookies"]:
        redactor.observe_cookie(cookie["name"], cookie["value"], private=True)
    for item in stored_items(state):
        redactor.observe_places(places_in_stored_value(item["name"], item["value"]))


def stored_items(state: Mapping[str, Any]) -> list[dict[str, str]]:
    """Those of local and session storage, of every origin."""
    origins = state.get("origins", ())
    return [item for origin in origins for area in AREAS for item in origin.get(area, ())]


def _all_have(items: object, *names: str) -> bool:
    return isinstance(items, list) and all(
        isinstance(item, dict) and all(isinstance(item.get(name), str) for name in names)
        for item in items
    )
