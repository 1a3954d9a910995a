"""Small sites, and ways to crawl them."""

import contextlib
import json
import subprocess
import sys
import time

import psutil

import yosoi_browser as ys
from yosoi_browser.crawler.loaders.page_reading import read_page
from yosoi_browser.crawler.run import run_crawl
from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.request import Request


class Item(ys.Contract):
    title: str = ys.Field(selector="h1.item")


def page(body="", *links):
    anchors = "".join(f'<li><a href="{link}">link</a></li>' for link in links)
    return (
        "<!doctype html><title>Site</title><header><nav><b>Site</b></nav></header>"
        f"<main>{body}<ul>{anchors}</ul></main><footer><p>End</p></footer>"
    )


def item(number, *links):
    return page(f'<article><h1 class="item">Item {number}</h1><p>Text</p></article>', *links)


def catalogue(count):
    """An index that links to `count` items."""
    items = {f"/item/{n}": item(n) for n in range(count)}
    return {"/": page("<h2>Index</h2>", *items), **items}


def titles(count):
    return sorted(f"Item {n}" for n in range(count))


def titles_of(pages):
    return sorted(record["title"] for crawled in pages for record in crawled.records)


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def asked(server, prefix="/"):
    paths = (request.target for request in server.requests)
    return [p for p in paths if p.startswith(prefix) and p not in ("/robots.txt", "/favicon.ico")]


class Unrendered:
    """A fetcher without a browser, for tests of many pages. `site` maps a URL to its HTML."""

    capacity = 4

    def __init__(self, site):
        self.site = site

    async def fetch(self, job, left_the_host):
        html = self.site(job.url)
        capture = ys.PageCapture(url=job.url, html=html or "", status=200 if html else 404)
        return read_page(job, [capture], keep=job.wants_capture)

    async def download(self, url, max_bytes):
        return Exchange(Request(url), status=404)


def unrendered(site, urls, folder, contract=None, **options):
    pipeline = ys.Pipeline(ys.Config(state_dir=folder / "state"), contract)
    fetcher = contextlib.nullcontext(Unrendered(site))
    return run_crawl(urls, pipeline, ys.CrawlOptions(**options), None, lambda _: fetcher)


async def drain(opening):
    async with opening as pages:
        return [crawled async for crawled in pages], pages.summary


def start_command(folder, *arguments, **how):
    return subprocess.Popen(
        [sys.executable, "-m", "yosoi_browser", "crawl", "--state-dir", "state", *arguments],
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
        **how,
    )


def run_command(folder, *arguments, **how):
    process = start_command(folder, *arguments, **how)
    said = process.communicate(timeout=180)[1]
    assert "Traceback" not in said
    return process.returncode, said


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


TOKEN = "Zk8sPq2LmW7xV4nB9cRt"


def kept_by_the_tab(request):
    """Five items, for a tab that has been to a page with a query. Their sort keys are hidden."""
    number = request.path.strip("/")
    links = "".join(f"<a href=/{other}>More</a>" for other in range(1, 5))
    shown = f"<h1 class=item>Item <span hidden>9</span>{number}</h1>{links}"
    given = f'sessionStorage.access_token = "{TOKEN}";' if "?" in request.target else ""
    return f"""<!doctype html><main></main><script>{given}
        document.body.firstChild.innerHTML = sessionStorage.access_token ? "{shown}"
            : "<form><input name=user><input type=password><button>Sign in</button></form>"
        </script>"""
