"""`templates.json`: a site's templates, for other programs."""

from collections.abc import Iterable
from pathlib import Path

from yosoi_browser.fingerprint import Template
from yosoi_browser.store.files import json_text, write_atomic

VERSION = 1


def write_templates(templates: Iterable[Template], path: Path) -> None:
    data = {"version": VERSION, "templates": [template.to_json() for template in templates]}
    write_atomic(path, json_text(data).encode(errors="replace"))
