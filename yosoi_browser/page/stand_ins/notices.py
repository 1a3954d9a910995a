"""Pages that say, with status 200, that the page is missing or that the site is down."""

import re
from urllib.parse import unquote, urlsplit

from yosoi_browser.net.routes import bare_letters
from yosoi_browser.outcomes import PageOutcome
from yosoi_browser.page.dom import Document
from yosoi_browser.page.stand_ins import words
from yosoi_browser.page.stand_ins.outline import outline_of

CLAUSE_END = re.compile(r"[.,:!?|·—–…。！、，¡]| - ")
TITLE_BREAK = re.compile(r" [-|·—–] ")
LONGEST_HEADLINE = 160
NOTICES: tuple[tuple[PageOutcome, re.Pattern[str], re.Pattern[str]], ...] = (
    ("not_found", words.NOT_FOUND, words.NOT_FOUND_NAME),
    ("maintenance", words.MAINTENANCE, words.MAINTENANCE_NAME),
)


def notice_on(document: Document, url: str) -> PageOutcome | None:
    """`url` is the one asked for."""
    outline = document.derived(outline_of)
    if not outline.is_brief or any(mark.startswith("time.") for mark in outline.marks):
        return None  # what is long or dated is an article
    address = bare_letters(unquote("".join(urlsplit(url)[2:])))
    if outline.heading is None:
        statements, boxes = [re.split(r"[.!。]", outline.text)[0]], []
    else:
        statements, boxes = [outline.headline], [*outline.heading.iterancestors()]
    statements += TITLE_BREAK.split(document.root.findtext("head/title", ""))[:1]
    if statements[0] and bare_letters(statements[0]) in address:
        return None  # it is the page's subject
    names = " ".join(f"{box.get('id')} {box.get('class')}" for box in boxes)
    for outcome, phrase, name in NOTICES:
        if any(_says_only(phrase, statement) for statement in statements):
            return outcome
        if name.search(names) and not name.search(url):
            return outcome
    return None


def _says_only(phrase: re.Pattern[str], statement: str) -> bool:
    if len(statement) > LONGEST_HEADLINE:
        return False
    clauses = (clause.strip() for clause in CLAUSE_END.split(statement.replace("’", "'")))
    said = [clause for clause in clauses if clause and not words.INTERJECTION.fullmatch(clause)]
    return bool(said) and all(map(phrase.fullmatch, said))
