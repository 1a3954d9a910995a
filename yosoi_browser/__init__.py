"""Crawl JavaScript-heavy sites into verified records, compare templates, and record fixtures.

Everything public is a name of this module. Each is imported on first use, so that the command
line and the pytest plugin start quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

_HOMES = {
    "api.blocking": "capture_sync scrape_sync",
    "browser": "Browser BrowserOptions",
    "page_capture": "PageCapture",
    "contract.base": "Contract ContractSpec",
    "contract.fields": "Author BodyText Datetime Field Price Rating Title Url register_type",
    "contract.ready_made": "JobPosting NewsArticle Product Video",
    "crawler": "CrawlOptions CrawlSummary CrawledPage crawl",
    "errors": "BrowserCrashedError BrowserUnavailableError CaptureError CrawlError"
    " ExampleNotFoundError InputError InvalidSelectorError InvalidUrlError ModelError"
    " StoredFileError YosoiError",
    "extraction.results": "Extraction FieldResult Heal",
    "fingerprint": "PageFingerprint PageSimilarity Template group_templates page_shape_fp"
    " weighted_jaccard",
    "page.ax": "AxSnapshot",
    "pipeline.config": "Config",
    "pipeline.pipeline": "Pipeline",
    "selectors.atoms": "FieldAtom",
    "selectors.entry": "FieldSelectors SelectorEntry SelectorLevel css discover jsonld regex xpath",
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
    "Config",
    "Contract",
    "ContractSpec",
    "CrawlError",
    "CrawlOptions",
    "CrawlSummary",
    "CrawledPage",
    "Datetime",
    "ExampleNotFoundError",
    "Extraction",
    "Field",
    "FieldAtom",
    "FieldResult",
    "FieldSelectors",
    "Heal",
    "InputError",
    "InvalidSelectorError",
    "InvalidUrlError",
    "JobPosting",
    "ModelError",
    "NewsArticle",
    "PageCapture",
    "PageFingerprint",
    "PageSimilarity",
    "Pipeline",
    "Price",
    "Product",
    "Rating",
    "SelectorEntry",
    "SelectorLevel",
    "SelectorSnapshot",
    "SnapshotMap",
    "StoredFileError",
    "Template",
    "Title",
    "Url",
    "Video",
    "YosoiError",
    "capture_sync",
    "crawl",
    "css",
    "discover",
    "group_templates",
    "jsonld",
    "page_shape_fp",
    "regex",
    "register_type",
    "scrape_sync",
    "weighted_jaccard",
    "xpath",
]
__version__ = "0.1.0"

if TYPE_CHECKING:
    from yosoi_browser.api.blocking import capture_sync, scrape_sync
    from yosoi_browser.browser import Browser, BrowserOptions
    from yosoi_browser.contract.base import Contract, ContractSpec
    from yosoi_browser.contract.fields import (
        Author,
        BodyText,
        Datetime,
        Field,
        Price,
        Rating,
        Title,
        Url,
        register_type,
    )
    from yosoi_browser.contract.ready_made import JobPosting, NewsArticle, Product, Video
    from yosoi_browser.crawler import CrawledPage, CrawlOptions, CrawlSummary, crawl
    from yosoi_browser.errors import (
        BrowserCrashedError,
        BrowserUnavailableError,
        CaptureError,
        CrawlError,
        ExampleNotFoundError,
        InputError,
        InvalidSelectorError,
        InvalidUrlError,
        ModelError,
        StoredFileError,
        YosoiError,
    )
    from yosoi_browser.extraction.results import Extraction, FieldResult, Heal
    from yosoi_browser.fingerprint import (
        PageFingerprint,
        PageSimilarity,
        Template,
        group_templates,
        page_shape_fp,
        weighted_jaccard,
    )
    from yosoi_browser.page.ax import AxSnapshot
    from yosoi_browser.page_capture import PageCapture
    from yosoi_browser.pipeline.config import Config
    from yosoi_browser.pipeline.pipeline import Pipeline
    from yosoi_browser.selectors.atoms import FieldAtom
    from yosoi_browser.selectors.entry import (
        FieldSelectors,
        SelectorEntry,
        SelectorLevel,
        css,
        discover,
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
