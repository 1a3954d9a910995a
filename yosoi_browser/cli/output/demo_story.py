"""The output of `demo`."""

import contextlib
import json
import tempfile
import time
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from yosoi_browser.api.crawl import crawl
from yosoi_browser.api.diff import diff_sync
from yosoi_browser.api.inputs.arguments import Fields
from yosoi_browser.cli.options import BrowserFlags, config_from
from yosoi_browser.cli.output.crawl_progress import INTERRUPTED, watch_crawl
from yosoi_browser.cli.output.terminal import say
from yosoi_browser.demo.catalog import PRODUCTS, CatalogProduct
from yosoi_browser.demo.shop import Shop
from yosoi_browser.demo.story import (
    DETAIL_FIELDS,
    LIST_CATEGORY,
    ROW_FIELDS,
    ShopProduct,
    count_right,
)
from yosoi_browser.store.files import read_json_object

RECORDS_SHOWN = 4


def serve_shop(port: int, *, redesigned: bool) -> None:
    with Shop(port) as shop, contextlib.suppress(KeyboardInterrupt):
        if redesigned:
            shop.redesign()
            shop.start_sale()
        say(f"the shop is at {shop.url}; Ctrl-C stops it")
        while True:
            time.sleep(3600)


def tell(port: int, folder: Path, browser: BrowserFlags) -> int:
    """The whole story. Gives the exit code."""
    console = Console(markup=False, highlight=False, soft_wrap=True)
    before, listed, after = folder / "before", folder / "list", folder / "after"
    changes = folder / "changes.html"
    codes: list[int] = []
    # Selectors of its own, so that each run discovers them and the user's cache is left alone.
    with Shop(port) as shop, tempfile.TemporaryDirectory() as state:
        config = config_from(browser, state_dir=Path(state))

        def crawl_into(out: Path, path: str, fields: Fields, **more: Any) -> bool:
            """False after Ctrl-C."""
            opening = crawl(shop.url + path, fields, config=config, out=out, fresh=True, **more)
            codes.append(watch_crawl(opening, expects_records=True))
            return codes[-1] != INTERRUPTED

        fields = ", ".join(ShopProduct.model_fields)
        console.print(
            f"1. Crawl the shop at {shop.url}, whose HTML is an empty shell", style="bold"
        )
        console.print(f"Wanted: {fields}. No selector is given, and no key is needed.")
        if not crawl_into(before, PRODUCTS[0].path, ShopProduct):
            return INTERRUPTED
        console.print("\n2. Its templates", style="bold")
        _show_templates(console, before)
        console.print("3. Its records", style="bold")
        are_right = _show_records(console, before, shop.products)

        path = f"/category/{LIST_CATEGORY}"
        console.print(f"\n4. One list, {path}, joined to its details", style="bold")
        console.print(
            f"Each row gives {' and '.join(ROW_FIELDS)}."
            f" The page that it links to gives {' and '.join(DETAIL_FIELDS)}."
        )
        if not crawl_into(listed, path, ROW_FIELDS, root="auto", detail=DETAIL_FIELDS):
            return INTERRUPTED
        in_list = [it for it in shop.products if it.category == LIST_CATEGORY]
        are_right &= _show_records(console, listed, in_list)

        shop.redesign()
        shop.start_sale()
        console.print("\n5. The shop is redesigned and cuts prices. Crawl it again", style="bold")
        if not crawl_into(after, PRODUCTS[0].path, ShopProduct):
            return INTERRUPTED
        console.print("\n6. The records, through healed selectors", style="bold")
        are_right &= _show_records(console, after, shop.products)
    console.print("\n7. What changed between the two crawls", style="bold")
    console.print(str(diff_sync(before, after, report=changes)))
    console.print("\n8. Open the reports", style="bold")
    for report in (after / "report.html", listed / "report.html", changes):
        console.print(report.resolve().as_uri())
    return max(*codes, int(not are_right))


def _show_templates(console: Console, folder: Path) -> None:
    table = Table("pattern", "pages", "calls", box=box.SIMPLE)
    for template in read_json_object(folder / "templates.json")["templates"]:
        patterns, calls = ", ".join(template["patterns"]), " ".join(template["endpoints"])
        table.add_row(patterns, str(template["count"]), calls)
    console.print(table, soft_wrap=False)


def _show_records(console: Console, folder: Path, products: list[CatalogProduct]) -> bool:
    """Whether they are exactly these products."""
    lines = (folder / "records.jsonl").read_bytes().splitlines()
    records: list[dict[str, Any]] = [json.loads(line) for line in lines]
    table = Table(*ShopProduct.model_fields, box=box.SIMPLE)
    for record in sorted(records, key=lambda record: record["title"])[:RECORDS_SHOWN]:
        table.add_row(*(str(record[name]) for name in ShopProduct.model_fields))
    console.print(table, soft_wrap=False)
    right = count_right(records, products)
    console.print(
        f"{len(records)} records; {right} of {len(products)} products match the catalogue."
    )
    return right == len(products) == len(records)
