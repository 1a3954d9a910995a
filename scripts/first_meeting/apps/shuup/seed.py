"""Fill the shop. Runs in Shuup's environment, which has Python 3.8."""

import json
from decimal import Decimal
from pathlib import Path

import django

django.setup()

from shuup.core import models  # noqa: E402
from shuup.discounts.models import Discount  # noqa: E402


def add_product(item: dict, shop: models.Shop, category: models.Category) -> None:
    brand, _ = models.Manufacturer.objects.get_or_create(name=item["brand"])
    product = models.Product.objects.create(
        name=item["name"],
        sku=item["sku"],
        description=item["description"],
        manufacturer=brand,
        type=models.ProductType.objects.get(identifier="default"),
        sales_unit=models.SalesUnit.objects.get(),
        tax_class=models.TaxClass.objects.get(),
    )
    offer = models.ShopProduct.objects.create(
        product=product,
        shop=shop,
        primary_category=category,
        default_price_value=Decimal(str(item.get("old_price", item["price"]))),
        visibility=models.ShopProductVisibility.ALWAYS_VISIBLE,
    )
    offer.categories.add(category)
    offer.suppliers.add(models.Supplier.objects.get())
    if "old_price" in item:
        price = Decimal(str(item["price"]))
        Discount.objects.create(shop=shop, product=product, discounted_price_value=price)


def main() -> None:
    content = json.loads(Path("content.json").read_text("utf-8"))
    shop = models.Shop.objects.get()
    shop.name = shop.public_name = content["shop"]
    shop.save()
    models.TaxClass.objects.create(name="Standard")
    stock_keeping, _ = models.SupplierModule.objects.get_or_create(
        module_identifier="simple_supplier"
    )
    models.Supplier.objects.get().supplier_modules.add(stock_keeping)
    for group in content["categories"]:
        category = models.Category.objects.create(
            name=group["name"],
            description=group["description"],
            status=models.CategoryStatus.VISIBLE,
        )
        category.shops.add(shop)
        for item in group["products"]:
            add_product(item, shop, category)


main()
