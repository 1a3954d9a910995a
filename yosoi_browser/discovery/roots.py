"""Find the repeated records of a listing page."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from yosoi_browser.contract.spec import ROOT, FieldSpec
from yosoi_browser.discovery.ask import Ask
from yosoi_browser.discovery.candidates import Candidate
from yosoi_browser.discovery.concepts import concept_for
from yosoi_browser.discovery.explaining import quoted
from yosoi_browser.discovery.fields import discover_fields
from yosoi_browser.discovery.findings import Finding, Memory, Wanted
from yosoi_browser.discovery.groups import runs_in
from yosoi_browser.discovery.memory import memory_of, same_names, usable
from yosoi_browser.discovery.names import classes_of
from yosoi_browser.discovery.proposals import Proposal, proposals_for
from yosoi_browser.discovery.slots import SPARE_QUALITY
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.extraction.results import Attempt, Suggestion
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.selectors.entry import FieldSelectors, css

ROWS = FieldSpec(name=ROOT, yosoi_type=ROOT, is_list=True)
MOST_RUNS_TRIED = 8
MOST_ROWS_READ = 30
ENOUGH = 2.5
WEIGHTS = {
    "many": 2.0,
    "rich": 1.5,
    "alike": 1.5,
    "share": 2.0,
    "record_tag": 0.5,
    "remembered": 2.0,
    "aside": -3.0,
    "constant": -3.0,
    "fields": 6.0,
}


@dataclass(slots=True)
class Run:
    holder: Element
    rows: tuple[Element, ...]
    score: float


def discover_root(
    document: Document, wanted: Sequence[Wanted], *, memory: Memory | None = None
) -> Finding:
    """The rows in which the `wanted` fields are best found."""
    ask = Ask(document, ROWS, concept_for(ROWS), memory=usable(memory, None))
    runs = [Run(holder, rows, 0) for holder, rows in runs_in(ask.survey, None) if len(rows) > 1]
    runs = [run for run in runs if _are_records(ask, run)]
    for run in runs:
        run.score = sum(WEIGHTS[name] * strength for name, strength in _signals(ask, run).items())
    runs = _distinct(ask, sorted(runs, key=lambda run: -run.score), wanted)
    fitting = []
    for run in runs:
        share = _fields_found(document, wanted, run.rows)
        run.score += WEIGHTS["fields"] * (share - 0.5)
        fitting += [run] * (share > 0)
    fitting.sort(key=lambda run: -run.score)
    attempts: list[Attempt] = []
    for run in (run for run in fitting if run.score >= ENOUGH):
        if selectors := _selectors(ask, run, attempts):
            confidence = round(1 / (1 + math.exp(ENOUGH - 0.5 - run.score / 1.5)), 2)
            reason = f"{len(run.rows)} rows of one kind hold the fields"
            kept = memory_of(ask, _as_candidate(ask, run))
            return Finding(
                selectors, confidence, reason, {"names": kept.get("names", "")}, tuple(attempts)
            )
    offered = tuple(
        Suggestion(
            selector=css(_plainly(run.rows[0])),
            text=quoted(ask.survey.text(run.rows[0])),
            score=round(run.score, 1),
        )
        for run in runs[:3]
    )
    reason = "no repeated records hold the fields" if runs else "the page has no repeated records"
    return Finding(reason=reason, attempts=tuple(attempts), candidates=offered)


def _plainly(row: Element) -> str:
    return ".".join([str(row.tag), *classes_of(row)[:1]])


def _as_candidate(ask: Ask, run: Run) -> Candidate:
    return Candidate("group", "", run.holder, members=run.rows, items=("",) * len(run.rows))


def _are_records(ask: Ask, run: Run) -> bool:
    """Cells, header rows and elements inside one another are not records."""
    first = run.rows[0]
    if first.tag in ("td", "th", "dt", "dd") or first.get("role") in (
        "cell",
        "gridcell",
        "columnheader",
    ):
        return False
    if first.find("th") is not None and first.find("td") is None:
        return False
    return (
        first not in run.rows[1].iterancestors() and first.find("*[@role='columnheader']") is None
    )


def _signals(ask: Ask, run: Run) -> dict[str, float]:
    extents, rows = ask.survey.extents, run.rows[:MOST_ROWS_READ]
    sizes = sorted(extents[row].text_nodes for row in rows)
    usual = sizes[len(sizes) // 2]
    tags = [{child.tag for child in row.iter()} for row in rows[:6]]
    regions = ask.regions.of(rows[0])
    length = sum(extents[row].length for row in run.rows)
    return {
        "many": min(1, math.log(len(run.rows)) / math.log(12)),
        "rich": min(1, (usual - 1) / 3) if usual < 60 else 0,
        "alike": sum(usual / 2 <= size <= usual * 2 for size in sizes)
        / len(sizes)
        * len(set.intersection(*tags))
        / len(set.union(*tags)),
        "share": math.sqrt(length / max(1, extents[ask.document.root].length)),
        "record_tag": rows[0].tag in ("article", "li", "tr")
        or rows[0].get("role") in ("row", "listitem")
        or rows[0].get("itemscope") is not None,
        "remembered": same_names(ask, _as_candidate(ask, run)),
        "aside": not regions.isdisjoint(("chrome", "breadcrumb", "related", "hidden", "control")),
        "constant": 1 - len({ask.survey.text(row) for row in rows}) / len(rows),
    }


def _distinct(ask: Ask, runs: list[Run], wanted: Sequence[Wanted]) -> list[Run]:
    """The best runs, without those that only wrap another's rows, and those with the examples first."""
    texts = [str(one.example).casefold() for one in wanted if isinstance(one.example, str)]
    seen, kept = set(), []
    for run in runs:
        extents = [ask.survey.extents[row] for row in run.rows]
        cover = tuple((extent.position, extent.length) for extent in extents)
        if cover not in seen:
            seen.add(cover)
            kept.append(run)
    if texts:
        kept.sort(
            key=lambda run: (
                -sum(
                    any(text in ask.survey.text(row).casefold() for row in run.rows)
                    for text in texts
                )
            )
        )
    return kept[:MOST_RUNS_TRIED]


def _fields_found(document: Document, wanted: Sequence[Wanted], rows: tuple[Element, ...]) -> float:
    """The share of the fields that the rows hold; 0 if a required one is in none."""
    open_fields = [one for one in wanted if one.field.selector is None and not one.field.is_root]
    findings = discover_fields(document, open_fields, rows=rows)
    shares = []
    for one in (one for one in wanted if not one.field.is_root):
        finding = findings.get(one.field.name)
        selectors = finding.selectors if finding else one.field.selector
        sample = rows[:MOST_ROWS_READ]
        readings = (
            [read_entry(document, one.field, selectors.entries[0], row) for row in sample]
            if selectors
            else []
        )
        share = sum(reading.failure is None for reading in readings) / len(sample)
        if not share and (one.field.required or one.example is not None):
            return 0
        shares.append(share * (0.5 + finding.confidence / 2 if finding else 1))
    return sum(shares) / len(shares) if shares else 0.5


def _selectors(ask: Ask, run: Run, attempts: list[Attempt]) -> FieldSelectors | None:
    proposals = sorted(
        dict.fromkeys(proposals_for(ask, _as_candidate(ask, run))),
        key=lambda p: len(p.entry.value) / 400 - p.quality,
    )
    chosen: list[Proposal] = []
    for proposal in proposals:
        if chosen and (proposal.quality < SPARE_QUALITY or len(chosen) == 3):
            break
        if "label" in proposal.evidence or any(
            proposal.evidence & other.evidence for other in chosen
        ):
            continue
        reading = read_entry(ask.document, ROWS, proposal.entry)
        found = [
            row
            for row in reading.value or ()
            if row in ask.survey.extents and ask.survey.extents[row].length
        ]
        failure = reading.failure or (
            None if tuple(found) == run.rows else "matches other elements than the rows"
        )
        if not failure or len(attempts) < 12:
            attempts.append(Attempt(selector=proposal.entry, failure=failure))
        chosen += [proposal] * (failure is None)
    return FieldSelectors.of(*(proposal.entry for proposal in chosen)) if chosen else None
