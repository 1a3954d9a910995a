"""Finds the recorded answer to a request, or says which recorded request came nearest."""

from collections import defaultdict
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from yosoi_browser.net.exchange import Exchange, bytes_of_text
from yosoi_browser.net.headers import header_value
from yosoi_browser.net.request import Request
from yosoi_browser.redaction.placeholders import PLACEHOLDER, blanked
from yosoi_browser.redaction.redactor import redact_message
from yosoi_browser.redaction.secrets import certainty_of
from yosoi_browser.redaction.url_keys import PLAIN_KEYS, UrlKeys
from yosoi_browser.replay.matching.request_parts import Parts, RequestSlot, address_of, parts_of
from yosoi_browser.replay.matching.tolerance import RequestContext, Tolerance, tolerance_for
from yosoi_browser.replay.recording import PageRecording

# These may pick between two answers for one URL, but a difference in them is no miss.
HINT_HEADERS = ("accept", "referer", "x-requested-with")
MAX_DIFFERENCES_SHOWN = 3
LONGEST_VALUE_SHOWN = 60


class Difference(NamedTuple):
    slot: RequestSlot
    recorded: str | None
    asked: str | None
    tolerance: Tolerance | None

    def __str__(self) -> str:
        asked, recorded = (_shown(self.slot, value) for value in (self.asked, self.recorded))
        return f"{self.slot} is {asked}, recorded {recorded}"


@dataclass
class RequestComparison:
    differences: list[Difference] = field(default_factory=list)
    hints_missed: int = 0

    @property
    def refused(self) -> list[Difference]:
        return [item for item in self.differences if item.tolerance is None]

    @property
    def doubt(self) -> tuple[int, int]:
        """Of two answers that would both do, the one with less doubt is meant."""
        return sum(
            item.tolerance is not Tolerance.CLOCK for item in self.differences
        ), self.hints_missed

    @property
    def echoes(self) -> list[Difference]:
        return [item for item in self.differences if item.tolerance is Tolerance.ECHOED]


class RecordedAnswer(NamedTuple):
    exchange: Exchange
    echoes: list[Difference]
    is_repeat: bool


class Matcher:
    """Serves one visit to one page. Answers for the same request are given in their turn, and
    the last of them from then on."""

    def __init__(self, recording: PageRecording, page_url: str, keys: UrlKeys = PLAIN_KEYS) -> None:
        self.recording = recording
        self._keys = keys
        self._urls = unquote(f"{recording.url} {keys.of(page_url)}")
        self._served: set[int] = set()
        self._parts: dict[int, Parts] = {}
        self._by_address: defaultdict[str, list[Exchange]] = defaultdict(list)
        for exchange in recording.exchanges:
            self._by_address[lookup_key(exchange.request.url)].append(exchange)
        self._holders = lru_cache(maxsize=1024)(self._find_holders)

    def take(self, request: Request) -> RecordedAnswer | None:
        fitting = [pair for pair in self._compared(request) if not pair[1].refused]
        fitting = [pair for pair in fitting if pair[0].state != "body_missing"]
        if not fitting:
            return None
        least = min(comparison.doubt for _, comparison in fitting)
        fitting = [pair for pair in fitting if pair[1].doubt == least]
        waiting = [pair for pair in fitting if id(pair[0]) not in self._served]
        exact = (pair for pair in waiting if not pair[1].differences)
        exchange, comparison = next(exact, waiting[0]) if waiting else fitting[-1]
        self._served.add(id(exchange))
        return RecordedAnswer(exchange, comparison.echoes, is_repeat=not waiting)

    def knows(self, request: Request) -> bool:
        return lookup_key(request.url, self._keys) in self._by_address

    def explain(self, request: Request) -> str:
        """The nearest recorded request, and how `request` differs from it."""
        if compared := self._compared(request):
            nearest, comparison = min(compared, key=lambda pair: len(pair[1].refused))
            difference = describe(comparison.refused) or "the HAR holds no body for it"
        elif self.recording.exchanges:
            nearest = max(self.recording.exchanges, key=lambda item: _likeness(item, request))
            difference = _address_difference(nearest.request, request)
        else:
            return "the recording is empty"
        return f"nearest is {request_line(nearest.request)} ({difference})"

    def compare(self, exchange: Exchange, recorded: Parts, asked: Parts) -> RequestComparison:
        evidence = RequestContext(
            exchange.started_at,
            self.recording.environment.clock,
            lambda value: value in self._urls or bool(self._holders(value) - {id(exchange)}),
            lambda value: id(exchange) in self._holders(value),
            is_call=any(slot.part == "body" and slot.name == "jsonrpc" for slot in recorded),
            has_other_values=sum(slot.part == "body" for slot in recorded) > 1,
        )
        comparison = RequestComparison()
        for slot in recorded | asked:
            old, new = recorded.get(slot), asked.get(slot)
            if old == new:
                continue
            one_sided = (old is None or new is None) and slot.path != "range"
            if slot.part == "header" and (one_sided or slot.path in HINT_HEADERS):
                comparison.hints_missed += 1
            else:
                tolerance = tolerance_for(slot, old, new, evidence)
                comparison.differences.append(Difference(slot, old, new, tolerance))
        return comparison

    def _compared(self, request: Request) -> list[tuple[Exchange, RequestComparison]]:
        address, asked = address_of(request.url), parts_of(request)
        compared = []
        for exchange in self._by_address.get(lookup_key(request.url, self._keys), ()):
            recorded = exchange.request
            other_secret = PLACEHOLDER.search(address) and address != address_of(recorded.url)
            if recorded.method == request.method and not other_secret:
                if id(exchange) not in self._parts:
                    self._parts[id(exchange)] = parts_of(recorded)
                compared.append(
                    (exchange, self.compare(exchange, self._parts[id(exchange)], asked))
                )
        return compared

    def _find_holders(self, value: str) -> frozenset[int]:
        """The exchanges whose answers hold `value`."""
        data = bytes_of_text(value)
        return frozenset(
            id(exchange)
            for exchange in self.recording.exchanges
            if data in exchange.body
            or value in (header_value(exchange.headers, "location") or "")
            or any(value in str(item.data) for item in exchange.messages if not item.sent)
        )


def lookup_key(url: str, keys: UrlKeys = PLAIN_KEYS) -> str:
    """Equal for all requests that could share an answer. A path is never matched loosely."""
    return keys.of(blanked(address_of(url)))


def request_line(request: Request) -> str:
    return f"{request.method} {redact_message(request.url)}"


def describe(differences: list[Difference]) -> str:
    shown = [str(item) for item in differences[:MAX_DIFFERENCES_SHOWN]]
    rest = len(differences) - len(shown)
    return "; ".join([*shown, f"and {rest} more"] if rest else shown)


def _likeness(exchange: Exchange, request: Request) -> float:
    recorded = exchange.request
    ratio = SequenceMatcher(None, lookup_key(recorded.url), lookup_key(request.url)).ratio()
    return (
        ratio + 0.05 * (recorded.kind == request.kind) + 0.01 * (recorded.method == request.method)
    )


def _address_difference(recorded: Request, asked: Request) -> str:
    old, new = (redact_message(address_of(item.url)).split("/") for item in (recorded, asked))
    if old == new and recorded.method != asked.method:
        return f"method is {asked.method}, recorded {recorded.method}"
    part, span = ("origin", slice(3)) if old[:3] != new[:3] else ("path", slice(3, None))
    lead = "/" * (part == "path")
    return f"{part} is {lead}{'/'.join(new[span])}, recorded {lead}{'/'.join(old[span])}"


def _shown(slot: RequestSlot, value: str | None) -> str:
    if value is None:
        return "absent"
    if certainty_of(slot.name, value):
        return "a secret"
    value = redact_message(value)
    return repr(value if len(value) <= LONGEST_VALUE_SHOWN else value[:LONGEST_VALUE_SHOWN] + "…")
