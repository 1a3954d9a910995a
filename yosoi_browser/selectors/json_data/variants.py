"""Which of a product's variants the page's URL names."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from yosoi_browser.net.urls import join_url

VARIANT_KEYS = ("offers", "hasVariant")
IDENTIFIERS = ("sku", "productID", "mpn", "gtin", "gtin13")


class NamedVariant(dict[str, Any]):
    """The offer or variant that the URL names, which has been moved to the front of its list."""


def with_named_variant_first(item: dict[str, Any], url: str) -> dict[str, Any]:
    for key in VARIANT_KEYS:
        members = item.get(key)
        if isinstance(members, dict):
            item = item | {key: with_named_variant_first(members, url)}
        elif isinstance(members, list) and all(isinstance(member, dict) for member in members):
            members = [with_named_variant_first(member, url) for member in members]
            fits = [_fit(member, url) for member in members]
            if len(fits) > 1 and max(fits) > 0 and fits.count(max(fits)) == 1:
                members.insert(0, NamedVariant(members.pop(fits.index(max(fits)))))
            item = item | {key: members}
    return item


def names_a_variant(members: Any) -> bool:
    return isinstance(members, list) and any(isinstance(one, NamedVariant) for one in members[:1])


def named_prices(item: Any) -> Iterator[str]:
    """The prices of the variant that the URL names. Nothing if it names none."""
    for key in VARIANT_KEYS if isinstance(item, dict) else ():
        members = item.get(key)
        if names_a_variant(members):
            yield from _prices(members[0])
        else:
            for member in members if isinstance(members, list) else [members]:
                yield from named_prices(member)


def _prices(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for member in value[:1] if names_a_variant(value) else value:
            yield from _prices(member)
    elif isinstance(value, dict):
        if "price" in value:
            yield str(value["price"])
        yield from _prices([value.get("offers"), value.get("priceSpecification")])


def _fit(variant: dict[str, Any], url: str) -> int:
    """How much of `url` the variant's own address or number accounts for."""
    path, named = _parts(url)
    offer = variant.get("offers")
    offer = offer[0] if isinstance(offer, list) and len(offer) == 1 else offer
    fit = 0
    for holder in (variant, offer) if isinstance(offer, dict) else (variant,):
        for link in (holder.get("url"), holder.get("@id")):
            if isinstance(link, str) and link:
                own_path, own = _parts(join_url(url, link))
                # A shop also shows a product below its category, so only the slug must agree.
                if own_path == path and own <= named:
                    fit = max(fit, 1 + 2 * len(own))
        numbers = {str(holder[key]) for key in IDENTIFIERS if len(str(holder.get(key, ""))) > 3}
        if numbers & {path, *(value for _, value in named)}:
            fit = max(fit, 2)
    return fit


def _parts(url: str) -> tuple[str, set[tuple[str, str]]]:
    try:
        parts = urlsplit(url)
    except ValueError:
        return "", set()
    return parts.path.rstrip("/").rpartition("/")[2], set(parse_qsl(parts.query))
