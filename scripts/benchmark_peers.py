"""One run of a peer for benchmark_speed.py, in an environment that has Scrapling and Crawlee.

    python scripts/benchmark_peers.py PEER BROWSER URLS.txt SELECTOR OUT.jsonl [FLAG...]

Each gets its best settings: reused tabs where it has them, images off and the selector to wait for.
If the working folder has a sign_in.js, it runs before each page's own scripts.
"""

import asyncio
import itertools
import json
import logging
import sys
from pathlib import Path

TABS = 4
LOADS = itertools.count()
SIGN_IN = Path("sign_in.js").absolute()
NO_IMAGES = "--blink-settings=imagesEnabled=false"


def reloading(url: str) -> str:
    """For another hash route, a reused tab would keep its page, and the old value would be read."""
    address, mark, route = url.partition("#")
    return f"{address}{'&' if '?' in address else '?'}n={next(LOADS)}#{route}" if mark else url


async def with_scrapling(browser: str, urls: list[str], selector: str, flags: list[str]) -> dict:
    from scrapling.fetchers import AsyncDynamicSession

    logging.getLogger("scrapling").setLevel(logging.ERROR)
    values, waiting = {}, iter(urls)
    async with AsyncDynamicSession(
        max_pages=TABS,
        executable_path=browser,
        extra_flags=flags,
        google_search=False,
        init_script=str(SIGN_IN) if SIGN_IN.exists() else None,
    ) as session:

        async def work() -> None:
            for url in waiting:
                page = await session.fetch(reloading(url), wait_selector=selector)
                values[url] = "".join(page.css(selector)[0].xpath(".//text()").getall())

        await asyncio.gather(*(work() for _ in range(TABS)))
    return values


async def with_crawlee(browser: str, urls: list[str], selector: str, flags: list[str]) -> dict:
    from crawlee import ConcurrencySettings, Request
    from crawlee.crawlers import (
        PlaywrightCrawler,
        PlaywrightCrawlingContext,
        PlaywrightPreNavCrawlingContext,
    )
    from crawlee.storage_clients import MemoryStorageClient

    values = {}
    crawler = PlaywrightCrawler(
        browser_launch_options={"executable_path": browser, "args": [*flags, "--no-sandbox"]},
        concurrency_settings=ConcurrencySettings(TABS, TABS, desired_concurrency=TABS),
        storage_client=MemoryStorageClient(),
        fingerprint_generator=None,
        configure_logging=False,
    )

    @crawler.pre_navigation_hook
    async def sign_in(context: PlaywrightPreNavCrawlingContext) -> None:
        if SIGN_IN.exists():
            await context.page.add_init_script(path=SIGN_IN)

    @crawler.router.default_handler
    async def handle(context: PlaywrightCrawlingContext) -> None:
        element = await context.page.wait_for_selector(selector, state="attached")
        await context.page.content()
        values[context.request.url] = await element.text_content()

    await crawler.run([Request.from_url(url, unique_key=url) for url in urls])
    return values


if __name__ == "__main__":
    peer, browser, url_file, selector, out, *flags = sys.argv[1:]
    run = {"scrapling": with_scrapling, "crawlee": with_crawlee}[peer]
    urls = Path(url_file).read_text().split()
    values = asyncio.run(run(browser, urls, selector, [*flags, NO_IMAGES]))
    lines = (json.dumps({"_url": url, "value": value}) + "\n" for url, value in values.items())
    Path(out).write_text("".join(lines))
