"""One page in two builds, where each build shows which of the other's names hold a hash."""

import re
from collections.abc import Mapping

from yosoi_browser.fingerprint.build_hashes import hashed_between
from yosoi_browser.fingerprint.page_fingerprint import PageFingerprint

CLASS = re.compile(r"(?<=\.)[^./]+")


def hashed_in_either(one: PageFingerprint, other: PageFingerprint) -> dict[str, str]:
    ours, theirs = (set(CLASS.findall("/".join(each.skeleton))) for each in (one, other))
    return hashed_between(ours, theirs)


def with_classes_renamed(fingerprint: PageFingerprint, names: Mapping[str, str]) -> PageFingerprint:
    def renamed(symbol: str) -> str:
        tag, *classes = symbol.split(".")
        return ".".join([tag, *sorted({names.get(name, name) for name in classes})])

    if not names:
        return fingerprint
    skeleton = {"/".join(map(renamed, edge.split("/"))) for edge in fingerprint.skeleton}
    return fingerprint.model_copy(update={"skeleton": skeleton})
