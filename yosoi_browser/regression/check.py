"""Checks a recorded session, against its replay or against today's site."""

import dataclasses
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import anyio

from yosoi_browser.browser import Browser, BrowserOptions
from yosoi_browser.browser.signing_in.login import Login
from yosoi_browser.differences.ignoring import Ignored
from yosoi_browser.differences.inventory import Inventory
from yosoi_browser.differences.text import TextChange
from yosoi_browser.errors import CaptureError, InputError, StoredFileError
from yosoi_browser.net.request import Request
from yosoi_browser.page.stand_ins.outline import outline_of
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.redaction.placeholders import REDACTED
from yosoi_browser.regression.changes import LOAD, Change, PageReport
from yosoi_browser.regression.comparison import Gate, add_text_changes, compare_page, subjects_of
from yosoi_browser.regression.field_changes import broken_fields, fail_fields_lost_everywhere
from yosoi_browser.regression.first_release import without_background_calls
from yosoi_browser.regression.moved_fields import found_again
from yosoi_browser.regression.pictures import Photographer, Picture
from yosoi_browser.regression.proof import LiveText
from yosoi_browser.regression.reading import (
    ExpectationReader,
    reader_for,
    stored_contract,
    stored_page,
)
from yosoi_browser.regression.rerecording import StoredPage, has_less, smallest_update
from yosoi_browser.regression.staging import Staging
from yosoi_browser.replay import Recorder, Replay
from yosoi_browser.replay.files.session import Expected, Manifest, SessionFolder
from yosoi_browser.replay.recording import PageRecording
from yosoi_browser.replay.serving.library import Library

logger = get_logger(__name__)

# Each page holds its bodies in memory while it is checked.
PAGES_AT_ONCE = 4
REPEATED_OPTIONS = ("scroll", "wait_for", "user_agent")


class SessionCheck:
    """Use it with `async with`. It leaves the selector cache alone, and heals nothing."""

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
        signed_in_pictures: bool = False,
    ) -> None:
        self.folder = SessionFolder(path)
        self.live, self.update = live or base_url is not None, update
        self._gate = Gate(strict, Ignored(ignore))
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
        options = self._as_recorded(options or BrowserOptions(), manifest)
        # A page is loaded as it was recorded, with pictures or without. Each starts on first use.
        self._browser = browser or Browser(options)
        redactor = self._browser.redactor
        self._browser_with_pictures = browser or Browser(options, redactor=redactor, images=True)
        self._secret_patterns = (*manifest.scrub_patterns, *secret_patterns)
        self._photographer = Photographer(
            redactor, self._secret_patterns, in_accounts=signed_in_pictures
        )
        self._exits = AsyncExitStack()
        self._discovering = anyio.Lock()

    def _as_recorded(self, options: BrowserOptions, manifest: Manifest) -> BrowserOptions:
        """With the session's login and options, where the user has given none."""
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
        return dataclasses.replace(options, keep=keep, **repeated)

    async def __aenter__(self) -> Self:
        await self._exits.enter_async_context(self._browser)
        await self._exits.enter_async_context(self._browser_with_pictures)
        return self

    async def __aexit__(self, *error: Any) -> None:
        await self._exits.aclose()

    async def pages(self, live_texts: Mapping[str, LiveText] | None = None) -> list[PageReport]:
        """All the pages, or those of `live_texts`. A damaged file stops it before any is loaded."""
        names = [*live_texts] if live_texts else self.folder.names()
        pages = [stored_page(self.folder, name, self._contract)[0] for name in names]
        for name in names:
            if not (self.live and self.update):  # which is the cure for a damaged recording
                self.folder.recording(name)
        for browser in set(map(self._browser_for, pages)) if self.live else ():
            await browser.sign_in()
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
            fail_fields_lost_everywhere(ordered)
        return ordered

    async def page(self, name: str, live_text: LiveText | None = None) -> PageReport:
        """With `live_text`, a replay also has to show that."""
        expected, reader = stored_page(self.folder, name, self._contract)
        try:
            if reader.first_rules and (self.live or self.update):
                expected = await self._by_todays_rules(name, expected, reader)
            elif expected.health is None and self.live:
                expected = await self._with_health(name, expected, reader)
            reader.appearance |= self.update
            if self.live:
                return await self._check_live(name, expected, reader)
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

    async def pictures(self, name: str) -> tuple[Picture | None, Picture | None]:
        """Of the page's replay, and of today's site if that is what is checked."""
        expected = self.folder.expected(name)
        browser, before, after = self._browser_for(expected), None, None
        manifest, photographer = self.folder.manifest(), self._photographer
        if photographer.declines(is_signed_in=manifest.is_signed_in or bool(manifest.login)):
            return None, None
        with suppress(CaptureError, StoredFileError):
            replay = self._quiet_replay(name)
            before = await photographer.picture_of(browser, expected.page_request, replay)
        if self.live:
            with suppress(CaptureError):
                after = await photographer.picture_of(browser, self._live_request(expected))
        return before, after

    async def _by_todays_rules(
        self, name: str, expected: Expected, reader: ExpectationReader
    ) -> Expected:
        """A page of the first release, with the fingerprint and inventory that its replay has."""
        reader.first_rules = False
        try:
            today = await self._as_replayed(name, expected, reader)
        except (CaptureError, StoredFileError) as error:
            if self.update:  # which is the cure
                return expected
            raise CaptureError(f"its recording does not replay; record it again: {error}") from None
        return expected.model_copy(update=today.model_dump(include={"fingerprint", "inventory"}))

    async def _with_health(
        self, name: str, expected: Expected, reader: ExpectationReader
    ) -> Expected:
        """A page of a release that stored no health, with that of its replay."""
        try:
            health = (await self._as_replayed(name, expected, reader)).health
        except (CaptureError, StoredFileError) as error:
            logger.warning("the health of %s is not checked; record it again: %s", name, error)
            return expected
        inventory = {**(expected.inventory or {}), "health": health}
        return expected.model_copy(update={"inventory": inventory})

    async def _as_replayed(
        self, name: str, expected: Expected, reader: ExpectationReader
    ) -> Expected:
        request, tap = expected.page_request, self._quiet_replay(name)
        page = await self._browser_for(expected).capture(request, tap=tap, ready=reader.ready)
        return reader.read(page, request, expected.recorded_at).values

    def _quiet_replay(self, name: str) -> Replay:
        return Replay(Library.of(self.folder.recording(name)), lambda _: None)

    def _browser_for(self, expected: Expected) -> Browser:
        has_pictures = (expected.health or {}).get("has_pictures")
        return self._browser_with_pictures if has_pictures else self._browser

    async def _replay(
        self,
        name: str,
        recording: PageRecording,
        expected: Expected,
        reader: ExpectationReader,
        live_text: LiveText | None,
    ) -> PageReport:
        misses: list[str] = []
        browser = self._browser_for(expected)
        tap = Replay(Library.of(recording), lambda miss: misses.append(str(miss)))

        def compared(page: PageCapture) -> tuple[PageReport, list[TextChange]]:
            reading = reader.read(page, expected.page_request, expected.recorded_at)
            report = compare_page(name, expected, reading, self._gate, live=False)
            return report, live_text.changes_in(page) if live_text else []

        def agrees(page: PageCapture) -> bool:
            report, text_changes = compared(page)
            return not (report.failed or text_changes)

        async def replayed() -> tuple[PageReport, list[TextChange]]:
            misses.clear()
            try:
                # A replay keeps no time, so a page that is quiet but behind gets a moment more.
                return compared(await browser.capture(expected.page_request, tap=tap, ready=agrees))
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

    async def _check_live(
        self, name: str, expected: Expected, reader: ExpectationReader
    ) -> PageReport:
        report = await self._load_live(name, expected, reader)
        if self.update or not report.failed:
            return report
        # A broken release shows every time. A dropped connection and a busy moment do not.
        again = await self._load_live(name, expected, reader)
        if again.failed:
            return again if again.reading else report
        again.unsteady = True
        for change in report.changes:
            if change.failed:
                message = f"{change.message}, but only on the first load"
                again.changes.append(dataclasses.replace(change, failed=False, message=message))
        return again

    def _live_request(self, expected: Expected) -> Request:
        request = expected.page_request
        if REDACTED in request.url or REDACTED.encode() in request.body:
            raise CaptureError(
                "its URL held a secret, which was not stored; record it again to compare it"
            )
        return self._staging.request(request) if self._staging else request

    async def _load_live(
        self, name: str, expected: Expected, reader: ExpectationReader
    ) -> PageReport:
        request, browser = self._live_request(expected), self._browser_for(expected)
        if self._staging:
            expected = self._staging.expected(expected)
        recorded = Inventory.from_json(expected.inventory or {})

        def ready(page: PageCapture) -> bool:
            if not self._gate.strict:
                return reader.ready(page)
            now = Inventory.of(page)
            worse = [*recorded.lost_in(now), *recorded.faults_in(now)]
            return reader.ready(page) and not self._gate.ignored.others(worse)

        recorder = Recorder(browser.redactor, self._secret_patterns, browser.options.headers)
        tap = recorder.tap(request)
        try:
            page = await browser.capture(request, tap=tap, ready=ready)
        except CaptureError as error:
            return _not_loaded(name, expected, error)
        recording = await tap.recording()
        reading = reader.read_recorded(page, recording)
        if page.ok and reader.contract and (broken := broken_fields(expected, reading)):
            async with self._discovering:
                found = await found_again(page, reader.contract, expected, broken, self._scratch)
            reading = reading.with_found_again(found, recording)
        report = compare_page(name, expected, reading, self._gate, live=True)
        if report.failed and page.stop_reason == "deadline":
            message = "the page was still loading when its time ran out; raise the timeout"
            report.changes.insert(0, Change(LOAD, "load", True, message))
        # A login wall or an outage is no new state of the page, and must not replace a good one.
        if self.update and _may_be_a_notice(page, reading.values, expected):
            message = "it was not updated, since it may be a notice; if not, delete its files"
            report.changes.append(Change(LOAD, "load", True, message))
        elif self.update and (page.ok or page.outcome == expected.outcome):
            await self._update(
                report, StoredPage(recording, reading.values), LiveText.of(page, recording)
            )
        return report

    @cached_property
    def _scratch(self) -> Path:
        return Path(self._exits.enter_context(tempfile.TemporaryDirectory()))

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


def _may_be_a_notice(page: PageCapture, now: Expected, before: Expected) -> bool:
    return page.ok and page.source.derived(outline_of).is_brief and has_less(now, before)


def _not_loaded(name: str, expected: Expected, error: CaptureError) -> PageReport:
    change = Change(LOAD, "load", True, str(error))
    return PageReport(name, expected.url, subjects_of(expected), [change])
