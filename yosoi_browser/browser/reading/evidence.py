"""From what a tab or a plain request saw to a scrubbed `PageCapture`. No I/O."""

import dataclasses
import re
from collections.abc import Iterable

from yosoi_browser.net.headers import HeaderPairs, cookies_set
from yosoi_browser.page.ax import AxNode, AxSnapshot
from yosoi_browser.page.dom import Document
from yosoi_browser.page.links import links_of
from yosoi_browser.page.outcome import classify
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.redactor import Redactor

HREF = re.compile(r"href=(?:\"[^\"]*|'[^']*|[^\s>]*)")


def scrubbed_capture(
    raw: PageCapture,
    redactor: Redactor,
    *,
    roles: str | None = None,
    cookies: Iterable[tuple[str, str]] = (),
) -> PageCapture:
    """`raw` without its secrets, and with its outcome. `roles` is as in `Snapshot`."""
    headers: HeaderPairs | None = raw.headers
    for name, value in (*cookies, *cookies_set(headers or ())):
        redactor.observe_cookie(name, value, raw.final_url)
    html = redactor.html(raw.html)
    final_url = redactor.url(raw.final_url)
    document = Document(html, final_url)
    links_changed = final_url != raw.final_url or (
        html != raw.html and HREF.findall(html) != HREF.findall(raw.html)
    )
    capture = dataclasses.replace(
        raw,
        url=redactor.url(raw.url),
        final_url=final_url,
        html=html,
        ax_snapshot=None if roles is None else _tree(roles, redactor),
        headers=None if headers is None else redactor.headers(headers),
        endpoints=raw.endpoints and sorted(set(map(redactor.endpoint, raw.endpoints))),
        outcome=classify(document, url=raw.url, status=raw.status, headers=headers),
        truncated=raw.truncated or document.is_too_large,
        partial=raw.partial or document.is_too_large,
        unscrubbed_url=None if final_url == raw.final_url else raw.final_url,
        unscrubbed_links=tuple(links_of(raw.document)) if links_changed else None,
    )
    vars(capture)["document"] = document  # one parse a page
    return capture


def _tree(roles: str, redactor: Redactor) -> AxSnapshot:
    lines = roles.split("\n")
    names = redactor.text("\n".join(lines[2::3])).split("\n")
    return AxSnapshot(tuple(map(AxNode, lines[::3], names, map(int, lines[1::3]))))
