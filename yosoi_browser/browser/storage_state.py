"""Playwright's storage state: the cookies and local storage of a signed-in browser."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from yosoi_browser.errors import InputError
from yosoi_browser.redaction.places import places_in_stored_value
from yosoi_browser.redaction.redactor import Redactor
from yosoi_browser.store.files import read_json_object

CURE = "save one with `yosoi-browser login URL`"


def read_storage_state(source: Path | str | Mapping[str, Any] | None) -> dict[str, Any]:
    if source is None:
        return {"cookies": [], "origins": []}
    name = "the storage state" if isinstance(source, Mapping) else str(source)
    if not isinstance(source, Mapping):
        path = Path(source).expanduser()
        if not path.is_file():
            raise InputError(f"the storage state {name} is not a file; {CURE}")
        source = read_json_object(path)
    cookies, origins = source.get("cookies", []), source.get("origins", [])
    valid = (
        {"cookies", "origins"} & source.keys()
        and _all_have(cookies, "name", "value")
        and all("url" in cookie or "domain" in cookie for cookie in cookies)
        and _all_have(origins, "origin")
        and all(_all_have(origin.get("localStorage", []), "name", "value") for origin in origins)
    )
    if not valid:
        raise InputError(f"{name} is not in the form of Playwright's storage state; {CURE}")
    return {
        "cookies": [cookie if "url" in cookie else {"path": "/", **cookie} for cookie in cookies],
        "origins": [{"localStorage": [], **origin} for origin in origins],
    }


def learn_secrets(state: Mapping[str, Any], redactor: Redactor) -> None:
    for cookie in state["cookies"]:
        redactor.observe_cookie(cookie["name"], cookie["value"], private=True)
    for origin in state["origins"]:
        for item in origin["localStorage"]:
            redactor.observe_places(places_in_stored_value(item["name"], item["value"]))


def _all_have(items: object, *names: str) -> bool:
    return isinstance(items, list) and all(
        isinstance(item, dict) and all(isinstance(item.get(name), str) for name in names)
        for item in items
    )
