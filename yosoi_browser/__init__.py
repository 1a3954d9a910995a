"""Crawl JavaScript-heavy sites into verified records, compare templates, and record fixtures.

Everything public is a name of this module. Each is imported on first use, so that the command
line and the pytest plugin start quickly.
"""

import importlib
import logging
from typing import TYPE_CHECKING, Any

_HOMES = {
    "api.capture": "capture capture_sync",
    "api.check": "CheckResult check check_sync",
    "api.compare": "CompareResult compare compare_sync",
    "api.crawl": "CrawlResult crawl crawl_sync",
    "api.diff": "DiffResult diff diff_sync",
    "api.extract": "extract extract_sync",
    "api.inputs.saved_pages": "read_page",
    "api.inspect": "InspectResult inspect inspect_sync",
    "api.record": "record record_sync",
    "api.records": "export",
    "api.scrape": "ScrapeResult ScrapedPage scrape scrape_sync",
    "api.inputs.url_lists": "read_urls",
    "browser": "Browser BrowserOptions",
    "contract.base": "Contract ContractSpec",
    "contract.fields": "Author BodyText Datetime Field Markdown Price Rating Title Url"
    " register_type",
    "contract.following": "Follow",
    "contract.ready_made": "JobPosting NewsArticle Product Video",
    "crawler.options": "CrawlOptions",
    "crawler.results": "CrawlSummary CrawledPage",
    "report.field_summaries": "FieldSummary",
    "errors": "BrowserCrashedError BrowserUnavailableError CaptureError CrawlError"
    " ExampleNotFoundError InputError InvalidSelectorError InvalidUrlError LoginError"
    " ModelError StoredFileError YosoiError",
    "extraction.records": "InvalidRecordError",
    "extraction.results": "Extraction FieldResult Heal",
    "fingerprint": "PageFingerprint PageSimilarity Template group_templates page_shape_fp"
    " weighted_jaccard",
    "net.steps": "Step click click_all fill goto hover press select wait",
    "browser.signing_in.login": "Login",
    "page.accessibility.tree": "AxSnapshot",
    "page_capture": "PageCapture",
    "pipeline.config": "Config",
    "pipeline.pipeline": "Pipeline",
    "regression.record": "RecordResult",
    "selectors.atoms": "FieldAtom",
    "selectors.entry": "FieldSelectors SelectorEntry SelectorLevel"
    " css discover json jsonld regex xpath",
    "selectors.snapshot": "CacheVerdict SelectorSnapshot SnapshotMap",
    "store.atom_store": "AtomStore",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
__all__ = [
    "AtomStore",
    "Author",
    "AxSnapshot",
    "BodyText",
    "Browser",
    "BrowserCrashedError",
    "BrowserOptions",
    "BrowserUnavailableError",
    "CacheVerdict",
    "CaptureError",
    "CheckResult",
    "CompareResult",
    "Config",
    "Contract",
    "ContractSpec",
    "CrawlError",
    "CrawlOptions",
    "CrawlResult",
    "CrawlSummary",
    "CrawledPage",
    "Datetime",
    "DiffResult",
    "ExampleNotFoundError",
    "Extraction",
    "Field",
    "FieldAtom",
    "FieldResult",
    "FieldSelectors",
    "FieldSummary",
    "Follow",
    "Heal",
    "InputError",
    "InspectResult",
    "InvalidRecordError",
    "InvalidSelectorError",
    "InvalidUrlError",
    "JobPosting",
    "Login",
    "LoginError",
    "Markdown",
    "ModelError",
    "NewsArticle",
    "PageCapture",
    "PageFingerprint",
    "PageSimilarity",
    "Pipeline",
    "Price",
    "Product",
    "Rating",
    "RecordResult",
    "ScrapeResult",
    "ScrapedPage",
    "SelectorEntry",
    "SelectorLevel",
    "SelectorSnapshot",
    "SnapshotMap",
    "Step",
    "StoredFileError",
    "Template",
    "Title",
    "Url",
    "Video",
    "YosoiError",
    "capture",
    "capture_sync",
    "check",
    "check_sync",
    "click",
    "click_all",
    "compare",
    "compare_sync",
    "crawl",
    "crawl_sync",
    "css",
    "diff",
    "diff_sync",
    "discover",
    "export",
    "extract",
    "extract_sync",
    "fill",
    "goto",
    "group_templates",
    "hover",
    "inspect",
    "inspect_sync",
    "json",
    "jsonld",
    "page_shape_fp",
    "press",
    "read_page",
    "read_urls",
    "record",
    "record_sync",
    "regex",
    "register_type",
    "scrape",
    "scrape_sync",
    "select",
    "wait",
    "weighted_jaccard",
    "xpath",
]
__version__ = "0.1.0"

# Without a handler, Python would print warnings itself.
logging.getLogger(__name__).addHandler(logging.NullHandler())

if TYPE_CHECKING:
    from yosoi_browser.api.capture import capture, capture_sync
    from yosoi_browser.api.check import CheckResult, check, check_sync
    from yosoi_browser.api.compare import CompareResult, compare, compare_sync
    from yosoi_browser.api.crawl import CrawlResult, crawl, crawl_sync
    from yosoi_browser.api.diff import DiffResult, diff, diff_sync
    from yosoi_browser.api.extract import extract, extract_sync
    from yosoi_browser.api.inputs.saved_pages import read_page
    from yosoi_browser.api.inputs.url_lists import read_urls
    from yosoi_browser.api.inspect import InspectResult, inspect, inspect_sync
    from yosoi_browser.api.record import record, record_sync
    from yosoi_browser.api.records import export
    from yosoi_browser.api.scrape import ScrapedPage, ScrapeResult, scrape, scrape_sync
    from yosoi_browser.browser import Browser, BrowserOptions
    from yosoi_browser.browser.signing_in.login import Login
    from yosoi_browser.contract.base import Contract, ContractSpec
    from yosoi_browser.contract.fields import (
        Author,
        BodyText,
        Datetime,
        Field,
        Markdown,
        Price,
        Rating,
        Title,
        Url,
        register_type,
    )
    from yosoi_browser.contract.following import Follow
    from yosoi_browser.contract.ready_made import JobPosting, NewsArticle, Product, Video
    from yosoi_browser.crawler.options import CrawlOptions
    from yosoi_browser.crawler.results import CrawledPage, CrawlSummary
    from yosoi_browser.errors import (
        BrowserCrashedError,
        BrowserUnavailableError,
        CaptureError,
        CrawlError,
        ExampleNotFoundError,
        InputError,
        InvalidSelectorError,
        InvalidUrlError,
        LoginError,
        ModelError,
        StoredFileError,
        YosoiError,
    )
    from yosoi_browser.extraction.records import InvalidRecordError
    from yosoi_browser.extraction.results import Extraction, FieldResult, Heal
    from yosoi_browser.fingerprint import (
        PageFingerprint,
        PageSimilarity,
        Template,
        group_templates,
        page_shape_fp,
        weighted_jaccard,
    )
    from yosoi_browser.net.steps import (
        Step,
        click,
        click_all,
        fill,
        goto,
        hover,
        press,
        select,
        wait,
    )
    from yosoi_browser.page.accessibility.tree import AxSnapshot
    from yosoi_browser.page_capture import PageCapture
    from yosoi_browser.pipeline.config import Config
    from yosoi_browser.pipeline.pipeline import Pipeline
    from yosoi_browser.regression.record import RecordResult
    from yosoi_browser.report.field_summaries import FieldSummary
    from yosoi_browser.selectors.atoms import FieldAtom
    from yosoi_browser.selectors.entry import (
        FieldSelectors,
        SelectorEntry,
        SelectorLevel,
        css,
        discover,
        json,
        jsonld,
        regex,
        xpath,
    )
    from yosoi_browser.selectors.snapshot import CacheVerdict, SelectorSnapshot, SnapshotMap
    from yosoi_browser.store.atom_store import AtomStore
else:

    def __getattr__(name: str) -> Any:
        if name not in _HOME_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = getattr(importlib.import_module(f"{__name__}.{_HOME_OF[name]}"), name)
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return __all__
