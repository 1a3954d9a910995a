"""Which hosts are one site, by the public suffix list."""

from functools import cache, lru_cache
from typing import Any
from urllib.parse import urlsplit


def is_same_site(one: str, other: str) -> bool:
    ours, theirs = (urlsplit(url).hostname or "" for url in (one, other))
    return ours == theirs or (registered_domain(ours) or ours) == registered_domain(theirs)


@lru_cache(maxsize=4096)
def registered_domain(host: str) -> str:
    if host.endswith(".localhost"):
        return ".".join(host.split(".")[-2:])
    parts = _splitter()(host)
    if parts.suffix:
        return str(parts.top_domain_under_public_suffix)
    return "" if parts.ipv4 or "." not in host else ".".join(host.split(".")[-2:])


@cache
def _splitter() -> Any:
    import tldextract

    # With private suffixes, one tenant of github.io is not the same site as the next.
    return tldextract.TLDExtract(
        suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True
    )
