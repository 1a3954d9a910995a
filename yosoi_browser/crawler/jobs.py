"""The seam between the crawl loop and wherever pages are loaded: here, or on a cluster."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias

from yosoi_browser.browser.hooks import Ready
from yosoi_browser.browser.options import BrowserOptions
from yosoi_browser.browser.site_data.session_storage import SessionStorage
from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.politeness.robots import RobotsRules, RulesByOrigin
from yosoi_browser.differences.inventory import Inventory
from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.request import Request
from yosoi_browser.net.validators import Validator
from yosoi_browser.outcomes import Tier
from yosoi_browser.redaction.redactor import Redactor

if TYPE_CHECKING:
    from yosoi_browser.crawler.recipes.recipe import Recipe
    from yosoi_browser.page_capture import PageCapture
    from yosoi_browser.pipeline.serving.cached import CachedSelectors

FetchMode: TypeAlias = Literal[Tier, "in_app_by_detour", "list_by_calls", "revalidation"]


@dataclass(frozen=True)
class WorkerSettings:
    """What holds for every page of a crawl."""

    browser: BrowserOptions
    redactor: Redactor = field(repr=False, compare=False)
    """The run's. A worker in another process gets a copy, and sends its pages redacted."""
    replay: Path | None = None
    fast: bool = False
    record: bool = False
    scrub: tuple[str, ...] = ()
    returns_captures: bool = False
    keeps_pages: bool = False
    markdown: bool = False
    whole_page: bool = False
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
    wants_links: bool = True
    inventory: Inventory | None = field(default=None, repr=False)
    """Of a kept page, which need not be made again."""
    examples: Mapping[str, Any] | None = None
    session_storage: SessionStorage | None = field(default=None, repr=False)
    """What the start pages left. None for a start page, whose own is then sent back."""
    validators: tuple[Validator, ...] = field(default=(), repr=False)
    wants_responses: bool = False
    recipe: "Recipe | None" = field(default=None, repr=False)
    exclude: Sequence[str] = ()
    """URL patterns that the recipe's calls must not match."""
    learn: "Callable[[PageCapture], Awaitable[CachedSelectors | None]] | None" = None
    """Gives the selectors for a list while it is being loaded. It cannot be sent to a cluster."""

    @property
    def url(self) -> str:
        return self.request.url

    @property
    def ready(self) -> Ready | None:
        return self.selectors.ready if self.selectors else None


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
