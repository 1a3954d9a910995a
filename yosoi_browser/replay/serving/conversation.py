"""The server's side of a recorded WebSocket."""

from dataclasses import replace
from itertools import takewhile

from yosoi_browser.net.exchange import Exchange, SocketMessage, bytes_of_text, text_of_bytes
from yosoi_browser.net.request import Request
from yosoi_browser.replay.matching.matcher import (
    Difference,
    RequestComparison,
    describe,
    request_line,
)
from yosoi_browser.replay.matching.request_parts import Parts, parts_of_message
from yosoi_browser.replay.serving.playback import Miss, Playback, with_echoes


class Conversation:
    """A server's message is released once the page has said all that it had said before it."""

    def __init__(self, playback: Playback, exchange: Exchange) -> None:
        self._playback = playback
        self._exchange = exchange
        self._next = 0
        self._heard: set[int] = set()
        self._echoes: list[Difference] = []
        messages = enumerate(exchange.messages)
        self._said = {index: _parts(message.data) for index, message in messages if message.sent}

    @classmethod
    def at(cls, playback: Playback, url: str) -> "Conversation | None":
        match = playback.answer(Request(url, kind="websocket"))
        return cls(playback, match.exchange) if match and match.exchange.state != "failed" else None

    def released(self) -> list[SocketMessage]:
        messages, start = self._exchange.messages, self._next
        while self._next < len(messages) and (
            not messages[self._next].sent or self._next in self._heard
        ):
            self._next += 1
        return [self._echoed(item) for item in messages[start : self._next] if not item.sent]

    def hear(self, data: str | bytes) -> list[SocketMessage]:
        """What the server says next. A question beyond the recorded count gets the last reply."""
        asked, matcher = _parts(data), self._playback.matcher
        compared = {
            index: matcher.compare(self._exchange, recorded, asked)
            for index, recorded in self._said.items()
        }
        fitting = [index for index, comparison in compared.items() if not comparison.refused]
        if not fitting:
            self._miss(list(compared.values()))
            return []
        waiting = [index for index in fitting if index not in self._heard]
        index = min(waiting, key=lambda i: compared[i].doubt) if waiting else fitting[-1]
        self._echoes = compared[index].echoes + self._echoes
        if waiting:
            self._heard.add(index)
            return self.released()
        replies = takewhile(lambda item: not item.sent, self._exchange.messages[index + 1 :])
        return [self._echoed(item) for item in replies]

    def _echoed(self, message: SocketMessage) -> SocketMessage:
        if isinstance(message.data, bytes):
            return message
        return replace(
            message, data=text_of_bytes(with_echoes(bytes_of_text(message.data), self._echoes))
        )

    def _miss(self, comparisons: list[RequestComparison]) -> None:
        nearest = min((item.refused for item in comparisons), key=len, default=None)
        explanation = f"in the nearest, {describe(nearest)}" if nearest else "none was sent on it"
        where = request_line(self._exchange.request).removeprefix("GET ")
        self._playback.missed(Miss(f"a message to {where}", explanation, "websocket"))


def _parts(data: str | bytes) -> Parts:
    return parts_of_message(data if isinstance(data, str) else text_of_bytes(data))
