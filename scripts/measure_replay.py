"""Record pages of a real application, and check the recording three times live and three offline.

    python scripts/measure_replay.py mail.json --serve 'COMMAND'

A list is a JSON object from URL to {"fields": {"title": ...}}, or a text file with a URL a line.
With --serve, COMMAND starts the application and prints a line once it is ready; the list is read
after that, and the command is stopped before the offline checks. Without it, stop the server when
asked.
"""

import argparse
import json
import shlex
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

PROGRAM = (sys.executable, "-m", "yosoi_browser")
CHECKS = 3
# All the words of the page: far stricter than a title, and it needs no knowledge of the site.
WHOLE_TEXT = "--field=text:text=body"


@contextmanager
def running(command: str | None) -> Iterator[None]:
    if command is None:
        yield
        input("Stop the server, then press Enter. ")
        return
    with subprocess.Popen(shlex.split(command), stdout=subprocess.PIPE) as server:
        try:
            if not (server.stdout and server.stdout.readline()):
                sys.exit("the server ended before it was ready")
            yield
        finally:
            server.terminate()


def chosen_pages(path: Path, count: int) -> dict[str, str | None]:
    """Spread evenly over the list, each with the title that it should show."""
    text = path.read_text()
    listed = json.loads(text) if text.startswith("{") else {url: {} for url in text.split()}
    urls = list(listed)
    chosen = [urls[index * len(urls) // count] for index in range(count)]
    return {url: listed[url].get("fields", {}).get("title") for url in chosen}


def is_listening(url: str) -> bool:
    parts = urlsplit(url)
    with socket.socket() as probe:
        return probe.connect_ex((parts.hostname, parts.port or 80)) == 0


def checked_pages(session: Path, *flags: str) -> list[dict[str, Any]]:
    pages = []
    for _ in range(CHECKS):
        command = [*PROGRAM, "check", session, "--json", *flags]
        check = subprocess.run(command, stdout=subprocess.PIPE)
        if not check.stdout:
            sys.exit(check.returncode)
        pages += json.loads(check.stdout)["pages"]
    return pages


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("urls", type=Path)
    parser.add_argument("--serve", metavar="COMMAND")
    parser.add_argument("--pages", type=int, default=10)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="record into this folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        session = arguments.keep or Path(scratch, "session")
        with running(arguments.serve):
            pages = chosen_pages(arguments.urls, arguments.pages)
            places = ["--session", str(session), "--state-dir", f"{scratch}/state"]
            command = [*PROGRAM, "record", *pages, *places, WHOLE_TEXT]
            recorded = subprocess.run(command, stdout=subprocess.DEVNULL)
            live = checked_pages(session, "--live", "--strict")
        if is_listening(next(iter(pages))):
            sys.exit("the server is still running")
        results = checked_pages(session, "--strict")
        size = sum(file.stat().st_size for file in session.rglob("*") if file.is_file())

    for page in (*live, *results):
        for line in (*(change["message"] for change in page["changes"]), *page["misses"]):
            print(page["url"], line, file=sys.stderr)
    texts = [(pages.get(p["url"]), r["text"]) for p in results for r in p["records"]]
    figures = {
        "checks": len(pages) * CHECKS,
        "false alarms of the live gate": sum(not page["passed"] for page in live),
        "needing a second live load": sum(page["unsteady"] for page in live),
        "passed": sum(page["passed"] for page in results),
        "needing a second replay": sum(page["unsteady"] for page in results),
        "identical records": sum(
            bool(page["records"]) and all(change["subject"] != "text" for change in page["changes"])
            for page in results
        ),
        "identical fingerprints": sum(set(page["layers"].values()) == {1} for page in results),
        "lacking their title": sum(bool(title) and title not in text for title, text in texts),
        "misses": sum(len(page["misses"]) for page in results),
        "megabytes": round(size / 1e6, 1),
    }
    print(json.dumps(figures))
    sys.exit(recorded.returncode or not all(page["passed"] for page in (*live, *results)))


if __name__ == "__main__":
    main()
