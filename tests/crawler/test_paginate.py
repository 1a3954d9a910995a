"""`paginate` follows one list to its end, and nothing else."""

from urllib.parse import parse_qsl, urlsplit

import pytest

import yosoi_browser as ys
from tests.crawler.listings import (
    AT_THE_END,
    BROKEN,
    OTHER_LIST,
    PAGES,
    SCRIPTED,
    TITLES,
    Row,
    listing,
    row,
    rows,
    scripted,
    shop,
)
from tests.crawler.sites import asked, drain, lines, unrendered
from tests.servers import Reply

pytestmark = pytest.mark.anyio
SITE = "http://127.0.0.1:9"


def numbers(page, href="/list?page={}", current='<span class="current">{}</span>'):
    entries = (
        current.format(n) if n == page else f'<a href="{href.format(n)}">{n}</a>'
        for n in range(1, PAGES + 1)
    )
    return f'<div class="pagination">{" ".join(entries)}</div>'


def onward(markup):
    return lambda page: markup.format(page + 1, page * 4) * (page < PAGES)


NEWS = '<ul><li>News</ul><a rel="next" href="/news?page=2">Next</a>'
LINKED = {
    "rel": ("/list?page={}", onward('<a rel="next" href="?page={}"><i></i></a>')),
    "rel in the head": ("/list?page={}", onward('<link rel="next" href="/list?page={}">')),
    "numbers": ("/list?page={}", numbers),
    "numbers in the path": ("/list/page/{}/", lambda n: numbers(n, "/list/page/{}/")),
    "numbers with no name": ("/list-{}.html", lambda n: numbers(n, "/list-{}.html", "<b>{}</b>")),
    "a word": ("/list?after=c{}", onward('<a href="/list?after=c{}">Weiter »</a>')),
    "load more": ("/list?page={}", onward('<a href="/list?page={}">Load more</a>')),
    "arrows": (
        "/list?x={}",
        onward('<p class="pager"><a href="?x={}">›</a> <a href="?x=3">»</a></p>'),
    ),
    "brackets": ("/list?ofs=a{}", onward('<a href="?ofs=a{}">[next]</a>')),
    "next month": ("/list?m=2024-0{}", onward('<a href="?m=2024-0{}">Next month</a>')),
    "a foreign label": ("/list?x=a{}", onward('<a href="?x=a{}">ältere Änderungen &gt;&gt;</a>')),
    "an icon": ("/list?x={}", onward('<a href="?x={}"><svg></svg></a>')),
    "an unknown word": ("/list?x={}", onward('<p>Sivu {1} / 12 <a href="?x={0}">Seuraava</a>')),
    "a hash route": ("/list#/all?page={}", onward('<a href="#/all?page={}">Next</a>')),
}


NUMBER_BUTTONS = scripted(
    '<p class="pagination"></p>',
    """const pager = document.querySelector(".pagination");
    const draw = () => pager.innerHTML = [1, 2, 3]
        .map((n) => `<button aria-current=${n == page}>${n}</button>`).join("");
    pager.onclick = () => more().then(draw);
    draw();""",
    "=",
)


ICON_BUTTONS = scripted(
    "<p><span></span><button disabled><svg></svg></button><button id=on><svg></svg></button>"
    "<button>Export</button></p>",
    """const draw = () => document.querySelector("span").textContent =
        `${page * 4 - 3}–${page * 4} of 12`;
    on.onclick = () => more().then(draw).then(() => button.disabled = false);
    draw();""",
    "=",
)
DROP_DOWN = scripted(
    "<label>Page <select id=which><option>1<option>2<option>3</select></label>",
    "which.onchange = more",
    "=",
)
REPLACING = scripted("<button>Load more</button>", "button.onclick = more", "=")


def with_a_moving_button(request):
    page = int(request.query.get("n", 1))
    button = f"""<button onclick="location = '?n={page + 1}'">Next</button>"""
    return listing(rows(page), button * (page < PAGES))


def with_a_link_header(request):
    page = int(request.query.get("n", 1))
    header = {"Link": f'<?n={page + 1}>; rel="next"'} if page < PAGES else {}
    return Reply(listing(rows(page)), headers=header)


def titles(pages):
    return [record["title"] for page in pages for record in page.records]


async def walk(site, folder, start="/list", **options):
    """Without a browser. `site` maps a path and its query to HTML."""
    read = site.get if isinstance(site, dict) else site
    opening = unrendered(
        lambda url: read(url.removeprefix(SITE)),
        [SITE + start],
        folder,
        Row,
        paginate=True,
        **options,
    )
    return await drain(opening)


@pytest.mark.parametrize("kind", LINKED)
async def test_pagers_with_links(kind, tmp_path):
    address, pager = LINKED[kind]
    site = {
        address.format(n) if n > 1 else "/list": listing(rows(n), pager(n), NEWS)
        for n in range(1, PAGES + 1)
    }
    pages, summary = await walk(site | {"/news?page=2": listing(row(77))}, tmp_path)
    assert titles(pages) == TITLES
    assert [page.url for page in pages] == [SITE + path for path in site]
    assert [(it.pages, it.rows, it.ending) for it in summary.lists] == [(3, 12, "last_page")]


async def test_a_link_that_skips_as_many_rows_as_there_are_is_tried(tmp_path):
    def site(path):
        page = int(path.partition("=")[2] or 0) // 4 + 1
        return listing(rows(page), f'<a href="?x={page * 4}">Eteenpäin</a>' * (page < PAGES))

    assert titles((await walk(site, tmp_path))[0]) == TITLES


@pytest.mark.parametrize(
    ("links", "other"),
    [
        ('<a href="?view=2"><svg></svg></a>', listing(rows(1).replace("</p>", " each</p>"))),
        ('<a href="?view=2"><svg></svg></a>', None),
        ('<a href="?view=2">Toasters</a>', listing(rows(2))),
        ("".join(f'<a href="?view={n}"><svg></svg></a>' for n in (2, 3, 4)), listing(rows(2))),
    ],
    ids=["another layout", "missing", "a category", "swatches"],
)
async def test_a_link_that_only_counts_on_is_no_pager(tmp_path, links, other):
    pages, summary = await walk({"/list": listing(rows(1), links), "/list?view=2": other}, tmp_path)
    assert (titles(pages), summary.failures) == (TITLES[:4], {})
    assert [(it.rows, it.is_short) for it in summary.lists] == [(4, False)]


async def test_filters_are_kept_and_sort_orders_ignored(tmp_path):
    def site(path):
        query = dict(parse_qsl(urlsplit(path).query))
        page = int(query.pop("page", 1))
        by_price = f'<a href="/list?colour=blue&sort=price&page={page + 1}">Price</a>'
        shown = rows(page) if query == {"colour": "blue"} else row(77)
        return listing(shown, by_price + numbers(page))  # this pager forgets the filter

    pages, _ = await walk(site, tmp_path, "/list?colour=blue")
    assert (titles(pages), len(pages)) == (TITLES, 3)


async def test_the_pager_of_another_list_is_not_followed(tmp_path):
    site = {"/list": listing(rows(1), OTHER_LIST), "/news?page=2": listing(row(77))}
    pages, _ = await walk(site, tmp_path)
    assert (titles(pages), len(pages)) == (TITLES[:4], 1)


async def test_each_row_once_and_twins_of_one_page_twice(tmp_path):
    site = {
        "/list": listing(row(1) + row(2) + row(2), '<a href="?page=2">Next</a>'),
        "/list?page=2": listing(row(1, "/item/1?page=2") + row(2, "/item/22") + row(3)),
    }
    pages, summary = await walk(site, tmp_path)
    assert titles(pages) == [f"Kettle {n}" for n in (1, 2, 2, 2, 3)]
    assert summary.dropped["repeated"] == 1


@pytest.mark.parametrize("past_the_end", ["", rows(PAGES)], ids=["empty", "the last again"])
async def test_a_pager_that_never_ends(past_the_end, tmp_path):
    def site(path):
        page = int(path.partition("=")[2] or 1)
        shown = rows(page) if page <= PAGES else past_the_end
        return listing(shown, f'<a href="?page={page + 1}">Next</a>')

    pages, summary = await walk(site, tmp_path)
    assert (titles(pages), len(pages)) == (TITLES, 5)
    assert summary.lists[0].ending == "no_new_rows" and not summary.failures


@pytest.mark.parametrize(
    ("stated", "total"),
    [
        ("Showing 1–4 of 1,200", 1200),
        ("<b>30</b> results", 30),
        ("1 200 résultats", 1200),
        ("Page 2</p><p>300 results", 300),
        ("Page 1 of 30", None),
    ],
)
async def test_fewer_rows_than_the_page_states(stated, total, tmp_path):
    _, summary = await walk({"/list": listing(rows(1), f"<p>{stated}</p>")}, tmp_path)
    assert summary.lists[0].stated_total == total
    assert summary.doubts["fewer_than_stated"] == bool(total)
    assert (summary.lists[0].ending, summary.lists[0].is_short) == ("unfinished", True)
    assert "but the site states" in summary.notes[0]


async def test_a_list_that_is_begun_in_the_middle_is_not_short(tmp_path):
    site = {"/list?page=3": listing(rows(3), "<p>9–12 of 12</p>")}
    _, summary = await walk(site, tmp_path, "/list?page=3")
    assert summary.lists[0].ending == "last_page"


async def test_without_rows_the_pages_are_followed_and_no_total_is_missed(tmp_path):
    site = {f"{SITE}/list?page={n}": listing("30 results", numbers(n)) for n in (1, 2, 3)}
    pages, summary = await drain(unrendered(site.get, [*site][:1], tmp_path, paginate=True))
    assert [page.url for page in pages] == [*site] and not summary.doubts


async def test_a_failed_page_and_a_spent_budget_are_gone_on_from(tmp_path):
    site = {f"/list?page={n}": listing(rows(n), numbers(n)) for n in range(1, PAGES + 1)}
    job = {"start": "/list?page=1", "out": tmp_path / "out"}
    _, summary = await walk(site, tmp_path, max_pages=1, **job)
    assert summary.lists[0].ending == "unfinished"
    _, summary = await walk(site | {"/list?page=2": None}, tmp_path, **job)
    assert (summary.lists[0].ending, summary.failures) == ("failed", {"http_404": 1})
    _, summary = await walk(site, tmp_path, retry_failed=True, **job)
    assert (summary.lists[0].ending, summary.failures) == ("last_page", {})
    assert [it["title"] for it in lines(tmp_path / "out/records.jsonl")] == TITLES


async def test_pagers_with_scripts(crawl, serve):
    """As several lists of one crawl, of which one also fills each of its linked pages late."""
    lazy = scripted('<a href="/last?page=2">Next</a>', AT_THE_END, "+=").replace(
        f"page == {PAGES}", "page == 2"
    )
    pagers = {f"/{kind.replace(' ', '-')}": html for kind, html in SCRIPTED.items()}
    pagers |= {"/lazy": lazy, "/numbers": NUMBER_BUTTONS, "/moving": with_a_moving_button}
    pagers |= {"/header": with_a_link_header, "/icons": ICON_BUTTONS, "/drop-down": DROP_DOWN}
    pagers |= {"/replacing": REPLACING}
    server = serve(shop() | pagers | {"/last": listing(rows(3))})
    starts = [server.url + path for path in pagers]
    pages, summary = await crawl(starts, Row, paginate=True)
    assert sorted(titles(pages)) == sorted(TITLES * len(starts))
    assert [(it.rows, it.ending) for it in summary.lists] == [(12, "last_page")] * len(starts)
    assert not (summary.failures or asked(server, "/item") or asked(server, "/news"))


async def test_a_pager_whose_call_fails_is_a_failure_and_is_mended(crawl, serve, tmp_path):
    pagers = {"/clicked": SCRIPTED["next button"], "/scrolled": SCRIPTED["endless scroll"]}
    server = serve(pagers | {"/rows": lambda it: BROKEN if it.query["n"] == "3" else rows(2)})
    starts, out = [server.url + path for path in pagers], tmp_path / "out"
    pages, summary = await crawl(starts, Row, paginate=True, out=out)
    assert [(it.rows, it.ending) for it in summary.lists] == [(8, "failed")] * 2
    assert all(page.failed and "/rows answered 500" in page.reason for page in pages)
    server.routes |= shop()
    _, summary = await crawl(starts, Row, paginate=True, out=out, retry_failed=True)
    assert [it["title"] for it in lines(out / "records.jsonl")] == TITLES * 2
    assert (summary.failures, summary.tiers) == ({}, {"browser": 2})


async def test_a_higher_max_next_goes_further(crawl, serve, tmp_path):
    url = serve(shop(lambda _: SCRIPTED["next button"])).url + "/list"
    for clicks, expected in ((1, (8, "max_next")), (5, (12, "last_page"))):
        _, summary = await crawl(url, Row, paginate=True, out=tmp_path / "out", max_next=clicks)
        assert [(it.rows, it.ending) for it in summary.lists] == [expected]
    assert (summary.records, +summary.doubts) == (12, {})


async def test_a_folder_of_another_kind_of_crawl_and_other_ways_are_refused(tmp_path):
    site, out = {"/list": listing(rows(1))}, tmp_path / "out"
    await walk(site, tmp_path, out=out)
    with pytest.raises(ys.InputError, match="different --paginate"):
        await drain(unrendered(site.get, [SITE + "/list"], tmp_path, Row, out=out))
    with pytest.raises(ys.InputError, match="follow one list"):
        ys.CrawlOptions(paginate=True, sitemap=True)


@pytest.mark.parametrize(
    ("second_page", "count"), [("cde", 5), ("aaa", 6)], ids=["pushed down", "alike but for it"]
)
async def test_a_rows_position_does_not_set_it_apart(tmp_path, second_page, count):
    def table(url):
        names, start, more = ("abc", 1, '<a rel=next href="/list?page=2">Next</a>')
        if "page=2" in url:
            names, start, more = second_page, 4, ""
        cells = (f"<tr><td>{n}<td class=name>Lamp {it}" for n, it in enumerate(names, start))
        return f"<h1>Lamps</h1><table>{''.join(cells)}</table>{more}"

    class Lamp(ys.Contract):
        root = ys.css("tr")
        name: str = ys.Field(selector=".name")

    _, summary = await drain(unrendered(table, [f"{SITE}/list"], tmp_path, Lamp, paginate=True))
    assert summary.records == count
