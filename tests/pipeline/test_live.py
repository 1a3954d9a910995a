"""The pipeline with a real browser."""

import pydantic
import pytest

import yosoi_browser as ys
from tests.servers import Reply
from yosoi_browser.demo.catalog import PRODUCTS
from yosoi_browser.demo.shop import Shop

pytestmark = pytest.mark.anyio


class Item(ys.Contract):
    title: str = ys.Title()
    price: float = ys.Price()


async def test_scrape_discovers_refuses_and_heals(state):
    async def scraped(path):
        return [(r["title"], r["price"]) async for r in pipeline.scrape(shop.url + path)]

    first, second = PRODUCTS[0], PRODUCTS[3]
    with Shop() as shop:
        async with ys.Pipeline(ys.Config(state_dir=state.path), contract=Item) as pipeline:
            assert await scraped(first.path) == [(first.title, first.price)]
            with pytest.raises(pydantic.ValidationError, match="price"):
                await scraped("/about")
            shop.redesign()
            assert await scraped(second.path) == [(second.title, second.price)]
    assert state.stats["heals"] >= 1


async def test_the_blocking_twins_work_inside_a_running_loop(state, serve):
    class Pinned(ys.Contract):
        title: str = ys.Title(selector="h1")

    server = serve({"/": "<h1>Here</h1>", "/gone": Reply("<h1>Not found</h1>", 404)})
    config = ys.Config(state_dir=state.path)
    assert ys.scrape_sync(server.url, Pinned, config)[0]["title"] == "Here"
    assert "Here" in ys.capture_sync(server.url).html
    with pytest.raises(ys.CaptureError, match="404"):
        ys.scrape_sync(f"{server.url}/gone", Pinned, config)
