"""The calls that give a page's records and links without the page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from yosoi_browser.crawler.recipes.answers import (
    Answers,
    NoRecipeError,
    RenderedPage,
    UnexpectedAnswerError,
    parts_of_url,
)
from yosoi_browser.crawler.recipes.calls import CallRule, learn_call, text_of_call, text_of_request
from yosoi_browser.crawler.recipes.expectations import Expectations
from yosoi_browser.crawler.recipes.links import LinkRule, learn_links, links_on_all
from yosoi_browser.crawler.recipes.look_ups import LookUp, learn_look_ups
from yosoi_browser.crawler.recipes.reads import purpose_of
from yosoi_browser.crawler.recipes.scalars import ValueRule
from yosoi_browser.crawler.recipes.structures import Members, has_a_field_never_shown, learn_value
from yosoi_browser.net.request import Request
from yosoi_browser.net.responses import JsonResponse
from yosoi_browser.net.sites import is_same_site

MAX_LOOK_UPS = 12
PAGES_TO_IGNORE_A_CALL = 3
MAX_DOUBTFUL_CALLS = 6
NO_CALLS = "its pages make no call that reads JSON from the site"


@dataclass(frozen=True, eq=False)
class Recipe:
    steps: tuple[CallRule | LookUp | None, ...]
    """Step `n` gives answer `n + 1`. One that nothing depends on is None."""
    judged: frozenset[int]
    """The answers that have to meet the expectations."""
    records: ValueRule
    links: tuple[LinkRule, ...]
    expectations: Expectations

    def begin(self, url: str) -> list[Any]:
        """This and the next three raise `UnexpectedAnswerError` if the page needs the browser."""
        answers: list[Any] = []
        self.add(answers, parts_of_url(url))
        return answers

    def requests(self, answers: list[Any]) -> Iterator[Request]:
        """`add` each one's answer before taking the next."""
        for step in self.steps:
            if isinstance(step, CallRule):
                yield step.request_for(answers)
            else:
                self.add(answers, step and step.found_in(answers))

    def add(self, answers: list[Any], data: Any) -> None:
        answers.append(data)
        if len(answers) - 1 in self.judged:
            self.expectations.check(answers)

    def records_in(self, answers: Answers) -> list[dict[str, Any]]:
        if not (found := self.records.value_in(answers)):
            raise UnexpectedAnswerError("the answers hold no record")
        return found if isinstance(found, list) else [found]

    def links_in(self, answers: Answers) -> tuple[str, ...]:
        return tuple(dict.fromkeys(it for rule in self.links for it in rule.links_in(answers)))

    def is_right_on(self, page: RenderedPage) -> bool | None:
        """None if it would have left the page to the browser, or nothing shows what it gives."""
        made = {text_of_call(it): it for it in page.responses}
        try:
            answers = self.begin(page.url)
            for number, request in enumerate(self.requests(answers)):
                if (call := made.get(text_of_request(request))) is None:
                    return False if number else None
                if call.status != 200:
                    return None
                self.add(answers, call.data)
            return self.records_in(answers) == page.records
        except UnexpectedAnswerError:
            return None

    def described(self) -> Iterator[str]:
        yield from (f"answer {n} = {step}" for n, step in enumerate(self.steps, 1) if step)
        if isinstance(self.records, Members):
            yield from (f"{name} = {rule}" for name, rule in self.records.rules.items())
        else:
            yield f"records = {self.records}"
        yield from (f"link = {rule}" for rule in self.links)


def readable_calls(page: RenderedPage) -> list[JsonResponse]:
    own = (it for it in page.responses if is_same_site(it.url, page.url))
    return [it for it in own if purpose_of(it) != "writes"]


def learn_recipe(pages: Sequence[RenderedPage]) -> Recipe:
    """Raises `NoRecipeError`."""
    calls = readable_calls(pages[0])
    doubtful = [it for it in calls if purpose_of(it) == "may read"]
    if not (calls := [it for it in calls if it not in doubtful[MAX_DOUBTFUL_CALLS:]]):
        raise NoRecipeError(NO_CALLS)
    recipe = _from_calls(calls, pages)
    for call in reversed(doubtful[:MAX_DOUBTFUL_CALLS]):
        fewer = [it for it in calls if it is not call]
        try:
            recipe, calls = _from_calls(fewer, pages), fewer
        except NoRecipeError:
            continue
    return recipe


def _from_calls(calls: Sequence[JsonResponse], pages: Sequence[RenderedPage]) -> Recipe:
    steps, known = _steps_for(calls, pages)
    is_list = any(len(page.records) != 1 for page in pages)
    shown = [page.records if is_list else page.records[0] for page in pages]
    records = learn_value([*zip(known, shown, strict=True)], "the rows")
    if not any(place[0] for place in records.places()):
        raise NoRecipeError("no value comes from a call")
    links = learn_links(pages, known)
    needed = _needed(steps, {int(it[0]) for it in (*records.places(), *(x.place for x in links))})
    # A call for this very page is made even if nothing is read from it: on some other page, its
    # answer may change what is shown.
    own = {n for n, it in enumerate(steps, 1) if isinstance(it, CallRule) and it.facts}
    judged = {0, *own, *(int(place[0]) for place in records.places())}
    judged |= {n for n in needed if n and isinstance(steps[n - 1], LookUp)}
    needed = _needed(steps, judged | needed)
    usual = {
        page: [data if n in judged else None for n, data in enumerate(answers)]
        for page, answers in _without_surprises(pages, known, links)
    }
    if not usual:
        raise NoRecipeError("its pages have new links that their calls do not explain")
    return Recipe(
        tuple(step if n in needed else None for n, step in enumerate(steps, 1)),
        frozenset(judged),
        records,
        tuple(links),
        Expectations(
            [*usual.values()],
            records.places(),
            unpicked=sum(not page.is_picked for page in usual),
            has_hidden_field=has_a_field_never_shown(records),
        ),
    )


def _steps_for(
    calls: Sequence[JsonResponse], pages: Sequence[RenderedPage]
) -> tuple[list[CallRule | LookUp], list[list[Any]]]:
    steps: list[CallRule | LookUp] = []
    known: list[list[Any]] = [[parts_of_url(page.url)] for page in pages]
    for call in calls:
        if (learnt := learn_call(call, pages, known)) and learnt[0] not in steps:
            steps.append(learnt[0])
            for answers, peer in zip(known, learnt[1], strict=True):
                answers.append(peer.data)
    most = len(steps) + MAX_LOOK_UPS
    for _ in range(2):  # an item of a catalogue, and then its category
        for look_up in [it for it in learn_look_ups(known) if it not in steps][: most - len(steps)]:
            steps.append(look_up)
            for answers in known:
                answers.append(look_up.found_in(answers))
    return steps, known


def _needed(steps: Sequence[CallRule | LookUp], answers: set[int]) -> set[int]:
    needed = set(answers)
    for number in range(len(steps), 0, -1):
        if number in needed:
            needed |= {int(place[0]) for place in steps[number - 1].places}
    return needed


def _without_surprises(
    pages: Sequence[RenderedPage], known: Sequence[Answers], links: Sequence[LinkRule]
) -> Iterator[tuple[RenderedPage, Answers]]:
    """Pages like one that supplied a link have to be rendered too. So have those like one that
    made a further call, until several have shown that it changes nothing."""
    times_made = Counter(it for page in pages for it in {*map(text_of_call, page.responses)})
    rare = [sum(times_made[text_of_call(it)] < len(pages) for it in p.responses) for p in pages]
    common = links_on_all(pages)
    for page, answers, calls in zip(pages, known, rare, strict=True):
        derived = {link for rule in links for link in rule.links_in(answers)}
        is_usual = calls == min(rare) or rare.count(calls) >= PAGES_TO_IGNORE_A_CALL
        if is_usual and page.new_links <= common | derived:
            yield page, answers
