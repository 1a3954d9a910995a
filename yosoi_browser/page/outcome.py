"""Whether a page is the one that was asked for, or something standing in front of it."""

import re
from collections.abc import Sequence
from itertools import islice
from urllib.parse import urlsplit

from lxml import etree

from yosoi_browser.net.failed_calls import DENIALS, THROTTLES, FailedCall
from yosoi_browser.net.headers import HeaderPairs, header_value
from yosoi_browser.net.routes import route_segments
from yosoi_browser.outcomes import PageOutcome
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.text import short_text_of, text_of
from yosoi_browser.page.json_pages import is_json_page
from yosoi_browser.page.stand_ins.gates import gate_on
from yosoi_browser.page.stand_ins.notices import notice_on
from yosoi_browser.page.stand_ins.outline import outline_of

HTML_TYPES = ("text/html", "application/xhtml+xml")
# A 404 or a 401 is an answer. These stand in for one, and asking again may bring it.
PASSING_STATUSES = (408, 429, 500, 502, 503, 504)

CHALLENGE_HEADERS = {"cf-mitigated": "challenge", "x-amzn-waf-action": "captcha challenge"}
CHALLENGE_TITLE = re.compile(
    r"(?:just a moment|one more step|checking your browser|security check(?:point)?|robot check"
    r"|(?:human|bot) verification|captcha|ddos-guard|pardon our interruption)\W*"
    r"|attention required\W+cloudflare|are you a (?:robot|human)\W*",
    re.IGNORECASE,
)
CHALLENGE_TEXT = re.compile(
    r"(?:verify(?:ing)?|confirm|prove|make sure|making sure) (?:that )?you(?: are|['’]re)"
    r" (?:a |not a )?(?:human|robot|bot)|checking (?:your browser|if the site connection)"
    r"|unusual traffic from your|enable javascript and cookies to continue|press (?:&|and) hold"
    r"|(?:complete|solve) the (?:security check|captcha)|request unsuccessful\. incapsula",
    re.IGNORECASE,
)
CHALLENGE_MARKUP = re.compile(
    r"_cf_chl_opt|captcha-delivery\.com|px-captcha|id=\"challenge-(?:form|running|stage)"
)
CAPTCHA_WIDGET = re.compile(r"g-recaptcha|h-captcha|cf-turnstile")
LOGIN_SEGMENT = re.compile(
    r"(?:\w+[-_])?(?:log[-_]?[io]n|sign[-_]?in|sso|auth(?:enticate|orize)?|anmelden|connexion)"
    r"(?:\.\w+)?",
    re.IGNORECASE,
)
HOME_SEGMENT = re.compile(r"#|[a-z]{2}(?:[-_][a-z]{2})?|(?:index|home|default)(?:\.\w+)?", re.I)
ACCOUNT_SEGMENT = re.compile(r"sign[-_]?up|regist|join|passw|reset", re.IGNORECASE)
LOGIN_WORDS = re.compile(
    r"\b(?:log ?[io]n|logged in|sign(?:ed)?[ -]?in|authenticat|session (?:has )?expired|anmelden"
    r"|connexion|se connecter|iniciar sesión|accedi|inloggen|entrar|войти)|登录|ログイン",
    re.IGNORECASE,
)
# An article about captchas, or a shop with a sign-in box, has far more to say than a wall has.
LONGEST_WALL_TEXT = 1200
LONGEST_BARE_TEXT = 80
LARGEST_WALL_ELEMENTS = 600
PASSWORD_INPUTS = etree.XPath(
    "/descendant::input[@type='password'][not(ancestor-or-self::*[@hidden or @aria-hidden='true'"
    " or contains(translate(@style, ' ', ''), 'display:none')"
    " or self::header or self::nav or self::aside or self::footer or self::dialog[not(@open)]])]"
)


def is_html(headers: HeaderPairs | None) -> bool:
    """Whether a response with these headers is a page, and not a file to download or view."""
    if (header_value(headers, "content-disposition") or "").lower().startswith("attachment"):
        return False
    return (header_value(headers, "content-type") or "text/html").lower().startswith(HTML_TYPES)


def classify(
    document: Document,
    *,
    url: str,
    status: int,
    headers: HeaderPairs | None,
    failed_calls: Sequence[FailedCall] = (),
) -> PageOutcome:
    """`url` is the one asked for."""
    for name, values in CHALLENGE_HEADERS.items():
        if header_value(headers, name) in values.split():
            return "challenge"
    if not is_html(headers):
        return "http_error" if status >= 400 else "ok" if is_json_page(document) else "not_html"
    body = document.root.find("body")
    inside = () if body is None else body.iterdescendants("*")
    small = next(islice(inside, LARGEST_WALL_ELEMENTS, None), None) is None
    text = short_text_of(body, LONGEST_WALL_TEXT) if small and body is not None else None
    if text is not None and _is_challenge(document, text, status):
        return "challenge"
    if (status in (401, 403) or status < 400) and _is_login_wall(document, url, text, status):
        return "login_wall"
    if status >= 400:
        return "http_error"
    if gate := gate_on(document):
        return gate.outcome
    return notice_on(document, url) or _emptied_by(failed_calls, document) or "ok"


def _emptied_by(calls: Sequence[FailedCall], document: Document) -> PageOutcome | None:
    """A page with a line of apology at most. One that has more is judged by its fields."""
    outline = document.derived(outline_of)
    statuses = {call.status for call in calls if call.is_same_site}
    has_content = outline.heading is not None or outline.links or re.search(r"\d", outline.text)
    if has_content or not outline.is_whole or len(outline.text) > LONGEST_BARE_TEXT:
        return None
    if statuses.intersection(THROTTLES):
        return "call_failed"
    return "session_expired" if statuses.intersection(DENIALS) else None


def _is_challenge(document: Document, text: str, status: int) -> bool:
    if CHALLENGE_MARKUP.search(document.html):
        return True
    refused = status in (403, 429, 503)
    widget = bool(CAPTCHA_WIDGET.search(document.html))
    titled = bool(CHALLENGE_TITLE.fullmatch(document.root.findtext("head/title", "").strip()))
    # A contact form may also ask for proof, but it has other things to fill in.
    asks = bool(CHALLENGE_TEXT.search(text)) and next(document.root.iter("textarea"), None) is None
    if refused:
        return titled or asks or widget
    return titled + asks + widget >= 2 or ((titled or asks) and len(text) < 200)


def _is_login_wall(document: Document, url: str, text: str | None, status: int) -> bool:
    asked, reached = route_segments(url), route_segments(document.url)
    if is_login_route(url) or any(ACCOUNT_SEGMENT.search(segment) for segment in asked):
        return False  # the form is what was asked for
    passwords: list[Element] = PASSWORD_INPUTS(document.root) if "password" in document.html else []
    if is_login_route(document.url):
        return bool(passwords) or (text is not None and bool(LOGIN_WORDS.search(text)))
    if len(passwords) != 1:  # two are for choosing a password
        return False
    if status >= 400:
        return True
    if text is None:
        return False
    form = next(passwords[0].iterancestors("form"), None)
    beside_form = len(text) - (0 if form is None else len(text_of(form)))
    heading = next(document.root.iter("h1", "h2", "h3"), None)
    titles = document.root.findtext("head/title", ""), "" if heading is None else text_of(heading)
    if any(LOGIN_WORDS.search(title) for title in titles):
        return True
    bare = asked != reached or (beside_form <= LONGEST_BARE_TEXT and heading is None)
    return bare and bool(LOGIN_WORDS.search(text))


def is_login_route(url: str) -> bool:
    host_label = (urlsplit(url).hostname or "").partition(".")[0]
    return any(LOGIN_SEGMENT.fullmatch(part) for part in (host_label, *route_segments(url)))


def leads_home(url: str, final_url: str) -> bool:
    """Whether a page other than the home page has ended there."""
    asked, reached = route_segments(url), route_segments(final_url)
    # A site may live in a folder, whose name its home page shares with every other.
    shared = int(asked[:1] == reached[:1])
    was_home, is_home = (all(map(HOME_SEGMENT.fullmatch, it[shared:])) for it in (asked, reached))
    return is_home and not was_home and not is_login_route(url)
