"""`--ignore`: the changes that the user knows of."""

import re
from collections.abc import Iterable

from yosoi_browser.errors import InputError


class Ignored:
    """In a pattern, `*` stands for anything. Case and quotes do not count."""

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        self._patterns = [*map(_compiled, patterns)]

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def covers_phrase(self, phrase: str) -> bool:
        """Any part of a phrase will do."""
        return any(pattern.search(_plain(phrase)) for pattern in self._patterns)

    def covers_name(self, name: str) -> bool:
        """A field or a path has to be matched whole."""
        return any(pattern.fullmatch(_plain(name)) for pattern in self._patterns)

    def others(self, phrases: Iterable[str]) -> list[str]:
        return [phrase for phrase in phrases if not self.covers_phrase(phrase)]


def _compiled(pattern: str) -> re.Pattern[str]:
    if not isinstance(pattern, str) or not _plain(pattern):
        raise InputError(
            f"--ignore {pattern!r} is no pattern; give words of a change, such as 'call /api/*'"
        )
    return re.compile(".*".join(map(re.escape, re.split(r"\.?\*+", _plain(pattern)))))


def _plain(text: str) -> str:
    return " ".join(re.sub("[\"'“”‘’]", "", text).casefold().split())
