"""What the report shows, gathered page by page in bounded memory."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from yosoi_browser.differences.records import RecordChange
from yosoi_browser.differences.wording import excerpts, record_name
from yosoi_browser.fingerprint import PageFingerprint, Template
from yosoi_browser.report.field_summaries import FieldSummary
from yosoi_browser.report.field_views import FieldSample

TEMPLATES_WITH_CARDS = 120
UNSHOWN = ("_template", "_fetched_at")
LINKS = ("_url", "_detail_url")
HEAT_MAP_SIDE = 24
RECORDS_SHOWN = 60
RECORDS_SHOWN_OF_A_TEMPLATE = 20
EXAMPLES_OF_A_FAILURE = 10
FAULTS_OF_A_TEMPLATE = 20
MAX_HEALS = 200
MAX_LISTS = 50
MAX_REJECTED = 20
MAX_CHANGES = 60
LONGEST_VALUE = 240


@dataclass
class FieldHealth:
    verdicts: Counter[str] = field(default_factory=Counter)
    selector: str = ""
    """The last that served."""
    reason: str = ""
    """Why the first page that was not FRESH was not."""
    heals: int = 0


@dataclass
class Failure:
    count: int = 0
    examples: list[tuple[str, str]] = field(default_factory=list)

    def add(self, url: str, detail: str | None = None) -> None:
        self.count += 1
        if len(self.examples) < EXAMPLES_OF_A_FAILURE:
            self.examples.append((url, _short(detail)))


@dataclass
class HeatMap:
    noun: str
    labels: list[str]
    fingerprints: list[PageFingerprint]
    thresholds: Mapping[str, float | None] = field(default_factory=dict)


class FollowedList(Protocol):
    """The crawler's `ListResult`, which this package may not import."""

    @property
    def url(self) -> str: ...
    @property
    def ending(self) -> str: ...
    @property
    def is_short(self) -> bool: ...


class ChangeRow(NamedTuple):
    record: RecordChange
    key: str
    fields: dict[str, list[str]]
    """The old and the new value of each, as text."""


def change_rows(changes: Iterable[RecordChange]) -> list[ChangeRow]:
    return [
        ChangeRow(
            change,
            record_name(change),
            {name: excerpts(*it.values()) for name, it in change.fields.items()},
        )
        for change in changes
    ]


class ReportBuilder:
    def __init__(self, title: str, templates: Sequence[Template]) -> None:
        self.title, self.templates = title, templates
        self.pages = self.records = self.heal_count = self.rejected_count = self.list_count = 0
        self.health: dict[str, dict[str, FieldHealth]] = {}
        self.fields: dict[str, FieldSummary] = {}
        self.field_samples: list[FieldSample] = []
        self.command: list[str] = []
        """The parts of the `extract` command, which a chosen slot changes."""
        self.empty_routes: list[dict[str, Any]] = []
        self.heals: list[dict[str, str]] = []
        self.failures: dict[str, Failure] = {}
        self.unhealthy_count = 0
        self.faults: dict[str, dict[str, Failure]] = {}
        """By template, what is wrong with the health of its pages."""
        self.counts: dict[str, Counter[str]] = {}
        self.preview: list[dict[str, str]] = []
        self.rejected: list[dict[str, str]] = []
        self.lists: list[FollowedList] = []
        self.tiers: dict[str, Counter[str]] = {}
        self.change_counts: Counter[str] | None = None  # None unless the crawl was a refresh
        self.changes: list[ChangeRow] = []
        self.thumbnails: dict[str, bytes] = {}
        mapped = templates[:HEAT_MAP_SIDE]
        labels, fingerprints = [t.pattern for t in mapped], [t.fingerprint for t in mapped]
        self.heat_map = HeatMap("templates", labels, fingerprints)
        self._previewed: Counter[object] = Counter()
        self._shown = {template.id: template for template in templates[:TEMPLATES_WITH_CARDS]}
        self._template_at = {url: t for t in self._shown.values() for url in t.urls}

    def add_page(
        self,
        url: str,
        template_id: str | None,
        failure: str | None = None,
        detail: str | None = None,
        fields: Mapping[str, Mapping[str, Any]] | None = None,
        heals: Iterable[Mapping[str, Any]] | None = None,
        tier: str | None = None,
        faults: Sequence[str] = (),
    ) -> None:
        """`fields` gives each name a verdict, selector and reason; a heal has field, old, new."""
        self.pages += 1
        if failure:
            self.failures.setdefault(failure, Failure()).add(url, detail)
        self.unhealthy_count += bool(faults)
        if faults and template_id in self._shown:
            known = self.faults.setdefault(template_id, {})
            for fault in faults:
                is_listed = fault in known or len(known) < FAULTS_OF_A_TEMPLATE
                known.setdefault(fault if is_listed else "other faults", Failure()).add(url)
        if tier and template_id in self._shown:
            self.tiers.setdefault(template_id, Counter())[tier] += 1
        health = self.health.setdefault(template_id, {}) if template_id in self._shown else {}
        for name, result in (fields or {}).items():
            entry = health.setdefault(name, FieldHealth())
            is_absent = result["verdict"] == "FRESH" and not result.get("selector")
            entry.verdicts["absent" if is_absent else str(result["verdict"])] += 1
            entry.selector = _short(result.get("selector")) or entry.selector
            if result["verdict"] != "FRESH":
                entry.reason = entry.reason or _short(result.get("reason"))
        for heal in heals or ():
            self.heal_count += 1
            health.setdefault(heal["field"], FieldHealth()).heals += 1
            if len(self.heals) < MAX_HEALS:
                shown = {key: _short(heal.get(key)) for key in ("field", "old", "new", "reason")}
                self.heals.append({**shown, "url": url})

    def add_record(self, record: Mapping[str, Any]) -> None:
        self.records += 1
        template = record.get("_template")
        is_wanted = self._previewed[template] < RECORDS_SHOWN_OF_A_TEMPLATE
        if is_wanted and len(self.preview) < RECORDS_SHOWN:
            self._previewed[template] += 1
            shown = {name: _short(value) for name, value in record.items() if name not in UNSHOWN}
            links = {name: str(record[name]) for name in LINKS if record.get(name)}
            self.preview.append(shown | links)

    def add_rejected(self, record: Mapping[str, Any]) -> None:
        """A record that broke the contract, with its `_url` and `_error`."""
        self.rejected_count += 1
        if len(self.rejected) < MAX_REJECTED:
            values = {name: value for name, value in record.items() if not name.startswith("_")}
            shown = {"values": _short(values), "error": _short(record.get("_error"))}
            self.rejected.append({**shown, "url": str(record.get("_url", ""))})

    def set_lists(self, lists: Sequence[FollowedList]) -> None:
        """Those that may lack rows come first."""
        self.list_count = len(lists)
        by_doubt = sorted(lists, key=lambda it: it.ending == "last_page" and not it.is_short)
        self.lists = by_doubt[:MAX_LISTS]

    def set_changes(self, changes: Sequence[RecordChange]) -> None:
        self.change_counts = Counter(change.change for change in changes)
        self.changes = change_rows(changes[:MAX_CHANGES])

    def add_thumbnail(self, url: str, image: bytes, template_id: str = "") -> None:
        """One is kept for each template, the typical page's if that is offered."""
        template = self._shown.get(template_id) or self._template_at.get(url)
        if template and (template.id not in self.thumbnails or url == template.typical_url):
            self.thumbnails[template.id] = image

    def add_count(self, kind: str, reason: str, count: int) -> None:
        """`kind` is what happened, such as `skipped` or `retried`."""
        if count:
            self.counts.setdefault(kind, Counter())[reason] += count


def _short(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + "…"
