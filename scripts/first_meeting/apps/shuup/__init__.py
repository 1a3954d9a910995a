"""Shuup, a shop."""

from first_meeting.application import HOST, Application
from first_meeting.jobs import Job, Record, details, fields, pick, slug_of

SETTINGS = """\
from shuup_workbench.settings.base_settings import *

DEBUG = False
DATABASES["default"]["NAME"] = "shop.sqlite3"
SHUUP_TELEMETRY_ENABLED = False

class NoMigrations(dict):  # they take minutes, and the tables can be made without them
    def __contains__(self, app): return True
    def __missing__(self, app): return None

MIGRATION_MODULES = NoMigrations()
"""


class Shuup(Application):
    name = "shuup"
    port = 8901
    runtime = ("python=3.8.20", "pip=24.0")  # a later pip refuses Shuup's metadata

    def settings(self) -> dict[str, str]:
        return {"DJANGO_SETTINGS_MODULE": "shop_settings", "PYTHONPATH": str(self.data)}

    def seed(self) -> None:
        self.write("shop_settings.py", SETTINGS)
        self.run("django-admin", "migrate", "--run-syncdb")
        self.run("django-admin", "shuup_init")
        self.run("python", self.source / "seed.py")
        self.run("django-admin", "reindex_product_catalog")

    def server_command(self) -> list[str]:
        # With DEBUG off, --insecure is what serves the style sheets and scripts.
        return ["django-admin", "runserver", "--noreload", "--insecure", f"{HOST}:{self.port}"]

    def jobs(self) -> list[Job]:
        products = self.products()
        tools = [product for product in products if product["category"] == "Garden tools"]
        watering = [product for product in products if product["category"] == "Watering"]
        return [
            Job(
                "products",
                start=f"{self.url}/",
                flags=fields("name price sku description"),
                key="name",
                truth=[pick(product, "name price sku description _url") for product in products],
            ),
            Job(
                "category",
                start=f"{self.url}/c/1-garden-tools/",
                flags="--root auto --paginate " + fields("name price old_price? url"),
                key="name",
                truth=[pick(product, "name price old_price url") for product in tools],
            ),
            Job(
                "details",
                start=f"{self.url}/c/2-watering/",
                flags=f"--root auto {fields('product price')} {details('sku description')}",
                key="product",
                truth=[pick(product, "product price sku description") for product in watering],
            ),
        ]

    def products(self) -> list[Record]:
        products: list[Record] = []
        for category in self.content["categories"]:
            for item in category["products"]:
                url = f"{self.url}/p/{len(products) + 1}-{slug_of(item['name'])}/"
                products.append(
                    {
                        **item,
                        "product": item["name"],
                        "old_price": item.get("old_price"),
                        "category": category["name"],
                        "url": url,
                        "_url": url,
                    }
                )
        return products
