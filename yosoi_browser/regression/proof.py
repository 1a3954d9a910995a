"""What a live page showed, which the first replay of its recording has to show again."""

import re
from dataclasses import dataclass, field, replace

from yosoi_browser.differences.text import TextChange, text_changes
from yosoi_browser.page.elements.text import text_of
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.replay.recording import PageRecording

DURATION = re.compile(r"\b\d+(?:\.\d+)? ?ms\b|\b0\.\d+ ?s(?:ec(?:ond)?s?)?\b")
AGE = re.compile(r"\b(?:(?:\d+|an?|a few) \w+ ago|(?:just )?now|today|yesterday|last \w+)\b", re.I)


@dataclass(frozen=True)
class LiveText:
    text: str = field(repr=False)
    secrets: frozenset[str] = field(repr=False)
    placeholders: frozenset[str]
    is_of_another_load: bool = False
    """Then a page may differ in how long it says that it took, and how long ago things were."""

    @classmethod
    def of(cls, page: PageCapture, recording: PageRecording) -> "LiveText":
        secrets = recording.removed_values.union(recording.secrets)
        return cls(_text_of(page), secrets, frozenset(recording.removed))

    def for_a_stored_page(self) -> "LiveText":
        return replace(self, is_of_another_load=True)

    def changes_in(self, replayed: PageCapture) -> list[TextChange]:
        texts = [self.text, _text_of(replayed)]
        live, shown = (
            AGE.sub("", DURATION.sub("", it)) if self.is_of_another_load else it for it in texts
        )
        return text_changes(live, shown, self.secrets, self.placeholders)


def _text_of(page: PageCapture) -> str:
    body = page.source.root.find("body")
    return "" if body is None else text_of(body)
