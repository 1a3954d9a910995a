"""Record recorded_sessions/ again from the demo shop: python scripts/record_demo_sessions.py

Run it when the shop or the fingerprint has changed on purpose, and read the diff.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from yosoi_browser.demo.catalog import ARTICLES, PRODUCTS
from yosoi_browser.demo.shop import Shop

FOLDER = Path(__file__).resolve().parent.parent / "recorded_sessions"
# A fixed port keeps the files' names and most of their lines the same.
PORT = 8765
SESSIONS = {
    "products": (
        [product.path for product in PRODUCTS[:2]],
        ["--field=title", "--field=price", f"--example=title={PRODUCTS[0].title}"],
    ),
    "listing": (
        ["/"],
        ["--root=article.card", "--field=title=h2.title", "--field=price=.price", "--field=url=a"],
    ),
    "journal": ([ARTICLES[0].path], ["--field=title", "--field=author", "--field=published:date"]),
}


def main() -> None:
    with Shop(port=PORT) as shop, tempfile.TemporaryDirectory() as scratch:
        for name, (paths, options) in SESSIONS.items():
            draft = Path(scratch, name)
            urls = [shop.url.rstrip("/") + path for path in paths]
            places = ["--session", str(draft), "--state-dir", f"{draft}-state"]
            command = [sys.executable, "-m", "yosoi_browser", "record", *urls, *places, *options]
            subprocess.run(command, check=True)
            shutil.rmtree(FOLDER / name, ignore_errors=True)
            shutil.copytree(draft, FOLDER / name)


if __name__ == "__main__":
    main()
