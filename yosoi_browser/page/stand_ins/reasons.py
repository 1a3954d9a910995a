"""Why a page is not the one that was asked for, and what to do about it."""

from yosoi_browser.outcomes import PageOutcome
from yosoi_browser.page.dom import Document
from yosoi_browser.page.stand_ins.gates import way_through

GATES: dict[PageOutcome, str] = {
    "consent_wall": "it asks for consent, and offers no way to refuse",
    "age_gate": "it asks for the visitor's age",
    "gate": "it shows only a question",
}
REASONS: dict[PageOutcome, str] = {
    "not_found": "it says that the page does not exist; check the link",
    "maintenance": "it says that the site is down; try again later",
    "session_expired": "its own call was refused with 401 or 403, and its content is missing;"
    " save a session with `yosoi-browser login` and give --storage-state",
    "sent_home": "it leads to the home page; the session may have ended, or the page is gone",
    "call_failed": "the server failed one of its own calls, and content is missing; try later",
    "stand_in": "a short page of another template came in its place; see it in a browser",
}
STAND_INS = frozenset({*GATES, *REASONS})


def reason_for(outcome: PageOutcome, document: Document | None = None) -> str | None:
    """`document` must be one without secrets."""
    if outcome in GATES and document:
        return f"{GATES[outcome]}; {way_through(document)}"
    return REASONS.get(outcome)
