"""The seam between the crawl loop and wherever pages are loaded: here, or on a cluster."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias

from yosoi_browser.browser.exploring.explorer import ClickResult
from yosoi_browser.browser.hooks import Ready
from yosoi_browser.browser.options import BrowserOptions
from yosoi_browser.browser.site_data.session_storage import SessionStorage
from yosoi_browser.crawler.lists.next_links import NextLink
from yosoi_browser.crawler.politeness.robots import RobotsRules, RulesByOrigin
from yosoi_browser.differences.inventory import Inventory
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.fingerprint import PageFingerprint
from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.request import Request
from yosoi_browser.net.responses import JsonResponse
from yosoi_browser.net.validators import Validator
from yosoi_browser.outcomes import Outcome, StopReason, Tier
from yosoi_browser.page.script_hooks import Mark
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.page_signature import PageSignature

if TYPE_CHECKING:
    from yosoi_browser.crawler.recipes.recipe import Recipe
    from yosoi_browser.pipeline.serving.cached import CachedSelectors
    from yosoi_browser.replay import PageRecording

FetchMode: TypeAlias = Literal[Tier, "in_app_by_detour", "revalidation"]


@dataclass(frozen=True)
class WorkerSettings:
    """What holds for every page of a crawl."""

    browser: BrowserOptions
    replay: Path | None = None
    fast: bool = False
    record: bool = False
    scrub: tuple[str, ...] = ()
    returns_captures: bool = False
    markdown: bool = False
    private_origins: frozenset[str] | None = None
    """The only private addresses that may be asked. None allows all."""
    urls_with_credentials: tuple[str, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class PageJob:
    request: Request
    mode: FetchMode = "browser"
    selectors: "CachedSelectors | None" = None
    robots: RobotsRules = field(default_factory=RobotsRules)
    """For redirects within the origin."""
    robots_elsewhere: RulesByOrigin | None = None
    """The page is stopped before it goes to any further origin. None lets it go anywhere."""
    next_clicks: int = 0
    click_delay: float = 0
    explores: bool = False
    """Whether to find out where the page's scripts lead."""
    is_list: bool = False
    """Whether it is a page of a list that is followed to its end."""
    scrolls_if_linked: bool = False
    """Whether to scroll such a page even if it has a link to the next."""
    is_suspect: bool = False
    wants_thumbnail: bool = False
    wants_capture: bool = False
    examples: Mapping[str, Any] | None = None
    session_storage: SessionStorage | None = field(default=None, repr=False)
    """What the start pages left. None for a start page, whose own is then sent back."""
    validators: tuple[Validator, ...] = field(default=(), repr=False)
    wants_responses: bool = False
    recipe: "Recipe | None" = field(default=None, repr=False)
    exclude: Sequence[str] = ()
    """URL patterns that the recipe's calls must not match."""

    @property
    def url(self) -> str:
        return self.request.url

    @property
    def ready(self) -> Ready | None:
        return self.selectors.ready if self.selectors else None


@dataclass(frozen=True)
class Screen:
    """One state of a page: as loaded, or after a click on its "next" button."""

    extraction: Extraction | None = None
    capture: PageCapture | None = None
    """Sent only if asked for, or if the cached selectors could not decide."""


@dataclass(frozen=True)
class FetchedPage:
    """What a crawl needs to know of a page. `landed_at` and the links are not redacted."""

    url: str
    outcome: Outcome = "ok"
    reason: str | None = None
    status: int | None = None
    tier: Tier = "browser"
    final_url: str | None = None
    landed_at: str | None = None
    stopped_before: str | None = None
    """A URL that it leads to, whose origin's robots.txt the job did not have. Not redacted."""
    retry_after: str | None = None
    is_throttled: bool = False
    """Whether the site answered the page, or one of its own calls, with 429 or 503."""
    was_denied: bool = False
    """Whether the site answered one of them with 401."""
    stop_reason: StopReason | None = None
    is_json: bool = False
    partial: bool = False
    truncated: bool = False
    fingerprint: PageFingerprint | None = None
    inventory: Inventory | None = None
    validators: tuple[Validator, ...] = field(default=(), repr=False)
    endpoints: tuple[str, ...] | None = None
    responses: tuple[JsonResponse, ...] | None = field(default=None, repr=False)
    """If the job wanted them. Not redacted."""
    links: tuple[str, ...] = ()
    redacted_links: dict[str, str] = field(default_factory=dict)
    unsafe_links: frozenset[str] = frozenset()
    screens: tuple[Screen, ...] = ()
    extraction: Extraction | None = None
    """Of all the screens together, once the coordinator has completed them."""
    has_next: bool = False
    ran_out_of_clicks: bool = False
    next_links: tuple[NextLink, ...] = ()
    clicked_to: str | None = None
    """The URL that its "next" button led to."""
    trial_clicks: tuple[ClickResult, ...] = field(default=(), repr=False)
    was_scrolled: bool = False
    """Whether its second screen is the first, scrolled to its end."""
    broke_off: str | None = None
    """Why clicking or scrolling could not go on."""
    stated_total: int | None = None
    unfollowed: int = 0
    """How many controls have more behind them, with no URL to be had for it."""
    content: str = ""
    """Names the page's text."""
    own_content: str = ""
    """Names the text without links and without what the URL says. Only for trap suspects."""
    traits: tuple[str, ...] = ()
    """What else must be alike before a shortcut that served one page may serve another."""
    marks: frozenset[Mark] = field(default=frozenset(), repr=False)
    """Of a shortcut's page. One that no checked page has had sends it to a fresh load."""
    signature: PageSignature | None = None
    awaits_others: bool = False
    """It has not been read, since only other pages can show whether it is a notice."""
    awaits_its_template: bool = False
    """It has not been read, since selectors are to be learnt from it and others like it."""
    corrections: int = 0
    """How often earlier records had proved wrong when its selectors were chosen."""
    thumbnail: bytes | None = None
    markdown: str | None = None
    """The page's Markdown file, if the crawl writes those."""
    session_storage: SessionStorage = field(default_factory=dict, repr=False)
    recording: "PageRecording | None" = None

    @property
    def ok(self) -> bool:
        return self.outcome == "ok"

    @property
    def records(self) -> list[dict[str, Any]]:
        return self.extraction.records if self.extraction else []


class Fetcher(Protocol):
    """A page that cannot be had is a result. An error means that the crawl cannot go on."""

    @property
    def capacity(self) -> int:
        """How many pages can be loading at once, just now."""

    async def fetch(self, job: PageJob, left_the_host: Callable[[], None]) -> FetchedPage:
        """May call `left_the_host` as soon as only parsing remains."""

    async def download(
        self, url: str, max_bytes: int, robots: RulesByOrigin | None = None
    ) -> Exchange:
        """A file that is no page, such as robots.txt.

        If `robots` lack or disallow a redirect's target, that is the failed exchange's URL.
        """
