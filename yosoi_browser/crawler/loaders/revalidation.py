"""Asking the server whether all that a page was made of is as it was."""

from collections import defaultdict
from collections.abc import Callable

import anyio

from yosoi_browser.browser.hooks import Veto
from yosoi_browser.crawler.fetched import FetchedPage, Response
from yosoi_browser.crawler.jobs import PageJob
from yosoi_browser.crawler.loaders.http_client import HttpClient
from yosoi_browser.net.validators import Validator

NOT_MODIFIED = 304
MAX_SHARED_FILES = 5000


class RevalidationLoader:
    """Gives no page, and only the status 304 if nothing has changed."""

    def __init__(self, client: HttpClient) -> None:
        self._client = client
        self._shared: dict[Validator, bool] = {}
        self._asking: dict[Validator, anyio.Lock] = defaultdict(anyio.Lock)

    async def load(
        self, job: PageJob, veto: Veto, left_the_host: Callable[[], None]
    ) -> FetchedPage:
        if len(self._shared) > MAX_SHARED_FILES:
            self._shared.clear()
            self._asking.clear()
        if any(self._shared.get(validator) is False for validator in job.validators):
            return FetchedPage(job.url)
        for validator in job.validators:
            if not await (self._ask_once if validator.is_shared else self._ask)(validator, veto):
                return FetchedPage(job.url)
        return FetchedPage(job.url, response=Response(NOT_MODIFIED))

    async def _ask_once(self, validator: Validator, veto: Veto) -> bool:
        async with self._asking[validator]:
            if validator not in self._shared:
                self._shared[validator] = await self._ask(validator, veto)
            return self._shared[validator]

    async def _ask(self, validator: Validator, veto: Veto) -> bool:
        conditions = {validator.header: validator.value}
        answer = await self._client.get(validator.url, 0, veto, conditions=conditions)
        return answer.status == NOT_MODIFIED and answer.request.url == validator.url
