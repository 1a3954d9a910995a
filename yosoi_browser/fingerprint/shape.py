"""The exact bucket of a page's shape, under which selector atoms are filed."""

import hashlib
from typing import Protocol

from yosoi_browser.fingerprint.page_fingerprint import PageFingerprint

SHAPE_VERSION = "s1"
DEGENERATE_SHAPE = f"{SHAPE_VERSION}:degenerate"


class Fingerprinted(Protocol):
    @property
    def fingerprint(self) -> PageFingerprint: ...


def page_shape_fp(page: str | PageFingerprint | Fingerprinted) -> str:
    """`s1:<hex>` for HTML, a capture or a fingerprint; `s1:degenerate` if the page is too thin.

    Only the markup counts, so a saved file and its live page share a bucket. Heading bands do
    not, since they follow the number of rows.
    """
    fingerprint = getattr(page, "fingerprint", page)
    if not isinstance(fingerprint, PageFingerprint):
        fingerprint = PageFingerprint.of(fingerprint)  # type: ignore[arg-type]
    if fingerprint.degenerate:
        return DEGENERATE_SHAPE
    declared = [feature for feature in fingerprint.semantic if not feature.startswith("h")]
    text = "\n".join(sorted([*fingerprint.skeleton, *declared]))
    return f"{SHAPE_VERSION}:{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:16]}"


def is_degenerate_shape(shape: str) -> bool:
    """Whether `shape` names no shape at all, so that nothing may be filed or served under it."""
    return shape == DEGENERATE_SHAPE
