"""The public names, parameters and flags of whichever release is installed, printed as JSON."""

import dataclasses
import inspect
import json
import sys

import pydantic
import typer.main

import yosoi_browser as ys
from yosoi_browser.cli.app import app


def parameters(function):
    """Each name, and for one that may be given by position, that position too."""
    all_of_them = inspect.signature(function).parameters.values()
    found = [parameter for parameter in all_of_them if parameter.name not in ("self", "cls")]
    by_position = (it.name for it in found if it.kind is it.POSITIONAL_OR_KEYWORD)
    return [it.name for it in found] + [f"{name}@{at}" for at, name in enumerate(by_position)]


def members(thing):
    if not inspect.isclass(thing):
        return parameters(thing)
    found = []
    if dataclasses.is_dataclass(thing):
        found += [field.name for field in dataclasses.fields(thing)]
    elif issubclass(thing, pydantic.BaseModel):
        found += thing.model_fields
    elif inspect.isfunction(vars(thing).get("__init__")):
        found += parameters(thing.__init__)
    for name in vars(thing):
        if not name.startswith(("_", "model_")):
            member = getattr(thing, name, None)
            method = inspect.isfunction(member) or inspect.ismethod(member)
            found += [name, *(f"{name}({p})" for p in (parameters(member) if method else ()))]
    return found


def surface():
    commands = typer.main.get_command(app).commands
    found = {name: members(getattr(ys, name)) for name in ys.__all__} | {
        f"yosoi-browser {name}": [o for p in command.params for o in p.opts if o.startswith("-")]
        for name, command in commands.items()
    }
    return {name: " ".join(sorted(set(parts))) for name, parts in found.items()}


if __name__ == "__main__":
    json.dump(surface(), sys.stdout, indent=2)
