"""Checks a recorded session, against its replay or against today's site."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import anyio

from yosoi_browser.browser import Browser, BrowserOptions
from yosoi_browser.errors import CaptureError, InputError, StoredFileError
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.redactor import REDACTED
from yosoi_browser.regression.comparison import (
    LOAD,
    Change,
    PageReport,
    compare_page,
    subjects_of,
)
from yosoi_browser.regression.reading import ExpectationReader, stored_contract, stored_page
from yosoi_browser.replay import Recorder, Replay
from yosoi_browser.replay.files.session import Expected, SessionFolder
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
    ) -> None:
        self.folder = SessionFolder(path)
        self.live, self.update = live, update
        manifest = self.folder.manifest()
        self._contract = stored_contract(self.folder)
        if not self.folder.names():
            raise StoredFileError(f"{path} holds no page; record one into it first")
        if live and update and len(secret_patterns) < manifest.withheld_patterns:
            raise InputError(
                f"{path} was recorded with {manifest.withheld_patterns} --scrub pattern(s) that"
                " spell out a secret and so were not stored; give them again with --scrub"
            )
        options = options or BrowserOptions()
        self._recorder = Recorder((*manifest.scrub_patterns, *secret_patterns), options.headers)
        repeated = {
            name: getattr(options, name) or manifest.browser[name]
            for name in REPEATED_OPTIONS
            if name in manifest.browser
        }
        self._browser = browser or Browser(dataclasses.replace(options, **repeated))

    async def __aenter__(self) -> Self:
        await self._browser.__aenter__()
        return self

    async def __aexit__(self, *error: Any) -> None:
        await self._browser.__aexit__(*error)

    async def pages(self, names: Sequence[str] | None = None) -> list[PageReport]:
        """A damaged file stops the check before any page is loaded or updated."""
        names = self.folder.names() if names is None else names
        for name in names:
            stored_page(self.folder, name, self._contract)
            if not (self.live and self.update):  # which is the cure for a damaged recording
                self.folder.recording(name)
        reports: dict[str, PageReport] = {}
        waiting = iter(names)

        async def work() -> None:
            for name in waiting:
                reports[name] = await self.page(name)

        async with anyio.create_task_group() as workers:
            for _ in range(PAGES_AT_ONCE):
                workers.start_soon(work)
        self.folder.remove_replaced_bodies()
        ordered = [reports[name] for name in names]
        if self.live:
            _fail_fields_lost_everywhere(ordered)
        return ordered

    async def page(self, name: str) -> PageReport:
        expected, reader = stored_page(self.folder, name, self._contract)
        misses: list[str] = []
        try:
            report = await self._load(name, expected, reader, misses)
        except CaptureError as error:
            change = Change(LOAD, "load", True, str(error))
            report = PageReport(name, expected.url, subjects_of(expected), [change])
        report.misses = list(dict.fromkeys(misses))
        return report

    async def _load(
        self, name: str, expected: Expected, reader: ExpectationReader, misses: list[str]
    ) -> PageReport:
        if self.live:
            return await self._load_live(name, expected, reader)
        tap = Replay(Library.of(self.folder.recording(name)), lambda miss: misses.append(str(miss)))

        def compared(page: PageCapture) -> PageReport:
            reading = reader.read(page, expected.url, expected.recorded_at)
            return compare_page(name, expected, reading, live=False)

        async def replayed() -> PageReport:
            misses.clear()
            # A replay keeps no time, so a page that is quiet but behind is given a moment more.
            page = await self._browser.capture(
                expected.url, tap=tap, ready=lambda page: not compared(page).failed
            )
            return compared(page)

        report = await replayed()
        if report.failed:  # a real change shows every time, and a race in the site's scripts not
            report = await replayed()
            report.unsteady = not report.failed
        if self.update and report.changes and report.reading:
            self.folder.write_expected(name, report.reading.values)
            report.updated = True
        return report

    async def _load_live(
        self, name: str, expected: Expected, reader: ExpectationReader
    ) -> PageReport:
        if REDACTED in expected.url:
            raise CaptureError(
                "its URL held a secret, which was not stored; record it again to compare it"
            )
        tap = self._recorder.tap()
        page = await self._browser.capture(expected.url, tap=tap, ready=reader.ready)
        recording = await tap.recording()
        reading = reader.read_recorded(page, recording)
        report = compare_page(name, expected, reading, live=True)
        # A login wall or an outage is no new state of the page, and must not replace a good one.
        if self.update and (page.ok or page.outcome == expected.outcome):
            self.folder.write_page(recording, reading.values, name)
            report.updated = True
        return report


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
