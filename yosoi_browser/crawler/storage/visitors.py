"""Whom a crawl has shown its pages to. Another visitor may get other prices at the same URLs."""

import json
from pathlib import Path

from yosoi_browser.browser.options import BrowserOptions
from yosoi_browser.browser.signing_in.signs import LOST_SESSION
from yosoi_browser.crawler.storage.database import CrawlDatabase
from yosoi_browser.crawler.storage.keys import key_of
from yosoi_browser.errors import InputError
from yosoi_browser.redaction.secrets import is_random, kind_of_name

SIGN_IN_FLAGS = ("--header", "--storage-state", "--user")


def visitor_of(browser: BrowserOptions) -> dict[str, str]:
    """A digest by flag. A token that has been renewed makes no other visitor."""
    pairs = []
    for name, value in browser.headers.items():
        if name.lower() == "cookie":
            pairs += [part.strip().partition("=")[::2] for part in value.split(";")]
        else:
            pairs.append((name.lower(), value))
    facts = {
        "--locale": browser.locale,
        "--header": sorted(
            (name, "" if _is_a_token(name, value) else value) for name, value in pairs
        ),
        "--storage-state": bool(browser.storage_state),
        "--user": browser.login.user if browser.login else None,
    }
    return {flag: key_of(json.dumps(fact)).hex() for flag, fact in facts.items()}


def check_visitor(database: CrawlDatabase, visitor: dict[str, str], folder: Path) -> None:
    """Refuse to mix the pages of two visitors, unless the site has asked for signing in."""
    walls = ", ".join("?" * len(LOST_SESSION))
    has_met_a_wall = database.recall("has_lost_its_session") or database.value(
        f"SELECT 1 FROM pages WHERE outcome IN ({walls})", *LOST_SESSION
    )
    for flag in other_flags(database, visitor):
        if not (has_met_a_wall and flag in SIGN_IN_FLAGS):
            raise InputError(
                f"{folder} holds a crawl with a different {flag}, whose pages may differ; give the"
                " same, use --refresh to load them all again, or choose another --out"
            )
    database.remember("visitor", visitor)


def other_flags(database: CrawlDatabase, visitor: dict[str, str]) -> list[str]:
    known = database.recall("visitor", visitor)
    return [flag for flag in visitor if known.get(flag) != visitor[flag]]


def _is_a_token(name: str, value: str) -> bool:
    return kind_of_name(name) is not None or is_random(value)
