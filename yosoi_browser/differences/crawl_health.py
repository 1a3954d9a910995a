"""How the health of a template's pages has got worse between two crawls."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from yosoi_browser.differences.crawls import SeenCrawl
from yosoi_browser.differences.health import (
    answer_faults,
    new_control_faults,
    new_load_faults,
    new_text_faults,
)
from yosoi_browser.page.health.page_health import PageHealth
from yosoi_browser.page.health.shapes import JsonShape, merged_shape


class CrawlHealth:
    def __init__(self, old: SeenCrawl, new: SeenCrawl) -> None:
        self._old, self._new = old, new
        # A crawl reads only a sample of each call's answers, so they are compared as a whole.
        before, now = _answers_of(old), _answers_of(new)
        self._faults_of_calls = {
            call: list(answer_faults({call: shape}, now)) for call, shape in before.items()
        }

    def faults(self, pairs: Sequence[tuple[str, str]]) -> dict[str, list[str]]:
        """Each with the new pages that have it. `pairs` are an old and a new page's addresses.

        One item may be sold out, and another page may have had its faults all along. So a control,
        and any fault of a page that only stands for the old one, counts if most pages have it.
        """
        certain: dict[str, list[str]] = defaultdict(list)
        usual: dict[str, list[str]] = defaultdict(list)
        for ours, theirs in pairs:
            before, now = _health_of(self._old, ours), _health_of(self._new, theirs)
            if before is None or now is None:
                continue
            for call in now.answers:
                for fault in self._faults_of_calls.get(call, ()):
                    certain[fault].append(theirs)
            for fault in self._faults_of_a_page(ours, theirs, before, now):
                (certain if ours == theirs else usual)[fault].append(theirs)
            if self._have_run_alike(ours, theirs):
                controls = self._old.inventories[ours].controls or frozenset()
                for fault in new_control_faults(before, now, controls):
                    usual[fault].append(theirs)
        return certain | {fault: on for fault, on in usual.items() if 2 * len(on) > len(pairs)}

    def _faults_of_a_page(
        self, ours: str, theirs: str, before: PageHealth, now: PageHealth
    ) -> Iterator[str]:
        yield from dict.fromkeys(new_load_faults(before, now))
        if self._have_run_alike(ours, theirs):
            yield from dict.fromkeys(new_text_faults(before, now))

    def _have_run_alike(self, ours: str, theirs: str) -> bool:
        """Whether scripts have run on both pages, or on neither."""
        return (self._old.pages[ours].tier == "http") == (self._new.pages[theirs].tier == "http")


def _health_of(crawl: SeenCrawl, address: str) -> PageHealth | None:
    return crawl.inventories[address].health if address in crawl.inventories else None


def _answers_of(crawl: SeenCrawl) -> dict[str, JsonShape]:
    shapes = defaultdict(list)
    for health in filter(None, {inventory.health for inventory in crawl.inventories.values()}):
        for call, shape in health.answers.items():
            shapes[call].append(shape)
    return {call: merged_shape(found) for call, found in shapes.items()}
