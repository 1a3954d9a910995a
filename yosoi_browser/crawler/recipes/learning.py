"""One route's recipe, learnt anew as rendered pages come in."""

from collections import defaultdict
from collections.abc import Iterator

from yosoi_browser.crawler.recipes.answers import NoRecipeError, RenderedPage, places_in
from yosoi_browser.crawler.recipes.recipe import NO_CALLS, Recipe, learn_recipe, readable_calls

FEWEST_PAGES = 4
MAX_PAGES_WITHOUT_A_RECIPE = 12
MAX_PAGES_TO_LEAVE_ONE_OUT = 6
MAX_PAGES = 60


class RecipeLearner:
    """An odd page is one that the recipe cannot explain. It has to leave those to the browser."""

    def __init__(self) -> None:
        self.recipe: Recipe | None = None
        self.reason = "too few of its pages were rendered"
        """Why there is no recipe."""
        self.mistakes = 0
        """How often a recipe would have given a wrong record."""
        self.has_given_up = False
        self._pages: list[RenderedPage] = []
        self._usual: list[RenderedPage] = []

    @property
    def is_gathering(self) -> bool:
        is_promising = not self._pages or any(map(readable_calls, self._pages))
        return not self.has_given_up and len(self._pages) < FEWEST_PAGES and is_promising

    def give_up(self, reason: str) -> None:
        self.recipe, self.reason, self.has_given_up = None, reason, True
        self._pages, self._usual = [], []

    def add(self, page: RenderedPage) -> None:
        is_right = self.recipe.is_right_on(page) if self.recipe else None
        if self.has_given_up or (is_right and not page.new_links):
            return
        if is_right is False:
            self.recipe, self.mistakes = None, self.mistakes + 1
        if len(self._pages) < MAX_PAGES:
            self._pages.append(page)
            self._learn(page)
        if self.recipe is None and len(self._pages) >= MAX_PAGES_WITHOUT_A_RECIPE:
            self.give_up(self.reason)
        elif len(self._pages) > 1 and not any(map(readable_calls, self._pages)):
            self.give_up(NO_CALLS)

    def _learn(self, newest: RenderedPage) -> None:
        reasons = []
        for usual in self._choices_of_pages(newest):
            if len(usual) < FEWEST_PAGES:
                continue
            try:
                recipe = learn_recipe(usual)
            except NoRecipeError as error:
                reasons.append(str(error))
                continue
            if all(recipe.is_right_on(page) is not False for page in self._pages):
                if not self.has_given_up:  # meanwhile, since this runs in a thread
                    self.recipe, self._usual = recipe, usual
                return
            reasons.append("pages with like answers show different things")
        self.reason = reasons[0] if reasons else newest.fault or self.reason

    def _choices_of_pages(self, newest: RenderedPage) -> Iterator[list[RenderedPage]]:
        pages = [page for page in self._pages if page.records]
        yield pages
        if self.recipe:
            yield from [[*self._usual, newest]] * (newest in pages[len(self._usual) + 1 :])
            return
        by_shape = defaultdict(list)
        for page in pages:
            by_shape[_shape_of(page)].append(page)
        if len(by_shape) > 1:
            yield max(by_shape.values(), key=len)
        if len(pages) <= MAX_PAGES_TO_LEAVE_ONE_OUT:
            yield from ([it for it in pages if it is not odd] for odd in pages)


def _shape_of(page: RenderedPage) -> frozenset[object]:
    nodes = places_in([it.data for it in page.responses])
    return frozenset((place[1:], it if isinstance(it, bool) else it is None) for place, it in nodes)
