"""The `api` tier: the calls that a page is made from, without the page."""

import contextlib
import dataclasses
import json
from collections.abc import Callable
from typing import Any

import anyio

from yosoi_browser.browser.hooks import Veto
from yosoi_browser.contract.spec import digest
from yosoi_browser.crawler.fetched import FetchedPage, Links, Reading, Response
from yosoi_browser.crawler.jobs import PageJob
from yosoi_browser.crawler.loaders.browser import BrowserLoader
from yosoi_browser.crawler.loaders.calls import BadAnswerError, Caller, NoCredentialsError
from yosoi_browser.crawler.recipes.answers import UnexpectedAnswerError
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.net.failed_calls import THROTTLES
from yosoi_browser.net.responses import decoded
from yosoi_browser.page.unsafe_links import is_unsafe_url


class ApiLoader:
    """It renders the page itself when it needs credentials, since they stay on their worker."""

    def __init__(self, tabs: BrowserLoader, caller: Caller) -> None:
        self._tabs, self._caller, self._redactor = tabs, caller, caller.redactor
        self._renewing = anyio.Lock()

    async def load(
        self, job: PageJob, veto: Veto, left_the_host: Callable[[], None]
    ) -> FetchedPage:
        pages = self._tabs.call_headers.pages
        with contextlib.suppress(NoCredentialsError):
            return await self._by_calls(job, veto, left_the_host)
        async with self._renewing:
            if pages != self._tabs.call_headers.pages:  # another page may have renewed them
                with contextlib.suppress(NoCredentialsError):
                    return await self._by_calls(job, veto, left_the_host)
            return await self._tabs.load(job, veto, left_the_host)

    async def _by_calls(
        self, job: PageJob, veto: Veto, left_the_host: Callable[[], None]
    ) -> FetchedPage:
        recipe, called = job.recipe, list[str]()
        assert recipe
        refused = FetchedPage(
            self._redactor.url(job.url), "needs_browser", None, Response(tier="api")
        )
        try:
            answers = recipe.begin(job.url)
            for request in recipe.requests(answers):
                if called and job.click_delay:
                    await anyio.sleep(job.click_delay)
                called.append(request.url)
                recipe.add(answers, decoded(await self._caller.answer_to(request, job, veto)))
            left_the_host()
            return self._page(job, answers, called)
        except UnexpectedAnswerError as error:
            return dataclasses.replace(refused, reason=self._redactor.text(str(error)))
        except BadAnswerError as error:
            return dataclasses.replace(refused, reason=str(error)).with_response(
                is_throttled=error.exchange.status in THROTTLES,
                retry_after=error.exchange.retry_after,
            )

    def _page(self, job: PageJob, answers: list[Any], called: list[str]) -> FetchedPage:
        assert job.recipe
        assert job.selectors
        values, links = job.recipe.records_in(answers), job.recipe.links_in(answers)
        records = self._caller.checked(values, job.selectors.contract, links)
        url, content = self._redactor.url(job.url), digest(json.dumps(answers[1:]))
        response = Response(
            tier="api",
            final_url=url,
            landed_at=job.url,
            stop_reason="downloaded",
            endpoints=tuple(sorted(set(map(self._redactor.endpoint, called)))),
        )
        reading = Reading(
            extraction=Extraction(records=records), content=content, own_content=digest(records)
        )
        found = Links(links, unsafe=frozenset(filter(is_unsafe_url, links)))
        return FetchedPage(url, response=response, reading=reading, links=found)
