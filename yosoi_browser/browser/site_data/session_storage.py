"""`sessionStorage`, which belongs to one tab, carried to the tabs that load later pages."""

import json
from collections.abc import Mapping
from typing import Any, TypeAlias

SessionStorage: TypeAlias = Mapping[str, Mapping[str, str]]
"""The items of each origin."""

READ = """(() => {
  try {
    return sessionStorage.length ? { [location.origin]: { ...sessionStorage } } : {};
  } catch {
    return {}; // a sandboxed page has none
  }
})()"""
RESTORE = """((stored) => {
  try {
    const items = sessionStorage.length ? {} : stored[location.origin];
    for (const name in items) sessionStorage.setItem(name, items[name]);
  } catch {}
})"""


def restoring_script(storage: SessionStorage) -> str:
    return f"{RESTORE}(JSON.parse({json.dumps(json.dumps(storage))}))"


def session_storage_in(state: Mapping[str, Any]) -> SessionStorage:
    return {
        origin["origin"]: {item["name"]: item["value"] for item in origin["sessionStorage"]}
        for origin in state["origins"]
        if origin.get("sessionStorage")
    }


def with_session_storage(state: Mapping[str, Any], storage: SessionStorage) -> dict[str, Any]:
    """A storage state with a `sessionStorage` list beside `localStorage`. Playwright ignores it."""
    origins = {origin["origin"]: origin for origin in state.get("origins", ())}
    for name, items in storage.items():
        listed = [{"name": key, "value": value} for key, value in items.items()]
        origin = origins.get(name, {"origin": name, "localStorage": []})
        origins[name] = {**origin, "sessionStorage": listed}
    return {**state, "origins": [*origins.values()]}
