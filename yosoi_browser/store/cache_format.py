"""A domain's selector sets as one JSON object, and back.

The first set is written flat, a key for each field, because that is the part people edit. All else
is under keys that start with an underscore, which no field's name can.
"""

from pathlib import Path
from typing import Any

import pydantic

from yosoi_browser.errors import InvalidSelectorError
from yosoi_browser.selectors.matching import compile_selector
from yosoi_browser.selectors.selector_set import SelectorSet
from yosoi_browser.selectors.snapshot import SnapshotMap
from yosoi_browser.store.files import broken, check_version, line_of

VERSION = 1
OUR_KEYS = ("_version", "_set", "_other_sets")


def decode(data: dict[str, Any], path: Path) -> tuple[list[SelectorSet], dict[str, Any]]:
    """The sets, and whatever a person added under other underscored keys."""
    check_version(data.get("_version"), VERSION, path)
    flat = {key: value for key, value in data.items() if not key.startswith("_")}
    notes = {key: data[key] for key in data if key not in flat and key not in OUR_KEYS}
    if isinstance(flat.get("version"), int):
        check_version(flat.pop("version"), VERSION, path)
    try:
        if isinstance(flat.get("domain"), str) and "snapshots" in flat:  # as Yosoi wrote it
            flat = SnapshotMap.model_validate(flat).snapshots
        flat = {name: {"primary": v} if isinstance(v, str) else v for name, v in flat.items()}
        first = SelectorSet.model_validate(data.get("_set", {}))
        sets = [
            SelectorSet.model_validate(dict(first) | {"snapshots": flat}),
            *pydantic.TypeAdapter(list[SelectorSet]).validate_python(data.get("_other_sets", [])),
        ]
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        keys = [key for key in fault["loc"] if isinstance(key, str) and key != "snapshots"]
        raise broken(path, f"{'.'.join(keys)}: {fault['msg']}", line_of(path, *keys)) from None
    for found in sets:
        _check_selectors(found, path)
    return [found for found in sets if found.snapshots], notes


def encode(sets: list[SelectorSet], notes: dict[str, Any]) -> dict[str, Any]:
    first, *others = [_plain(found) for found in sets] or [_plain(SelectorSet())]
    data = {**first.pop("snapshots"), **notes, "_version": VERSION, "_set": first}
    return data | {"_other_sets": others} if others else data


def _plain(found: SelectorSet) -> dict[str, Any]:
    data = found.model_dump(mode="json", exclude={"snapshots", "evidence"})
    names = sorted(found.snapshots)
    data["snapshots"] = {name: found.snapshots[name].model_dump(mode="json") for name in names}
    data["evidence"] = {
        name: found.evidence[name].model_dump(mode="json", exclude_defaults=True)
        for name in names
        if name in found.evidence
    }
    return data


def _check_selectors(found: SelectorSet, path: Path) -> None:
    for name, snapshot in found.snapshots.items():
        if (
            snapshot.model_extra
            and not snapshot.entries
            and "primary" not in snapshot.model_fields_set
        ):
            raise broken(path, f'{name} has no "primary" key', line_of(path, name))
        for entry in snapshot.entries:
            try:
                compile_selector(entry)
            except InvalidSelectorError as error:
                cause = str(error).rpartition("; ")[0]
                raise broken(path, cause, line_of(path, name, entry.value)) from None
