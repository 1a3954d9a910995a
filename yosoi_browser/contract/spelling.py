"""What a run was asked to extract, in the words of the command line."""

import re
from dataclasses import dataclass, field

from yosoi_browser.contract import ready_made
from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.commands import shell_line
from yosoi_browser.contract.fields import pinned
from yosoi_browser.contract.following import Details
from yosoi_browser.contract.named_fields import NamedFields
from yosoi_browser.selectors.entry import Discover


@dataclass(frozen=True)
class Spelling:
    """Plain data, which a crawl's folder keeps."""

    fields: list[str] = field(default_factory=list)
    class_name: str | None = None
    """Of a contract that is Python code."""
    source: str | None = None
    """What `--contract` takes for that class. None if it is in a script or a notebook."""
    root: str | None = None
    detail: list[str] = field(default_factory=list)
    follow: str | None = None

    @classmethod
    def of(cls, contract: type[Contract] | None, details: Details | None = None) -> "Spelling":
        if contract is None:
            return cls()
        detail, follow = [], None
        if details and not details.under:
            contract, follow = details.of_rows, details.follow
            detail = [*getattr(details.of_pages, "__written__", ())]
        if issubclass(contract, NamedFields):
            return cls([*contract.__written__], None, None, _root_of(contract), detail, follow)
        # `--root` makes a subclass of the same name.
        declared = [base for base in contract.__mro__ if base.__name__ == contract.__name__][-1]
        root = _root_of(contract) if contract.root != declared.root else None  # type: ignore[attr-defined]
        return cls([], contract.__name__, _source_of(declared), root, detail, follow)

    def options(self) -> list[tuple[str, str]]:
        """Each flag with its value."""
        options = [
            ("--contract", self.source),
            ("--root", self.root),
            *(("--field", text) for text in self.fields),
            *(("--detail", text) for text in self.detail),
            ("--follow", self.follow),
        ]
        return [(flag, value) for flag, value in options if value]

    def __str__(self) -> str:
        if self.class_name and not self.source:
            return f"the contract {self.class_name}"
        return " ".join(map(shell_line, self.options())) or "no field"


def name_in(text: str) -> str:
    """The dotted name of the field that a `--field` text declares."""
    return re.split(r"[?:=]", text.strip())[0].replace("[]", "")


def _root_of(contract: type[Contract]) -> str | None:
    if isinstance(contract.root, Discover):
        return "auto"
    return str(pinned(contract.root).primary) if contract.root else None


def _source_of(contract: type) -> str | None:
    if contract.__module__ == ready_made.__name__:
        return contract.__name__
    file = vars(contract).get("__loaded_from__")
    return f"{file}:{contract.__name__}" if file else None
