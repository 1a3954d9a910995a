"""Discovery by a language model. All that it can return is selectors, and each is verified."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import anyio.from_thread
import pydantic

from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.errors import InputError, ModelError, cure_for_extra
from yosoi_browser.extraction.examples import agrees
from yosoi_browser.extraction.reading import Reading, read_entry
from yosoi_browser.extraction.results import Attempt
from yosoi_browser.llm.prompt import INSTRUCTIONS, LEVEL_ADVICE, Redact, first_prompt
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.selectors.entry import SLOTS, FieldSelectors, SelectorEntry, SelectorType

logger = get_logger(__name__)
# Enough to serve a page, but not by itself to declare that a new template fits the contract.
CONFIDENCE = 0.7
FAILURES_BEFORE_GIVING_UP = 2
LONGEST_PLAIN_VALUE = 2000


class ModelProposal(pydantic.BaseModel):
    type: SelectorType
    value: str


class ModelAdviser:
    """Called from the pipeline's worker thread. Any failure leaves the built-in findings."""

    def __init__(self, model: str, timeout: float, counts: Counter[str]) -> None:
        try:
            from yosoi_browser.llm.client import ModelClient
        except ImportError:
            raise InputError(f"a model needs the llm extra; {cure_for_extra('llm')}") from None
        self._client = ModelClient(model, timeout, counts)
        self._failures = 0

    def __call__(
        self,
        page: PageCapture,
        wanted: list[FieldQuery],
        rows: list[Element] | None,
        findings: dict[str, Finding],
    ) -> dict[str, Finding]:
        trials, redact = [_Trial(page.source, one, rows) for one in wanted], page.redaction.message
        if self._failures < FAILURES_BEFORE_GIVING_UP:
            try:
                anyio.from_thread.run(
                    self._ask,
                    first_prompt(page.source, wanted, rows, findings, redact),
                    trials,
                    redact,
                )
                self._failures = 0
            except ModelError as error:
                self._failures += 1
                logger.warning("the model was of no use: %s. Using built-in discovery.", error)
        for trial in trials:
            built_in = findings[trial.name]
            findings[trial.name] = replace(built_in, attempts=(*trial.attempts, *built_in.attempts))
        return {t.name: t.finding(findings[t.name]) for t in trials if t.verified}

    async def _ask(self, prompt: str, trials: list["_Trial"], redact: Redact) -> None:
        """One round for each level, for as long as some field's selectors all fail."""
        async with self._client.conversation(INSTRUCTIONS) as ask:
            for advice in (*LEVEL_ADVICE[1:], None):
                reply = (await ask(prompt, _schema(trials))).model_dump(by_alias=True)
                feedback = [line for t in trials for line in t.consider(reply[t.name])]
                trials = [t for t in trials if reply[t.name] and not t.verified]
                if not trials or advice is None:
                    return
                prompt = redact("\n".join(["These failed:", *feedback, advice]))


def _schema(trials: Sequence["_Trial"]) -> type[pydantic.BaseModel]:
    fields: dict[str, Any] = {
        f"field_{index}": (
            list[ModelProposal],
            pydantic.Field(alias=trial.name, max_length=len(SLOTS)),
        )
        for index, trial in enumerate(trials)
    }
    return pydantic.create_model("Selectors", **fields)


class _Trial:
    """The model's selectors for one field, as they are tried on the page."""

    def __init__(self, document: Document, wanted: FieldQuery, rows: list[Element] | None) -> None:
        self.name = wanted.field.name
        self.verified: list[SelectorEntry] = []
        self.attempts: list[Attempt] = []
        self._document, self._wanted, self._rows = document, wanted, rows

    def consider(self, proposals: list[dict[str, Any]]) -> list[str]:
        """Verify them, and give the lines to feed back if none holds."""
        entries = sorted((SelectorEntry(**p) for p in proposals), key=lambda entry: entry.level)
        for entry in entries:
            failure = self._failure(entry)
            self.attempts.append(Attempt(selector=entry, failure=failure))
            if failure is None:
                self.verified.append(entry)
        latest = self.attempts[len(self.attempts) - len(entries) :]
        return [] if self.verified else [f"- {self.name}: {attempt}" for attempt in latest]

    def finding(self, built_in: Finding) -> Finding:
        selectors = FieldSelectors.of(*self.verified)
        rival = built_in.selectors and built_in.selectors.primary
        confidence, reason = CONFIDENCE, "proposed by the model, and verified on the page"
        if rival and self._values(rival) == self._values(self.verified[0]):
            confidence = max(confidence, built_in.confidence)
        elif rival:
            reason += f"; built-in discovery chose {rival}, which gives another value"
            logger.warning("%s: %s is %s", self.name, self.verified[0], reason)
        return Finding(
            selectors,
            confidence,
            reason,
            attempts=built_in.attempts,
            candidates=built_in.candidates,
        )

    def _failure(self, entry: SelectorEntry) -> str | None:
        field, example = self._wanted.field, self._wanted.example
        readings = self._readings(entry)
        found = [reading for reading in readings if reading.failure is None]
        if not found:
            return readings[0].failure
        values = [reading.value for reading in found]
        matches = [match for reading in found for match in reading.matches]
        if entry.type == "xpath" and any(
            m.element is None and m.text not in self._document.html for m in matches
        ):
            return "gives text that is not on the page"
        if not field.is_root and any(len(m.text) > 3 and m.text in entry.value for m in matches):
            return "holds this page's value, so it would fail on the next page"
        if any(
            m.is_element and m.element is not None and m.element.tag in ("html", "body")
            for m in matches
        ):
            return "selects the whole page"
        short = field.yosoi_type not in ("body_text", "root")
        if short and max(len(match.text) for match in matches) > LONGEST_PLAIN_VALUE:
            return "selects far more text than one value"
        if example is not None and not agrees(self._document, field, values, example):
            return "does not give the example"
        if self.verified and values != self._values(self.verified[0]):
            return "gives another value than the first selector"
        return None

    def _readings(self, entry: SelectorEntry) -> list[Reading]:
        scopes: Sequence[Element | None] = self._rows or [None]
        return [read_entry(self._document, self._wanted.field, entry, scope) for scope in scopes]

    def _values(self, entry: SelectorEntry) -> list[Any]:
        return [reading.value for reading in self._readings(entry) if reading.failure is None]
