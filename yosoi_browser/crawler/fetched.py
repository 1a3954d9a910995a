"""What a crawl keeps of a loaded page: the site's response, what was read, and the links."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, Self

from yosoi_browser.browser.site_data.session_storage import SessionStorage
from yosoi_browser.crawler.lists.next_links import WayOn
from yosoi_browser.differences.inventory import Inventory
from yosoi_browser.extraction.results import Extraction
from yosoi_browser.fingerprint import PageFingerprint
from yosoi_browser.net.responses import JsonResponse
from yosoi_browser.net.validators import Validator
from yosoi_browser.outcomes import Outcome, StopReason, Tier
from yosoi_browser.page.script_hooks import Mark
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.pipeline.page_signature import PageSignature

if TYPE_CHECKING:
    from yosoi_browser.browser.exploring.explorer import ClickResult
    from yosoi_browser.replay import PageRecording


class WaitReason(Enum):
    """What a loaded page waits for, before its records can be believed."""

    SAMPLE = auto()
    """Other pages of its template, to learn selectors from all of them."""
    ROUTE = auto()
    """Other pages of its route, which show whether it is a notice."""
    PAGE_ABOVE = auto()
    """The page above it in the URL, whose record it may only repeat."""
    CHECK = auto()
    """A fresh load that confirms the shortcut by which it came."""


if TYPE_CHECKING:
    from yosoi_browser.markdown.files import MarkdownNotes


@dataclass(frozen=True)
class Response:
    """What the site answered, and how whole that is."""

    status: int | None = None
    tier: Tier = "browser"
    final_url: str | None = None
    landed_at: str | None = None
    """`final_url`, not redacted."""
    true_address: str | None = None
    """What the page says is its canonical URL. Not redacted."""
    stopped_before: str | None = None
    """A URL that it leads to, whose origin's robots.txt the job did not have. Not redacted."""
    retry_after: str | None = None
    is_throttled: bool = False
    """Whether the site answered the page, or one of its own calls, with 429 or 503."""
    was_denied: bool = False
    """Whether the site answered one of them with 401."""
    offers_sign_out: bool | None = None
    """None unless the page was rendered in what may be an account."""
    stop_reason: StopReason | None = None
    is_json: bool = False
    partial: bool = False
    truncated: bool = False
    validators: tuple[Validator, ...] = field(default=(), repr=False)
    endpoints: tuple[str, ...] | None = None
    calls: tuple[JsonResponse, ...] | None = field(default=None, repr=False)
    """The answers to the page's calls, if the job wanted them. Not redacted."""
    session_storage: SessionStorage = field(default_factory=dict, repr=False)
    recording: "PageRecording | None" = None
    packed: bytes | None = field(default=None, repr=False)
    """The page as it is kept for `extract`."""
    fetched_at: str | None = None
    """None for a page that has just been loaded."""


@dataclass(frozen=True)
class Screen:
    """One state of a page: as loaded, or after a click on its "next" button."""

    extraction: Extraction | None = None
    capture: PageCapture | None = None
    """Sent only if asked for, or if the cached selectors could not decide."""


@dataclass(frozen=True)
class Reading:
    """What was made of the page's content."""

    screens: tuple[Screen, ...] = ()
    extraction: Extraction | None = None
    """Of all the screens together, once the coordinator has completed them."""
    corrections: int = 0
    """How often earlier records had proved wrong when its selectors were chosen."""
    fingerprint: PageFingerprint | None = None
    inventory: Inventory | None = None
    signature: PageSignature | None = None
    content: str = ""
    """Names the page's text."""
    headline: str = ""
    """Names its headline."""
    own_content: str = ""
    """Names the text without links and without what the URL says. Only for trap suspects."""
    traits: tuple[str, ...] = ()
    """What else must be alike before a shortcut that served one page may serve another."""
    marks: frozenset[Mark] = field(default=frozenset(), repr=False)
    """Of a shortcut's page. One that no checked page has had sends it to a fresh load."""
    thumbnail: bytes | None = None
    markdown: str | None = None
    """The page's Markdown file, if the crawl writes those."""
    markdown_notes: "MarkdownNotes | None" = None


@dataclass(frozen=True)
class Links:
    """Where the page leads, and how its list goes on. The URLs are not redacted."""

    urls: tuple[str, ...] = ()
    redacted: dict[str, str] = field(default_factory=dict)
    """How to show those that hold a secret."""
    unsafe: frozenset[str] = frozenset()
    unfollowed: int = 0
    """How many controls have more behind them, with no URL to be had for it."""
    has_next: bool = False
    ran_out_of_clicks: bool = False
    way_on: WayOn = field(default_factory=WayOn)
    """Of a list's page."""
    clicked_to: str | None = None
    """The URL that its "next" button led to."""
    trial_clicks: "tuple[ClickResult, ...]" = field(default=(), repr=False)
    was_scrolled: bool = False
    """Whether its second screen is the first, scrolled to its end."""
    broke_off: str | None = None
    """Why clicking or scrolling could not go on."""
    why_clicked: str | None = None
    """Why `--fast` could not have a long list's screens by their calls."""


@dataclass(frozen=True)
class FetchedPage:
    url: str
    outcome: Outcome = "ok"
    reason: str | None = None
    response: Response = field(default_factory=Response)
    reading: Reading = field(default_factory=Reading)
    links: Links = field(default_factory=Links)
    waits_for: WaitReason | None = None
    """Set if it could not be read yet."""

    @property
    def ok(self) -> bool:
        return self.outcome == "ok"

    @property
    def records(self) -> list[dict[str, Any]]:
        return self.reading.extraction.records if self.reading.extraction else []

    @property
    def capture(self) -> PageCapture | None:
        """Of the page as it was loaded, if that was kept."""
        return self.reading.screens[0].capture if self.reading.screens else None

    def with_response(self, **changes: Any) -> Self:
        return replace(self, response=replace(self.response, **changes))

    def with_reading(self, **changes: Any) -> Self:
        return replace(self, reading=replace(self.reading, **changes))

    def with_links(self, **changes: Any) -> Self:
        return replace(self, links=replace(self.links, **changes))

    def refused(self, outcome: Outcome, reason: str | None) -> "FetchedPage":
        """With its response only, so that nothing of it is kept or followed."""
        return FetchedPage(self.url, outcome, reason, replace(self.response, recording=None))
