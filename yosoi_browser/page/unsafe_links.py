"""Links that act when they are followed: logging out, deleting, unsubscribing."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlsplit

from yosoi_browser.net.routes import PAGE_SUFFIX, route_segments
from yosoi_browser.net.urls import is_hash_route
from yosoi_browser.page.dom import Document
from yosoi_browser.page.links import canonical_links
from yosoi_browser.page.text import raw_text_of
from yosoi_browser.redaction.secrets import NAME_WORD

ACTIONS = (
    "(?:log|sign) ?(?:out|off)|delete|remove|destroy|unsubscribe"
    "|abmelden|ausloggen|l[oö]e?schen|(?:se )?d[eé]connecter|d[eé]connexion|supprimer"
    "|cerrar sesi[oó]n|eliminar|excluir|uitloggen|verwijderen|wyloguj|выйти|удалить"
    "|ログアウト|削除|退出登录|删除|로그아웃|삭제"
)
HINT = re.compile(ACTIONS.replace(" ?", ".?").replace(" ", "."), re.IGNORECASE)
# One more word at most: `delete-account` acts, `how-to-delete-a-branch` is an article.
ACTION_NAME = re.compile(rf"(?:{ACTIONS})(?: \w+)?|\w+ (?:{ACTIONS})")
ACTION_LABEL = re.compile(
    rf"\W*(?:(?:{ACTIONS})(?: (?:my|this|all|of|from|the))?(?: \W*\w+)?|(?:log|sign) me out)\W*"
)
ACTION_PARAMETERS = frozenset(
    {"a", "act", "action", "cmd", "do", "method", "_method", "mode", "op", "route", "task"}
)
METHOD_ATTRIBUTES = frozenset({"data-method", "data-turbo-method"})
LONGEST_LABEL = 40


def is_unsafe_url(url: str) -> bool:
    if not HINT.search(unquote(url)):
        return False
    parts = urlsplit(url)
    query = f"{parts.query}&{parts.fragment.partition('?')[2]}"
    names = [PAGE_SUFFIX.sub("", unquote(segment)) for segment in route_segments(url)]
    for name, value in parse_qsl(query, keep_blank_values=True):
        names += [name, value] if name.lower() in ACTION_PARAMETERS else [name]
    return any(ACTION_NAME.fullmatch(_words(name)) for name in names)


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
            found.add(document.absolute(href, link))
    return frozenset(canonical_links(found))


@lru_cache(maxsize=4096)
def _names_an_action(label: str) -> bool:
    return bool(ACTION_LABEL.fullmatch(label.lower()))


def _words(name: str) -> str:
    words = NAME_WORD.findall(name) if name.isascii() else re.findall(r"[^\W\d_]+", name)
    return " ".join(words).lower()
