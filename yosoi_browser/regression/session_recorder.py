"""Writes pages into a session folder, for `record` and for `crawl --record`."""

import dataclasses
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import anyio

from yosoi_browser.browser.state import leads_into_an_account
from yosoi_browser.contract.base import ContractSpec
from yosoi_browser.contract.constraints import constraints_of
from yosoi_browser.differences.health import faults_of
from yosoi_browser.errors import InputError, StoredFileError
from yosoi_browser.net.request import Request
from yosoi_browser.page.health.page_health import PageHealth
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.pipeline import Pipeline
from yosoi_browser.redaction.redactor import compile_patterns
from yosoi_browser.redaction.url_keys import UrlKeys
from yosoi_browser.regression.check import REPEATED_OPTIONS
from yosoi_browser.regression.reading import ExpectationReader, PageReading
from yosoi_browser.regression.rerecording import StoredPage, has_less, smallest_update
from yosoi_browser.replay.files.har_files import validated
from yosoi_browser.replay.files.session import (
    MANIFEST,
    Expected,
    Manifest,
    SessionFolder,
    page_name,
)
from yosoi_browser.replay.recording import PageRecording

MAX_KINDS_LISTED = 12


class SessionRecorder:
    """Adds to the folder's session, or starts one. A page that is there already is replaced.

    The manifest has the session's first contract, and a page that is read by another has its own.
    """

    def __init__(
        self,
        folder: Path | str,
        pipeline: Pipeline,
        secret_patterns: Sequence[str] = (),
        of_details: Pipeline | None = None,
    ) -> None:
        """`of_details` reads the pages that a list's rows link to."""
        self.folder = SessionFolder(folder)
        self.names: list[str] = []
        self._kept: list[str] = []
        self._with_other_fields: list[str] = []
        self._faults: Counter[str] = Counter()
        self._pipeline, self._of_details = pipeline, of_details
        self._removed: Counter[str] = Counter()
        self._writing = anyio.Lock()
        if pipeline.config.replay:
            raise InputError("a replay cannot be recorded; leave out --replay")
        compile_patterns(secret_patterns, "secret")
        spec = pipeline.contract.to_spec() if pipeline.contract else None
        self._is_first_contract = True
        options = pipeline.config.browser
        storable = [pattern for pattern in secret_patterns if not _spells_a_secret(pattern)]
        self._manifest = Manifest(
            contract=spec.model_dump(mode="json", exclude_defaults=True) if spec else None,
            browser={name: value for name in REPEATED_OPTIONS if (value := getattr(options, name))},
            login=options.login.to_json(pipeline.redactor) if options.login else None,
            is_signed_in=leads_into_an_account(options),
            scrub_patterns=tuple(storable),
            withheld_patterns=len(secret_patterns) - len(storable),
            keep_patterns=tuple(options.keep),
        )
        self._check_folder(spec)

    def _check_folder(self, spec: ContractSpec | None) -> None:
        path = self.folder.path
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file; give a folder for the session")
        if not self.folder.exists or not self.folder.names():
            if self.folder.exists:
                self.folder.manifest()  # another tool's file of that name must not be replaced
            return
        old, new = self.folder.manifest(), self._manifest
        old_spec = old.contract and validated(
            ContractSpec, old.contract, path / MANIFEST, "a session"
        )
        fingerprints = [each.fingerprint if each else None for each in (old_spec, spec)]
        self._is_first_contract = fingerprints[0] == fingerprints[1]
        if old.browser != new.browser:
            raise InputError(
                f"{path} was recorded with other browser options ({old.browser or 'none'});"
                " give the same, or record into a new folder"
            )
        keep = tuple(dict.fromkeys((*old.keep_patterns, *new.keep_patterns)))
        self._manifest = new.model_copy(
            update={
                "keep_patterns": keep,
                "login": new.login or old.login,
                "is_signed_in": new.is_signed_in or old.is_signed_in,
                "contract": new.contract if self._is_first_contract else old.contract,
            }
        )
        missing = [pattern for pattern in old.scrub_patterns if pattern not in new.scrub_patterns]
        if missing or new.withheld_patterns < old.withheld_patterns:
            raise InputError(
                f"{path} was recorded with --scrub patterns"
                f" ({', '.join(missing) or 'which were not stored'}); give them again"
            )

    def name_of(self, recording: PageRecording) -> str:
        """A page that the session has keeps its name, whichever release chose that."""
        name = self._name_for(recording.request)
        return self._stored_names.get(name, name)

    def _name_for(self, request: Request) -> str:
        return page_name(request, UrlKeys(keep=self._manifest.keep_patterns))

    @cached_property
    def _stored_names(self) -> dict[str, str]:
        names = {}
        for name in self.folder.names():
            with suppress(StoredFileError):  # recording it again is the cure
                names[self._name_for(self.folder.expected(name).page_request)] = name
        return names

    async def add(
        self,
        recording: PageRecording,
        capture: PageCapture,
        replays: Callable[[str, StoredPage], Awaitable[bool]] | None = None,
        *,
        is_detail: bool = False,
    ) -> PageReading | None:
        """Call it after the page's extraction, so that what that has learnt is stored.

        Of a page that is there already, what has not changed is kept, if it still `replays`. All of
        it is kept, and None is given, if the new page has lost its outcome, its records or its
        content.
        """
        steps = (*recording.request.steps, *capture.opening_steps)
        recording.request = dataclasses.replace(recording.request, steps=steps)
        reading = self._reader_for(capture, is_detail=is_detail).read_recorded(capture, recording)
        name = self.name_of(recording)
        earlier = self._of_an_earlier_run(name)
        if earlier and has_less(reading.values, earlier):
            self._kept.append(earlier.url)
            return None
        if earlier and earlier.records and earlier.verdicts.keys() - reading.values.verdicts.keys():
            self._with_other_fields.append(earlier.url)
        if name not in self.names and reading.values.health:
            self._faults.update(faults_of(PageHealth.model_validate(reading.values.health)))
        page = StoredPage(recording, reading.values)
        update = await anyio.to_thread.run_sync(smallest_update, self.folder, name, page)
        if update and not (await replays(name, update.page) if replays else update.is_stored):
            update = None
        async with self._writing:
            if not self.names:
                self.folder.write_manifest(self._manifest)
            if not (update and update.is_stored):
                stored = update.page if update else page
                await anyio.to_thread.run_sync(self.folder.write_page, *stored, name)
            self.names.append(name)
        self._removed.update(set(recording.removed.values()))
        return reading

    def _of_an_earlier_run(self, name: str) -> Expected | None:
        """A page of this very run is replaced whatever it was, since that is a correction."""
        if name in self.names or name not in self._stored_names.values():
            return None
        return self.folder.expected(name)

    def _reader_for(self, capture: PageCapture, *, is_detail: bool) -> ExpectationReader:
        pipeline = self._of_details if is_detail and self._of_details else self._pipeline
        if pipeline.contract is None:
            return ExpectationReader(None, None)
        used = pipeline.cached(capture.final_url).choice(capture).verification.selector_set
        spec = pipeline.contract.to_spec()
        stored = spec.model_dump(mode="json", exclude_defaults=True)
        return ExpectationReader(
            spec.to_contract(),  # a check has only the stored form, so that is what is expected
            used,
            own_contract=None if self._is_first_contract and not is_detail else stored,
            constraints=constraints_of(pipeline.contract),
        )

    def summary(self) -> list[str]:
        """What was written, what a check will not see, and what was taken out."""
        lines = [f"the earlier recording of {url} stays" for url in self._kept[:MAX_KINDS_LISTED]]
        count = len(set(self.names))
        if not count:
            return lines
        for url in self._with_other_fields:
            lines.append(f"{url} has these fields in place of its earlier ones")
        for fault in _with_page_counts(self._faults):
            lines.append(f"broken already, and so will pass: {fault}")
        contract = self._pipeline.contract
        if contract and (validators := contract.to_spec().validators):
            lines.append(f"a check does not run the validators {', '.join(validators)}")
        return [
            *lines,
            f"recorded {count} page{'s' * (count != 1)} in {self.folder.path}",
            f"removed secrets: {', '.join(_with_page_counts(self._removed)) or 'none found'}",
            "personal data and secrets with no telling name stay in: read it before you commit it",
        ]


def _with_page_counts(counts: Counter[str]) -> list[str]:
    lines = [f"{name} ({count} page{'s' * (count > 1)})" for name, count in counts.most_common()]
    if rest := lines[MAX_KINDS_LISTED:]:
        lines[MAX_KINDS_LISTED:] = [f"and {len(rest)} more"]
    return lines


def _spells_a_secret(pattern: str) -> bool:
    """`--scrub hunter2` must not put into the session what it takes out of the pages."""
    plain = re.sub(r"^\^|\$$|\\[bAZ]|\(\?[a-z]+\)|\\(?=\W)", "", pattern)
    return bool(re.search(pattern, plain))
