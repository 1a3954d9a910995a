"""Which of a page's controls a step means. No I/O."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Literal, TypeAlias

ControlKind: TypeAlias = Literal["button", "field", "list", "text"]

# For each action, the kinds of control that it can mean, the likeliest first.
KINDS: dict[str, tuple[ControlKind, ...]] = {
    "click": ("button", "list", "field", "text"),
    "fill": ("field",),
    "select": ("list", "field", "button"),
    "wait": ("button", "list", "field", "text"),
}
MAX_NAMED = 5


@dataclass(eq=False)
class Control:
    """As `describe` in controls.js gives it."""

    kind: ControlKind
    role: str
    names: list[str]
    text: str = ""
    href: str = ""
    is_disabled: bool = False
    is_in_dialog: bool = False
    selector: str = ""
    inside: "Control | None" = field(default=None, repr=False)

    def __str__(self) -> str:
        role = self.kind if self.role in ("", "generic", "none") else self.role
        return f"{role} {self.names[0][:60]!r}" if self.names else role


def matching(controls: Sequence[Control], action: str, target: str) -> list[Control]:
    """Those that fit `target` best. More than one means that it is ambiguous."""
    wanted = _words(target)
    tests: list[Callable[[str], bool]] = [lambda name: name == target]
    if wanted:
        tests = [
            lambda name: _words(name) == wanted,
            # A count may follow, as in "Reviews (12)".
            lambda name: re.sub(r"(?: \d+)+$", "", _words(name)) == wanted,
        ]
    kinds = KINDS[action]
    real: list[ControlKind] = [kind for kind in kinds if kind != "text"]
    order = [
        *product(tests, real),
        *product(tests, kinds[len(real) :]),
        *product([lambda name: _has(name, wanted)], real),
    ]
    for test, kind in order:
        if found := [it for it in controls if it.kind == kind and any(map(test, it.names))]:
            return _narrowed(found, target)
    return [it for it in controls if action == "wait" and _has(it.text, wanted)]


def nearest(controls: Sequence[Control], action: str, target: str) -> str:
    """A clause that names the controls most like `target`."""

    def likeness(control: Control) -> float:
        matchers = (difflib.SequenceMatcher(None, _words(target), _words(n)) for n in control.names)
        return max(matcher.ratio() for matcher in matchers)

    named = [it for it in controls if it.names and it.kind in KINDS[action] and it.kind != "text"]
    best = [*dict.fromkeys(map(str, sorted(named, key=likeness, reverse=True)))][:MAX_NAMED]
    return f"the nearest are {', '.join(best)}" if best else "the page shows none of that kind"


def listed(controls: Sequence[Control]) -> str:
    shown = [f"{control} (css:{control.selector})" for control in controls[:MAX_NAMED]]
    return ", ".join(shown) + (", ..." if len(controls) > MAX_NAMED else "")


def _narrowed(found: list[Control], target: str) -> list[Control]:
    outer = {control.inside for control in found}
    found = [control for control in found if control not in outer]
    preferences: tuple[Callable[[Control], bool], ...] = (
        lambda control: control.is_in_dialog,
        lambda control: not control.is_disabled,
        lambda control: target in control.names,
    )
    for is_preferred in preferences:
        found = [*filter(is_preferred, found)] or found
    leads_to_one_page = found[0].href and all(it.href == found[0].href for it in found)
    return found[:1] if leads_to_one_page else found


def _has(text: str, words: str) -> bool:
    is_spaced = all(unicodedata.east_asian_width(letter) != "W" for letter in words)
    return bool(words) and (f" {words} " if is_spaced else words) in f" {_words(text)} "


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))
