"""The `api` tier for a list that is paged by a button.

A few clicks show which call the button makes. The list's other answers are then fetched without
it. One that is unlike those before is still rendered: the button is clicked once more, and the
application is given that answer in place of the one it asks for.
"""

import contextlib
import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import anyio
import anyio.to_thread

from yosoi_browser.browser.hooks import Veto
from yosoi_browser.browser.steps.answering import answering
from yosoi_browser.contract.spec import digest
from yosoi_browser.crawler.fetched import FetchedPage, Screen
from yosoi_browser.crawler.jobs import PageJob
from yosoi_browser.crawler.loaders.browser import BrowserLoader
from yosoi_browser.crawler.loaders.calls import BadAnswerError, Caller, NoCredentialsError
from yosoi_browser.crawler.recipes.answers import (
    NoRecipeError,
    RenderedPage,
    UnexpectedAnswerError,
)
from yosoi_browser.crawler.recipes.calls import text_of_call
from yosoi_browser.crawler.recipes.paging import NextCall, Records, ScreenRows
from yosoi_browser.crawler.recipes.recipe import readable_calls
from yosoi_browser.errors import CaptureError
from yosoi_browser.extraction.results import Extraction, RowMark, values_of
from yosoi_browser.net.request import Request
from yosoi_browser.net.responses import JsonResponse, decoded
from yosoi_browser.net.steps import Step
from yosoi_browser.outcomes import Tier
from yosoi_browser.page.digests import content_of
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.serving.cached import CachedSelectors

if TYPE_CHECKING:
    from yosoi_browser.browser.tab import Tab

SCREENS_TO_LEARN_FROM = 5
CHECK_INTERVAL = 25
NOT_FOUND = 404
REFUSALS = (NoRecipeError, UnexpectedAnswerError, NoCredentialsError, BadAnswerError, CaptureError)


class ListCallsLoader:
    def __init__(self, tabs: BrowserLoader, caller: Caller) -> None:
        self._tabs, self._caller = tabs, caller

    async def load(
        self, job: PageJob, veto: Veto, left_the_host: Callable[[], None]
    ) -> FetchedPage:
        rest = _RestOfList(job, veto, self._caller)
        return rest.added_to(await self._tabs.load(job, veto, left_the_host, rest.take_over))


@dataclass(eq=False)
class _Answer:
    text: str
    data: Any
    items: list[str]
    """Names each of its rows."""
    records: Records | None = None
    """As foreseen."""
    screen: int | None = None
    """Its place among the captures, once it has been rendered."""


class _RestOfList:
    _selectors: CachedSelectors
    _rows: ScreenRows
    _call: JsonResponse
    _pattern: Extraction
    """Of a rendered screen, whose verdicts the others get."""

    def __init__(self, job: PageJob, veto: Veto, caller: Caller) -> None:
        self._job, self._veto, self._caller = job, veto, caller
        self._answers: list[_Answer] = []
        self._clicked_items: list[str] = []
        self._refusal: str | None = None
        self._is_cut = False

    async def take_over(self, tab: "Tab", captures: list[PageCapture]) -> bool:
        if len(captures) != SCREENS_TO_LEARN_FROM:
            return False
        tab.wants_responses = tab.needs_responses
        try:
            self._answers = await self._fetched(await self._learnt(captures))
        except REFUSALS as error:
            self._refusal = self._caller.redactor.text(str(error))
            return False
        if not self._answers:
            return False
        await self._settle(tab, captures)
        return True

    def added_to(self, page: FetchedPage) -> FetchedPage:
        if not (page.ok and self._answers):
            return page.with_links(why_clicked=self._refusal)
        screens = [*page.reading.screens[:SCREENS_TO_LEARN_FROM]]
        for answer in self._answers:
            if answer.screen is not None:
                screens.append(page.reading.screens[answer.screen])
            elif answer.records and not page.links.broke_off:
                screens.append(self._screen_of(answer, answer.records))
        tier: Tier = "api" if len(screens) > len(page.reading.screens) else "browser"
        page = page.with_response(tier=tier, packed=None)  # which lacks screens, or their order
        page = page.with_links(ran_out_of_clicks=self._is_cut, why_clicked=self._refusal)
        return page.with_reading(screens=tuple(screens))

    async def _learnt(self, captures: list[PageCapture]) -> NextCall:
        job = self._job
        calls = [*map(_call_of_click, captures, captures[1:])]
        next_call = NextCall.learnt_from(calls)
        selectors = await job.learn(captures[0]) if job.learn else job.selectors
        if selectors is None or selectors.reads_calls:
            raise NoRecipeError("it is read from its calls already")
        self._selectors, self._call = selectors, calls[-1]
        screens = []
        for call, capture in zip(calls, captures[1:], strict=True):
            if (read := await self._sure_reading_of(capture)) is None:
                raise NoRecipeError("its selectors do not settle")
            screens.append((call.data, [*map(values_of, read.records_as_read)]))
            self._pattern = read
        self._rows = await anyio.to_thread.run_sync(ScreenRows, screens)
        for call in captures[-1].source.responses:
            self._clicked_items += _names_of(self._rows.items_in(call.data) or [])
        self._caller.headers.note(job.url, calls[-1:])
        return next_call

    async def _fetched(self, next_call: NextCall) -> list[_Answer]:
        """All that are left, before the application is touched, so that clicking can go on."""
        answers: list[_Answer] = []
        last = self._answer_of(self._call.text)
        for number in range(SCREENS_TO_LEARN_FROM + 1, self._job.next_clicks + 3):
            answer = await self._answer_for(next_call.request_for(number, last.data))
            if answer is None or answer.items == last.items:  # some repeat their last page
                return answers
            if not answer.items:
                beyond = await self._answer_for(next_call.request_for(number + 1, answer.data))
                if beyond and beyond.items:
                    raise UnexpectedAnswerError("it goes on after an empty screen")
                return answers
            answers.append(last := answer)
        self._is_cut = True
        return answers[:-1]

    async def _answer_for(self, request: Request | None) -> _Answer | None:
        if request is None:
            return None
        await anyio.sleep(self._job.click_delay)
        try:
            return self._answer_of(await self._caller.answer_to(request, self._job, self._veto))
        except BadAnswerError as error:
            if error.exchange.status != NOT_FOUND:
                raise
            return _Answer("", None, [])

    def _answer_of(self, text: str) -> _Answer:
        data = decoded(text)
        if (items := self._rows.items_in(data)) is None:
            raise UnexpectedAnswerError("an answer has no list of rows")
        return _Answer(text, data, _names_of(items))

    async def _settle(self, tab: "Tab", captures: list[PageCapture]) -> None:
        """The last answer is rendered last, since it may take the button away."""
        *answers, last = self._answers
        times = Counter(self._clicked_items)
        times.update(item for answer in self._answers for item in set(answer.items))
        for number, answer in enumerate(answers):
            with contextlib.suppress(UnexpectedAnswerError):
                foreseen = self._rows.records_in(answer.data)
                answer.records = self._caller.checked(foreseen, self._selectors.contract)
            is_checked = number % CHECK_INTERVAL == 0 or answer is answers[-1]
            # Only the page can say whether a row that comes again is the same row.
            has_a_repeat = any(times[item] > 1 for item in answer.items)
            if answer.records and not (is_checked or has_a_repeat):
                continue
            records = await self._render(tab, captures, answer)
            if answer.records and answer.records != records:
                self._refusal = "a rendered screen gives other records"
                break
            if records and not answer.records:
                await anyio.to_thread.run_sync(self._rows.add, answer.data, records)
        for answer in answers:
            if self._refusal and answer.screen is None:
                await self._render(tab, captures, answer)
        await self._render(tab, captures, last)

    async def _render(
        self, tab: "Tab", captures: list[PageCapture], answer: _Answer
    ) -> Records | None:
        """Raises `CaptureError`."""
        async with answering(tab.page, self._call, answer.text):
            capture = await tab.act(Step("next"))
        before = captures[-1].source.derived(content_of)
        if not capture.ok or capture.source.derived(content_of) == before:
            raise CaptureError("the list did not show an answer of its own; try without --fast")
        answer.screen = len(captures)
        captures.append(capture)
        read = await self._sure_reading_of(capture)
        return [*map(values_of, read.records_as_read)] if read else None

    async def _sure_reading_of(self, capture: PageCapture) -> Extraction | None:
        read = await anyio.to_thread.run_sync(self._selectors.verify, capture)
        is_sure = read.records and not (capture.partial or read.errors or read.doubts())
        return read if is_sure else None

    def _screen_of(self, answer: _Answer, values: Records) -> Screen:
        about = {name: it for name, it in self._pattern.records[0].items() if name.startswith("_")}
        records = [record | about for record in values]
        rows = tuple(RowMark(text=item) for item in answer.items)
        return Screen(self._pattern.with_records(records, records, rows=rows, redacted=()))


def _call_of_click(before: PageCapture, after: PageCapture) -> JsonResponse:
    earlier = set(map(text_of_call, before.source.responses))
    calls = readable_calls(RenderedPage(after.source.url, after.source.responses, []))
    new = [call for call in calls if text_of_call(call) not in earlier]
    if len(new) != 1:
        raise NoRecipeError(f"a click on its button makes {len(new)} calls that read JSON, not one")
    return new[0]


def _names_of(items: list[Any]) -> list[str]:
    return [digest(json.dumps(item)) for item in items]
