"""A shop whose items and faults a test can change, crawled without a browser."""

import contextlib
from urllib.parse import urlsplit

import yosoi_browser as ys
from tests.crawler.sites import Unrendered, drain, page
from yosoi_browser.crawler.fetched import FetchedPage, Response
from yosoi_browser.crawler.run import run_crawl

PER_PAGE = 3


class Product(ys.Contract):
    title: str = ys.Field(selector="h1.item")
    price: float = ys.Price(selector="article .price")


class Row(ys.Contract):
    root = ys.css("div.row")
    title: str = ys.Field(selector="a")
    price: float = ys.Price(selector=".price")
    url: str = ys.Url(selector="a")


class Shop(Unrendered):
    def __init__(self, origin="http://127.0.0.1:1"):
        super().__init__(self.html)
        self.origin, self.failing, self.prices = origin, set(), dict.fromkeys(range(1, 7), 10)
        self.form, self.others = "<form><button>Add to cart</button></form>", {}

    def html(self, url):
        path = urlsplit(url).path
        kind, _, number = path.strip("/").partition("/")
        if kind == "item" and (price := self.prices.get(int(number))):
            item = f"<h1 class=item>Item {number}</h1><b class=price>${price}</b>{self.form}"
            return page(f"<article class=product>{item}</article>")
        if kind == "list":
            start = (int(number) - 1) * PER_PAGE
            rows = "".join(
                f"<div class=row><a href=/item/{n}>Item {n}</a><i class=price>${price}</i></div>"
                for n, price in [*self.prices.items()][start : start + PER_PAGE]
            )
            more = [f"/list/{int(number) + 1}"] * (start + PER_PAGE < len(self.prices))
            return page(f"<section class=rows>{rows}</section>", *more, *self.others)
        return self.others.get(path)

    async def fetch(self, job, left_the_host):
        if urlsplit(job.url).path in self.failing:
            return FetchedPage(job.url, "http_error", "the server answered 500", Response(500))
        return await super().fetch(job, left_the_host)

    def crawling(self, out, contract=Product, **options):
        pipeline = ys.Pipeline(ys.Config(state_dir=out.parent / "state"), contract)
        how = ys.CrawlOptions(out=out, retries=0, delay=0, **options)
        start = [f"{self.origin}/list/1"]
        return run_crawl(start, pipeline, how, None, lambda _: contextlib.nullcontext(self))

    async def crawl(self, out, contract=Product, **options):
        return (await drain(self.crawling(out, contract, **options)))[1]
