"""One domain with many templates, designs and contracts."""

import anyio
import pydantic
import pytest

import yosoi_browser as ys
from tests.pipeline.pages import (
    GOODS,
    Item,
    about,
    listing,
    page,
    plain,
    product,
    redesigned,
    values,
)
from yosoi_browser.pipeline.learning import lesson


@pytest.fixture
def looks(monkeypatch):
    """The URL of each page that discovery examines."""
    urls, discover = [], lesson.learn_fields

    def watched(queries, sample, known):
        urls.append(sample.items[0].document.url)
        return discover(queries, sample, known)

    monkeypatch.setattr(lesson, "learn_fields", watched)
    return urls


@pytest.mark.parametrize("other", [about(), listing()], ids=["about", "listing"])
def test_another_template_gives_no_record_and_changes_nothing(state, other):
    state.run(product(1), examples=values(1))
    before = state.cache.read_bytes()
    result = state.run(other)
    assert (result.records, result.errors, result.fits) == ([], (), False)
    assert "another template" in result.reason
    assert state.cache.read_bytes() == before


def test_an_about_page_is_no_product_even_when_it_comes_first(state):
    first, second = state.run(about(), product(1))
    assert (first.records, plain(second)) == ([], [values(1)])


def test_a_taught_title_is_not_read_from_another_template(state):
    class Named(ys.Contract):
        title: str = ys.Title()

    state.run(product(1), contract=Named, examples={"title": GOODS[1][0]})
    assert state.run(about(), contract=Named).records == []


def test_a_template_that_does_not_fit_is_not_examined_on_every_page(state, looks):
    state.run(product(1), examples=values(1))
    results = state.run(*[about(f"/help/{n}") for n in range(12)], product(2))
    assert len(looks) <= 3
    assert [plain(result) for result in results] == [[]] * 12 + [[values(2)]]


def test_the_same_template_is_served_at_an_unfamiliar_url(state):
    state.run(product(1), examples=values(1))
    moved = ys.PageCapture(url="https://shop.test/sale/today/toaster", html=product(2).html)
    assert plain(state.run(moved)) == [values(2)]
    assert state.stats["discoveries"] == 3


def test_a_redesign_is_healed_and_two_designs_in_turn_do_not_flap(state):
    state.run(product(1), examples=values(1))
    healed = state.run(redesigned(2))
    assert plain(healed) == [values(2)]
    assert healed.heals
    state.run(redesigned(2), redesigned(3))  # what only degraded is rediscovered by now
    before = state.cache.read_bytes()
    for number, design in zip((3, 4, 5, 6), (product, redesigned) * 2, strict=True):
        result = state.run(design(number))
        assert (plain(result), result.heals) == ([values(number)], ())
    assert state.cache.read_bytes() == before


def test_a_slug_in_the_url_is_familiar_and_stays_out_of_the_cache(state):
    def at(slug, capture):
        return ys.PageCapture(url=f"https://shop.test/p/{slug}", html=capture.html)

    state.run(at("kettle", product(1)), examples=values(1))
    assert "kettle" not in state.cache.read_text().lower()
    assert state.run(at("toaster", redesigned(2))).heals


@pytest.mark.parametrize("name", ["Item", "Button"])
def test_contracts_that_share_a_field_name_do_not_disturb_each_other(state, name):
    other = pydantic.create_model(name, __base__=ys.Contract, title=(str, ys.Title()))
    state.run(product(1), examples=values(1))
    state.run(product(1), contract=other, examples={"title": "Add to cart"})
    assert plain(state.run(product(2))) == [values(2)]
    assert plain(state.run(product(2), contract=other)) == [{"title": "Add to cart"}]


def test_adding_a_field_keeps_what_was_taught(state):
    smaller = pydantic.create_model("Item", __base__=ys.Contract, title=(str, ys.Title()))
    state.run(product(1), contract=smaller, examples={"title": "Add to cart"})
    assert plain(state.run(product(2))) == [values(2) | {"title": "Add to cart"}]
    assert state.stats["discoveries"] == 3


def test_one_discovery_serves_every_tab(state, looks):
    async def crawl():
        async with (
            ys.Pipeline(ys.Config(state_dir=state.path), contract=Item) as pipeline,
            anyio.create_task_group() as tabs,
        ):
            for number in GOODS:
                tabs.start_soon(pipeline.extract, product(number))

    anyio.run(crawl)
    assert len(looks) == 1


def test_a_page_with_nothing_on_it_gives_no_record(state):
    class Loose(ys.Contract):
        price: float | None = ys.Price(selector=".price")

    result = state.run(page("/empty", ""), contract=Loose)
    assert (result.records, result.reason) == ([], "price: .price matches nothing")


def test_what_every_page_says_of_itself_does_not_make_it_the_taught_template(state):
    class Post(ys.Contract):
        title: str = ys.Title()
        author: str = ys.Author()

    def with_metadata(path, title, main):
        head = f'<meta property="og:title" content="{title}"><meta name="author" content="ann">'
        return page(path, main, head=head)

    post = '<h1 class="subject">Lid sticks</h1><p><a class="poster" href="/ann">ann</a></p>'
    taught = with_metadata("/issues/1", "Lid sticks", post)
    state.run(taught, contract=Post, examples={"title": "Lid sticks", "author": "ann"})
    project = with_metadata("/kettle", "kettle", "<div class='readme'><h1>kettle</h1></div>")
    assert state.run(project, contract=Post).records == []


def test_another_layout_that_states_the_same_things_gets_its_own_set(state):
    def stated(path, number, main):
        title, price, _ = GOODS[number]
        data = f'{{"@type": "Product", "name": "{title}", "offers": {{"price": {price}}}}}'
        head = f'<script type="application/ld+json">{data}</script>'
        return page(path, main.format(title, price), head=head)

    first = stated("/product/1", 1, '<h1 class="one">{}</h1><b class="cost">${}</b>')
    state.run(first, examples={"title": GOODS[1][0], "price": 24.5})
    other = stated("/outlet/x/2", 2, '<div><h2 class="two">{}</h2><i class="pay">${}</i></div>')
    assert plain(state.run(other)) == [values(2) | {"sku": None}]


def test_any_run_of_links_on_another_template_is_no_listing(state):
    class Row(ys.Contract):
        root = ys.discover()
        title: str = ys.Title()

    state.run(listing(), contract=Row)
    items = "".join(f"<li><h3>Question {n}</h3><p>Answer {n}</p></li>" for n in range(6))
    assert state.run(page("/help", f"<ul>{items}</ul>"), contract=Row).records == []
