"""The crawl: frontier, scope, manners, shortcuts and the cluster."""

from yosoi_browser.crawl.api import CrawlStream, crawl
from yosoi_browser.crawl.options import CrawlOptions
from yosoi_browser.crawl.results import CrawledPage, CrawlSummary

__all__ = ["CrawlOptions", "CrawlStream", "CrawlSummary", "CrawledPage", "crawl"]
