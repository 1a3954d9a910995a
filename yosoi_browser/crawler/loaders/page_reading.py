"""From a capture to the little that the crawl keeps of it. All of it is work for a thread."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence

import anyio.to_thread

from yosoi_browser.browser.signing_in.signs import was_denied
from yosoi_browser.browser.steps.next_buttons import has_next_button
from yosoi_browser.contract.spec import digest
from yosoi_browser.crawler.fetched import FetchedPage, Links, Reading, Response, Screen
from yosoi_browser.crawler.jobs import PageJob
from yosoi_browser.crawler.lists.next_links import WayOn, way_on
from yosoi_browser.differences.inventory import Inventory
from yosoi_browser.page.digests import content_of, own_content_of, scripts_of
from yosoi_browser.page.dom import Element
from yosoi_browser.page.json_pages import is_json_page
from yosoi_browser.page.links import (
    bare_routes_to_items,
    canonical_links,
    links_in_headers,
    links_of,
    true_address_of,
)
from yosoi_browser.page.script_hooks import Mark, other_documents_of, script_hooks_of
from yosoi_browser.page.stand_ins.outline import outline_of
from yosoi_browser.page.unsafe_links import links_marked_unsafe
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.page_signature import PageSignature
from yosoi_browser.pipeline.retries import throttle_of
from yosoi_browser.pipeline.serving.page_result import reason_of


class ReaderThread:
    """One thread reads for all tabs: more would only take turns at the interpreter's lock."""

    def __init__(
        self, *, returns_captures: bool, markdown: bool = False, whole_page: bool = False
    ) -> None:
        self._markdown, self._whole_page = markdown, whole_page
        self._returns_captures = returns_captures
        self._turn = anyio.CapacityLimiter(1)

    def keeps_capture(self, job: PageJob) -> bool:
        return self._returns_captures or job.wants_capture

    async def run(self, work: Callable[[], FetchedPage]) -> FetchedPage:
        return await anyio.to_thread.run_sync(work, limiter=self._turn)

    def read(self, job: PageJob, captures: Sequence[PageCapture]) -> FetchedPage:
        page = read_page(job, captures, keep=self.keeps_capture(job))
        if self._markdown and page.ok:
            from yosoi_browser.markdown.files import markdown_file, markdown_notes

            screens = [capture.document for capture in captures]
            page = page.with_reading(
                markdown=markdown_file(screens, whole_page=self._whole_page),
                markdown_notes=markdown_notes(screens, whole_page=self._whole_page),
            )
        if not any(map(_has_secrets, captures)):
            return page
        shown = (
            (link, captures[-1].redaction.url(link))
            for link in (*page.links.urls, *(it.url for it in page.links.way_on.links))
        )
        return page.with_links(redacted={a: b for a, b in shown if a != b})


def _has_secrets(page: PageCapture) -> bool:
    return page.final_url != page.source.url or page.html != page.source.html


def read_page(job: PageJob, captures: Sequence[PageCapture], *, keep: bool) -> FetchedPage:
    """`captures` are the page as loaded, and then after each click on its "next" button."""
    page = answered_page(captures)
    if not page.ok:
        return page.with_reading(screens=(Screen(capture=captures[0]),) if keep else ())
    reading = _reading_of(job, captures, keep)
    links = _links_of(job, captures) if job.wants_links else Links()
    return dataclasses.replace(page, reading=reading, links=links)


def answered_page(captures: Sequence[PageCapture]) -> FetchedPage:
    """With its outcome and response, and nothing read yet."""
    first, throttle = captures[0], throttle_of(*captures)
    reason = reason_of(first)
    if first.outcome == "http_error":
        reason = f"the server answered {first.status}"
    response = Response(
        status=None if first.tier == "in_app" else first.status,
        tier=first.tier,
        final_url=first.final_url,
        landed_at=first.source.url,
        true_address=true_address_of(first.source) if first.ok else None,
        retry_after=throttle.retry_after if throttle else None,
        is_throttled=throttle is not None,
        was_denied=any(map(was_denied, captures)),
        stop_reason=first.stop_reason,
        is_json=first.ok and is_json_page(first.source),
        partial=any(capture.partial for capture in captures),
        truncated=first.truncated,
        validators=first.validators,
        endpoints=first.endpoints,
    )
    return FetchedPage(first.url, first.outcome, reason, response)


def _reading_of(job: PageJob, captures: Sequence[PageCapture], keep: bool) -> Reading:
    first = captures[0]
    screens = [_screen(job, capture, keep and capture is first) for capture in captures]
    extraction = None
    if job.selectors and first.tier != "browser":
        extraction = screens[0].extraction or job.selectors.verify(first)
    is_unrendered = first.tier == "http"
    marks: frozenset[Mark] = frozenset()
    if is_unrendered:
        marks = script_hooks_of(first.source, _read_elements(job, first))
    return Reading(
        screens=tuple(screens),
        extraction=extraction,
        fingerprint=first.fingerprint,
        inventory=job.inventory or Inventory.of(first),
        signature=PageSignature.of(first) if job.selectors else None,
        content=first.source.derived(content_of),
        headline=digest(first.source.derived(outline_of).headline),
        own_content=own_content_of(first.source, job.url) if job.is_suspect else "",
        traits=_traits_of_markup(first) if is_unrendered else (),
        marks=marks,
    )


def _links_of(job: PageJob, captures: Sequence[PageCapture]) -> Links:
    first, last = captures[0], captures[-1]
    urls = [link for screen in captures for link in links_of(screen.source, with_anchors=False)]
    urls += links_in_headers(first.headers, first.source.url)
    routes = [url for screen in captures for url in bare_routes_to_items(screen.source)]
    has_next = bool(job.next_clicks) and last.source.derived(has_next_button)
    return Links(
        urls=(*canonical_links(urls), *dict.fromkeys(routes)),
        unsafe=frozenset().union(*(links_marked_unsafe(screen.source) for screen in captures)),
        has_next=has_next,
        ran_out_of_clicks=(has_next and len(captures) > job.next_clicks)
        or (job.is_list and last.stop_reason == "scroll_limit"),
        way_on=way_on(first, last) if job.is_list else WayOn(),
    )


def _traits_of_markup(page: PageCapture) -> tuple[str, ...]:
    return scripts_of(page.source), *sorted(other_documents_of(page.source, page.headers))


def _read_elements(job: PageJob, page: PageCapture) -> Iterator[Element]:
    checks = job.selectors.choice(page).verification.checks.values() if job.selectors else ()
    for check in checks:
        for reading in () if check.field.is_root else check.readings.values():
            yield from (it.element for it in reading.matches if it.element is not None)


def _screen(job: PageJob, capture: PageCapture, keep: bool) -> Screen:
    decides = job.selectors and not job.selectors.wants_others(capture)
    extraction = job.selectors.extract(capture) if job.selectors and decides else None
    undecided = job.selectors is not None and extraction is None
    return Screen(extraction, capture if keep or undecided else None)
