"""Choose a listing's root: the run of rows that holds the fields, and selectors for it."""

from collections.abc import Iterator, Sequence
from itertools import chain

from yosoi_browser.contract.spec import ROOT, FieldSpec
from yosoi_browser.discovery.context import holder_of
from yosoi_browser.discovery.fields import discover_fields
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.discovery.json_rows import find_array
from yosoi_browser.discovery.memories import memory_of
from yosoi_browser.discovery.question import Question
from yosoi_browser.discovery.ranking import model
from yosoi_browser.discovery.ranking.deciding import is_sure
from yosoi_browser.discovery.ranking.explaining import shortened
from yosoi_browser.discovery.rows.finding import scored_runs
from yosoi_browser.discovery.rows.headings import FROM_A_ROW
from yosoi_browser.discovery.rows.odd_rows import odd_rows
from yosoi_browser.discovery.rows.run import MAX_ROWS_READ, Run
from yosoi_browser.discovery.rows.signals import with_signals
from yosoi_browser.discovery.synthesis.choosing import MAX_ATTEMPTS_SHOWN, SPARE_QUALITY
from yosoi_browser.discovery.synthesis.proposals import Proposal, best_first, proposals_for
from yosoi_browser.discovery.values import fold
from yosoi_browser.discovery.vocabulary.concepts import concept_for
from yosoi_browser.discovery.vocabulary.names import lasting_classes
from yosoi_browser.extraction.items import Item
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.extraction.results import Attempt, Suggestion
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.nested_rows import nested_rows
from yosoi_browser.page.elements.sibling_rows import rest_of_row
from yosoi_browser.selectors.entry import FieldSelectors
from yosoi_browser.selectors.json_data.sources import is_json, is_json_row
from yosoi_browser.selectors.memory import Memory

ROWS = FieldSpec(name=ROOT, yosoi_type=ROOT, is_list=True)
MAX_RUNS_TRIED = 6
MAX_CHOICES_OF_ROWS = 3
"""Of the runs that are tried, so many may be one list with more or fewer of its rows."""
OF_ANY_LIST = frozenset({"headline", "link", "picture", "sentences", "prose"})
"""The traits of fields that something in nearly any list passes for."""
MAX_ROWS_COMPARED = 60
MAX_ROWS_SORTED = 300
LEAST_COVERAGE = 0.4
"""The share of rows in which a required field must be found."""
NEARLY = 0.8


def discover_root(item: Item, root: FieldQuery, members: Sequence[FieldQuery]) -> Finding:
    """The rows in which the `members` are best found. A nested root has a name to go by."""
    if is_json(*item):
        return find_array(item, root.field, members)
    question = _question(item.document, root, members)
    every_run = scored_runs(question)
    runs, attempts = _likeliest(question, every_run, members), list[Attempt]()
    fitting = _fitting(question, runs, members)
    # If no selector can be written for the best list, another list is not the answer.
    for best in (run for run in fitting if run.overlaps(fitting[0])):
        for run in chain(_wider(question, best, every_run), [best], _whole(best, every_run)):
            if selectors := _selectors(question, run, attempts):
                place = memory_of(question, run.candidate)
                memory = Memory(tag=place.tag, names=place.names, regions=place.regions)
                reason = f"the fields are in {len(run.rows)} rows of one kind"
                return Finding(selectors, round(best.chance, 2), reason, memory, tuple(attempts))
    # A page has many runs that are no reviews. One with any likely list is not an empty list.
    is_nested = root.field.name != ROOT
    chances = {run: 0.0 if run.lacks and is_nested else round(run.chance, 2) for run in runs[:3]}
    offered = tuple(
        Suggestion(
            selector=found.entries[0],
            text=shortened(question.text_index.text(run.rows[0])),
            score=chance,
        )
        for run, chance in chances.items()
        if (found := _selectors(question, run, []))
    )
    reason = "no repeated records hold the fields" if runs else "the page has no repeated records"
    if runs and runs[0].lacks:
        reason += f"; the likeliest have no {', '.join(runs[0].lacks)}"
    of_none = 1 - max(chances.values(), default=0)
    return Finding(None, of_none, reason, attempts=tuple(attempts), candidates=offered)


def likely_runs(document: Document, root: FieldQuery, members: Sequence[FieldQuery]) -> list[Run]:
    """Those that the fields are looked for in."""
    question = _question(document, root, members)
    return _likeliest(question, scored_runs(question), members)


def chance_of_rows(
    item: Item, root: FieldQuery, members: Sequence[FieldQuery], rows: list[Element]
) -> float:
    """That these, which a known selector matches, are records."""
    if is_json_row(rows[0]):
        return 1.0
    question = _question(item.document, root, members)
    shown = tuple(row for row in rows if row in question.text_index.extents)
    if not shown:
        return 0.0
    run = with_signals(question, Run(holder_of(shown), shown))
    read_fields(question.document, members, run)
    return run.chance


def _question(document: Document, root: FieldQuery, members: Sequence[FieldQuery]) -> Question:
    rows = ROWS.model_copy(update={"name": root.field.name})
    example = next((one.example for one in members if one.example is not None), None)
    return Question(document, rows, concept_for(ROWS), memory=root.memory, example=example)


def _fitting(question: Question, runs: list[Run], members: Sequence[FieldQuery]) -> list[Run]:
    """Lists compete: those that lack the fewest fields come first, and then the likeliest."""
    weights = model.parameters().rows
    most_to_gain = weights["fields"] / 2 + weights["telling_fields"]
    fitting: list[Run] = []
    for run in runs:
        whole = [other for other in fitting if not other.lacks]
        is_beaten = any(run.score + most_to_gain <= other.score for other in whole)
        if is_beaten and not any(_are_grouped(run, other) for other in fitting):
            continue
        read_fields(question.document, members, run)
        may_lack = question.field.name == ROOT and len(run.found) > 1
        if run.share and is_sure(run.chance) and (may_lack or not run.lacks):
            fitting.append(run)

    fitting = [
        run for run in fitting if not any(_are_lines_of(question, run, other) for other in fitting)
    ]

    def is_only_a_group(outer: Run) -> bool:
        inner = (run for run in fitting if _are_grouped(run, outer))
        return any(run.share >= NEARLY * outer.share for run in inner)

    records = (run for run in fitting if not is_only_a_group(run))
    return sorted(records, key=lambda run: (len(run.lacks), -run.score))


def _are_lines_of(question: Question, inner: Run, outer: Run) -> bool:
    """Whether they are bare texts in cards that say more of themselves than a heading would."""
    if inner.signals["rich"] or len(outer.lacks) > len(inner.lacks):
        return False
    extents = question.text_index.extents
    own = sum(extents[row].text_nodes for row in outer.rows) - len(inner.rows)
    return own > 1.5 * len(outer.rows) and _are_grouped(inner, outer)


def _are_grouped(inner: Run, outer: Run) -> bool:
    """Whether each of the `outer` rows is only a group of `inner` ones."""
    is_one_text = inner.rows[0].tag == "p" and any(
        "prose" in concept_for(field).traits for field, _ in outer.found
    )
    if is_one_text or len(inner.rows) <= len(outer.rows):
        return False
    groups = {part: row for row in outer.rows for part in outer.parts_of(row)}
    holders = [
        next((groups[above] for above in (row, *row.iterancestors()) if above in groups), None)
        for row in inner.rows
    ]
    held = len(holders) - holders.count(None)
    has_all = set(holders) >= set(outer.rows) and inner.rows[0] not in outer.rows
    return has_all and held > max(len(outer.rows), len(holders) / 2)


def _wider(question: Question, best: Run, runs: list[Run]) -> list[Run]:
    """Runs with these rows and more that hold the same fields, the longest first. Rows differ:
    in their colour, by being featured, or by standing in another group."""
    rows, first = set(best.rows), best.rows[0]
    wider = {run.rows: run.holder for run in runs if rows < set(run.rows)}

    def filled(some: Sequence[Element]) -> float:
        some = some[:MAX_ROWS_READ]
        read = (read_entry(question.document, *found, row) for found in best.found for row in some)
        return sum(reading.failure is None for reading in read) / len(some)

    def belongs(members: tuple[Element, ...]) -> bool:
        more = [row for row in members if row not in rows]
        if best.go_on and not set(more).isdisjoint(rest_of_row(first)):
            return False
        regions = question.regions.of(first) | {"main"}
        holders = {next(row.iterancestors()) for row in more}
        is_apart = any(not question.regions.of(holder) <= regions for holder in holders)
        replies = frozenset[Element]().union(*map(nested_rows, members[:MAX_ROWS_COMPARED]))
        others = [row for row in members[:MAX_ROWS_COMPARED] if row not in replies]
        is_nested = any(not set(members).isdisjoint(row.iterancestors()) for row in others)
        if replies.issuperset(more):
            return True
        if is_apart or is_nested:
            return False
        if holders <= {row.getparent() for row in rows} and _share_a_class(members):
            return filled(more) > 0
        return filled(more) >= NEARLY * filled(best.rows) > 0

    found = [
        Run(holder, members, best.signals) for members, holder in wider.items() if belongs(members)
    ]
    return sorted(found, key=lambda run: -len(run.rows))


def _whole(part: Run, runs: list[Run]) -> Iterator[Run]:
    """Rows that no selector tells from the rest of their kind are not a list of their own."""
    rows, holders = set(part.rows), {row.getparent() for row in part.rows}
    for run in runs:
        if rows < set(run.rows):
            are_siblings = all(row.getparent() in holders for row in run.rows)
            if are_siblings or _share_a_class(run.rows):
                yield run
                return


def _share_a_class(rows: Sequence[Element]) -> bool:
    return bool(frozenset.intersection(*map(lasting_classes, rows)))


def _likeliest(question: Question, runs: list[Run], wanted: Sequence[FieldQuery]) -> list[Run]:
    """Those with the examples first, and none that is only a piece of each row of a better one."""
    texts = [fold(one.example) for one in wanted if isinstance(one.example, str)]
    if texts:
        wholes = {
            run: fold(" ".join(map(question.text_index.text, run.rows))) for run in runs[:200]
        }
        runs = sorted(wholes, key=lambda run: -sum(text in wholes[run] for text in texts))
    kept: list[Run] = []
    for run in runs:
        above = set(run.rows[0].iterancestors())
        is_a_piece = any(len(one.rows) == len(run.rows) and one.rows[0] in above for one in kept)
        of_the_same_rows = sum(not other.parts.isdisjoint(run.rows) for other in kept)
        if not is_a_piece and of_the_same_rows < MAX_CHOICES_OF_ROWS:
            kept.append(run)
        if len(kept) == MAX_RUNS_TRIED:
            break
    return kept


def read_fields(document: Document, members: Sequence[FieldQuery], run: Run) -> None:
    """Note which fields the rows hold, and how well. Examples say which rows are meant, so one
    that the rows lack does not cost the list, and most do."""
    first = run.rows[:MAX_ROWS_SORTED]
    odd = odd_rows(document, first, [member.field.leaf_name for member in members])
    records = [row for row in run.rows if row not in odd] or run.rows
    shares, telling, sample = [], 0.0, records[:MAX_ROWS_READ]
    examples, lacked = sum(one.example is not None for one in members), 0
    for member in sorted(members, key=lambda one: (one.example is None, not one.field.required)):
        field, finding = member.field, Finding(member.field.selector, 1.0)
        if field.selector is None:
            finding = discover_fields(document, [member], records)[field.name]
        entries = finding.selectors.entries[:1] if finding.selectors else ()
        run.found += [(field, entry) for entry in entries]
        readings = [read_entry(document, field, entry, row) for entry in entries for row in sample]
        found = [reading for reading in readings if reading.failure is None]
        share = len(found) / len(sample)
        lacked += member.example is not None and not finding.selectors
        is_needed = field.required or field.is_needed_in_row
        if 2 * lacked > examples or (is_needed and not examples and share < LEAST_COVERAGE):
            run.lacks.append(field.leaf_name)
        if 2 * lacked > examples or len(run.lacks) > len(members) / 2:
            shares = [0.0]
            break
        # A row that holds the field several times over is a group of records.
        repeats = sum(reading.count > 1 and reading.matches[0].is_element for reading in found)
        is_crowded = not field.is_list and repeats > len(sample) / 2
        shares.append(share * (1 + finding.confidence) / 2 * (0.7 if is_crowded else 1))
        if member.example is not None or not concept_for(field).traits & OF_ANY_LIST:
            telling += shares[-1]
    if sum(FROM_A_ROW in entry.value for _, entry in run.found) > len(run.found) / 2:
        shares = [0.0]  # they are parts of records, whose other parts pass for their headings
    run.share = sum(shares) / len(shares) * 0.7**lacked if shares else 0.5
    run.signals = run.signals | {"fields": run.share - 0.5, "telling_fields": min(2, telling) / 2}


def _selectors(question: Question, run: Run, attempts: list[Attempt]) -> FieldSelectors | None:
    rows = {
        p: equivalent.rows
        for equivalent in (*run.equivalents[:3], run)
        for p in proposals_for(question, equivalent.candidate)
    }
    chosen: list[Proposal] = []
    for proposal in best_first(rows):
        if chosen and (proposal.quality < SPARE_QUALITY or len(chosen) == 3):
            break
        if "label" in proposal.evidence or any(
            proposal.evidence & other.evidence for other in chosen
        ):
            continue
        reading = read_entry(question.document, ROWS, proposal.entry)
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
        if failure is None:
            chosen.append(proposal)
    return FieldSelectors.of(*(proposal.entry for proposal in chosen)) if chosen else None


def likely_roots(document: Document, most: int) -> list[FieldSelectors]:
    """The page's lists of records, the likeliest first, when no field is known. None overlap."""
    question = Question(document, ROWS, concept_for(ROWS))
    found: dict[Run, FieldSelectors] = {}
    for run in scored_runs(question)[: MAX_RUNS_TRIED * most]:
        run.signals = run.signals | {"fields": 0.5}  # its fields are whatever it holds
        if not is_sure(run.chance) or len(found) == most:
            break
        overlaps = any(map(run.overlaps, found))
        if not overlaps and (selectors := _selectors(question, run, [])):
            found[run] = selectors
    return list(found.values())
