"""Whether a site that offers no way to sign out has signed the visitor in all the same.

A form may vanish and a cookie be set for a refused password too. What counts is that the site now
shows something that it does not show to a stranger.
"""

import re
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from yosoi_browser.browser.signing_in import words
from yosoi_browser.browser.signing_in.signs import REFUSALS, SessionSigns, place_of
from yosoi_browser.page.elements.text import text_of
from yosoi_browser.page.outcome import PASSWORD_INPUTS
from yosoi_browser.page_capture import PageCapture

Load: TypeAlias = Callable[[str], Awaitable[PageCapture]]


async def is_signed_in(
    landing: PageCapture, form_page: PageCapture, user: str, load: Load, load_as_stranger: Load
) -> bool:
    """`landing` is the page that sending the form led to."""
    url, form_url = landing.source.url, form_page.source.url
    if place_of(url) == place_of(form_url):
        return _greets(landing, form_page, user) or await _has_lost_its_form(form_page, load)
    ours, theirs = await load(url), await load_as_stranger(url)
    if _is_open(ours, url):
        if not _is_open(theirs, url) or _greets(ours, theirs, user):
            return True
        if _links_to(ours, form_url):
            return False
        if _links_to(theirs, form_url):
            return True
        # A page that changes from one load to the next proves nothing by being different.
        if _text(ours) != _text(theirs) == _text(await load_as_stranger(url)):
            return True
    return await _has_lost_its_form(form_page, load)


async def _has_lost_its_form(form_page: PageCapture, load: Load) -> bool:
    again = await load(form_page.url)
    return again.outcome in ("ok", "sent_home") and _invites(form_page) and not _invites(again)


def _invites(page: PageCapture) -> bool:
    root = page.source.root
    controls = map(text_of, root.iter("a", "button"))
    is_offered = any(re.search(words.FORM_WORDS["submit"], text, re.I) for text in controls)
    return bool(PASSWORD_INPUTS(root)) or is_offered


def _is_open(page: PageCapture, url: str) -> bool:
    is_refused = SessionSigns.of(page).is_walled or page.status in REFUSALS
    return not is_refused and place_of(page.source.url) == place_of(url)


def _links_to(page: PageCapture, url: str) -> bool:
    return place_of(url) in map(place_of, page.links)


def _greets(page: PageCapture, strangers: PageCapture, user: str) -> bool:
    """Whether only `page` names the user, or says that the visitor is signed in."""
    name = re.escape(user.partition("@")[0])
    greeting = re.compile(rf"(?<!\w)(?:{name}|(?:signed|logged) in)(?!\w)", re.IGNORECASE)
    if words.REFUSED.search(_text(page)) and not words.REFUSED.search(_text(strangers)):
        return False
    return bool(greeting.search(_text(page))) and not greeting.search(_text(strangers))


def _text(page: PageCapture) -> str:
    return text_of(page.source.root)
