"""Reads a page with a session's own contract and selectors, and learns nothing."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from yosoi_browser.contract.base import Contract, ContractSpec
from yosoi_browser.contract.constraints import Constraints
from yosoi_browser.differences.inventory import Inventory
from yosoi_browser.errors import InputError, StoredFileError
from yosoi_browser.extraction.results import Extraction, values_of
from yosoi_browser.fingerprint import PageFingerprint
from yosoi_browser.net.request import Request
from yosoi_browser.page.health.page_health import PageHealth
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.serving.cached import CachedSelectors
from yosoi_browser.redaction.redactor import map_texts, without_secrets
from yosoi_browser.regression.first_release import (
    without_stand_in_outcome,
)
from yosoi_browser.replay.files.har_files import validated
from yosoi_browser.replay.files.session import EXPECTED, MANIFEST, Expected, SessionFolder
from yosoi_browser.replay.recording import PageRecording
from yosoi_browser.selectors.selector_set import SelectorSet

# The audit trail changes with every run, and says nothing about what the page should give.
STORED_OF_A_SNAPSHOT = {"primary", "fallback", "tertiary", "source"}
STORED_OF_A_SET = {"id", "routes", "evidence"}


@dataclass(frozen=True)
class PageReading:
    """What a page gives, in the stored form and with the reasons."""

    values: Expected
    extraction: Extraction
    price_fields: tuple[str, ...] = ()
    found_again: Extraction | None = None
    """What it gives with its broken fields discovered anew."""

    @property
    def records(self) -> list[dict[str, Any]]:
        """Also those that were dropped for a field that has only moved."""
        if self.found_again and len(self.found_again.records) > len(self.values.records):
            return [values_of(record) for record in self.found_again.records]
        return self.values.records

    def with_found_again(self, found: Extraction, recording: PageRecording) -> "PageReading":
        records = map_texts(found.records, partial(without_secrets, secrets=recording.secrets))
        return replace(self, found_again=found.with_records(records, records))


class ExpectationReader:
    def __init__(
        self,
        contract: type[Contract] | None,
        selector_set: SelectorSet | None,
        *,
        appearance: bool = True,
        first_rules: bool = False,
        own_contract: dict[str, Any] | None = None,
        constraints: Constraints | None = None,
    ) -> None:
        """`own_contract` is the stored form of `contract`, if that is not the session's."""
        self.contract = contract
        self._own_contract, self._constraints = own_contract, constraints or {}
        self.appearance, self.first_rules = appearance, first_rules
        self._selectors = None
        if contract and selector_set:
            # A contract rebuilt from its stored form may not have its original's fingerprint.
            owners = (contract.to_spec().fingerprint,)
            self._selectors = CachedSelectors(contract, [selector_set.changed(fingerprints=owners)])

    def ready(self, page: PageCapture) -> bool:
        return self._selectors is None or self._selectors.ready(self._as_read(page))

    def _as_read(self, page: PageCapture) -> PageCapture:
        return page if self.appearance else page.without_appearance()

    def read(self, page: PageCapture, request: Request, recorded_at: datetime) -> PageReading:
        inventory, fingerprint = Inventory.of(page).to_json(), page.fingerprint
        if self.first_rules:
            fingerprint = fingerprint.by_first_rules(page.source)
            page = without_stand_in_outcome(page)
        page = self._as_read(page)
        values = Expected(
            url=request.url,
            request=request.to_json(),
            contract=self._own_contract,
            constraints=self._constraints,
            recorded_at=recorded_at,
            final_url=page.final_url,
            status=page.status,
            outcome=page.outcome,
            appearance=self.appearance,
            fingerprint=fingerprint.to_json(),
            inventory=inventory,
        )
        if self._selectors is None:
            return PageReading(values, Extraction())
        extraction = self._selectors.verify(page)
        used = self._selectors.choice(page).verification.selector_set
        fields = {
            "records": [
                {name: value for name, value in record.items() if name not in ("_url", "_template")}
                for record in extraction.records
            ],
            "verdicts": {name: result.verdict.value for name, result in extraction.fields.items()},
            "fallbacks": [
                name
                for name, result in extraction.fields.items()
                if result.slot not in (None, "primary")
            ],
            "selectors": {
                name: snapshot.model_dump(mode="json", include=STORED_OF_A_SNAPSHOT)
                for name, snapshot in used.snapshots.items()
                if name in extraction.fields
            },
            "selector_set": used.model_dump(mode="json", include=STORED_OF_A_SET),
        }
        specs = self._selectors.contract.field_specs()
        prices = tuple(field.name for field in specs if field.yosoi_type == "price")
        return PageReading(values.model_copy(update=fields), extraction, prices)

    def read_recorded(self, page: PageCapture, recording: PageRecording) -> PageReading:
        """The reading of a live page, with the placeholders that a replay of it will show."""
        moment = datetime.fromtimestamp(recording.environment.clock, UTC)
        reading = self.read(page, recording.request, moment)
        redact = partial(without_secrets, secrets=recording.secrets)
        values = reading.values.model_dump(mode="json")
        stored = map_texts(values | {"inventory": Inventory.of(page, redact).to_json()}, redact)
        return replace(reading, values=Expected.model_validate(stored))


def stored_contract(folder: SessionFolder) -> type[Contract] | None:
    return _contract_of(folder.manifest().contract, folder.path / MANIFEST)


def _contract_of(stored: dict[str, Any] | None, path: Path) -> type[Contract] | None:
    if stored is None:
        return None
    try:
        return validated(ContractSpec, stored, path, "a session with a contract").to_contract()
    except StoredFileError:
        raise
    except InputError as error:
        raise StoredFileError(f"{path}: {error}") from None


def stored_page(
    folder: SessionFolder, name: str, contract: type[Contract] | None
) -> tuple[Expected, ExpectationReader]:
    expected, path = folder.expected(name), folder.path / (name + EXPECTED)
    validated(PageFingerprint, expected.fingerprint, path, "a page with a fingerprint")
    validated(SelectorSet, _stored_set(expected), path, "a page with selectors")
    validated(PageHealth, expected.health or {}, path, "a page with its health")
    _contract_of(expected.contract, path)
    return expected, reader_for(expected, contract)


def reader_for(expected: Expected, contract: type[Contract] | None) -> ExpectationReader:
    own = expected.contract
    if not (expected.verdicts or expected.selector_set):  # it was recorded without fields
        contract = None
    return ExpectationReader(
        ContractSpec.model_validate(own).to_contract() if own else contract,
        SelectorSet.model_validate(_stored_set(expected)),
        appearance=expected.appearance,
        first_rules=expected.inventory is None,
        own_contract=own,
        constraints=expected.constraints,
    )


def _stored_set(expected: Expected) -> dict[str, object]:
    return expected.selector_set | {"snapshots": expected.selectors}
