"""What is done to a page once it has loaded, as plain data."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

from yosoi_browser.errors import InputError

Action: TypeAlias = Literal[
    "click",
    "click-all",
    "hover",
    "fill",
    "select",
    "press",
    "wait",
    "goto",
    "scroll",
    "next",
    "open",
    "unfold",
]

FORMS = {
    "click": "click TARGET",
    "click-all": "click-all TARGET",
    "hover": "hover TARGET",
    "fill": "fill TARGET=VALUE",
    "select": "select TARGET=VALUE",
    "press": "press KEY",
    "wait": "wait TARGET",
    "goto": "goto URL",
}
CSS, ENV = "css:", "env:"
# The `=` of `[name=q]` and of a quoted label is part of the target.
TARGET_AND_VALUE = re.compile(
    r"""((?:"[^"]*"|'[^']*'|\[[^\]]*\])?(?:\[[^\]]*\]|[^=])*?)=(.*)""", re.DOTALL
)
QUOTED = re.compile(r"""(?:"([^"]*)"|'([^']*)'|“([^”]*)”)""")


class Step(NamedTuple):
    """Something done to a page that has loaded. The page settles again afterwards."""

    action: Action
    target: str = ""
    value: str = ""

    @classmethod
    def parse(cls, text: str) -> "Step":
        """From the form that `--step` takes."""
        word, rest = [*text.split(None, 1), "", ""][:2]
        action = word.lower().replace("_", "-")
        if action in ("fill", "select"):
            parts = TARGET_AND_VALUE.fullmatch(rest)
            if parts is None:
                raise InputError(f"a {action} step has no '='; write it like '{FORMS[action]}'")
            return _step(action, _unquoted(parts[1]), _unquoted(parts[2]))
        if action not in FORMS:
            raise InputError(f"{word!r} is no step; write one of: {', '.join(FORMS.values())}")
        return _step(action, _unquoted(rest))

    @property
    def variable(self) -> str | None:
        """The environment variable that holds the value, if it is a secret."""
        return self.value.removeprefix(ENV) if self.value.startswith(ENV) else None

    def to_json(self) -> dict[str, str]:
        return {name: text for name, text in self._asdict().items() if text}

    def __str__(self) -> str:
        """Without the value, which may be a secret."""
        return f"{self.action} {self.target}".rstrip()


def click(target: str) -> Step:
    """Click the control that reads `target`, or that `css:SELECTOR` finds."""
    return _step("click", target)


def click_all(target: str) -> Step:
    """Click each control that reads `target` once, also those that the clicks bring."""
    return _step("click-all", target)


def hover(target: str) -> Step:
    """Rest the mouse on the control that reads `target`, as to open a menu."""
    return _step("hover", target)


def fill(target: str, value: str) -> Step:
    """Type into a field. The value `env:NAME` is read from the environment, and is a secret."""
    return _step("fill", target, value)


def select(target: str, value: str) -> Step:
    """Choose the option that reads `value` in a list."""
    return _step("select", target, value)


def press(key: str) -> Step:
    """Press a key, such as `Enter` or `Control+k`."""
    return _step("press", key)


def wait(target: str) -> Step:
    """Wait until a control or a text that reads `target` is shown."""
    return _step("wait", target)


def goto(url: str) -> Step:
    """Go to a URL, which may be relative to the page."""
    return _step("goto", url)


def steps_of(given: Step | str | Iterable[Step | str]) -> tuple[Step, ...]:
    """From steps, or from their texts."""
    is_one = isinstance(given, Step | str) or not isinstance(given, Iterable)
    steps: list[object] = [given] if is_one else [*given]
    parsed = [Step.parse(step) if isinstance(step, str) else step for step in steps]
    checked = tuple(step for step in parsed if isinstance(step, Step))
    if len(checked) < len(parsed):
        raise InputError("a step is neither text nor a Step; write steps=[ys.click('Reviews')]")
    return checked


def _step(action: str, target: str, value: str = "") -> Step:
    if not isinstance(target, str) or not target.strip().removeprefix(CSS):
        raise InputError(f"a {action} step lacks its target; write it like '{FORMS[action]}'")
    if not isinstance(value, str | int | float) or value == ENV:
        raise InputError(f"the value of '{action} {target}' must be text, or env:NAME")
    return Step(action, target.strip(), str(value))  # type: ignore[arg-type]


def _unquoted(text: str) -> str:
    quoted = QUOTED.fullmatch(text.strip())
    return "".join(quoted.groups("")) if quoted else text.strip()
