"""What the demo asks of the shop, and how it knows that the answers are right."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit

from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.fields import Field, Price, Title
from yosoi_browser.demo.catalog import CatalogProduct


class ShopProduct(Contract):
    """Names only: no selector, no example and no model."""

    title: str = Title()
    price: float = Price()
    brand: str = Field()
    sku: str = Field()


LIST_CATEGORY = "kitchen"
ROW_FIELDS = ("title", "price")
DETAIL_FIELDS = ("brand", "sku")


def count_right(records: Iterable[Mapping[str, Any]], products: Iterable[CatalogProduct]) -> int:
    """How many of the products have a record that agrees with them in every field."""
    found = {urlsplit(it.get("_detail_url") or it["_url"]).path: it for it in records}
    return sum(
        all(
            found.get(product.path, {}).get(name) == getattr(product, name)
            for name in ShopProduct.model_fields
        )
        for product in products
    )
