"""What lets a server say "not modified" of an answer that it has given."""

from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import NamedTuple


class Validator(NamedTuple):
    url: str
    header: str
    """The request header that asks."""
    value: str
    is_shared: bool = False
    """Of a script or a style, which is asked about once for all the pages that use it."""


def validator_of(
    url: str, headers: Mapping[str, str], *, is_shared: bool = False
) -> Validator | None:
    """`headers` are the answer's, with their names in lower case."""
    if headers.get("etag"):
        return Validator(url, "If-None-Match", headers["etag"], is_shared)
    try:
        modified, sent = (parsedate_to_datetime(headers[it]) for it in ("last-modified", "date"))
        # A date cannot tell two versions of one second apart.
        is_telling = modified < sent
    except (KeyError, ValueError, TypeError):
        return None
    return (
        Validator(url, "If-Modified-Since", headers["last-modified"], is_shared)
        if is_telling
        else None
    )
