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
from yosoi_browser.cli.options import BrowserFlags, config_from
from yosoi_browser.cli.output.crawl_progress import INTERRUPTED, watch_crawl
from yosoi_browser.cli.output.terminal import say
from yosoi_browser.demo.catalog import PRODUCTS
from yosoi_browser.demo.shop import Shop
from yosoi_browser.demo.story import ShopProduct, count_right
from yosoi_browser.store.files import read_json_object

RECORDS_SHOWN = 4


def serve_shop(port: int, *, redesigned: bool) -> None:
    with Shop(port) as shop, contextlib.suppress(KeyboardInterrupt):
        shop.redesign(redesigned)
        say(f"the shop is at {shop.url}; Ctrl-C stops it")
        while True:
            time.sleep(3600)


def tell(port: int, folder: Path, browser: BrowserFlags) -> int:
    """The whole story. Gives the exit code."""
    console = Console(markup=False, highlight=False, soft_wrap=True)
    before, after = folder / "before", folder / "after"
    # Selectors of its own, so that each run discovers them and the user's cache is left alone.
    with Shop(port) as shop, tempfile.TemporaryDirectory() as state:
        config = config_from(browser, state_dir=Path(state))

        def crawl_into(out: Path) -> int:
            start = shop.url + PRODUCTS[0].path
            opening = crawl(start, ShopProduct, config=config, out=out, fresh=True)
            return watch_crawl(opening, expects_records=True)

        fields = ", ".join(ShopProduct.model_fields)
        console.print(
            f"1. Crawl the shop at {shop.url}, whose HTML is an empty shell", style="bold"
        )
        console.print(f"Wanted: {fields}. No selector is given, and no model is asked.")
        if (first := crawl_into(before)) == INTERRUPTED:
            return INTERRUPTED
        console.print("\n2. Its templates", style="bold")
        _show_templates(console, before)
        console.print("3. Its records", style="bold")
        were_right = _show_records(console, before)

        shop.redesign()
        console.print("\n4. The shop is redesigned. Crawl it again", style="bold")
        if (second := crawl_into(after)) == INTERRUPTED:
            return INTERRUPTED
        console.print("\n5. The records, through healed selectors", style="bold")
        are_right = _show_records(console, after)
    console.print("\n6. Open the report", style="bold")
    console.print((after / "report.html").resolve().as_uri())
    return first or second or int(not (were_right and are_right))


def _show_templates(console: Console, folder: Path) -> None:
    table = Table("pattern", "pages", "calls", box=box.SIMPLE)
    for template in read_json_object(folder / "templates.json")["templates"]:
        patterns, calls = ", ".join(template["patterns"]), " ".join(template["endpoints"])
        table.add_row(patterns, str(template["count"]), calls)
    console.print(table, soft_wrap=False)


def _show_records(console: Console, folder: Path) -> bool:
    """Whether they are exactly the catalogue."""
    lines = (folder / "records.jsonl").read_bytes().splitlines()
    records: list[dict[str, Any]] = [json.loads(line) for line in lines]
    table = Table(*ShopProduct.model_fields, box=box.SIMPLE)
    for record in sorted(records, key=lambda record: record["title"])[:RECORDS_SHOWN]:
        table.add_row(*(str(record[name]) for name in ShopProduct.model_fields))
    console.print(table, soft_wrap=False)
    right = count_right(records)
    console.print(
        f"{len(records)} records; {right} of {len(PRODUCTS)} products match the catalogue."
    )
    return right == len(PRODUCTS) == len(records)
