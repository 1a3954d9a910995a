"""Long results, handed out a part at a time."""

import secrets

from yosoi_browser.errors import InputError

PART_CHARACTERS = 20_000
MAX_KEPT_CHARACTERS = 20_000_000


class Pager:
    """Keeps the latest results, so that reading on loads no page again."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def first(self, text: str) -> list[str]:
        if len(text) <= PART_CHARACTERS:
            return [text]
        while self._texts and sum(map(len, self._texts.values())) + len(text) > MAX_KEPT_CHARACTERS:
            del self._texts[next(iter(self._texts))]
        name = secrets.token_hex(4)
        self._texts[name] = text
        return self.part(f"{name}:0")

    def part(self, cursor: str) -> list[str]:
        """The text up to the end of a line, and a note with the next cursor if there is more."""
        name, _, offset = cursor.strip().partition(":")
        text = self._texts.get(name, "")
        if not (offset.isdecimal() and len(offset) < 12 and int(offset) < len(text)):
            raise InputError("this cursor is unknown or has expired; call the first tool again")
        start = int(offset)
        end = start + PART_CHARACTERS
        if end >= len(text):
            return [text[start:]]
        end = text.rfind("\n", start + 1, end) + 1 or end
        note = f'{len(text) - end} characters are left. Call read_more with cursor "{name}:{end}".'
        return [text[start:end], note]
