"""Choose a listing's root: the run of rows that holds the fields, and selectors for it."""

from collections.abc import Sequence

from yosoi_browser.contract.spec import ROOT, FieldSpec
from yosoi_browser.discovery.field_context import FieldContext
from yosoi_browser.discovery.fields import discover_fields
from yosoi_browser.discovery.findings import NO_RECORDS, FieldQuery, Finding, Memory
from yosoi_browser.discovery.healing.drift import holder_of
from yosoi_browser.discovery.healing.memory import memory_of, usable
from yosoi_browser.discovery.ranking.deciding import sureness
from yosoi_browser.discovery.ranking.explaining import shortened
from yosoi_browser.discovery.row_runs import MAX_ROWS_READ, Run, scored_runs
from yosoi_browser.discovery.synthesis.proposals import Proposal, best_first, proposals_for
from yosoi_browser.discovery.synthesis.slots import MAX_ATTEMPTS_SHOWN, SPARE_QUALITY
from yosoi_browser.discovery.values import fold
from yosoi_browser.discovery.vocabulary.concepts import concept_for
from yosoi_browser.discovery.vocabulary.names import lasting_classes
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.extraction.results import Attempt, Suggestion
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.sibling_rows import rest_of_row
from yosoi_browser.selectors.entry import FieldSelectors

ROWS = FieldSpec(name=ROOT, yosoi_type=ROOT, is_list=True)
MAX_RUNS_TRIED = 6
LEAST_COVERAGE = 0.4
"""The share of rows in which a required field must be found."""
NEARLY = 0.8
ENOUGH = 3.0
FIELDS_WEIGHT = 6.0


def discover_root(
    document: Document,
    wanted: Sequence[FieldQuery],
    *,
    memory: Memory | None = None,
    root: FieldSpec = ROWS,
) -> Finding:
    """The rows in which the `wanted` fields are best found. A nested `root` has a name to go by."""
    rows = ROWS.model_copy(update={"name": root.name})
    context = FieldContext(document, rows, concept_for(ROWS), memory=usable(memory, None))
    fields = [one for one in wanted if not one.field.is_root]
    context.example = next((one.example for one in fields if one.example is not None), None)
    every_run = scored_runs(context)
    runs = _likeliest(context, every_run, fields)
    fitting: list[Run] = []
    for run in runs:
        is_beaten = any(run.score + FIELDS_WEIGHT / 2 <= other.score for other in fitting)
        if is_beaten and not any(_are_grouped(run, other) for other in fitting):
            continue
        run.share = _fields_found(document, fields, run)
        run.score += FIELDS_WEIGHT * (run.share - 0.5)
        if run.share and run.score >= ENOUGH:
            fitting.append(run)
    fitting = [
        run
        for run in fitting
        if not any(_are_grouped(it, run) and it.share >= NEARLY * run.share for it in fitting)
    ]
    attempts: list[Attempt] = []
    for best in sorted(fitting, key=lambda run: -run.score):
        tried = (
            (it, _selectors(context, it, attempts))
            for it in (*_wider(context, best, every_run), best)
        )
        run, selectors = next((it for it in tried if it[1]), (best, None))
        if selectors:
            confidence = _chance(run)
            reason = f"the fields are in {len(run.rows)} rows of one kind"
            kept = {
                k: v
                for k, v in memory_of(context, run.candidate).items()
                if k in ("tag", "names", "regions")
            }
            return Finding(selectors, confidence, reason, kept, tuple(attempts))
    offered = tuple(
        Suggestion(
            selector=found.entries[0],
            text=shortened(context.text_index.text(run.rows[0])),
            score=_chance(run),
        )
        for run in runs[:3]
        if (found := _selectors(context, run, []))
    )
    reason = f"{NO_RECORDS} hold the fields" if runs else f"the page has {NO_RECORDS}"
    if runs and runs[0].lacks:
        reason += f"; the likeliest have no {runs[0].lacks}"
    return Finding(reason=reason, attempts=tuple(attempts), candidates=offered)


def _are_grouped(inner: Run, outer: Run) -> bool:
    """Whether each of the `outer` rows is only a group of `inner` ones."""
    groups = set(outer.rows)
    holders = [groups.intersection(row.iterancestors()) for row in inner.rows]
    return len(inner.rows) > len(groups) and all(holders) and set().union(*holders) == groups


def _wider(context: FieldContext, best: Run, runs: list[Run]) -> list[Run]:
    """Runs with these rows and more that hold the same fields, the longest first. Rows differ:
    in their colour, by being featured, or by standing in another group."""
    rows, first, root = set(best.rows), best.rows[0], context.document.root
    wider = {run.rows: run.holder for run in runs if rows < set(run.rows)}
    for name in set.intersection(*(set(lasting_classes(row)) for row in best.rows)):
        named = (it for it in root.iter(str(first.tag)) if name in it.get("class", "").split())
        members = tuple(it for it in named if _text_of(context, it))
        if len(members) > len(rows):
            wider.setdefault(members, holder_of(members))

    def filled(some: Sequence[Element]) -> float:
        some = some[:MAX_ROWS_READ]
        read = (read_entry(context.document, *found, row) for found in best.found for row in some)
        return sum(reading.failure is None for reading in read) / len(some)

    def belongs(members: tuple[Element, ...]) -> bool:
        more = [row for row in members if row not in rows]
        if best.go_on and not set(more).isdisjoint(rest_of_row(first)):
            return False
        regions = context.regions.of(first) | {"main"}
        holders = {next(row.iterancestors()) for row in more}
        is_apart = any(not context.regions.of(holder) <= regions for holder in holders)
        is_nested = any(not set(members).isdisjoint(it.iterancestors()) for it in members[:60])
        return not (is_apart or is_nested) and filled(more) >= NEARLY * filled(best.rows) > 0

    found = [
        Run(holder, members, best.score) for members, holder in wider.items() if belongs(members)
    ]
    return sorted(found, key=lambda run: -len(run.rows))


def _text_of(context: FieldContext, element: Element) -> str:
    return context.text_index.text(element) if element in context.text_index.extents else ""


def _chance(run: Run) -> float:
    return 0.0 if run.lacks else round(sureness((run.score - ENOUGH - 2) / 1.5), 2)


def _likeliest(context: FieldContext, runs: list[Run], wanted: list[FieldQuery]) -> list[Run]:
    """Those with the examples first, and none that is only a piece of each row of a better one."""
    texts = [fold(one.example) for one in wanted if isinstance(one.example, str)]
    if texts:
        wholes = {run: fold(" ".join(map(context.text_index.text, run.rows))) for run in runs[:200]}
        runs = sorted(wholes, key=lambda run: -sum(text in wholes[run] for text in texts))
    kept: list[Run] = []
    for run in runs:
        above = set(run.rows[0].iterancestors())
        if not any(len(other.rows) == len(run.rows) and other.rows[0] in above for other in kept):
            kept.append(run)
        if len(kept) == MAX_RUNS_TRIED:
            break
    return kept


def _fields_found(document: Document, wanted: list[FieldQuery], run: Run) -> float:
    """How well the rows hold the fields, from 0 to 1.

    It is 0 if they lack a required field, unless examples say that these are the rows. One
    example that they lack does not cost the list.
    """
    shares, sample = [], run.rows[:MAX_ROWS_READ]
    examples = sum(one.example is not None for one in wanted)
    vouched_for, lacked = examples > 0, 0
    for one in sorted(wanted, key=lambda one: (one.example is None, not one.field.required)):
        finding = Finding(one.field.selector, 1.0)
        if one.field.selector is None:
            finding = discover_fields(document, [one], rows=run.rows)[one.field.name]
        entries = finding.selectors.entries[:1] if finding.selectors else ()
        run.found += [(one.field, entry) for entry in entries]
        readings = [read_entry(document, one.field, e, row) for e in entries for row in sample]
        found = [reading for reading in readings if reading.failure is None]
        share = len(found) / len(sample)
        needed = one.field.required and not vouched_for
        lacked += one.example is not None and not finding.selectors
        if (needed and share < LEAST_COVERAGE) or 2 * lacked > examples:
            run.lacks = one.field.leaf_name
            return 0
        # A row that holds the field several times over is a group of records.
        repeats = sum(reading.count > 1 and reading.matches[0].is_element for reading in found)
        crowded = not one.field.is_list and repeats > len(sample) / 2
        shares.append(share * (0.5 + finding.confidence / 2) * (0.7 if crowded else 1))
    return sum(shares) / len(shares) * 0.7**lacked if shares else 0.5


def _selectors(context: FieldContext, run: Run, attempts: list[Attempt]) -> FieldSelectors | None:
    rows = {
        p: equivalent.rows
        for equivalent in (*run.equivalents[:3], run)
        for p in proposals_for(context, equivalent.candidate)
    }
    chosen: list[Proposal] = []
    for proposal in best_first(rows):
        if chosen and (proposal.quality < SPARE_QUALITY or len(chosen) == 3):
            break
        if "label" in proposal.evidence or any(
            proposal.evidence & other.evidence for other in chosen
        ):
            continue
        reading = read_entry(context.document, ROWS, proposal.entry)
        found = tuple(
            m.element
            for m in reading.matches
            if m.element is not None and (m.text or m.element.get("aria-rowindex"))
        )
        failure = reading.failure or (
            None if found == rows[proposal] else "matches other elements than the rows"
        )
        if not failure or len(attempts) < MAX_ATTEMPTS_SHOWN:
            attempts.append(Attempt(selector=proposal.entry, failure=failure))
        chosen += [proposal] * (failure is None)
    return FieldSelectors.of(*(proposal.entry for proposal in chosen)) if chosen else None


def likely_roots(document: Document, most: int) -> list[FieldSelectors]:
    """The page's lists of records, the likeliest first, when no field is known. None overlap."""
    context = FieldContext(document, ROWS, concept_for(ROWS))
    found: dict[Run, FieldSelectors] = {}
    for run in scored_runs(context)[: MAX_RUNS_TRIED * most]:
        if run.score < ENOUGH or len(found) == most:
            break
        overlaps = any(_holds(run, other) or _holds(other, run) for other in found)
        if not overlaps and (selectors := _selectors(context, run, [])):
            found[run] = selectors
    return list(found.values())


def _holds(outer: Run, inner: Run) -> bool:
    return not set(outer.rows).isdisjoint((inner.rows[0], *inner.rows[0].iterancestors()))
