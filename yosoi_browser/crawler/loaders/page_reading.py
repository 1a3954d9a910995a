"""From a capture to the little that the crawl keeps of it. All of it is work for a thread."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence

import anyio.to_thread

from yosoi_browser.browser.signing_in.signs import was_denied
from yosoi_browser.browser.steps.next_buttons import has_next_button
from yosoi_browser.crawler.jobs import FetchedPage, PageJob, Screen
from yosoi_browser.crawler.lists.next_links import next_links
from yosoi_browser.crawler.lists.totals import stated_total
from yosoi_browser.differences.inventory import Inventory
from yosoi_browser.page.digests import content_of, own_content_of, scripts_of
from yosoi_browser.page.dom import Element
from yosoi_browser.page.json_pages import is_json_page
from yosoi_browser.page.links import canonical_links, links_in_headers, links_of
from yosoi_browser.page.script_hooks import other_documents_of, script_hooks_of
from yosoi_browser.page.unsafe_links import links_marked_unsafe
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.host_pauses import throttle_of
from yosoi_browser.pipeline.page_signature import PageSignature
from yosoi_browser.pipeline.serving.page_result import reason_of


class ReaderThread:
    """One thread reads for all tabs: more would only take turns at the interpreter's lock."""

    def __init__(self, *, returns_captures: bool, markdown: bool = False) -> None:
        self._markdown = markdown
        self._returns_captures = returns_captures
        self._turn = anyio.CapacityLimiter(1)

    def keeps_capture(self, job: PageJob) -> bool:
        return self._returns_captures or job.wants_capture

    async def run(self, work: Callable[[], FetchedPage]) -> FetchedPage:
        return await anyio.to_thread.run_sync(work, limiter=self._turn)

    def read(self, job: PageJob, captures: Sequence[PageCapture]) -> FetchedPage:
        page = read_page(job, captures, keep=self.keeps_capture(job))
        if self._markdown and page.ok:
            from yosoi_browser.markdown.files import markdown_file

            text = markdown_file([capture.document for capture in captures])
            page = dataclasses.replace(page, markdown=text)
        if not any(capture.unscrubbed_links for capture in captures):
            return page
        shown = (
            (link, captures[-1].redaction.url(link))
            for link in (*page.links, *(it.url for it in page.next_links))
        )
        return dataclasses.replace(page, redacted_links={a: b for a, b in shown if a != b})


def read_page(job: PageJob, captures: Sequence[PageCapture], *, keep: bool) -> FetchedPage:
    """`captures` are the page as loaded, and then after each click on its "next" button."""
    first = captures[0]
    throttle = throttle_of(*captures)
    reason = reason_of(first)
    page = FetchedPage(
        url=first.url,
        outcome=first.outcome,
        reason=f"the server answered {first.status}" if first.outcome == "http_error" else reason,
        status=None if first.tier == "in_app" else first.status,
        tier=first.tier,
        final_url=first.final_url,
        landed_at=first.source.url,
        retry_after=throttle.retry_after if throttle else None,
        is_throttled=throttle is not None,
        was_denied=any(map(was_denied, captures)),
        stop_reason=first.stop_reason,
        partial=any(capture.partial for capture in captures),
        truncated=first.truncated,
        endpoints=first.endpoints,
    )
    if not first.ok:
        return dataclasses.replace(page, screens=(Screen(capture=first),) if keep else ())
    screens = [_screen(job, capture, keep and capture is first) for capture in captures]
    has_next = bool(job.next_clicks) and captures[-1].source.derived(has_next_button)
    extraction = None
    if job.selectors and first.tier != "browser":
        extraction = screens[0].extraction or job.selectors.verify(first)
    return dataclasses.replace(
        page,
        extraction=extraction,
        is_json=is_json_page(first.source),
        fingerprint=first.fingerprint,
        inventory=Inventory.of(first),
        validators=first.validators,
        links=tuple(
            canonical_links(
                [link for c in captures for link in links_of(c.source, with_anchors=False)]
                + links_in_headers(first.headers, first.source.url)
            )
        ),
        unsafe_links=frozenset().union(*(links_marked_unsafe(c.source) for c in captures)),
        screens=tuple(screens),
        signature=PageSignature.of(first) if job.selectors else None,
        has_next=has_next,
        ran_out_of_clicks=(has_next and len(captures) > job.next_clicks)
        or (job.is_list and captures[-1].stop_reason == "scroll_limit"),
        next_links=next_links(captures[-1]) if job.is_list else (),
        stated_total=stated_total(first.source) if job.is_list else None,
        content=first.source.derived(content_of),
        own_content=own_content_of(first.source, job.url) if job.is_suspect else "",
        traits=_traits_of_markup(first) if first.tier == "http" else (),
        marks=script_hooks_of(first.source, _read_elements(job, first))
        if first.tier == "http"
        else frozenset(),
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
