"""A recorded session as pytest tests, and fixtures that record and replay a Playwright `page`.

Every pytest run loads this module once the package is installed, so all else is imported only
when a session is found or the fixture is used.
"""

import hashlib
import os
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from playwright.sync_api import Page

    from yosoi_browser.regression.changes import PageReport
    from yosoi_browser.replay.serving.playback import Miss

PAGE_FILES = ("*-????????.expected.json", "*-????????.har")
OWN_FIXTURES = ("serve_recording", "recorded_page")
RECORD_MODES = ("once", "none", "rewrite")
HAS_PASSED = pytest.StashKey[bool]()
LONGEST_NAME = 100


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("yosoi-browser").addoption(
        "--yosoi-record-mode",
        choices=RECORD_MODES,
        default="once",
        help="When `recorded_page` uses the network: once, if the test has no recording yet"
        " (default); none; or rewrite, for every test.",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "yosoi_recording(path, scrub, keep): how `recorded_page` stores its traffic"
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.when == "call":
        item.stash[HAS_PASSED] = report.passed
    return report


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(
    fixturedef: "pytest.FixtureDef[Any]", request: pytest.FixtureRequest
) -> Generator[None, object, object]:
    """For tests with our fixtures, pytest-playwright launches the browser that the commands use."""
    if fixturedef.argname != "browser" or not _launches_any_chromium_for_us(request):
        return (yield)
    from yosoi_browser.browser.process.locate import find_browser

    options = request.getfixturevalue("browser_type_launch_args")
    options["executable_path"] = str(find_browser(headed=options.get("headless") is False).path)
    try:
        return (yield)
    finally:
        del options["executable_path"]  # the next browser may be Firefox


def _launches_any_chromium_for_us(request: pytest.FixtureRequest) -> bool:
    used = {name for item in request.session.items for name in getattr(item, "fixturenames", ())}
    if used.isdisjoint(OWN_FIXTURES) or request.getfixturevalue("browser_name") != "chromium":
        return False
    chosen = request.getfixturevalue("browser_type_launch_args")
    return {"executable_path", "channel"}.isdisjoint(chosen)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Other tools have files called `session.json` too, but none with our pages beside them."""
    if file_path.name != "session.json":
        return None
    with suppress(OSError):
        has_pages = all(any(file_path.parent.glob(pattern)) for pattern in PAGE_FILES)
        if has_pages or b'"withheld_patterns"' in file_path.read_bytes():
            return RecordedSession.from_parent(parent, path=file_path)
    return None


@pytest.fixture
def serve_recording(request: pytest.FixtureRequest) -> Iterator[Callable[..., "list[Miss]"]]:
    """`serve_recording(path)` answers all requests of `page` from a recorded session or a HAR.

    It returns a list that grows with each request for which the recording has no answer.
    """
    from yosoi_browser.replay.serving.sync_page import serving

    page = request.getfixturevalue("page")
    with ExitStack() as stack:
        yield lambda path: stack.enter_context(serving(Path(path), page))


@pytest.fixture
def recorded_page(request: pytest.FixtureRequest) -> "Iterator[Page]":
    """`page`, whose traffic is recorded when the test first passes, and replayed from then on."""
    from yosoi_browser.api.inputs.arguments import as_texts
    from yosoi_browser.browser.signing_in.login import PASSWORD_VARIABLE
    from yosoi_browser.redaction.redactor import Redactor
    from yosoi_browser.replay.files.session import write_har
    from yosoi_browser.replay.serving.sync_page import serving
    from yosoi_browser.replay.sync_recorder import recording

    page, mode = request.getfixturevalue("page"), request.config.getoption("yosoi_record_mode")
    marker = request.node.get_closest_marker("yosoi_recording") or pytest.mark.yosoi_recording.mark
    try:
        name, scrub, keep = _recording_settings(*marker.args, **marker.kwargs)
    except TypeError:
        pytest.fail("the marker yosoi_recording takes path, scrub and keep", pytrace=False)
    path = request.path.parent / (name or _recording_name(request))
    if path.exists() and mode != "rewrite":
        with serving(path, page):
            yield page
        return
    if mode == "none":
        pytest.fail(f"{path} is missing; record it with --yosoi-record-mode=once", pytrace=False)
    redactor = Redactor(as_texts(scrub), as_texts(keep))
    redactor.observe(os.environ.get(PASSWORD_VARIABLE, ""))
    with recording(page, redactor) as finished:
        yield page
    if request.node.stash.get(HAS_PASSED, False) and (recorded := finished()):
        write_har(path, recorded)


def _recording_settings(path: Any = None, scrub: Any = (), keep: Any = ()) -> tuple[Any, Any, Any]:
    return path, scrub, keep


def _recording_name(request: pytest.FixtureRequest) -> Path:
    """Two tests whose names differ only in what a file's name cannot hold get two files."""
    test = request.node.nodeid.partition("::")[2].replace("::", ".")
    test = test.replace("[chromium]", "").replace("[chromium-", "[")
    name = re.sub(r"[^\w.-]+", "-", test).strip("-")[:LONGEST_NAME]
    if name != test:
        name += f"-{hashlib.sha256(test.encode()).hexdigest()[:8]}"
    return Path("recordings", request.path.stem, f"{name}.har")


class RecordedSession(pytest.File):
    """Replays each page once, when the first of its tests runs."""

    def __init__(self, **keywords: Any) -> None:
        super().__init__(**keywords)
        self._exits = ExitStack()
        self._check_page: Callable[[str], PageReport] | None = None
        self._reports: dict[str, PageReport] = {}

    def collect(self) -> Iterator[pytest.Collector]:
        from yosoi_browser.errors import YosoiError
        from yosoi_browser.regression.comparison import subjects_of
        from yosoi_browser.replay.files.session import SessionFolder

        folder = SessionFolder(self.path.parent)
        try:
            folder.manifest()
            pages = {name: subjects_of(folder.expected(name)) for name in folder.names()}
        except YosoiError as error:
            raise self.CollectError(str(error)) from None
        for name, subjects in pages.items():
            yield RecordedPage.from_parent(self, name=name, subjects=subjects)

    def report(self, name: str) -> "PageReport":
        if name not in self._reports:
            self._check_page = self._check_page or self._start()
            self._reports[name] = self._check_page(name)
        return self._reports[name]

    def _start(self) -> "Callable[[str], PageReport]":
        """On a thread of its own, since pytest-playwright leaves a loop running on this one."""
        from anyio.from_thread import start_blocking_portal

        from yosoi_browser.regression.check import SessionCheck

        portal = self._exits.enter_context(start_blocking_portal())
        unopened = portal.call(SessionCheck, self.path.parent)
        check = self._exits.enter_context(portal.wrap_async_context_manager(unopened))
        return lambda name: portal.call(check.page, name)

    def teardown(self) -> None:
        self._check_page = None
        self._exits.close()


class RecordedPage(pytest.Collector):
    def __init__(self, subjects: list[str], **keywords: Any) -> None:
        super().__init__(**keywords)
        self.subjects = subjects

    def collect(self) -> Iterator[pytest.Item]:
        for subject in self.subjects:
            yield RecordedSubject.from_parent(self, name=subject)


class RecordedSubject(pytest.Item):
    """One field of a page, its fingerprint, or its loading."""

    def runtest(self) -> None:
        from yosoi_browser.errors import YosoiError
        from yosoi_browser.regression.changes import LOAD
        from yosoi_browser.regression.reports import detail_lines

        session, page = self.getparent(RecordedSession), self.getparent(RecordedPage)
        assert session and page
        try:
            report = session.report(page.name)
        except YosoiError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        changes = report.changes_of(self.name)
        if self.name == LOAD:  # a field that the contract has gained has no test of its own yet
            changes += [change for change in report.changes if change.subject not in page.subjects]
        if any(change.failed for change in changes):
            advice = f"if this is right, run: yosoi-browser check {self.path.parent} --update"
            lines = [*detail_lines(report, changes), f"on {report.url}", advice]
            pytest.fail("\n".join(lines), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.nodeid.partition("::")[2]
