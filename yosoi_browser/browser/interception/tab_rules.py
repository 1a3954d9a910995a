"""What a tab does to its requests: add the user's headers, post a body, stop vetoed documents."""

from collections.abc import Mapping, Set

from playwright.async_api import CDPSession

from yosoi_browser.browser.exploring.writes import could_write
from yosoi_browser.browser.hooks import Veto
from yosoi_browser.browser.interception.interceptor import RequestInterceptor
from yosoi_browser.browser.interception.paused import Command, PausedRequest
from yosoi_browser.browser.interception.vetoes import SplitVeto
from yosoi_browser.browser.words import BACKGROUND_URL
from yosoi_browser.net.request import FORM_TYPE, Request
from yosoi_browser.net.urls import origin_of
from yosoi_browser.outcomes import Outcome


class TabRules:
    def __init__(self, cdp: CDPSession, main_frame_id: str, user_agent: str) -> None:
        self._interceptor = RequestInterceptor(cdp, self._decide)
        self._user_agent = user_agent
        self._main_frame_id = main_frame_id
        self._headers: Mapping[str, Mapping[str, str]] = {}
        self._veto: Veto | None = None
        self._to_post: Request | None = None
        self._known_reads: Set[str] | None = None
        self.refusal: Outcome | None = None
        """Why the main frame was last stopped."""
        self.refused_writes: int | None = None
        """How many there have been. None while writes are allowed."""

    async def forbid_writes(self, known_reads: Set[str] | None) -> None:
        """For good, and also any new document in the main frame. It starts the count again.

        With `known_reads`, a GET of any other URL is taken for a write.
        """
        self.refused_writes, self._known_reads = 0, known_reads
        await self._interceptor.pause([{"urlPattern": "*"}])

    async def prepare(
        self, request: Request, headers: Mapping[str, Mapping[str, str]], veto: Veto | None
    ) -> None:
        """Call it before the tab goes to `request`'s URL. `headers` is by origin."""
        self._headers, self._veto, self.refusal = headers, veto, None
        self._to_post = None if request.method == "GET" else request
        patterns = [{"urlPattern": f"{origin}/*"} for origin in headers]
        patterns += [{"resourceType": "Document"}] if veto or self._to_post else []
        await self._interceptor.pause(patterns)

    async def _decide(self, paused: PausedRequest, _: CDPSession) -> Command:
        request = paused.request
        is_document = request.kind == "document"
        is_main = is_document and paused.frame_id == self._main_frame_id
        if self.refused_writes is not None and (is_main or could_write(request, self._known_reads)):
            self.refused_writes += not BACKGROUND_URL.match(request.url)
            return paused.fail("Aborted")
        veto = self._veto
        if isinstance(veto, SplitVeto) and not is_main:
            veto = veto.for_frames
        if is_document and veto and (reason := await veto(request.url)):
            self.refusal = reason if is_main else self.refusal
            return paused.fail("Aborted")
        headers = self._headers.get(origin_of(request.url), {})
        if paused.follows_a_redirect:  # at which Chromium goes back to its own
            headers = {"User-Agent": self._user_agent, **headers}
        if is_main and (posted := self._to_post):
            self._to_post = None  # a redirect or a script may lead on from there
            return paused.proceed(
                {**headers, "Content-Type": posted.content_type or FORM_TYPE}, posted
            )
        return paused.proceed(headers)
