"""What the installed release promises, as JSON: the names of its manual, and its flags.

The argument is that release's docs/reference/api.md.
"""

import inspect
import json
import re
import sys
from pathlib import Path

import typer.main

import yosoi_browser as ys
from yosoi_browser.cli.app import app

MANUAL = Path(__file__).parent.parent / "docs/reference/api.md"


def parameters(function):
    """Each name, and for one that may be given by position, that position too."""
    all_of_them = inspect.signature(function).parameters.values()
    found = [parameter for parameter in all_of_them if parameter.name not in ("self", "cls")]
    by_position = (it.name for it in found if it.kind is it.POSITIONAL_OR_KEYWORD)
    return [it.name for it in found] + [f"{name}@{at}" for at, name in enumerate(by_position)]


def members(thing, entry):
    """Those that `entry`, its section of the manual, shows."""
    if not inspect.isclass(thing):
        return parameters(thing)
    found = parameters(thing.__init__) if f"```py\n{thing.__name__}(" in entry else []
    for name in re.findall(r"^- `(?:async )?(\w+)", entry, re.MULTILINE):
        member = getattr(thing, name, None)
        found.append(name)
        if inspect.isfunction(member) or inspect.ismethod(member):
            found += [f"{name}({parameter})" for parameter in parameters(member)]
    return found


def surface(manual=MANUAL):
    _, *parts = re.split(r"^### `(\w+)`$", manual.read_text("utf-8"), flags=re.MULTILINE)
    entries = dict(zip(parts[::2], parts[1::2], strict=True))
    found = {name: members(getattr(ys, name), entries.get(name, "")) for name in ys.__all__}
    for name, command in typer.main.get_command(app).commands.items():
        words = (word for parameter in command.params for word in parameter.opts)
        found[f"yosoi-browser {name}"] = [word for word in words if word.startswith("-")]
    return {name: " ".join(sorted(set(parts))) for name, parts in found.items()}


if __name__ == "__main__":
    json.dump(surface(Path(sys.argv[1])), sys.stdout, indent=2)
