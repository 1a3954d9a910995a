"""The `extract` command that the report builds from the slots that its reader chooses."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from yosoi_browser.contract.commands import shell_line
from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.contract.spelling import Spelling, name_in
from yosoi_browser.selectors.entry import SelectorEntry


class Correction(NamedTuple):
    place: int
    """The part of the command that it replaces. One past the last is added."""
    text: str


class Corrections:
    def __init__(self, start: Sequence[str], spelling: Spelling) -> None:
        """`start` is the command up to its fields."""
        self._options = spelling.options()
        if spelling.class_name and not spelling.source:
            self._options.insert(0, ("--contract", f"FILE.py:{spelling.class_name}"))
        self.parts = [shell_line(start), *map(shell_line, self._options)]
        self._added: dict[str, int] = {}

    def of(
        self, field: FieldSpec, selector: SelectorEntry, value: Any, *, is_sure: bool
    ) -> Correction | None:
        """A pin, which is optional unless it `is_sure` to cost no page its record. The command
        cannot change a class, so there the slot's `value` is given as an example."""
        for place, (flag, text) in enumerate(self._options, start=1):
            if flag in ("--field", "--detail") and name_in(text) == field.name:
                name, colon, type_name = text.partition("=")[0].partition(":")
                if not (is_sure or "?" in name + type_name):
                    name += "?"
                return Correction(place, shell_line([flag, f"{name}{colon}{type_name}={selector}"]))
        if value is None or field.selector:
            return None
        values = value if isinstance(value, list) else [value]
        words = [word for one in values for word in ("--example", f"{field.name}={one}")]
        place = self._added.setdefault(field.name, len(self.parts) + len(self._added))
        return Correction(place, shell_line(words))
