"""A check's result as a readable diff, as JSON and as JUnit XML."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from yosoi_browser.differences.wording import page_labels
from yosoi_browser.regression.changes import Cause, Change, PageReport, causes_of

REPORT_VERSION = 1
MAX_MISSES_SHOWN = 5
MAX_PAGES_OF_A_CAUSE = 5
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def check_lines(reports: Sequence[PageReport]) -> Iterator[str]:
    """A line for each page, and then each cause once."""
    for report in reports:
        yield f"{state_of(report):8}{report.url}"
        if report.unsteady:
            yield "  unsteady: the first load differed, and the second did not"
        yield from (f"  {line}" for line in _miss_lines(report))
    if causes := causes_of((report.url, report.changes) for report in reports):
        yield ""
        yield from cause_lines(causes, [report.url for report in reports])


def state_of(report: PageReport) -> str:
    if _was_rewritten(report):
        return "updated"
    if report.failed:
        return "FAILED"
    return "changed" if report.changes else "ok"


def cause_lines(causes: Iterable[Cause], urls: Sequence[str]) -> Iterator[str]:
    """`urls` are those of all the pages. If there is only one, no cause has to name it."""
    labels = page_labels(urls)
    for cause in causes:
        yield f"{'failure' if cause.failed else 'change':8}{cause.message}"
        shown = list(islice(cause.pages.items(), MAX_PAGES_OF_A_CAUSE))
        rest = len(cause.pages) - len(shown)
        if len(urls) == 1:
            lines = [detail for _, details in shown for detail in details]
        elif any(details for _, details in shown):
            lines = [f"on {labels[url]}: {it}" for url, details in shown for it in details]
        else:
            lines = ["on " + ", ".join(labels[url] for url, _ in shown)]
        if rest:
            lines.append(f"and on {rest:,} more page{'s' * (rest > 1)}")
        yield from (f"          {line}" for line in dict.fromkeys(lines))


def detail_lines(report: PageReport, changes: Iterable[Change]) -> Iterator[str]:
    """Some changes of one page, and what its replay missed."""
    for cause in causes_of([(report.url, changes)]):
        yield cause.message
        yield from (f"  {line}" for it in cause.pages[report.url] for line in it.splitlines())
    yield from _miss_lines(report)


def _miss_lines(report: PageReport) -> Iterator[str]:
    yield from report.misses[:MAX_MISSES_SHOWN]
    if rest := report.misses[MAX_MISSES_SHOWN:]:
        yield f"and {len(rest)} more requests that are not in the recording"


def summary_line(reports: Sequence[PageReport]) -> str:
    kept = [report for report in reports if not _was_rewritten(report)]
    counts = {
        "ok": sum(not report.changes for report in kept),
        "changed without failing": sum(bool(r.changes) and not r.failed for r in kept),
        "failed": sum(report.failed for report in kept),
        "updated": len(reports) - len(kept),
    }
    listed = ", ".join(f"{count} {state}" for state, count in counts.items() if count)
    return f"{len(reports)} page{'s' * (len(reports) != 1)}: {listed}"


def passed(reports: Sequence[PageReport]) -> bool:
    return all(report.updated or not report.failed for report in reports)


def as_json(reports: Sequence[PageReport], *, live: bool) -> dict[str, Any]:
    pages = [
        {
            "url": report.url,
            "name": report.name,
            "passed": not report.failed,
            "updated": report.updated,
            "unsteady": report.unsteady,
            "records": report.reading.values.records if report.reading else [],
            "verdicts": report.reading.values.verdicts if report.reading else {},
            "layers": report.layers,
            "faults": report.faults,
            "lost": report.lost,
            "gained": report.gained,
            "changes": [dataclasses.asdict(change) for change in report.changes],
            "misses": report.misses,
        }
        for report in reports
    ]
    return {"version": REPORT_VERSION, "live": live, "passed": passed(reports), "pages": pages}


def as_junit(reports: Sequence[PageReport], session: str) -> bytes:
    """A suite for each page, and a case for each of its fields."""
    root = ElementTree.Element("testsuites", name=_xml(session))
    for report in reports:
        suite = ElementTree.SubElement(root, "testsuite", name=_xml(report.url))
        for subject in report.subjects:
            case = ElementTree.SubElement(suite, "testcase", classname=report.name, name=subject)
            changes = report.changes_of(subject)
            failures = [change for change in changes if change.failed and not report.updated]
            if changes:
                detail = ElementTree.SubElement(case, "failure" if failures else "system-out")
                detail.text = _xml("\n".join(detail_lines(report, changes)))
                if failures:
                    message = "; ".join(dict.fromkeys(change.message for change in failures))
                    detail.attrib |= {"type": failures[0].kind, "message": _xml(message)}
    for element in (root, *root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        element.set("failures", str(len(element.findall(".//failure"))))
    ElementTree.indent(root)
    xml: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return xml + b"\n"


def _was_rewritten(report: PageReport) -> bool:
    return report.updated and not report.is_as_stored


def _xml(text: str) -> str:
    return NOT_IN_XML.sub("\ufffd", text)
