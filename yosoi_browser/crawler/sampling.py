"""Templates while the crawl runs: provisional ids, `--per-template`, and which get a picture."""

from yosoi_browser.crawler.fetched import FetchedPage
from yosoi_browser.crawler.sample_waves import SampleWaves
from yosoi_browser.crawler.storage.packing import stored_fingerprints
from yosoi_browser.crawler.storage.state import CrawlState
from yosoi_browser.fingerprint import TemplateMap
from yosoi_browser.net.routes import Section, section_of

MAX_THUMBNAILS = 60
MAX_THUMBNAILS_OF_A_ROUTE = 4
MAX_PAGES_RECALLED = 10_000


class Sampler:
    def __init__(self, state: CrawlState) -> None:
        self._state = state
        self._templates = TemplateMap()
        per_template = state.options.per_template
        self.waves = SampleWaves(state, per_template) if per_template else None
        self._thumbnailed: dict[str, Section] = {}
        for url, fingerprint in stored_fingerprints(state.database, MAX_PAGES_RECALLED):
            self._templates.add(url, fingerprint)
        state.summary.templates = len(self._templates)

    def note(self, page: FetchedPage) -> None:
        """A page counts towards its template's sample as soon as it has loaded."""
        if self.waves:
            self.waves.note(page)

    def template_of(self, page: FetchedPage) -> str | None:
        self.note(page)
        if page.reading.fingerprint is None:
            return None
        template = self._templates.add(page.url, page.reading.fingerprint)
        self._state.summary.templates = len(self._templates)
        return template

    def wants_thumbnail(self, url: str) -> bool:
        """A template is only known after the tab has moved on, so its URL has to foretell it."""
        if self._state.options.out is None or len(self._thumbnailed) >= MAX_THUMBNAILS:
            return False
        pattern, route = self._templates.pattern_of(url), section_of(url)
        taken = list(self._thumbnailed.values()).count(route)
        if pattern in self._thumbnailed or taken >= MAX_THUMBNAILS_OF_A_ROUTE:
            return False
        self._thumbnailed[pattern] = route
        return True
