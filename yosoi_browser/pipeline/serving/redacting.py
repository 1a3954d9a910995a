"""An extraction on its way out: without the page's secrets, and saying what that has cost."""

from typing import Any, TypeVar

from pydantic import BaseModel

from yosoi_browser.extraction.results import Extraction, FieldResult
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.placeholders import REDACTED
from yosoi_browser.redaction.redactor import Redaction, map_texts

Model = TypeVar("Model", bound=BaseModel)


def redacted_extraction(page: PageCapture, extraction: Extraction) -> Extraction:
    records = as_read = extraction.records
    if page.is_redacted:
        redaction = page.redaction
        records = _without_secrets(as_read, redaction)
        extraction = extraction.model_copy(
            update={
                "rejected": _without_secrets(extraction.rejected, redaction),
                "fields": {n: _explained(it, redaction) for n, it in extraction.fields.items()},
                "heals": tuple(_explained(heal, redaction) for heal in extraction.heals),
                "errors": tuple(map(redaction.message, extraction.errors)),
                "reason": extraction.reason and redaction.message(extraction.reason),
            }
        )
    # A saved capture or a recording may have lost the value before it came here.
    lost = dict.fromkeys(
        name
        for record in (records if REDACTED in str(records) else ())
        for name, value in record.items()
        if not name.startswith("_") and REDACTED in str(value)
    )
    warnings = (*extraction.warnings, *map(loss_warning, lost))
    return extraction.with_records(records, as_read, redacted=tuple(lost), warnings=warnings)


def loss_warning(name: str) -> str:
    return f"{name} lost a value that looks like a secret; if it is none, name it with --keep REGEX"


def _without_secrets(records: Any, redaction: Redaction) -> Any:
    """Most pages' records hold none, which one look at all their texts shows."""
    texts: list[str] = []

    def note(text: str) -> str:
        texts.append(text)
        return text

    map_texts(records, note)
    together = "\n".join(texts)
    return records if redaction.text(together) == together else map_texts(records, redaction.text)


def _explained(result: Model, redaction: Redaction) -> Model:
    """Reasons and candidates quote the page, but not those of a selector that just served."""
    if isinstance(result, FieldResult) and result.verdict == "FRESH" and not result.candidates:
        return result
    data = result.model_dump(mode="json")
    redacted = map_texts(data, redaction.without_known)
    redacted["reason"] = redaction.message(redacted["reason"])
    for candidate in redacted.get("candidates", ()):
        candidate["text"] = redaction.message(candidate["text"])
    return result if redacted == data else type(result).model_validate(redacted)
