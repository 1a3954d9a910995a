"""`--fast` may only ever change how a page was had."""

import pytest

import yosoi_browser as ys
from tests.crawler.sites import asked, catalogue, item, lines, page, titles
from tests.servers import Reply

pytestmark = pytest.mark.anyio

COUNT = 24
# Its call is none that the `api` tier may repeat.
APPLICATION = """<!doctype html><title>App</title><header><nav><b>App</b></nav></header>
<main id=view></main><footer><p>End</p></footer><script>
let shown = null;
async function show(moved) {
    const n = Number(location.pathname.split("/")[2]);
    if (!location.pathname.startsWith("/item/")) return (shown = null, view.innerHTML = "Unknown");
    BEFORE;
    const data = await (await fetch(`/api/${n}`, {method: "PUT"})).json();
    AFTER;
    shown = data;
    view.innerHTML = `<article><h1 class=item>${data.title}</h1><p class=code>${data.code}</p>
        <small>${location.pathname}</small></article>`;
}
onpopstate = () => show(true);
show(false);
</script>"""


class Coded(ys.Contract):
    title: str = ys.Field(selector="h1.item")
    code: str | None = ys.Field(default=None, selector=".code")


def application(before="", after=""):
    api = {f"/api/{n}": {"title": f"Item {n}", "code": f"C{n}"} for n in range(COUNT)}
    shell = APPLICATION.replace("BEFORE", before).replace("AFTER", after)
    return api | {"/robots.txt": "", "*": shell}


@pytest.fixture
def crawl_fast(crawl, tmp_path):
    """Checks every record, streamed and exported, and gives the summary."""

    async def run(server, code=lambda n: f"C{n}", **options):
        urls = [f"{server.url}/item/{n}" for n in range(COUNT)]
        pages, summary = await crawl(urls, Coded, fast=True, out=tmp_path / "out", **options)
        right = sorted((url, f"Item {n}", code(n)) for n, url in enumerate(urls))
        streamed = [record for crawled in pages for record in crawled.records]
        for records in (streamed, lines(tmp_path / "out/records.jsonl")):
            assert sorted((r["_url"], r["title"], r["code"]) for r in records) == right
        return summary

    return run


async def test_plain_http_has_the_browsers_cookies(serve, crawl_fast, tmp_path):
    def answer(request):
        number = int(request.path.rpartition("/")[2])
        if number >= 4 and "visit=1" not in request.headers.get("Cookie", ""):
            return Reply("who are you?", 403)
        return item(number) + "<script>document.cookie = 'visit=1; path=/'</script>"

    server = serve(dict.fromkeys(catalogue(COUNT), answer))
    summary = await crawl_fast(server, code=lambda n: None)
    assert summary.tiers["http"] >= COUNT / 2
    line = next(line for line in lines(tmp_path / "out/pages.jsonl") if line["tier"] == "http")
    assert line["endpoints"] == []
    assert not {"ax", "ax_spine", "endpoint", "endpoints"} & set(line["layers"])


async def test_a_session_that_each_answer_renews(serve, crawl_fast):
    issued = []

    def answer(request):
        if issued and request.headers.get("Cookie") != f"turn={issued[-1]}":
            return Reply("that session is over", 403)
        issued.append(len(issued))
        number = request.path.rpartition("/")[2]
        return Reply(item(number), headers={"Set-Cookie": f"turn={issued[-1]}; Path=/"})

    server = serve({f"/item/{n}": answer for n in range(COUNT)})
    summary = await crawl_fast(server, code=lambda n: None, concurrency=1)
    assert summary.tiers["http"] >= COUNT / 2


@pytest.mark.parametrize("before", ["", "if (shown) return"], ids=["directly", "by a detour"])
async def test_moving_inside_an_application(serve, crawl_fast, tmp_path, before):
    summary = await crawl_fast(serve(application(before)))
    assert summary.tiers["in_app"] >= 5
    line = next(line for line in lines(tmp_path / "out/pages.jsonl") if line["tier"] == "in_app")
    assert (line["status"], len(line["endpoints"])) == (None, 1)
    assert "network" not in line["layers"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("if (moved) return", ""),
        ("if (moved) return view.append('.')", ""),
        ("", "if (moved && n == 15) data.code = shown.code"),
        ("", "if (moved && n == 15) Object.assign(data, shown)"),
        ("", "if (moved && n >= 12) data.code += ' wrong'"),
    ],
    ids=["no router", "only text changes", "one stale field", "one stale page", "goes wrong later"],
)
async def test_the_previous_pages_data_never_gets_a_new_url(serve, crawl_fast, before, after):
    await crawl_fast(serve(application(before, after)))


async def test_an_application_that_only_returns_to_pages_it_began_on(serve, crawl_fast):
    server = serve(application(after="if (moved && n > 3) data.code += ' wrong'"))
    assert (await crawl_fast(server, concurrency=2)).tiers["in_app"] <= 2


async def test_the_first_fresh_loads_serve_as_proofs(serve, crawl_fast):
    summary = await crawl_fast(serve(application()), concurrency=1, max_depth=0)
    assert summary.tiers["browser"] == 4  # the first, two more proofs and the last check


async def test_a_first_visit_that_differs_costs_no_shortcut(serve, crawl_fast):
    welcome = "if (!localStorage.seen) data.code = localStorage.seen = 'Welcome'"
    server = serve(application(after=welcome))
    summary = await crawl_fast(server, code=lambda n: f"C{n}" if n else "Welcome", concurrency=1)
    assert summary.tiers["in_app"] >= COUNT / 2


async def test_a_stale_move_straight_after_a_fresh_load(serve, crawl_fast):
    first_move = "if (moved && n > 12 && !window.hasMoved) Object.assign(data, shown);"
    server = serve(application(after=first_move + "window.hasMoved = moved"))
    # With an empty field this page is of a new kind, and so is loaded afresh.
    server.routes["/api/14"] = {"title": "Item 14", "code": ""}
    await crawl_fast(server, code=lambda n: None if n == 14 else f"C{n}", concurrency=1)


async def test_neighbours_with_the_same_record_keep_the_shortcut(serve, crawl):
    routes = application()
    routes |= {f"/api/{n}": {"title": f"Item {n // 3}", "code": ""} for n in range(100, 130)}
    server = serve(routes)
    urls = [f"{server.url}/item/{n}" for n in range(100, 130)]
    pages, summary = await crawl(urls, Coded, fast=True, concurrency=4)
    assert {p.url: p.records[0]["title"] for p in pages} == {
        url: f"Item {n // 3}" for n, url in enumerate(urls, 100)
    }
    assert summary.tiers["in_app"] >= 10


async def test_an_application_that_gathers_links_keeps_its_shortcut(serve, crawl_fast):
    more = """if (moved && n > 15) view.insertAdjacentHTML("afterend", "<a href=/x>x</a>")"""
    summary = await crawl_fast(serve(application(after=more)), max_depth=0)
    assert summary.tiers["in_app"] >= 10
    assert not summary.retries


async def test_links_that_only_a_script_adds_are_not_lost(serve, crawl):
    script = "<script>document.write(`<a href=${location.pathname}/more>more</a>`)</script>"
    routes = {f"/item/{n}": item(n) + script for n in range(8)}
    server = serve(catalogue(8) | routes | {"*": page()})
    await crawl(server.url, fast=True)
    assert len({path for path in asked(server) if path.endswith("/more")}) == 8


async def test_a_script_that_changes_one_page(serve, crawl_fast):
    routes = {f"/item/{n}": item(n) + f"<p class=code>C{n}</p>" for n in range(COUNT)}
    routes["/item/15"] = item(15) + "<p class=code>old</p><script src=/new.js></script>"
    routes["/new.js"] = "document.querySelector('.code').textContent = 'C15'"
    assert (await crawl_fast(serve(routes))).tiers["http"]


async def test_an_empty_shell_is_not_a_page_even_with_no_contract(serve, crawl):
    server = serve(application() | {"/": page("", *(f"/item/{n}" for n in range(10)))})
    _, summary = await crawl(server.url, None, fast=True)
    assert "http" not in summary.tiers
    assert len(set(asked(server, "/api"))) == 10


SHARED_SCRIPT = """<script>
for (const it of document.querySelectorAll("[data-code], #late")) it.textContent = "C15"
if (JSON.parse(state.text).isNew) document.querySelector(".code").textContent = "C15"
</script>"""
STATE = '<script id=state type=application/json>{"isNew": false}</script>'


@pytest.mark.parametrize(
    "odd",
    [
        "<iframe src=/partner></iframe>" + STATE,
        "<p class=code id=late></p>" + STATE,
        "<p class=code data-code>old</p>" + STATE,
        "<p class=code>old</p>" + STATE.replace("false", "true"),
    ],
    ids=["a frame", "an empty place", "an attribute", "a flag"],
)
async def test_markup_that_the_proofs_never_had(serve, crawl_fast, odd):
    routes = {
        f"/item/{n}": f"{item(n)}<p class=code>C{n}</p>{STATE}{SHARED_SCRIPT}" for n in range(COUNT)
    }
    routes |= {"/item/15": item(15) + odd + SHARED_SCRIPT, "/partner": "<p class=code>C15</p>"}
    summary = await crawl_fast(serve(routes))
    assert summary.tiers["http"] >= COUNT / 2
    assert not summary.retries


async def test_a_value_that_merged_state_keeps_from_the_page_before(serve, crawl_fast):
    routes = application(after="Object.assign(data, {...shown, ...data})")
    routes |= {f"/api/{n}": {"title": f"Item {n}", "code": "same"} for n in range(COUNT)}
    routes |= {f"/api/{n}": {"title": f"Item {n}"} for n in (14, 15)}
    summary = await crawl_fast(serve(routes), code=lambda n: None if n in (14, 15) else "same")
    assert summary.tiers["browser"] <= COUNT / 2


async def test_late_extras_and_learnt_selectors_are_no_reason_to_render(serve, crawl):
    class Named(ys.Contract):
        title: str = ys.Title()

    late = """<aside id=strip></aside><script>fetch("/stock").then(it => it.json()).then(it =>
        strip.innerHTML = `${it.left} left. <a href=/item/3>See also</a>`)</script>"""
    routes = {f"/item/{n}": item(n) + late for n in range(30)}
    server = serve(catalogue(30) | routes | {"/stock": {"left": 4}})
    pages, summary = await crawl(server.url, Named, fast=True, concurrency=4)
    assert {it.records[0]["title"] for it in pages if "/item/" in it.url} == set(titles(30))
    assert summary.tiers["http"] >= 19


async def test_pages_that_lack_a_discovered_field_come_by_http_too(serve, crawl):
    class Rated(ys.Contract):
        title: str = ys.Title()
        rating: float | None = ys.Rating()

    def stool(n):
        """The browser gives its table a `tbody`, and its script a link of its own."""
        stars = "<p class=rating>4.5 out of 5</p>" * (n % 4 == 0)
        late = f"<p id=seen></p><script>seen.innerHTML = '<a href=/item/{n // 2}>Seen</a>'</script>"
        return page(f"<h1>Stool {n}</h1>{stars}<table><tr><th>Legs<td>3</table>{late}")

    server = serve({f"/item/{n}": stool(n) for n in range(60)})
    pages, _ = await crawl([f"{server.url}/item/{n}" for n in range(60)], Rated, fast=True)
    ratings = {record["title"]: record["rating"] for it in pages for record in it.records}
    assert ratings == {f"Stool {n}": None if n % 4 else 4.5 for n in range(60)}
    assert sum(it.tier == "http" and it.records[0]["rating"] is None for it in pages) >= 15
