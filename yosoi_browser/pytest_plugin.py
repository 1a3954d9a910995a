"""A recorded session as pytest tests, and a fixture that serves one to pytest-playwright's `page`.

Every pytest run loads this module once the package is installed, so all else is imported only
when a session is found or the fixture is used.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from yosoi_browser.regression.comparison import PageReport
    from yosoi_browser.replay.serving.playback import Miss

PAGE_FILES = ("*-????????.expected.json", "*-????????.har")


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
        from yosoi_browser.regression.comparison import LOAD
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
