"""What a live page showed, which the first replay of its recording has to show again."""

from dataclasses import dataclass, field

from yosoi_browser.differences.text import TextChange, text_changes
from yosoi_browser.page.text import text_of
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.replay.recording import PageRecording


@dataclass(frozen=True)
class LiveText:
    text: str = field(repr=False)
    secrets: frozenset[str] = field(repr=False)
    placeholders: frozenset[str]

    @classmethod
    def of(cls, page: PageCapture, recording: PageRecording) -> "LiveText":
        secrets = recording.removed_values.union(recording.secrets)
        return cls(_text_of(page), secrets, frozenset(recording.removed))

    def changes_in(self, replayed: PageCapture) -> list[TextChange]:
        return text_changes(self.text, _text_of(replayed), self.secrets, self.placeholders)


def _text_of(page: PageCapture) -> str:
    body = page.source.root.find("body")
    return "" if body is None else text_of(body)
