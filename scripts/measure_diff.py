"""Time and memory of `diff` on two crawls of generated records, one to a page.

python scripts/measure_diff.py 10000 100000
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from yosoi_browser.crawler.storage.database import open_database
from yosoi_browser.crawler.storage.history import prepare_history, store_history
from yosoi_browser.differences.inventory import Inventory

DESCRIPTION = "A sturdy thing for every day, with a handle and a lid. " * 20
CHANGED_ONE_IN = 10


def write_crawl(folder: Path, origin: str, count: int, rise: int) -> None:
    folder.mkdir()
    with (
        (folder / "records.jsonl").open("w") as records,
        (folder / "pages.jsonl").open("w") as pages,
    ):
        for number in range(count):
            url = f"{origin}/item/{number}"
            price = number % 500 + rise * (number % CHANGED_ONE_IN == 0)
            record = {"title": f"Item {number}", "price": price, "text": DESCRIPTION, "_url": url}
            page = {"url": url, "outcome": "ok", "template": "item", "records": 1, "depth": 1}
            records.write(json.dumps(record) + "\n")
            pages.write(json.dumps(page) + "\n")
    write_database(folder, origin, count)


def write_database(folder: Path, origin: str, count: int) -> None:
    """The rows that `diff` reads."""
    inventory = Inventory(frozenset(f'button "{letter}"' for letter in "abcdefghij"))
    with open_database(folder) as database, database.transaction():
        prepare_history(database)
        for number in range(count):
            url = f"{origin}/item/{number}"
            query = "INSERT INTO pages (id, url, outcome, line) VALUES (?, ?, 'ok', '')"
            database.execute(query, (number, url))
            database.execute("INSERT INTO referrers VALUES (?, ?)", (url, f"{origin}/item/0"))
            store_history(database, number, url, inventory, None)


def measure(count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        old, new, out = (Path(scratch, name) for name in ("old", "new", "out.json"))
        write_crawl(old, "https://shop.test", count, 0)
        write_crawl(new, "https://staging.test", count, 5)
        with out.open("w") as file:
            command = [sys.executable, "-m", "yosoi_browser", "diff", old, new, "--json", "-q"]
            *_, usage = os.wait4(subprocess.Popen(command, stdout=file).pid, 0)
        changes = len(json.loads(out.read_text())["records"])
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(f"{count:,} records, {changes:,} changes: {seconds:.1f} s of CPU, {megabytes:.0f} MB")


if __name__ == "__main__":
    for argument in sys.argv[1:] or ["10000", "100000"]:
        measure(int(argument))
