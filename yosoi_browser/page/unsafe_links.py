"""Links that act when they are followed: logging out, deleting, unsubscribing."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlsplit

from yosoi_browser.net.routes import PAGE_SUFFIX, looks_like_id, route_segments
from yosoi_browser.net.urls import is_hash_route
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.text import raw_text_of
from yosoi_browser.page.links import canonical_links
from yosoi_browser.redaction.secrets import NAME_WORD

SIGN_OUT = re.compile(
    "(?:log|sign) ?(?:out|off)|abmelden|ausloggen|(?:se )?d[eé]connecter|d[eé]connexion"
    "|cerrar sesi[oó]n|uitloggen|wyloguj|выйти|ログアウト|退出登录|로그아웃"
)
ACTIONS = (
    f"{SIGN_OUT.pattern}|delete|remove|destroy|unsubscribe|l[oö]e?schen|supprimer|eliminar|excluir"
    "|verwijderen|удалить|削除|删除|삭제"
)
BARE_ACTION = re.compile(ACTIONS)
HINT = re.compile(ACTIONS.replace(" ?", ".?").replace(" ", "."))
# One more word at most: `delete-account` acts, `how-to-delete-a-branch` is an article.
ACTION_NAME = re.compile(rf"(?:{ACTIONS})(?: \w+)?|\w+ (?:{ACTIONS})")
ACTION_LABEL = re.compile(
    rf"\W*(?:(?:{ACTIONS})(?: (?:my|this|all|of|from|the))?(?: \W*\w+)?|(?:log|sign) me out)\W*"
)
# What a site keeps for its users. `remove-item` acts wherever it stands, unlike `remove-stains`.
KEPT_THING = re.compile(
    r"\b(?:account|address|all|article|attachment|basket|cart|comment|confirm|data|draft|entry"
    r"|everything|file|image|item|me|member|message|now|order|page|photo|post|product|profile"
    r"|project|record|row|selected|session|user)s?\b"
)
ARTICLE_SECTION = re.compile(
    r"blogs?|news|articles?|docs?|guides?|help|how-?to|kb|faqs?|learn|tips|tutorials?|support"
)
# Here a page may be named by the verb alone: anywhere in a manual, or right under its index.
MANUAL_SECTION = re.compile(r"(?:api-?)?reference|documentation|manual|api-?docs|developers?")
MANUAL_INDEX = re.compile(r"methods|commands|functions|operators|statements|keywords|tags?")
ACTION_PARAMETERS = frozenset(
    {"a", "act", "action", "cmd", "do", "method", "_method", "mode", "op", "route", "task"}
)
METHOD_ATTRIBUTES = frozenset({"data-method", "data-turbo-method"})
LONGEST_LABEL = 40


def is_unsafe_url(url: str) -> bool:
    if not HINT.search(unquote(url).lower()):
        return False
    parts = urlsplit(url)
    query = f"{parts.query}&{parts.fragment.partition('?')[2]}"
    segments = [unquote(segment) for segment in route_segments(url)]
    if query == "&" and _ends_in_a_topic(parts.hostname or "", segments):
        segments.pop()
    names = [PAGE_SUFFIX.sub("", segment) for segment in segments]
    for name, value in parse_qsl(query, keep_blank_values=True):
        names += [name, value] if name.lower() in ACTION_PARAMETERS else [name]
    return any(ACTION_NAME.fullmatch(_words(name)) for name in names)


def _ends_in_a_topic(host: str, segments: list[str]) -> bool:
    """Whether the last segment is what a page is about, so that its verb does nothing."""
    if not segments:
        return False
    name, before = PAGE_SUFFIX.sub("", segments[-1]), [it.lower() for it in segments[:-1]]
    parent, places = "".join(before[-1:]), [host.partition(".")[0], *before]
    among_articles = any(map(ARTICLE_SECTION.fullmatch, places))
    if "-" in name and not BARE_ACTION.fullmatch(_words(name)):
        is_a_slug = not (KEPT_THING.search(_words(name)) or SIGN_OUT.search(_words(name)))
        if is_a_slug and (among_articles or not before):
            return True
    if looks_like_id(parent):
        return False
    return bool(
        any(map(MANUAL_SECTION.fullmatch, places))
        or MANUAL_INDEX.fullmatch(parent)
        or (among_articles and (segments[-1].endswith(".html") or name == "DELETE"))
    )


def links_marked_unsafe(document: Document) -> frozenset[str]:
    """Links whose label or method gives them away, though their URL may not."""
    found = set()
    for link in document.root.iter("a"):
        href = link.get("href", "")
        if not href or (href[0] == "#" and not is_hash_route(href[1:])):
            continue
        label = raw_text_of(link).strip() or link.get("aria-label") or link.get("title") or ""
        methods = METHOD_ATTRIBUTES.intersection(link.keys())
        posts = methods and any(link.get(name, "").lower() != "get" for name in methods)
        if posts or (len(label) <= LONGEST_LABEL and _names_an_action(label)):
            url = document.absolute(href, link)
            if posts or not _is_a_title(link, label, url):
                found.add(url)
    return frozenset(canonical_links(found))


def offers_sign_out(document: Document) -> bool:
    """Whether the page has a way to sign out, if only in a closed menu."""
    for control in document.root.iter("a", "button", "form", "input"):
        label = "" if control.tag == "form" else raw_text_of(control).strip()
        address = control.get("href") or control.get("action") or ""
        names = (
            label,
            control.get("value", ""),
            address.partition("?")[0].strip("/").split("/")[-1],
        )
        if any(len(name) <= LONGEST_LABEL and SIGN_OUT.match(_words(name)) for name in names):
            return True
    return False


def _is_a_title(link: Element, label: str, url: str) -> bool:
    """Whether the label names the page that the link leads to. Its URL is then judged alone."""
    if "?" in url:
        return False
    if label.endswith("()") or link.find("code") is not None:
        return True
    last = PAGE_SUFFIX.sub("", unquote(url.rstrip("/").rpartition("/")[2]))
    return _words(last) == _words(label)


@lru_cache(maxsize=4096)
def _names_an_action(label: str) -> bool:
    return bool(ACTION_LABEL.fullmatch(label.lower()))


def _words(name: str) -> str:
    words = NAME_WORD.findall(name) if name.isascii() else re.findall(r"[^\W\d_]+", name)
    return " ".join(words).lower()
