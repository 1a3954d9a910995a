"""Where the text of a replayed page parts from that of the live one."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher
from typing import NamedTuple

from yosoi_browser.redaction.placeholders import REDACTED
from yosoi_browser.redaction.places import JWT
from yosoi_browser.redaction.redactor import without_secrets

TOKEN = re.compile(r"\s*(?:[^\W_]+|\S)")
WORD = re.compile(r"[^\W_]+")
TOKENS_AROUND = 5
LONGEST_TICKING_VALUE = 30


class TextChange(NamedTuple):
    position: int
    """In the live text."""
    live: str
    replayed: str
    before: str
    after: str

    def is_also_in(self, others: "Collection[TextChange]") -> bool:
        """A short value that comes out anew in every replay is a clock's, and not a fault."""
        is_short = max(len(self.live), len(self.replayed)) <= LONGEST_TICKING_VALUE
        length = 3 if is_short else 1
        return any(self[:length] == other[:length] for other in others)


def text_changes(
    live: str, replayed: str, secrets: Collection[str], placeholders: Collection[str]
) -> list[TextChange]:
    """`secrets` are the values that the recording has lost, and `placeholders` what it has now."""
    marks = dict.fromkeys((it for it in (*secrets, *placeholders) if len(it) > 2), f" {REDACTED} ")
    ours, theirs = (
        TOKEN.findall(without_secrets(JWT.sub(f" {REDACTED} ", text), marks))
        for text in (live, replayed)
    )
    words = [[token.strip() for token in tokens] for tokens in (ours, theirs)]
    if words[0] == words[1]:
        return []
    changes = []
    for _, start, end, left, right in SequenceMatcher(None, words[0], words[1]).get_opcodes():
        was, now = "".join(ours[start:end]), "".join(theirs[left:right])
        if "".join(was.split()) != "".join(now.split()) and not _is_part_of_a_secret(was, secrets):
            before = "".join(ours[max(0, start - TOKENS_AROUND) : start])
            changes.append(
                TextChange(start, was, now, before, "".join(ours[end : end + TOKENS_AROUND]))
            )
    return changes


def _is_part_of_a_secret(text: str, secrets: Collection[str]) -> bool:
    """As the last four characters of a key are, which a page may show."""
    words = WORD.findall(text)
    return len("".join(words)) > 2 and any(all(word in it for word in words) for it in secrets)
