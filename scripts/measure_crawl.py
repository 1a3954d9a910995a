"""Measure what a long crawl has to withstand, on very light pages served from this process.

kills     SIGKILL the crawler or its browser at random; every record must be there exactly once
memory    the memory of all the crawl's processes, early and late
frontier  memory and speed with a million URLs queued
ceiling   pages a second that the coordinator can take from a fetcher that renders nothing
"""

import argparse
import contextlib
import dataclasses
import json
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import anyio
import anyio.lowlevel
import psutil

import yosoi_browser as ys
from yosoi_browser.crawler.fetched import FetchedPage, Links, Screen
from yosoi_browser.crawler.frontier.queue import Entry, Frontier
from yosoi_browser.crawler.jobs import PageJob
from yosoi_browser.crawler.loaders.page_reading import read_page
from yosoi_browser.crawler.run import run_crawl
from yosoi_browser.crawler.storage.database import open_database
from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.request import Request
from yosoi_browser.redaction.redactor import Redactor

MEGABYTE = 1_000_000


def links_from(number: int, pages: int) -> list[str]:
    """A tree of pages, each of which also has the same 30 links as navigation."""
    return [f"/item/{n}" for n in (*range(30), *range(3 * number + 1, 3 * number + 4)) if n < pages]


def html_of(number: int, pages: int) -> str:
    links = "".join(f'<li><a href="{link}">link</a></li>' for link in links_from(number, pages))
    return (
        "<!doctype html><title>Site</title><header><nav><b>Site</b></nav></header>"
        f"<main><article><h1>Item {number}</h1><p>Text</p></article><ul>{links}</ul></main>"
    )


@contextlib.contextmanager
def site(pages: int) -> Iterator[tuple[str, set[int]]]:
    """The first page's URL, and the numbers of the pages that have been asked for."""
    asked: set[int] = set()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            number = self.path.removeprefix("/item/")
            with contextlib.suppress(ConnectionError):
                self.send_response(200 if number.isdecimal() else 404)
                self.send_header("Content-Type", "text/html")
                self.end_headers()
                if number.isdecimal():
                    asked.add(int(number))
                    self.wfile.write(html_of(int(number), pages).encode())

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/item/0", asked
        server.shutdown()


def start_crawl(url: str, folder: Path) -> psutil.Popen:
    command = [sys.executable, "-m", "yosoi_browser", "crawl", url, "--field", "title=h1"]
    flags = ["--out", "out", "--state-dir", "state", "--concurrency", "4"]
    return psutil.Popen([*command, *flags], cwd=folder, stderr=subprocess.DEVNULL)


def living(processes: set[psutil.Process]) -> list[psutil.Process]:
    alive = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            alive += [process] * (process.is_running() and process.status() != "zombie")
    return alive


def kills(folder: Path, pages: int = 1000, count: int = 20) -> bool:
    chance, started, victims = random.Random(0), set(), Counter()
    with site(pages) as (url, asked):
        crawler = start_crawl(url, folder)
        for moment in sorted(chance.sample(range(1, pages - 60), count)):
            browsers: list[psutil.Process] = []
            while len(asked) < moment or not browsers:
                if crawler.poll() is not None:
                    sys.exit(
                        f"the crawl ended with {crawler.returncode} after {victims.total()} kills"
                    )
                time.sleep(chance.uniform(0, 0.1))
                children = crawler.children(recursive=True)
                started.update(children)
                with contextlib.suppress(psutil.NoSuchProcess):
                    # By its program: Debian's launcher is a shell script of the same name.
                    browsers = [p for p in living(set(children)) if "chrom" in p.exe().lower()]
            victim = chance.choice(["crawler", "browser"])
            victims[victim] += 1
            (crawler if victim == "crawler" else browsers[0]).kill()
            if victim == "crawler":
                crawler.wait()
                crawler = start_crawl(url, folder)
        code = crawler.wait()
    time.sleep(3)
    lines = (folder / "out" / "records.jsonl").read_text().splitlines()
    titles = Counter(json.loads(line)["title"] for line in lines)
    once = sum(titles[f"Item {number}"] == 1 for number in range(pages))
    left = len(living(started))
    print(f"kills {dict(victims)}: {once} of {pages} records exactly once, {len(lines)} lines,")
    print(f"exit code {code}, {left} of {len(started)} processes left")
    return once == len(lines) == pages and not left


def memory(folder: Path, pages: int = 5100) -> bool:
    """Medians over the 200 pages around each mark, since tabs are recycled every 100."""
    samples: dict[int, list[tuple[float, float]]] = {500: [], pages - 100: []}
    with site(pages) as (url, asked):
        crawler = start_crawl(url, folder)
        while crawler.poll() is None:
            time.sleep(0.5)
            for mark, taken in samples.items():
                with contextlib.suppress(psutil.NoSuchProcess):
                    if abs(len(asked) - mark) < 100:
                        tree = [crawler, *crawler.children(recursive=True)]
                        sizes = [process.memory_full_info().pss / MEGABYTE for process in tree]
                        taken.append((sum(sizes), sizes[0]))
    totals = []
    for mark, taken in samples.items():
        total, own = map(statistics.median, zip(*taken, strict=True))
        totals.append(total)
        print(f"after {mark} pages: {total:.0f} MB in all (PSS), {own:.0f} MB in Python")
    print(f"ratio {totals[1] / totals[0]:.2f}")
    return totals[1] <= 1.2 * totals[0]


def frontier(folder: Path, urls: int = 1_000_000, taken: int = 20_000) -> bool:
    with open_database(folder) as database:
        queue = Frontier(database, Redactor())
        for start in range(0, urls, 1000):
            with database.transaction():
                for number in range(start, start + 1000):
                    queue.add(
                        Entry(
                            Request(f"https://shop.example/product/{number}?colour=blue"), depth=1
                        )
                    )
        times = []
        for _ in range(taken):
            began = time.perf_counter()
            assert queue.take("shop.example")
            times.append((time.perf_counter() - began) * 1000)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / MEGABYTE
    size = (folder / "crawl.db").stat().st_size / MEGABYTE
    print(f"{urls} URLs: peak memory {peak:.0f} MB, file {size:.0f} MB; handing one out takes")
    print(f"{statistics.median(times):.3f} ms (median), {statistics.mean(times):.3f} ms (mean)")
    return peak < 300 and statistics.mean(times) < 1


class Titled(ys.Contract):
    title: str = ys.Field(selector="h1")


class Unrendered:
    """Reads one real page, and gives it again under each URL with other links and values."""

    capacity = 64

    def __init__(self, pages: int) -> None:
        self._pages = pages
        self._model: FetchedPage | None = None

    async def fetch(self, job: PageJob, left_the_host: Callable[[], None]) -> FetchedPage:
        await anyio.lowlevel.checkpoint()
        origin, _, number = job.url.partition("/item/")
        if self._model is None or not self._model.reading.screens[0].extraction:
            capture = ys.PageCapture(url=job.url, html=html_of(int(number), self._pages))
            self._model = read_page(job, [capture], keep=False)
            return self._model
        record = {"title": f"Item {number}", "_url": job.url}
        extraction = self._model.reading.screens[0].extraction.model_copy(
            update={"records": [record]}
        )
        links = tuple(origin + link for link in links_from(int(number), self._pages))
        return (
            dataclasses.replace(self._model, url=job.url, links=Links(links))
            .with_response(final_url=job.url, landed_at=job.url)
            .with_reading(content=job.url, screens=(Screen(extraction),))
        )

    async def download(self, url: str, max_bytes: int) -> Exchange:
        return Exchange(Request(url), status=404)


def ceiling(folder: Path, pages: int = 20_000) -> bool:
    async def run() -> int:
        pipeline = ys.Pipeline(ys.Config(state_dir=folder / "state"), Titled)
        options = ys.CrawlOptions(out=folder / "out", max_pages=pages)
        fetcher = contextlib.nullcontext(Unrendered(pages))
        urls = ["http://127.0.0.1/item/0"]
        async with run_crawl(urls, pipeline, options, None, lambda _: fetcher) as stream:
            return sum([len(page.records) async for page in stream])

    began, cpu = time.perf_counter(), time.process_time()
    records = anyio.run(run)
    seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
    print(f"{records} pages and records, files included: {records / seconds:.0f} a second,")
    print(f"{1000 * cpu / records:.2f} ms of CPU each")
    return records == pages and records / seconds >= 500


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (kills, memory, frontier, ceiling)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measure", choices=measures)
    chosen = measures[parser.parse_args().measure]
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if chosen(Path(scratch)) else 1)
