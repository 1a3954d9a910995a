"""What a run says of its fields, and which of the things that it lacks are losses."""

import pytest

import yosoi_browser as ys
from tests.commands import run
from tests.crawler.sites import Item, drain, item, lines, page, unrendered
from tests.servers import Reply
from yosoi_browser.crawler import totals
from yosoi_browser.report.field_summaries import summarise_fields

pytestmark = pytest.mark.anyio
SITE = "http://127.0.0.1:1"
SIGN_IN = page("<form><input name=user><input type=password><button>Sign in</button></form>")


class Lamp(ys.Contract):
    title: str = ys.Field(selector="h1.item")
    price: float = ys.Price(selector=".price")
    maker: str | None = ys.Field(selector=".maker", default=None)


def lamp(number, price="<b class=price>$5</b>"):
    return page(f"<article><h1 class=item>Lamp {number}</h1>{price}<p>Text</p></article>")


async def summary_of(tmp_path, pages, **options):
    site = {"/": page("<h2>Index</h2>", *pages), **pages}
    opening = unrendered(
        lambda url: site.get(url.removeprefix(SITE)), [f"{SITE}/"], tmp_path, Lamp, **options
    )
    return (await drain(opening))[1]


def test_a_field_has_its_share_and_its_distinct_values():
    records = [{"a": 1, "b": [], "c": [{"d": "x"}, {"d": None}]}, {"a": 1, "b": [], "c": []}]
    assert {name: str(it) for name, it in summarise_fields(["a", "b", "c.d"], records).items()} == {
        "a": "100% filled (2 of 2), 1 distinct",
        "b": "never found",
        "c.d": "50% filled (1 of 2), 1 distinct",
    }


async def test_a_cart_is_no_loss_and_an_item_without_its_price_is(tmp_path):
    pages = {f"/item/{n}": lamp(n) for n in range(4)} | {"/cart": lamp("cart", price="")}
    summary = await summary_of(tmp_path / "a", pages, out=tmp_path / "out")
    assert not summary.losses and not summary.empty_routes
    assert summary.fields["price"].share_filled == 1 and summary.fields["maker"].never_found
    assert "never found" in (tmp_path / "out/report.html").read_text()
    pages |= {f"/item/{n}": lamp(n, price="") for n in (7, 8)}
    summary = await summary_of(tmp_path / "b", pages)
    assert summary.losses == {"dropped_records": 2}
    assert [(it.pattern, it.pages) for it in summary.empty_routes] == [("/item/{id}", 2)]


async def test_only_a_limit_that_was_left_alone_loses_pages(tmp_path, monkeypatch):
    pages = {f"/item/{n}": lamp(n) for n in range(4)}
    assert not (await summary_of(tmp_path, pages, max_pages=3)).losses
    monkeypatch.setattr(totals, "DEFAULTS", ys.CrawlOptions(max_pages=3))
    assert (await summary_of(tmp_path, pages, max_pages=3)).losses == {"unvisited_urls": 2}


async def test_a_login_link_is_no_loss_and_a_wall_before_an_item_is(serve, crawl):
    wall = Reply("", 302, {"Location": "/login"})
    routes = {"/item/1": item(1, "/item/2"), "/item/2": item(2, "/account"), "/account": wall}
    server = serve(routes | {"/login": SIGN_IN})
    _, summary = await crawl(f"{server.url}/item/1", Item)
    assert (summary.losses, summary.skips["login_wall"]) == ({}, 1)
    server.routes |= {"/item/2": item(2, "/item/3"), "/item/3": wall}
    _, summary = await crawl(f"{server.url}/item/1", Item)
    assert summary.failures == {"login_wall": 1}


async def test_an_accounts_page_in_the_items_folder_is_no_loss(serve, crawl):
    routes = {"/": page("", "/fair/me/orders", "/fair/item/ab"), "/fair/item/ab": item(1)}
    wall = Reply("", 302, {"Location": "/login"})
    server = serve(routes | {"/fair/me/orders": wall, "/login": SIGN_IN})
    _, summary = await crawl(server.url, Item)
    assert (summary.records, summary.losses) == (1, {})


async def test_a_wall_before_the_first_item_is_a_loss_too(serve, crawl):
    wall = Reply("", 302, {"Location": "/login"})
    routes = {"/": page("", "/item/1", "/more"), "/more": page("<h2>More</h2>", "/item/2")}
    server = serve(routes | {"/item/1": wall, "/item/2": item(2), "/login": SIGN_IN})
    _, summary = await crawl(server.url, Item, concurrency=1)
    assert (summary.failures, summary.skips["login_wall"]) == ({"login_wall": 1}, 0)
    server.routes["/item/2"] = wall
    _, summary = await crawl(server.url, headers={"Cookie": "sid=ended"})
    assert summary.failures == {"login_wall": 2}


def test_quiet_hides_the_fields_and_not_what_was_lost(tmp_path):
    for name, price in (("a", "$5"), ("b", "$6"), ("c", "ISBN 978-3-16")):
        (tmp_path / f"{name}.html").write_text(lamp(name, f"<b class=price>{price}</b>"))
    command = "scrape", "*.html", "--field=title=h1", "--field=price?=.price", "--state-dir=state"
    assert "66% filled (2 of 3)" in run(*command, cwd=tmp_path, expect=1).stderr
    quiet = run(*command, "-q", cwd=tmp_path, expect=1)
    assert quiet.stderr == "lost: values of price that could not be read\n"


async def test_captures_of_one_url_each_give_their_record_with_no_browser(tmp_path, monkeypatch):
    monkeypatch.setattr("yosoi_browser.browser.Browser.__init__", None)
    captures = [ys.PageCapture(f"{SITE}/item/1", lamp(number)) for number in (1, 2, 1)]
    result = await ys.scrape(captures, Lamp, state_dir=tmp_path)
    assert [record["title"] for record in result] == ["Lamp 1", "Lamp 2", "Lamp 1"]
    assert result.ok and result.summary.fields["title"].distinct == 2


async def test_a_sold_out_item_beside_a_stocked_one_gives_its_record(tmp_path):
    facts = "".join(f"<p class=fact{n}>Lamp</p>" for n in range(8))
    offer = "".join(f"<p class=offer{n}>Order today and it comes tomorrow.</p>" for n in range(6))
    parts = f"<b class=stock>4</b>{offer}{facts}", f"<b class=gone>Sold out</b>{facts}"
    captures = [ys.PageCapture(f"{SITE}/item/{n}", lamp(n, part)) for n, part in enumerate(parts)]
    result = await ys.scrape(captures, ["title=h1", "stock?:int=.stock"], state_dir=tmp_path)
    assert [(it["title"], it["stock"]) for it in result] == [("Lamp 0", 4), ("Lamp 1", None)]


async def test_scrape_tries_again_after_a_server_error(serve, tmp_path):
    answers = [Reply("oops", 500), item(1)]
    server = serve({"/": lambda _: answers.pop(0)})
    result = await ys.scrape(server.url, Item, state_dir=tmp_path)
    assert (result[0]["title"], result.summary.retries) == ("Item 1", {"http_500": 1})


def test_help_has_its_options_under_headings(tmp_path):
    text = run("crawl", "--help", cwd=tmp_path).stdout
    assert text.index("--out") < text.index("Signing in:") < text.index("--login URL")


async def test_a_page_that_came_before_the_one_that_it_repeats_gives_no_record(tmp_path):
    pages = {"/item/1/reviews": lamp(1), "/other": page("", "/item/1"), "/item/1": lamp(1)}
    site = {"/": page("", "/item/1/reviews", "/other"), **pages}
    options = {"out": tmp_path / "out", "max_depth": 3, "delay": 0.01}
    opening = unrendered(
        lambda url: site.get(url.removeprefix(SITE)), [f"{SITE}/"], tmp_path, Lamp, **options
    )
    _, summary = await drain(opening)
    assert [it["_url"] for it in lines(tmp_path / "out/records.jsonl")] == [f"{SITE}/item/1"]
    assert (summary.records, summary.dropped) == (1, {"repeated": 1})
