"""The digests by which a crawl's database knows a request, a page or a record again."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from yosoi_browser.net.urls import normal_if_a_url


def key_of(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).digest()


def unique_key(record: Mapping[str, Any], names: Sequence[str]) -> bytes | None:
    """None for a record that has none of the fields that `--unique` names."""
    values = [record.get(name) for name in names]
    if all(value is None for value in values):
        return None
    return key_of(json.dumps([normal_if_a_url(it) if isinstance(it, str) else it for it in values]))
