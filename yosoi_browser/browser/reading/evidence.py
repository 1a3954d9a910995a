"""From what a tab or a plain request saw to a judged and redacted `PageCapture`. No I/O."""

from yosoi_browser.net.headers import HeaderPairs
from yosoi_browser.page.outcome import classify
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.places import places_in_header
from yosoi_browser.redaction.redactor import Redactor


def finished_capture(raw: PageCapture, redactor: Redactor) -> PageCapture:
    headers: HeaderPairs | None = raw.headers
    for name, value in headers or ():
        redactor.observe_places(places_in_header(name, value, raw.final_url))
    document = raw.document
    return raw.redacted(redactor).marked(
        outcome=classify(
            document, url=raw.url, status=raw.status, headers=headers, failed_calls=raw.failed_calls
        ),
        truncated=raw.truncated or document.is_too_large,
        partial=raw.partial or document.is_too_large,
    )
