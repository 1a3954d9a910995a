"""Pages that ask for a choice before they show anything. A banner over the content is no gate."""

import re
from typing import NamedTuple

from yosoi_browser.outcomes import PageOutcome
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.text import text_of
from yosoi_browser.page.stand_ins.outline import control_labels, outline_of
from yosoi_browser.page.stand_ins.words import ACCEPTANCE, AGE, CONSENT

LONGEST_TEXT_BEHIND = 20
LONGEST_LABEL = 40
COOKIE_SET = re.compile(r"document\.cookie\s*=\s*['\"`]([\w.-]{1,40})=")


class Gate(NamedTuple):
    outcome: PageOutcome
    button: str | None
    """What a person would press."""


def gate_on(document: Document) -> Gate | None:
    outline = document.derived(outline_of)
    if not outline.is_brief:
        return None
    if outline.heading is None and len(outline.text) <= LONGEST_TEXT_BEHIND and not outline.links:
        for overlay in outline.overlays:
            topic = f"{overlay.get('id')} {overlay.get('class')} {text_of(overlay)}"
            button = _accepting_button(overlay)
            if outcome := _kind_of(topic) or ("gate" if button else None):
                return Gate(outcome, button)
    box = None if outline.heading is None else outline.heading.getparent()
    if box is None or not (button := _accepting_button(box)):
        return None
    outcome = _kind_of(outline.headline)
    # The question need not be the headline, but a page with a price is no gate.
    if outcome is None and AGE.search(outline.text) and not re.search(r"\d[.,]\d\d", outline.text):
        outcome = "age_gate"
    return Gate(outcome, button) if outcome else None


def way_through(document: Document) -> str:
    """The step and the cookie that pass the gate, as far as the page shows them."""
    gate, cookie = gate_on(document), COOKIE_SET.search(document.html)
    step = f'press "{gate.button}"' if gate and gate.button else "answer it"
    sets = f" (the page sets the cookie {cookie[1]})" if cookie else ""
    return f"if you agree, {step} in `yosoi-browser login`{sets}, and give --storage-state"


def _kind_of(topic: str) -> PageOutcome | None:
    if AGE.search(topic):
        return "age_gate"
    return "consent_wall" if CONSENT.search(topic) else None


def _accepting_button(box: Element) -> str | None:
    labels = (label for label in control_labels(box) if len(label) <= LONGEST_LABEL)
    return next(filter(ACCEPTANCE.match, labels), None)
