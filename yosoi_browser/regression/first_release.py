"""Where the first release's recordings expect something else than today's rules give."""

from yosoi_browser.fingerprint.features import endpoint_features
from yosoi_browser.net.exchange import DATA_KINDS
from yosoi_browser.page.stand_ins.reasons import STAND_INS
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.replay.files.session import Expected
from yosoi_browser.replay.prefetches import is_prefetch
from yosoi_browser.replay.recording import PageRecording


def without_background_calls(expected: Expected, recording: PageRecording) -> Expected:
    """The first release counted prefetches and analytics among a page's endpoints."""
    urls: dict[bool, list[str]] = {True: [], False: []}
    for item in recording.exchanges:
        request = item.request
        if request.kind in DATA_KINDS:
            urls[item.is_background or is_prefetch(request, expected.final_url)].append(request.url)
    dropped = endpoint_features(urls[True]) - endpoint_features(urls[False])
    kept = [call for call in expected.fingerprint.get("endpoints", ()) if call not in dropped]
    return expected.model_copy(update={"fingerprint": expected.fingerprint | {"endpoints": kept}})


def without_stand_in_outcome(page: PageCapture) -> PageCapture:
    """The first release knew no notices and gates, and read them as pages."""
    return page.marked(outcome="ok") if page.outcome in STAND_INS else page
