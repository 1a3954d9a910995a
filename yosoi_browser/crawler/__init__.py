"""A crawl: its frontier, politeness, loaders, storage and cluster."""

from yosoi_browser.crawler.options import CrawlOptions
from yosoi_browser.crawler.results import CrawledPage, CrawlSummary
from yosoi_browser.crawler.run import CrawlStream, crawl

__all__ = ["CrawlOptions", "CrawlStream", "CrawlSummary", "CrawledPage", "crawl"]
