"""Lists whose rows or pages are not at addresses of their own, and lists that move."""

import time

import pytest

import yosoi_browser as ys
from tests.crawler.listings import TITLES, Row, item, listing, row, rows
from tests.servers import Reply

pytestmark = pytest.mark.anyio
CODES = [f"K-{number}07" for number in range(1, 5)]
NEXT = '<a href="{}">Next</a>'


@pytest.fixture
def crawl(tmp_path):
    return lambda urls, contract=Row, **options: ys.crawl(
        urls, contract, state_dir=tmp_path / "state", retries=0, **options
    )


def titles(records):
    return [record["title"] for record in records]


async def test_links_that_all_end_at_one_address(serve, crawl):
    chosen = []

    def choose(request):
        chosen.append(int(request.query["id"]))
        return Reply(status=302, headers={"Location": "/shown"})

    def shown(_):
        time.sleep(0.1)
        return item(chosen[-1])

    page = listing("".join(row(number, f"/open?id={number}") for number in range(1, 5)))
    site = serve({"/list": page, "/open": choose, "/shown": shown})
    records = await crawl(f"{site.url}/list", detail=["code=.code"])
    assert [record["code"] for record in records] == CODES


async def test_two_searches_that_share_a_pager(serve, crawl):
    first_pages = []

    def search(request):
        first_pages.append({"low": 1, "high": 3}[request.query["q"]])
        return listing(rows(first_pages[-1]), NEXT.format("/more?page=2"))

    site = serve({"/search": search, "/more": lambda _: listing(rows(first_pages[-1] + 1))})
    records = await crawl([f"{site.url}/search?q={q}" for q in ("low", "high")], paginate=True)
    assert titles(records) == [f"Kettle {number}" for number in range(1, 17)]


@pytest.mark.parametrize("by_script", [False, True], ids=["links", "clicks"])
async def test_a_route_that_is_a_bare_id(serve, crawl, by_script):
    shown = "".join(row(number, f"#kettle{number}") for number in range(1, 5))
    if by_script:
        shown = "".join(
            f'<div class=row onclick="location.hash = `kettle{n}`"><h2>Kettle {n}</h2></div>'
            for n in range(1, 5)
        )
    script = """<script>(onhashchange = () => { const n = location.hash.slice(7);
        side.innerHTML = n && `<p class=code>K-${n}07</p>` })()</script>"""
    site = serve({"/list": listing(shown, "<div id=side></div>") + script})
    records = await crawl(f"{site.url}/list", detail=["code=.code"])
    assert [record["code"] for record in records] == CODES


async def test_a_crawl_of_the_site_takes_bare_ids_for_pages(serve, crawl):
    links = "".join(f'<a href="#item/{number}">Kettle {number}</a>' for number in range(1, 5))
    script = """<script>(onhashchange = () => { const n = location.hash.slice(6);
        side.innerHTML = n && n < 3 ? `<p class=code>K-${n}07</p>` : "" })()</script>"""
    site = serve({"/": f"<h1>Kettles</h1>{links}<div id=side></div>{script}"})
    records = await crawl(site.url, ["code=.code"])
    assert sorted(record["code"] for record in records) == CODES[:2]
    assert "duplicate" not in records.summary.skips


async def test_a_row_that_moves_to_the_top_meanwhile(serve, crawl):
    order = [*range(1, 13)]

    def page(request):
        number = int(request.query.get("page", 1))
        shown = "".join(map(row, order[4 * number - 4 : 4 * number]))
        order.sort(key=lambda one: one != 10)
        return listing(shown, NEXT.format(f"/list?page={number + 1}") * (number < 3))

    records = await crawl(f"{serve({'/list': page}).url}/list", paginate=True)
    assert sorted(titles(records)) == sorted(TITLES)
    assert records.summary.lists[0].ending == "last_page"


async def test_a_second_link_is_tried_when_the_first_is_no_pager(serve, crawl):
    def page(request):
        number = int(request.query.get("s", 1))
        onward = f'<a href="/list?s={number + 1}">◆</a>' * (number < 3)
        return listing(rows(number), '<a href="/list?view=2">▦</a>' * (number == 1) + onward)

    assert titles(await crawl(f"{serve({'/list': page}).url}/list", paginate=True)) == TITLES


async def test_a_box_to_type_the_page_in(serve, crawl):
    def page(request):
        number = int(request.query.get("p", 1))
        return listing(rows(number), f"<form>Page <input name=p value={number}> of 3</form>")

    assert titles(await crawl(f"{serve({'/list': page}).url}/list", paginate=True)) == TITLES


TEXTS = [f"Kettle {n} boils quickly, and its lid has not come loose in {n} years." for n in (2, 3)]
CLIPPED = {
    "hidden": (
        "{start}<span>…</span><span hidden>{rest}</span> <button>Read more</button>",
        "for (const part of p.querySelectorAll('span')) part.hidden = !part.hidden;"
        "event.target.textContent = 'Show less'",
    ),
    "written": ("{start}... <a href=#>See more</a>", "p.textContent = p.dataset.whole"),
}


@pytest.mark.parametrize("kind", CLIPPED)
async def test_a_clipped_text_is_read_whole(serve, tmp_path, kind):
    markup, handler = CLIPPED[kind]
    page = "".join(
        f'<div class=row><p data-whole="{text}" onclick="const p = this; {handler}; return false">'
        f"{markup.format(start=text[:40], rest=text[40:])}</p></div>"
        for text in TEXTS
    )
    url = serve({"/": listing(page)}).url
    records = await ys.scrape(url, ["text=p"], root=".row", state_dir=tmp_path)
    assert [record["text"] for record in records] == TEXTS


@pytest.mark.parametrize("as_detail", [False, True], ids=["field", "detail"])
async def test_rows_that_unfold_in_place(serve, crawl, as_detail):
    page = "".join(
        f'<div class=row><h2>Kettle {n}</h2><button aria-expanded=false onclick="this.after('
        f"Object.assign(document.createElement('code'), {{textContent: 'K-' + {n} + '07'}}))\">"
        "Details</button></div>"
        for n in range(1, 5)
    )
    url, fields = serve({"/": listing(page)}).url, ["title=h2", "code=code"]
    asked = {"detail": [fields.pop()]} if as_detail else {"paginate": True}
    records = await crawl(url, fields, root=".row", **asked)
    assert [record["code"] for record in records] == CODES


async def test_rows_that_open_a_dialog_with_no_address(serve, crawl):
    page = "".join(
        f'<div class=row><h2>Kettle {n}</h2><button onclick="show({n})">View</button></div>'
        for n in range(1, 5)
    )
    dialog = """<dialog><h2></h2><dl><dt>Code<dd></dl></dialog><script>function show(n) {
        const box = document.querySelector("dialog");
        box.querySelector("h2").textContent = `Kettle ${n}`;
        box.querySelector("dd").textContent = `K-${n}07`;
        box.showModal() }</script>"""
    records = await crawl(serve({"/": listing(page) + dialog}).url, detail=["code"])
    assert [record["code"] for record in records] == CODES
