"""The report as one HTML file that needs nothing else."""

import base64
import hashlib
from importlib.resources import files
from itertools import combinations_with_replacement
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from jinja2 import Environment, FunctionLoader, StrictUndefined

from yosoi_browser.fingerprint import Template
from yosoi_browser.report.builder import TEMPLATES_WITH_CARDS, HeatMap, ReportBuilder
from yosoi_browser.report.gate_report import GateReport
from yosoi_browser.store.files import write_atomic

SAMPLE_URLS = 5
PNG_MAGIC = b"\x89PNG"


def write_report(report: ReportBuilder, path: Path, gate: GateReport | None = None) -> None:
    """`gate` is shown first."""
    script = _asset("report.js")
    write_page(
        "report.html.jinja",
        path,
        report=report,
        gate=gate,
        cards=report.templates[:TEMPLATES_WITH_CARDS],
        failed=sum(failure.count for failure in report.failures.values()),
        columns=_columns(report.preview),
        evidence=_evidence(report.heat_map),
        script=script,
        # The page's policy lets this script run and no other, whatever slips into the markup.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def write_page(layout: str, path: Path, **values: object) -> None:
    environment = Environment(
        loader=FunctionLoader(_asset),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number="{:,}".format, image_source=_image_source, samples=_samples, short_url=_short_url
    )
    html = environment.get_template(layout).render(style=_asset("report.css"), **values)
    write_atomic(path, html.encode(errors="replace"))


def _asset(name: str) -> str:
    return files("yosoi_browser.report").joinpath("page", name).read_text("utf-8")


def _columns(records: list[dict[str, str]]) -> list[str]:
    """The contract's fields first. What is said about a record is left out where it is empty."""
    names = (name for record in records for name, it in record.items() if it or name[:1] != "_")
    return sorted(dict.fromkeys(names), key=lambda name: name.startswith("_"))


def _evidence(heat_map: HeatMap) -> dict[str, Any]:
    """Each pair once, the lower position first."""
    pairs = combinations_with_replacement(enumerate(heat_map.fingerprints), 2)
    return {
        f"{row},{column}": one.similarity(other, **heat_map.thresholds).to_json()
        for (row, one), (column, other) in pairs
    }


def _image_source(image: bytes) -> str:
    kind = "png" if image.startswith(PNG_MAGIC) else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def _samples(template: Template) -> list[str]:
    spaced = template.urls[:: max(1, len(template.urls) // SAMPLE_URLS)][:SAMPLE_URLS]
    return list(dict.fromkeys([template.typical_url, *spaced]))[:SAMPLE_URLS]


def _short_url(url: str) -> str:
    try:
        return url.partition(urlsplit(url).netloc)[2] or "/"
    except ValueError:
        return url
