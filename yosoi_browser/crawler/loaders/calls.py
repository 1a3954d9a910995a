"""Making a page's calls without the page, and checking what is made of their answers."""

import dataclasses
from collections.abc import Iterable
from typing import Any

import pydantic

from yosoi_browser.browser.hooks import Veto
from yosoi_browser.contract.base import Contract
from yosoi_browser.crawler.frontier.scope import matches_any
from yosoi_browser.crawler.jobs import PageJob
from yosoi_browser.crawler.loaders.call_headers import CallHeaders
from yosoi_browser.crawler.loaders.http_client import HttpClient
from yosoi_browser.crawler.recipes.answers import UnexpectedAnswerError
from yosoi_browser.extraction.records import validate
from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.failed_calls import DENIALS
from yosoi_browser.net.request import Request
from yosoi_browser.net.responses import MAX_RESPONSE_BYTES, is_json_type, leaves_of
from yosoi_browser.redaction.places import places_in_header
from yosoi_browser.redaction.redactor import Redactor
from yosoi_browser.redaction.secrets import kind_of_name

# A token for a form that has expired, in several frameworks' words.
STALE_CREDENTIALS = (*DENIALS, 419, 440)


class NoCredentialsError(Exception):
    """This browser has not made the call yet, or what it sent is no longer taken."""

    def __init__(self) -> None:
        super().__init__("the site does not take the browser's credentials for a call")


class BadAnswerError(Exception):
    def __init__(self, exchange: Exchange) -> None:
        super().__init__(f"a call gave no whole JSON (status {exchange.status})")
        self.exchange = exchange


@dataclasses.dataclass(frozen=True)
class Caller:
    client: HttpClient
    headers: CallHeaders
    redactor: Redactor

    async def answer_to(self, request: Request, job: PageJob, veto: Veto) -> str:
        """Raises `UnexpectedAnswerError`, `NoCredentialsError` or `BadAnswerError`."""
        refusal = "excluded" if matches_any(job.exclude, request.url) else await veto(request.url)
        if refusal:
            raise UnexpectedAnswerError(f"a call may not be made ({refusal})")
        headers = self.headers.for_request(request, job.url)
        if headers is None:
            raise NoCredentialsError
        request = dataclasses.replace(request, headers=headers)
        exchange = await self.client.call(request, MAX_RESPONSE_BYTES)
        if exchange.status in STALE_CREDENTIALS:
            raise NoCredentialsError
        is_whole = exchange.status == 200 and not exchange.truncated
        if not (is_whole and is_json_type(exchange.content_type)):
            raise BadAnswerError(exchange)
        for name, value in exchange.request.headers:
            if kind_of_name(name):
                self.redactor.observe_places(places_in_header(name, value, request.url))
        return exchange.body.decode(errors="replace")

    def checked(
        self, values: list[dict[str, Any]], contract: type[Contract], links: Iterable[str] = ()
    ) -> list[dict[str, Any]]:
        """The records. Raises `UnexpectedAnswerError` if a rendered page would give others."""
        try:
            records = [validate(contract, record) for record in values]
        except pydantic.ValidationError:
            records = []
        if records != values:
            raise UnexpectedAnswerError("the contract refuses or changes a value")
        texts = "\n".join([*(str(value) for _, value in leaves_of(records)), *links])
        if self.redactor.text(texts) != texts:
            raise UnexpectedAnswerError("a value looks like a secret")
        return records
