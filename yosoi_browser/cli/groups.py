"""Let commands share options: a parameter whose type is a dataclass becomes that class's fields."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any

from yosoi_browser.cli.options import VolumeFlags


def expand_groups(command: Callable[..., None]) -> Callable[..., None]:
    """`command` with `-v` and `-q`, and with a flat signature, the kind that typer reads."""
    flat: list[inspect.Parameter] = []
    groups: dict[str, Any] = {}
    volume = inspect.Parameter("volume", inspect.Parameter.KEYWORD_ONLY, annotation=VolumeFlags)
    for parameter in (*inspect.signature(command).parameters.values(), volume):
        members = [parameter]
        if dataclasses.is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
            members = list(inspect.signature(groups[parameter.name]).parameters.values())
        flat += [member.replace(kind=inspect.Parameter.KEYWORD_ONLY) for member in members]

    @functools.wraps(command)
    def run(**options: Any) -> None:
        built = {
            name: group(**{f.name: options.pop(f.name) for f in dataclasses.fields(group)})
            for name, group in groups.items()
        }
        built.pop("volume").apply()
        command(**options, **built)

    vars(run)["__signature__"] = inspect.Signature(flat)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run
