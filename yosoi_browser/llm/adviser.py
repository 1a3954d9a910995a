"""Discovery by a language model. All that it can return is selectors, and each is verified."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import anyio.from_thread
import pydantic

from yosoi_browser.contract.base import Contract
from yosoi_browser.discovery.asking import remember
from yosoi_browser.discovery.denials import denied
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.errors import InputError, ModelError, cure_for_extra
from yosoi_browser.extraction.examples import agrees
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import Reading, read_entry
from yosoi_browser.extraction.results import Attempt
from yosoi_browser.inspection.outline import Redact
from yosoi_browser.llm.prompt import INSTRUCTIONS, LEVEL_ADVICE, first_prompt
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.selectors.entry import SLOTS, FieldSelectors, SelectorEntry, SelectorType
from yosoi_browser.selectors.memory import NO_MEMORY, Memory

logger = get_logger(__name__)
# Enough to serve a page, but not by itself to declare that a new template fits the contract.
CONFIDENCE = 0.7
SURE = 0.9
"""A built-in answer with this chance is not given up for the model's."""
FAILURES_BEFORE_GIVING_UP = 2
LONGEST_PLAIN_VALUE = 2000


class ModelProposal(pydantic.BaseModel):
    type: SelectorType
    value: str


class ModelAdviser:
    """Called from the pipeline's worker thread. Any failure leaves the built-in findings."""

    def __init__(
        self, contract: type[Contract], model: str, timeout: float, counts: Counter[str]
    ) -> None:
        try:
            from yosoi_browser.llm.client import ModelClient
        except ImportError:
            raise InputError(f"a model needs the llm extra; {cure_for_extra('llm')}") from None
        self._client = ModelClient(model, timeout, counts)
        self._contract, self._failures = contract, 0

    def __call__(
        self,
        pages: Sequence[PageCapture],
        wanted: list[FieldQuery],
        items: Sequence[Item],
        findings: dict[str, Finding],
    ) -> dict[str, Finding]:
        def redact(text: str) -> str:
            for page in pages:
                text = page.redaction.message(text)
            return text

        trials = [_Trial(items, one) for one in wanted]
        if self._failures < FAILURES_BEFORE_GIVING_UP:
            try:
                prompt = first_prompt(self._contract, wanted, items, findings, redact)
                anyio.from_thread.run(self._ask, prompt, trials, redact)
                self._failures = 0
            except ModelError as error:
                self._failures += 1
                logger.warning("the model was of no use: %s. Using built-in discovery.", error)
        advice = {}
        for trial in trials:
            built_in = findings[trial.name]
            findings[trial.name] = replace(built_in, attempts=(*trial.attempts, *built_in.attempts))
            if finding := trial.finding(findings[trial.name]):
                advice[trial.name] = finding
        return advice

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

    def __init__(self, items: Sequence[Item], wanted: FieldQuery) -> None:
        self.name = wanted.field.name
        self.verified: list[SelectorEntry] = []
        self.attempts: list[Attempt] = []
        self._items, self._wanted = items, wanted
        self._is_denied = False
        """Whether its first answer was that the field is not on the page."""

    def consider(self, proposals: list[dict[str, Any]]) -> list[str]:
        """Verify them, and give the lines to feed back if none holds."""
        self._is_denied = not (proposals or self.attempts)
        entries = sorted((SelectorEntry(**p) for p in proposals), key=lambda entry: entry.level)
        for entry in entries:
            failure = self._failure(entry)
            self.attempts.append(Attempt(selector=entry, failure=failure))
            if failure is None:
                self.verified.append(entry)
        latest = self.attempts[len(self.attempts) - len(entries) :]
        return [] if self.verified else [f"- {self.name}: {attempt}" for attempt in latest]

    def finding(self, built_in: Finding) -> Finding | None:
        """None where the built-in one stands."""
        if self._is_denied and not self.verified:
            return self._denial(built_in)
        if not self.verified:
            return None
        entry, rival = self.verified[0], built_in.primary
        confidence, reason = CONFIDENCE, "proposed by the model, and verified on the page"
        if rival and self._values(rival) == self._values(entry):
            confidence = max(confidence, built_in.confidence)
        elif rival and built_in.confidence >= SURE:
            logger.warning(
                "%s: %s is surer than the model's %s, and stays", self.name, rival, entry
            )
            return None
        elif rival:
            reason += f"; built-in discovery chose {rival}, which gives another value"
            logger.warning("%s: %s is %s", self.name, entry, reason)
        return replace(
            Finding(FieldSelectors.of(*self.verified), confidence, reason, self._memory(entry)),
            attempts=built_in.attempts,
            candidates=built_in.candidates,
        )

    def _denial(self, built_in: Finding) -> Finding | None:
        """A record is not given up on the model's word where the ranker is sure."""
        field, rival = self._wanted.field, built_in.primary
        is_needed = not field.may_be_absent and built_in.confidence >= SURE
        if rival is None or is_needed or field.is_root or self._wanted.is_taught:
            return None
        logger.warning("%s: the model says that it is absent, so %s is not used", self.name, rival)
        return denied(built_in, self._items)

    def _memory(self, entry: SelectorEntry) -> Memory:
        """As of an example, so that a later run heals the selector only when it fails."""
        if self._wanted.field.is_root:
            return NO_MEMORY
        read = zip(self._items, self._readings(entry), strict=True)
        item, reading = next(pair for pair in read if pair[1].failure is None)
        return remember(item, self._wanted.field, reading)

    def _failure(self, entry: SelectorEntry) -> str | None:
        field, example = self._wanted.field, self._wanted.example
        readings = self._readings(entry)
        found = [reading for reading in readings if reading.failure is None]
        if not found:
            return readings[0].failure
        values = [reading.value for reading in found]
        matches = [match for reading in found for match in reading.matches]
        documents = {item.document for item in self._items}
        if entry.type == "xpath" and any(
            match.element is None and not any(match.text in page.html for page in documents)
            for match in matches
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
        first = self._items[0].document
        own = [
            one.value
            for item, one in zip(self._items, readings, strict=True)
            if item.document is first and not one.failure
        ]
        if example is not None and not agrees(first, field, own, example):
            return "does not give the example"
        if self.verified and values != self._values(self.verified[0]):
            return "gives another value than the first selector"
        return None

    def _readings(self, entry: SelectorEntry) -> list[Reading]:
        field = self._wanted.field
        return [read_entry(item.document, field, entry, item.row) for item in self._items]

    def _values(self, entry: SelectorEntry) -> list[Any]:
        return [reading.value for reading in self._readings(entry) if reading.failure is None]
