"""Is each page whole when captured with default settings?

    python scripts/capture_completeness.py URLS.json... [--busy] [--references FILE]

A URLS.json maps each URL to {"fields": {name: text}}. A page passes if it shows each text, has at
least 95% of the elements that plain Playwright sees after a long fixed wait, and did not run into
the deadline.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import anyio
from playwright.async_api import async_playwright

import yosoi_browser as ys
from yosoi_browser.browser.process.launch import browser_flags
from yosoi_browser.browser.process.locate import find_browser
from yosoi_browser.page.elements.text import text_of

LEAST_SHARE = 0.95
TABS = 4
# Shares no code with the product. It counts the tags of the rendered tree: with shadow roots
# and frames, and without the children of a host that no slot shows.
COUNT_TAGS = """() => {
  const counts = {};
  const visit = parent => [...parent.children].forEach(element => {
    if (parent.shadowRoot && !element.assignedSlot) return;
    const tag = element.localName.toLowerCase();
    counts[tag] = (counts[tag] ?? 0) + 1;
    visit(element);
    if (element.shadowRoot) visit(element.shadowRoot);
    if (element.contentDocument?.body) visit(element.contentDocument.body);
  });
  visit(document.body);
  return counts;
}"""


async def take_references(urls: list[str], seconds: float) -> dict[str, dict[str, int]]:
    references = {}
    slots = anyio.Semaphore(TABS)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=find_browser().path, args=browser_flags(ys.BrowserOptions(images=True))
        )

        async def take(url: str) -> None:
            async with slots:
                page = await browser.new_page()
                await page.goto(url, timeout=120_000)
                await anyio.sleep(seconds)
                references[url] = await page.evaluate(COUNT_TAGS)
                await page.close()

        async with anyio.create_task_group() as tasks:
            for url in urls:
                tasks.start_soon(take, url)
    return references


async def check(name: str, pages: dict[str, dict], references: dict[str, dict[str, int]]) -> int:
    shares, seconds, stops, passed = [], [], Counter[str](), []
    slots = anyio.Semaphore(TABS)

    async def check_page(browser: ys.Browser, url: str) -> None:
        async with slots:
            started = time.monotonic()
            try:
                capture = await browser.capture(url)
            except ys.CaptureError as error:
                print(f"  FAILED {error}")
                return
            seconds.append(time.monotonic() - started)
        root, wanted = capture.document.root, Counter(references[url])
        found = Counter(element.tag for element in root.iterfind("body//*"))
        share = (found & wanted).total() / max(1, wanted.total())
        text = text_of(root.find("body"))
        missing = [value for value in pages[url]["fields"].values() if value not in text]
        shares.append(share)
        stops[capture.stop_reason] += 1
        if (
            share >= LEAST_SHARE
            and not missing
            and capture.ok
            and capture.stop_reason != "deadline"
        ):
            passed.append(url)
        else:
            lacking = dict((wanted - found).most_common(3))
            print(f"  FAILED {url}: {share:.0%} {lacking} {missing} {capture.stop_reason}")

    async with ys.Browser(concurrency=TABS) as browser, anyio.create_task_group() as tasks:
        for url in pages:
            tasks.start_soon(check_page, browser, url)
    print(
        f"{name:10} {len(passed)}/{len(pages)} whole, least share {min(shares):.1%},"
        f" median {statistics.median(seconds):.1f} s, most {max(seconds):.1f}; {dict(stops)}",
        flush=True,
    )
    return len(passed)


@contextlib.contextmanager
def busy_cores(count: int) -> Iterator[None]:
    burners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for burner in burners:
            burner.kill()
            burner.wait()


async def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("lists", nargs="+", type=Path, metavar="URLS.json")
    parser.add_argument("--busy", action="store_true", help="keep every core busy meanwhile")
    parser.add_argument("--wait", type=float, default=8, help="the fixed wait, in seconds")
    parser.add_argument("--references", type=Path, help="keep the fixed wait's counts in this file")
    args = parser.parse_args()
    sites = {path.stem: json.loads(path.read_text()) for path in args.lists}
    urls = [url for pages in sites.values() for url in pages]
    kept = args.references
    references = json.loads(kept.read_text()) if kept and kept.exists() else {}
    if unseen := [url for url in urls if url not in references]:
        references |= await take_references(unseen, args.wait)
    if kept:
        kept.write_text(json.dumps(references))
    with busy_cores((os.cpu_count() or 1) if args.busy else 0):
        whole = sum([await check(name, pages, references) for name, pages in sites.items()])
    print(f"{whole} of {len(urls)} pages are whole")
    return int(whole < len(urls))


if __name__ == "__main__":
    sys.exit(anyio.run(main))
