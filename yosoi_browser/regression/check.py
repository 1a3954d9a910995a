"""Checks a recorded session, against its replay or against today's site."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import anyio

from yosoi_browser.browser import Browser, BrowserOptions
from yosoi_browser.browser.signing_in.login import Login
from yosoi_browser.differences.ignoring import Ignored
from yosoi_browser.differences.inventory import Inventory
from yosoi_browser.differences.text import TextChange
from yosoi_browser.errors import CaptureError, InputError, StoredFileError
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.placeholders import REDACTED
from yosoi_browser.regression.comparison import (
    LOAD,
    Change,
    PageReport,
    add_losses,
    add_text_changes,
    compare_page,
    subjects_of,
)
from yosoi_browser.regression.first_release import without_background_calls
from yosoi_browser.regression.proof import LiveText
from yosoi_browser.regression.reading import (
    ExpectationReader,
    reader_for,
    stored_contract,
    stored_page,
)
from yosoi_browser.regression.rerecording import StoredPage, smallest_update
from yosoi_browser.regression.staging import Staging
from yosoi_browser.replay import Recorder, Replay
from yosoi_browser.replay.files.session import Expected, SessionFolder
from yosoi_browser.replay.recording import PageRecording
from yosoi_browser.replay.serving.library import Library

# Each page holds its bodies in memory while it is checked.
PAGES_AT_ONCE = 4
REPEATED_OPTIONS = ("scroll", "wait_for", "user_agent")


class SessionCheck:
    """Use it with `async with`. It opens no selector cache, so it can neither heal nor learn."""

    def __init__(
        self,
        path: Path | str,
        options: BrowserOptions | None = None,
        *,
        live: bool = False,
        update: bool = False,
        secret_patterns: Sequence[str] = (),
        browser: Browser | None = None,
        strict: bool = False,
        ignore: Sequence[str] = (),
        base_url: str | None = None,
    ) -> None:
        self.folder = SessionFolder(path)
        self.live, self.update = live or base_url is not None, update
        self._strict, self._ignored = strict, Ignored(ignore)
        manifest = self.folder.manifest()
        self._contract = stored_contract(self.folder)
        if not self.folder.names():
            raise StoredFileError(f"{path} holds no page; record one into it first")
        if live and update and len(secret_patterns) < manifest.withheld_patterns:
            raise InputError(
                f"{path} was recorded with {manifest.withheld_patterns} --scrub pattern(s) that"
                " spell out a secret and so were not stored; give them again with --scrub"
            )
        self._staging = None
        if base_url is not None:
            if update:
                raise InputError(
                    "--update would mix two sites in one session; leave out --base-url,"
                    " or record that site into its own folder"
                )
            urls = (self.folder.expected(name).url for name in self.folder.names())
            self._staging = Staging(base_url, urls)
        options = options or BrowserOptions()
        if self.live and manifest.login and not (options.login or options.storage_state):
            login = Login.from_json(manifest.login)
            if self._staging:
                login = dataclasses.replace(login, url=self._staging.url(login.url))
            options = dataclasses.replace(options, login=login)
        keep = (*manifest.keep_patterns, *options.keep)
        repeated = {
            name: getattr(options, name) or manifest.browser[name]
            for name in REPEATED_OPTIONS
            if name in manifest.browser
        }
        self._browser = browser or Browser(dataclasses.replace(options, keep=keep, **repeated))
        patterns = (*manifest.scrub_patterns, *secret_patterns)
        self._recorder = Recorder(self._browser.redactor, patterns, options.headers)

    async def __aenter__(self) -> Self:
        await self._browser.__aenter__()
        return self

    async def __aexit__(self, *error: Any) -> None:
        await self._browser.__aexit__(*error)

    async def pages(self, live_texts: Mapping[str, LiveText] | None = None) -> list[PageReport]:
        """All the pages, or those of `live_texts`. A damaged file stops it before any is loaded."""
        names = [*live_texts] if live_texts else self.folder.names()
        for name in names:
            stored_page(self.folder, name, self._contract)
            if not (self.live and self.update):  # which is the cure for a damaged recording
                self.folder.recording(name)
        if self.live:
            await self._browser.sign_in()
        reports: dict[str, PageReport] = {}
        waiting = iter(names)

        async def work() -> None:
            for name in waiting:
                reports[name] = await self.page(name, live_texts[name] if live_texts else None)

        async with anyio.create_task_group() as workers:
            for _ in range(PAGES_AT_ONCE):
                workers.start_soon(work)
        self.folder.remove_replaced_bodies()
        ordered = [reports[name] for name in names]
        if self.live:
            _fail_fields_lost_everywhere(ordered)
        return ordered

    async def page(self, name: str, live_text: LiveText | None = None) -> PageReport:
        """With `live_text`, a replay also has to show that."""
        expected, reader = stored_page(self.folder, name, self._contract)
        try:
            if reader.first_rules and (self.live or self.update):
                expected = await self._by_todays_rules(name, expected, reader)
            reader.appearance |= self.update
            if self.live:
                return await self._load_live(name, expected, reader)
            recording = self.folder.recording(name)
            if expected.inventory is None:
                expected = without_background_calls(expected, recording)
            report = await self._replay(name, recording, expected, reader, live_text)
        except CaptureError as error:
            return _not_loaded(name, expected, error)
        if self.update and report.changes and report.reading:
            self.folder.write_expected(name, report.reading.values)
            report.updated = True
        return report

    async def replays(self, name: str, page: StoredPage, live_text: LiveText) -> bool:
        """Whether `page` would pass, were it stored."""
        reader = reader_for(page.expected, self._contract)
        trial = await self._replay(
            name, page.recording, page.expected, reader, live_text.for_a_stored_page()
        )
        return not trial.failed

    async def _by_todays_rules(
        self, name: str, expected: Expected, reader: ExpectationReader
    ) -> Expected:
        """A page of the first release, with the fingerprint and inventory that its replay has."""
        reader.first_rules = False
        try:
            tap = Replay(Library.of(self.folder.recording(name)), lambda _: None)
            page = await self._browser.capture(expected.page_request, tap=tap, ready=reader.ready)
        except (CaptureError, StoredFileError) as error:
            if self.update:  # which is the cure
                return expected
            raise CaptureError(f"its recording does not replay; record it again: {error}") from None
        today = reader.read(page, expected.page_request, expected.recorded_at).values
        return expected.model_copy(update=today.model_dump(include={"fingerprint", "inventory"}))

    async def _replay(
        self,
        name: str,
        recording: PageRecording,
        expected: Expected,
        reader: ExpectationReader,
        live_text: LiveText | None,
    ) -> PageReport:
        misses: list[str] = []
        tap = Replay(Library.of(recording), lambda miss: misses.append(str(miss)))

        def compared(page: PageCapture) -> tuple[PageReport, list[TextChange]]:
            reading = reader.read(page, expected.page_request, expected.recorded_at)
            report = compare_page(name, expected, reading, live=False)
            add_losses(report, expected, self._ignored, strict=self._strict)
            return report, live_text.changes_in(page) if live_text else []

        def agrees(page: PageCapture) -> bool:
            report, text_changes = compared(page)
            return not (report.failed or text_changes)

        async def replayed() -> tuple[PageReport, list[TextChange]]:
            misses.clear()
            try:
                # A replay keeps no time, so a page that is quiet but behind gets a moment more.
                return compared(
                    await self._browser.capture(expected.page_request, tap=tap, ready=agrees)
                )
            except CaptureError as error:
                return _not_loaded(name, expected, error), []

        report, first_changes = await replayed()
        # A real change shows every time, and a race in the site's scripts does not.
        if report.reading and (report.failed or first_changes):
            report, text_changes = await replayed()
            add_text_changes(report, [it for it in text_changes if it.is_also_in(first_changes)])
            report.unsteady = not report.failed
        report.misses = list(dict.fromkeys(misses))
        return report

    async def _load_live(
        self, name: str, expected: Expected, reader: ExpectationReader
    ) -> PageReport:
        request = expected.page_request
        if REDACTED in request.url or REDACTED.encode() in request.body:
            raise CaptureError(
                "its URL held a secret, which was not stored; record it again to compare it"
            )
        if self._staging:
            request, expected = self._staging.request(request), self._staging.expected(expected)

        def ready(page: PageCapture) -> bool:
            if not self._strict:
                return reader.ready(page)
            lost = Inventory.from_json(expected.inventory or {}).lost_in(Inventory.of(page))
            return reader.ready(page) and not self._ignored.others(lost)

        tap = self._recorder.tap(request)
        try:
            page = await self._browser.capture(request, tap=tap, ready=ready)
        except CaptureError as error:
            return _not_loaded(name, expected, error)
        recording = await tap.recording()
        reading = reader.read_recorded(page, recording)
        report = compare_page(name, expected, reading, live=True)
        add_losses(report, expected, self._ignored, strict=self._strict)
        # A login wall or an outage is no new state of the page, and must not replace a good one.
        if self.update and (page.ok or page.outcome == expected.outcome):
            await self._update(
                report, StoredPage(recording, reading.values), LiveText.of(page, recording)
            )
        return report

    async def _update(self, report: PageReport, new: StoredPage, live_text: LiveText) -> None:
        name = report.name
        update = await anyio.to_thread.run_sync(smallest_update, self.folder, name, new)
        if update and await self.replays(name, update.page, live_text):
            if not update.is_stored:
                self.folder.write_page(*update.page, name)
            report.updated, report.is_as_stored = True, update.is_stored and not report.changes
            return
        reader = reader_for(new.expected, self._contract)
        trial = await self._replay(name, *new, reader, live_text)
        if trial.failed:
            message = "it was not updated, since its new recording does not replay"
            report.changes += [Change(LOAD, "load", True, message), *trial.changes]
        else:
            self.folder.write_page(*new, name)
            report.updated = True


def _not_loaded(name: str, expected: Expected, error: CaptureError) -> PageReport:
    change = Change(LOAD, "load", True, str(error))
    return PageReport(name, expected.url, subjects_of(expected), [change])


def _fail_fields_lost_everywhere(reports: list[PageReport]) -> None:
    """An optional value that one page lost is content. If all lost it, its selector broke."""
    for subject in {subject for report in reports for subject in report.subjects[2:]}:
        records = (r for report in reports if report.reading for r in report.reading.values.records)
        losers = [
            report
            for report in reports
            if report.reading and any(change.expected for change in report.changes_of(subject))
        ]
        if len(losers) > 1 and all(record.get(subject) in (None, []) for record in records):
            for report in losers:
                if not any(change.failed for change in report.changes_of(subject)):
                    message = f"its selector matches on none of the {len(losers)} pages that had it"
                    report.changes.append(Change(subject, "selector", True, message))
