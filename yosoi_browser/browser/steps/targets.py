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
    "click-all": ("button", "text"),
    "hover": ("button", "list", "field", "text"),
    "fill": ("field",),
    "select": ("list", "field", "button"),
    "wait": ("button", "list", "field", "text"),
}
MAX_NAMED = 5
# Punctuation is passed over, but for the signs that make another name: 10.5, -5, <10, C++, A-, $5.
WORD = re.compile(
    r"(?:(?<!\w)-(?=\d))?[^\W_]+(?:(?<=\d)[.,]\d+)*(?:[+#-]+(?!\w))?|[<>≤≥](?=\W{0,2}\d)|[%$€£¥]"
)
FIGURE_IN_BRACKETS = re.compile(r"\s*[(\[][\W\d]{1,20}[kKM]?[)\]]$")
FIGURE_APART = re.compile(r"(?<=\D)\s+\d[\d,]*$")


@dataclass(eq=False)
class Control:
    """As `describe` in controls.js gives it."""

    kind: ControlKind
    role: str
    names: list[str]
    text: str = ""
    lines: list[str] = field(default_factory=list)
    """Of a control that has several, as a card has."""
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
    kinds = KINDS[action]
    real: list[ControlKind] = [kind for kind in kinds if kind != "text"]
    # A part of a label can name a field. A part of a button's name may be its opposite.
    by_part = [kind for kind in real if action not in ("click", "hover") or kind != "button"]

    def is_named(control: Control) -> bool:
        return any(_is_same(name, target) for name in control.names)

    def is_named_before_a_count(control: Control) -> bool:
        return any(_is_same(_without_a_count(name), target) for name in control.names)

    def has_the_line(control: Control) -> bool:
        return any(_is_same(line, target) for line in control.lines)

    def has_the_words(control: Control) -> bool:
        return any(_has(name, wanted) for name in control.names)

    order = [
        *product([is_named, is_named_before_a_count], real),
        *product([is_named, is_named_before_a_count], kinds[len(real) :]),
        *product([has_the_line], real),
        *product([has_the_words], by_part),
    ]
    for test, kind in order:
        if found := [control for control in controls if control.kind == kind and test(control)]:
            return _narrowed(found, target)
    return [it for it in controls if action == "wait" and _has(it.text, wanted)]


def all_matching(controls: Sequence[Control], target: str) -> list[Control]:
    """Every button that `target` names; or if there is none, every such text."""

    def is_named(control: Control) -> bool:
        names = [*control.names, *map(_without_a_count, control.names)]
        return any(_is_same(name, target) for name in names)

    for kind in KINDS["click-all"]:
        if found := [control for control in controls if control.kind == kind and is_named(control)]:
            return _innermost(found)
    return []


def options_named(options: Sequence[tuple[str, str]], wanted: str) -> list[int]:
    """The places of the options that `wanted` names. Each is a label and a value."""
    tests: tuple[Callable[[str, str], bool], ...] = (
        lambda label, _: label == wanted,
        lambda label, _: _is_same(label, wanted),
        lambda label, _: _is_same(FIGURE_IN_BRACKETS.sub("", label), wanted),
        lambda label, value: value == wanted and not _shows_another_number(label, value),
    )
    for test in tests:
        if found := [place for place, option in enumerate(options) if test(*option)]:
            return found
    return []


def _shows_another_number(label: str, value: str) -> bool:
    """The option with the id 10 may well be size 10.5."""
    numbers = re.findall(r"\d+(?:[.,]\d+)*", label)
    return value.replace(".", "").isdecimal() and bool(numbers) and value not in numbers


def _without_a_count(name: str) -> str:
    return FIGURE_APART.sub("", FIGURE_IN_BRACKETS.sub("", name))


def _is_same(name: str, target: str) -> bool:
    return _words(name) == _words(target) if _words(target) else name == target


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


def _innermost(found: list[Control]) -> list[Control]:
    outer = {control.inside for control in found}
    return [control for control in found if control not in outer]


def _narrowed(found: list[Control], target: str) -> list[Control]:
    found = _innermost(found)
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
    plain = unicodedata.normalize("NFKC", text).casefold().replace("\N{MINUS SIGN}", "-")
    return " ".join(WORD.findall(plain))
