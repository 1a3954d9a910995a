"""The `http` tier: a page as its server sends it, with no roles and no endpoints."""

from collections.abc import Callable

from yosoi_browser.browser.hooks import Veto
from yosoi_browser.browser.reading.evidence import finished_capture
from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.jobs import PageJob
from yosoi_browser.crawler.loaders.http_client import HttpClient, UnusableProxyError
from yosoi_browser.crawler.loaders.page_reading import ReaderThread
from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.responses import is_json_type, starts_as_json
from yosoi_browser.net.validators import validator_of
from yosoi_browser.page.encoding import decode_text
from yosoi_browser.page.json_pages import markup_of_json
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.logs import get_logger
from yosoi_browser.redaction.places import places_in_header
from yosoi_browser.redaction.redactor import Redactor

logger = get_logger(__name__)

MAX_PAGE_BYTES = 10_000_000


class HttpLoader:
    def __init__(self, client: HttpClient, reader: ReaderThread, redactor: Redactor) -> None:
        self._client, self._reader, self._redactor = client, reader, redactor
        self._has_warned = False

    async def load(
        self, job: PageJob, veto: Veto, left_the_host: Callable[[], None]
    ) -> FetchedPage:
        try:
            exchange = await self._client.get(job.url, MAX_PAGE_BYTES, veto, pages_only=True)
        except UnusableProxyError as error:
            if not self._has_warned:
                self._has_warned = True
                logger.warning("%s, so --fast loads pages in the browser", error)
            raise
        if exchange.status < 400:  # otherwise the host may have to be paused before the next turn
            left_the_host()
        return await self._reader.run(
            lambda: self._reader.read(job, [self._capture(job, exchange)])
        )

    def _capture(self, job: PageJob, exchange: Exchange) -> PageCapture:
        for name, value in exchange.request.headers:
            if name == "cookie":
                self._redactor.observe_places(places_in_header(name, value, exchange.request.url))
        validator = validator_of(exchange.request.url, dict(exchange.headers))
        raw = PageCapture(
            job.url,
            _markup_of(exchange),
            headers=exchange.headers,
            final_url=exchange.request.url,
            status=exchange.status,
            stop_reason="downloaded",
            truncated=exchange.truncated,
            tier="http",
            validators=(validator,) if validator else (),
        )
        return finished_capture(raw, self._redactor)


def _markup_of(exchange: Exchange) -> str:
    if is_json_type(exchange.content_type):
        return markup_of_json(exchange.body)
    text = decode_text(exchange.body, exchange.content_type)
    return (starts_as_json(text) and markup_of_json(exchange.body)) or text
