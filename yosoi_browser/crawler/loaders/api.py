"""The `api` tier: the calls that a page is made from, without the page."""

import contextlib
import dataclasses
import json
from collections.abc import Callable
from typing import Any

import anyio
import pydantic

from yosoi_browser.browser.hooks import Veto
from yosoi_browser.contract.spec import digest
from yosoi_browser.crawler.fetched import FetchedPage, Links, Reading, Response
from yosoi_browser.crawler.frontier.scope import matches_any
from yosoi_browser.crawler.jobs import PageJob
from yosoi_browser.crawler.loaders.browser import BrowserLoader
from yosoi_browser.crawler.loaders.http_client import HttpClient
from yosoi_browser.crawler.recipes.answers import UnexpectedAnswerError
from yosoi_browser.extraction.records import validate
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.failed_calls import DENIALS, THROTTLES
from yosoi_browser.net.request import Request
from yosoi_browser.net.responses import MAX_RESPONSE_BYTES, decoded, is_json_type, leaves_of
from yosoi_browser.page.unsafe_links import is_unsafe_url
from yosoi_browser.redaction.places import places_in_header
from yosoi_browser.redaction.redactor import Redactor
from yosoi_browser.redaction.secrets import kind_of_name

# A token for a form that has expired, in several frameworks' words.
STALE_CREDENTIALS = (*DENIALS, 419, 440)


class _NoCredentialsError(Exception):
    """This browser has not made the call yet, or what it sent is no longer taken."""


class _BadAnswerError(Exception):
    def __init__(self, exchange: Exchange) -> None:
        self.exchange = exchange


class ApiLoader:
    """It renders the page itself when it needs credentials, since they stay on their worker."""

    def __init__(self, client: HttpClient, tabs: BrowserLoader, redactor: Redactor) -> None:
        self._client, self._tabs, self._redactor = client, tabs, redactor
        self._renewing = anyio.Lock()

    async def load(
        self, job: PageJob, veto: Veto, left_the_host: Callable[[], None]
    ) -> FetchedPage:
        pages = self._tabs.call_headers.pages
        with contextlib.suppress(_NoCredentialsError):
            return await self._by_calls(job, veto, left_the_host)
        async with self._renewing:
            if pages != self._tabs.call_headers.pages:  # another page may have renewed them
                with contextlib.suppress(_NoCredentialsError):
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
                recipe.add(answers, await self._answer_to(request, job, veto))
            left_the_host()
            return self._page(job, answers, called)
        except UnexpectedAnswerError as error:
            return dataclasses.replace(refused, reason=self._redactor.text(str(error)))
        except _BadAnswerError as error:
            reason = f"a call gave no whole JSON (status {error.exchange.status})"
            return dataclasses.replace(refused, reason=reason).with_response(
                is_throttled=error.exchange.status in THROTTLES,
                retry_after=error.exchange.retry_after,
            )

    async def _answer_to(self, request: Request, job: PageJob, veto: Veto) -> Any:
        refusal = "excluded" if matches_any(job.exclude, request.url) else await veto(request.url)
        if refusal:
            raise UnexpectedAnswerError(f"a call may not be made ({refusal})")
        headers = self._tabs.call_headers.for_request(request, job.url)
        if headers is None:
            raise _NoCredentialsError
        request = dataclasses.replace(request, headers=headers)
        exchange = await self._client.call(request, MAX_RESPONSE_BYTES)
        if exchange.status in STALE_CREDENTIALS:
            raise _NoCredentialsError
        is_whole = exchange.status == 200 and not exchange.truncated
        if not (is_whole and is_json_type(exchange.content_type)):
            raise _BadAnswerError(exchange)
        for name, value in exchange.request.headers:
            if kind_of_name(name):
                self._redactor.observe_places(places_in_header(name, value, request.url))
        return decoded(exchange.body.decode(errors="replace"))

    def _page(self, job: PageJob, answers: list[Any], called: list[str]) -> FetchedPage:
        assert job.recipe
        assert job.selectors
        values, links = job.recipe.records_in(answers), job.recipe.links_in(answers)
        try:
            records = [validate(job.selectors.contract, it) for it in values]
        except pydantic.ValidationError:
            records = []
        if records != values:
            raise UnexpectedAnswerError("the contract refuses or changes a value")
        texts = "\n".join([*(str(value) for _, value in leaves_of(records)), *links])
        if self._redactor.text(texts) != texts:
            raise UnexpectedAnswerError("a value looks like a secret")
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
