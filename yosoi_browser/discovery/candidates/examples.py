"""The places on a page that hold a given value, compared by the field's type."""

import difflib
import re
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from yosoi_browser.contract.coercion import coerce
from yosoi_browser.contract.values.numbers import NUMBER
from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.pool import pool_of, runs_for
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.ranking.scoring import is_machine_date, typed
from yosoi_browser.discovery.values import agree, fold, identity, overlap

TWO_NUMBERS = re.compile(r"\d\D+\d|\d{8}")
MAX_PLACES = 40
MAX_DATES_IN_WORDS = 6
MAX_AROUND = 250
NEAREST = 3


def example_identity(question: Question, example: Any) -> Any:
    """Raises ValueError for an example that is no value of the field's type."""
    if question.field.is_list:
        delimiter = question.field.delimiter
        split = example.split(delimiter) if isinstance(example, str) and delimiter else [example]
        items = example if isinstance(example, list | tuple) else split
        return tuple(_one_identity(question, item) for item in items if str(item).strip())
    return _one_identity(question, example)


def _one_identity(question: Question, example: Any) -> Any:
    text = example.isoformat() if isinstance(example, date) else str(example)
    written_for_programs = isinstance(example, int | float | Decimal)
    return identity(coerce(question.field, text, question.document, is_data=written_for_programs))


def places_of(question: Question) -> list[Candidate]:
    pool, wanted = pool_of(question), question.example
    everything = [*pool.texts, *pool.attributes, *pool.data]
    if isinstance(wanted, tuple):
        return _lists(
            question, [*runs_for(question), *pool.data] if question.takes_a_run else everything
        )
    if isinstance(wanted, date):
        return _dates(question, everything, wanted)
    if isinstance(wanted, bool):
        return [
            c
            for c in everything
            if len(c.text) < 40 and c.form != "attribute" and typed(question, c) is wanted
        ]
    if isinstance(wanted, int | float):
        return _numbers(question, everything, wanted)
    if question.field.yosoi_type == "url":
        return [
            c
            for c in (*pool.attributes, *pool.data)
            if _ends(wanted, c.text) and typed(question, c) == wanted
        ]
    if question.takes_a_run:
        runs = [c for c in (*runs_for(question), *pool.data) if _spans(question, c, wanted)]
        return runs or [
            c for c in runs_for(question) if any(fold(item).startswith(wanted) for item in c.items)
        ]
    holding = [c for c in everything if len(c.text) >= len(wanted) // 2 and wanted in fold(c.text)]
    whole = [
        c for c in holding if len(c.text) < 2 * len(wanted) + 20 and typed(question, c) == wanted
    ]
    around = {
        e
        for c in whole
        if c.is_visible and c.element is not None
        for e in (c.element, *c.element.iterancestors())
    }
    lines = [
        c
        for c in holding
        if c not in whole
        and _is_a_line(question, c)
        and not (c.form == "element" and c.element in around)
    ]
    parts = [part for line in lines for part in _text_parts(line, wanted)]
    return whole[: 3 * MAX_PLACES] + parts[:MAX_PLACES] or list(_in_scripts(question, wanted))


def nearest_texts(question: Question, example: Any) -> list[Candidate]:
    wanted = str(example[0] if isinstance(example, list | tuple) and example else example)
    texts = {
        c.text.casefold(): c
        for c in reversed(pool_of(question).texts)
        if len(c.text) < 3 * len(wanted) + 20
    }
    return [texts[text] for text in difflib.get_close_matches(wanted.casefold(), texts, NEAREST, 0)]


def _ends(url: str, link: str) -> bool:
    return url.endswith(fold(link).lstrip("./")[-8:])


def _spans(question: Question, candidate: Candidate, wanted: str) -> bool:
    return wanted.startswith(fold(candidate.text)[:40]) and typed(question, candidate) == wanted


def _is_a_line(question: Question, candidate: Candidate) -> bool:
    """Whether a part of this text can be selected, and is not better taken from a smaller one."""
    if candidate.form == "data" or candidate.is_part or candidate.element is None:
        return False
    extent = question.text_index.extents[candidate.element]
    return candidate.form != "element" or (extent.blocks == 0 and extent.text_nodes <= 6)


def _text_parts(candidate: Candidate, wanted: str) -> Iterator[Candidate]:
    text = candidate.text
    if len(text) - len(wanted) > MAX_AROUND:
        return
    # Where each character of the folded text came from.
    origins = [index for index, character in enumerate(text) for _ in fold(character)]
    folded = "".join(map(fold, text))
    for found in re.finditer(re.escape(wanted), folded):
        start, end = origins[found.start()], origins[found.end() - 1] + 1
        if not _splits_a_word(text, start) and not _splits_a_word(text, end):
            opening = re.search(r"(?:^|[|•·,;] )([^\W\d][^\d:：|]{0,30}[:：#]) ?$", text[:start])
            yield candidate.part(start, end, opening[1] if opening else None)
            return


def _splits_a_word(text: str, at: int) -> bool:
    pair = text[max(0, at - 1) : at + 1]
    spaced_script = len(pair) == 2 and max(pair) < "\u0e00"
    return spaced_script and (pair.isalpha() or pair.isdigit())


def _numbers(question: Question, candidates: list[Candidate], wanted: float) -> list[Candidate]:
    digits = str(int(abs(wanted)))
    places: list[Candidate] = []
    for candidate in candidates:
        text = candidate.text
        if len(text) > MAX_AROUND or (candidate.form == "attribute" and len(text) > 40):
            continue
        found = re.sub(r"\D", "", text)
        if (
            found.isascii()
            and digits not in found
            and not (candidate.is_visible and len(text) < 20)
        ):
            continue
        if typed(question, candidate) == wanted:
            places.append(candidate)
        elif candidate.is_visible and _is_a_line(question, candidate):
            parts = (candidate.part(*number.span()) for number in NUMBER.finditer(text))
            places += [part for part in parts if typed(question, part) == wanted][:1]
    return places[: 3 * MAX_PLACES] or list(_in_scripts(question, f"{wanted:g}"))


def _dates(question: Question, candidates: list[Candidate], wanted: date) -> list[Candidate]:
    day = re.compile(rf"(?<![\d:])0?{wanted.day}(?![\d:])")
    short = [c for c in candidates if len(c.text) <= 100]
    in_words = [c for c in short if c.is_visible and not is_machine_date(c) and _may_be_a_date(c)]
    # Another calendar writes another year, or even another day, so these only rank the texts.
    year = str(wanted.year)[2:]
    in_words.sort(key=lambda c: (not day.search(c.text), year not in c.text, len(c.text)))
    values = {c: typed(question, c) for c in short if is_machine_date(c)}
    if not (isinstance(wanted, datetime) and wanted in values.values()):
        values |= {c: typed(question, c) for c in in_words[:MAX_DATES_IN_WORDS]}
    exact = [c for c, value in values.items() if value == wanted and isinstance(wanted, datetime)]
    return exact or [c for c, value in values.items() if value is not None and agree(value, wanted)]


def _may_be_a_date(candidate: Candidate) -> bool:
    """`2 days ago` may have its date in a tooltip."""
    element = candidate.element if candidate.form == "element" else None
    tooltip = "" if element is None else element.get("title", "")
    return bool(TWO_NUMBERS.search(candidate.text) or TWO_NUMBERS.search(tooltip))


def _lists(question: Question, candidates: list[Candidate]) -> list[Candidate]:
    """A list example may match in part."""
    if (
        question.takes_a_run
        and question.field.kind == "str"
        and question.field.yosoi_type in (None, "title", "body_text")
    ):
        wanted = set(question.example)
        exact = [c for c in candidates if not wanted.isdisjoint(map(fold, c.items))]
        return exact or [
            c for c in candidates if overlap(question.example[:5], tuple(map(fold, c.items)))
        ]
    values = ((c, typed(question, c)) for c in candidates if len(c.text) < 2 * MAX_AROUND)
    return [c for c, items in values if items and not set(items).isdisjoint(question.example)]


def _in_scripts(question: Question, wanted: str) -> Iterator[Candidate]:
    """The last resort: `sku: "A-17"` in a script that is not JSON."""
    if question.scope is not None:
        return
    keyed = re.compile(
        rf"""(?<!\w)(\w{{1,40}})["']?\s*[:=]\s*(["']?)({re.escape(wanted)}(?:\.0+)?)\2(?![\w.])""",
        re.I,
    )
    for script in question.document.root.iter("script"):
        if wanted in (script.text or "").casefold():
            for found in keyed.finditer(script.text or ""):
                value = f"{found[2]}([^{found[2]}]+)" if found[2] else r"([\w.-]+)"
                pattern = rf"""\b{found[1]}["']?\s*[:=]\s*{value}"""
                yield Candidate(
                    "script", found[3], keys=(found[1].lower(),), standing=0.5, paths=(pattern,)
                )
