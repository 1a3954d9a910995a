"""Check today's code against a release: its public surface, and the files that it stores.

The release is installed into a temporary environment. There it lists its flags and what its
manual shows, and makes a selector cache, atoms, a capture, a recording and a half-finished crawl
of a small shop. Today's code then resumes that crawl on the live shop, and the compatibility tests
run on the rest. With --save, the files become samples of the test suite.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
FIELDS = ("--field", "title", "--field", "price")
# Each link is of a kind that releases have spelt or redacted differently.
PRODUCTS = {
    "/item/1": ("Blue kettle", 24.5),
    "/item/thé": ("Green tea", 6.0),
    "{origin}/old/../item/3": ("Steel toaster", 39.0),
    "/item/4?key=birch-basket-alder-4": ("Birch basket", 18.0),
    "/item/5?access_token=Zq81xKp40vWm": ("Cedar lantern", 52.0),
    "/item/6": ("Maple tray", 31.5),
}
PAGES_BEFORE_THE_STOP = 4
NOT_STORED = (".*", "logs", "debug_html", "content", "report.html")


class Shop(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        links = [link.format(origin=f"http://{self.headers['Host']}") for link in PRODUCTS]
        name = self.path.partition("?")[0].removeprefix("/item/")
        number = int(name) if name.isdecimal() else 2 * name.startswith("th")
        main = "<h2>Welcome</h2>"
        if number:
            title, price = list(PRODUCTS.values())[number - 1]
            link = f'<a class=self href="{links[number - 1]}">Link</a>'
            main = f"<article><h1>{title}</h1><p class=price>${price:.2f}</p>{link}</article>"
        menu = "".join(f'<li><a href="{link}">See</a></li>' for link in links)
        body = (
            f"<header><nav><ul>{menu}</ul></nav></header><main>{main}</main><footer>Open</footer>"
        )
        self.send_response(200 if number or self.path == "/" else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Set-Cookie", "sid=Lm93kQ71pXa0; HttpOnly")
        self.end_headers()
        self.wfile.write(f"<!doctype html><title>Shop</title>{body}".encode())

    def log_message(self, *_: object) -> None:
        pass


def install(commit: str, folder: Path) -> Path:
    """Gives the Python that has the release."""
    source, python = folder / "source", folder / "env" / "bin" / "python"
    source.mkdir()
    archive = subprocess.run(
        ["git", "archive", commit], cwd=PROJECT, capture_output=True, check=True
    )
    subprocess.run(["tar", "-x"], cwd=source, input=archive.stdout, check=True)
    subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
    pins = ("--constraint", source / "constraints.txt")
    subprocess.run([python, "-I", "-m", "pip", "install", "--quiet", *pins, source], check=True)
    return python


def make_samples(python: Path, url: str, folder: Path) -> list[str]:
    """Gives the arguments that resume the crawl. `-I` keeps PYTHONPATH's code out."""

    def run(*arguments: str) -> None:
        subprocess.run([python, "-I", "-m", "yosoi_browser", *arguments], cwd=folder, check=True)

    folder.mkdir()
    manual = folder.with_name("source") / "docs/reference/api.md"
    if manual.is_file():
        listing = [python, "-I", PROJECT / "tests" / "surface.py", manual]
        (folder / "surface.json").write_bytes(subprocess.check_output(listing, cwd=folder))
    run("capture", f"{url}item/1", "-o", "capture.json")
    run("scrape", "capture.json", *FIELDS, "--state-dir", "state")
    start = [
        f"{url}item/1",
        url,
        *FIELDS,
        "--field",
        "url=a.self",
        "--unique",
        "url",
        "--concurrency",
        "1",
    ]
    run("crawl", *start, "--state-dir", "../other", "--out", "../whole", "--record", "session")
    crawl = [*start, "--state-dir", "state", "--out", "crawl"]
    run("crawl", *crawl, "--max-pages", str(PAGES_BEFORE_THE_STOP))
    truth = {"products": list(PRODUCTS.values()), "crawl": crawl}
    (folder / "truth.json").write_text(json.dumps(truth, indent=2) + "\n")
    return crawl


def resumes_live(samples: Path, arguments: list[str]) -> bool:
    folder = shutil.copytree(samples, samples.with_name("resumed"))
    subprocess.run(
        [sys.executable, "-m", "yosoi_browser", "crawl", *arguments], cwd=folder, check=True
    )
    records, pages = (
        [*map(json.loads, (folder / "crawl" / f"{name}.jsonl").read_bytes().splitlines())]
        for name in ("records", "pages")
    )
    print(f"resumed on the live shop: {len(pages)} pages, {len(records)} records")
    found = sorted((record["title"], record["price"]) for record in records)
    return found == sorted(PRODUCTS.values()) and len(pages) == len(PRODUCTS) + 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--save", action="store_true", help="keep the files in tests/samples")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, ThreadingHTTPServer(("127.0.0.1", 0), Shop) as shop:
        threading.Thread(target=shop.serve_forever, daemon=True).start()
        scratch = Path(name)
        samples = scratch / f"release_{arguments.commit}"
        python = install(arguments.commit, scratch)
        crawl = make_samples(python, f"http://127.0.0.1:{shop.server_port}/", samples)
        resumed = resumes_live(samples, crawl)
        shop.shutdown()
        if arguments.save:
            kept = PROJECT / "tests" / "samples" / samples.name
            shutil.copytree(samples, kept, ignore=shutil.ignore_patterns(*NOT_STORED))
        tests = [sys.executable, "-m", "pytest", "-q", "tests/test_compatibility.py"]
        tested = subprocess.run(tests, cwd=PROJECT, env=os.environ | {"YOSOI_RELEASES": name})
    return tested.returncode or int(not resumed)


if __name__ == "__main__":
    sys.exit(main())
