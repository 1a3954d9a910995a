"""A check's result as a readable diff, as JSON and as JUnit XML."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from xml.etree import ElementTree

from yosoi_browser.differences.wording import excerpts
from yosoi_browser.regression.comparison import Change, PageReport

REPORT_VERSION = 1
MAX_MISSES_SHOWN = 5
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
KINDS = {
    "load": "load",
    "template": "changed template",
    "selector": "broken selector",
    "content": "changed content",
    "loss": "loss",
}


def page_lines(report: PageReport) -> Iterator[str]:
    state = "FAILED" if report.failed else "changed" if report.changes else "ok"
    yield f"{'updated' if _was_rewritten(report) else state:8}{report.url}"
    if report.unsteady:
        yield "  unsteady: the first replay differed, and the second did not"
    yield from (f"  {line}" for line in detail_lines(report, report.changes))


def detail_lines(report: PageReport, changes: Iterable[Change]) -> Iterator[str]:
    for change in changes:
        yield f"{change.subject} ({KINDS[change.kind]}): {change.message}"
        expected, actual = excerpts(change.expected, change.actual)
        yield from (f"  {sign} {text}" for sign, text in (("-", expected), ("+", actual)) if text)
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
                    losses = [change.message for change in failures if change.kind == "loss"]
                    message = "; ".join(losses) or failures[0].message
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
