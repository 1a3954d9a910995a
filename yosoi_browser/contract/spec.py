"""One field of a contract as plain data, and its identity."""

import hashlib
import json
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from yosoi_browser.selectors.entry import FieldSelectors

Kind: TypeAlias = Literal["str", "int", "float", "decimal", "bool", "datetime", "date"]
ROOT = "root"
SCHEMA_VERSION = 1


def digest(material: object) -> str:
    """A short, stable name for JSON-able material."""
    return hashlib.sha256(json.dumps(material, sort_keys=True).encode()).hexdigest()[:16]


class FieldSpec(BaseModel):
    """One thing to select: a field, or a root, which selects the rows that fields are read in."""

    model_config = ConfigDict(frozen=True)

    name: str
    """Dotted below a nested contract: `seller.name`, `reviews.root`."""
    yosoi_type: str | None = None
    description: str | None = None
    selector: FieldSelectors | None = None
    delimiter: str | None = None
    frozen: bool = False
    as_markdown: bool = Field(default=False, exclude_if=lambda value: not value)
    """Of a `body_text`: its headings, lists, links and code are kept."""
    python_type: str = "str"
    action_type: None = None
    kind: Kind = "str"
    """The Python type of the value, or of each item of a list."""
    is_list: bool = False
    required: bool = False
    within: str | None = None
    """The name of the root in whose rows this is read."""
    is_needed_in_row: bool = Field(default=False, exclude=True)
    """Whether its own contract requires it, though the list of such rows may be empty."""
    choices: tuple[str, ...] = Field(default=(), exclude=True)
    """The values of an enum or a `Literal`."""
    check: Callable[[Any], object] | None = Field(default=None, exclude=True, repr=False)
    """Raises ValueError for a value that the annotation's constraints refuse."""

    @property
    def is_root(self) -> bool:
        return self.yosoi_type == ROOT

    @property
    def may_be_absent(self) -> bool:
        """Any list may be empty, but for the one that holds the records themselves."""
        return not self.required or (self.is_list and self.name != ROOT)

    @property
    def leaf_name(self) -> str:
        return self.name.rpartition(".")[2]

    def identity(self) -> dict[str, Any]:
        """The part of a field that makes it a different ask. Its description does not."""
        return self.model_dump(
            mode="json",
            include={"yosoi_type", "selector", "delimiter", "frozen", "python_type", "action_type"}
            | {"as_markdown"},
        )
