"""Whether a value is the one that was stored, though the stored one may have lost a secret."""

import re

from yosoi_browser.net.urls import normal_if_a_url
from yosoi_browser.redaction.placeholders import REDACTED, blanked


def is_as_stored(stored: object, found: object) -> bool:
    """A mark in `stored` stands for any text. A mark that only `found` has is a difference."""
    if isinstance(stored, list) and isinstance(found, list):
        return len(stored) == len(found) and all(map(is_as_stored, stored, found))
    if isinstance(stored, dict) and isinstance(found, dict):
        same_names = stored.keys() == found.keys()
        return same_names and all(is_as_stored(stored[name], found[name]) for name in stored)
    if stored == found or not (isinstance(stored, str) and isinstance(found, str)):
        return stored == found
    pieces = normal_if_a_url(blanked(stored)).split(REDACTED)
    return bool(re.fullmatch(".+".join(map(re.escape, pieces)), normal_if_a_url(found), re.DOTALL))
