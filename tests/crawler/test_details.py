"""A list's rows, each joined with its own page."""

import csv
import json

import pytest

import yosoi_browser as ys
from tests.crawler.listings import (
    BROKEN,
    FIELDS,
    JOINED,
    Row,
    item,
    listing,
    pairs,
    row,
    rows,
    shop,
)
from tests.crawler.sites import TOKEN, asked, lines, run_command, start_command, wait_until
from tests.servers import Reply
from yosoi_browser.demo.catalog import PRODUCTS
from yosoi_browser.demo.shop import Shop

pytestmark = pytest.mark.anyio


class Facts(ys.Contract):
    brand: str
    sku: str


class Product(ys.Contract):
    root = ys.discover()
    title: str = ys.Title()
    price: float = ys.Price()
    facts: Facts = ys.Follow()


@pytest.fixture
def join(tmp_path):
    def start(url, contract=Row, **options):
        usual = {"detail": ["code=.code"], "retries": 0, "concurrency": 2}
        return ys.crawl(url, contract, state_dir=tmp_path / "state", **usual | options)

    return start


async def test_a_followed_contract_from_names_alone_and_in_a_flat_file(tmp_path):
    kitchen = [it for it in PRODUCTS if it.category == "kitchen"]
    with Shop() as site:
        records = await ys.crawl(site.url + "/category/kitchen", Product, state_dir=tmp_path)
    assert [(it["title"], it["price"], it["facts"], it["_detail_url"]) for it in records] == [
        (it.title, it.price, {"brand": it.brand, "sku": it.sku}, site.url + it.path)
        for it in kitchen
    ]
    loaded = [path for path in site.requests if path.startswith("/product/")]
    assert records.ok and sorted(loaded) == sorted(it.path for it in kitchen)
    records.export(tmp_path / "flat.csv")
    with (tmp_path / "flat.csv").open(encoding="utf-8") as file:
        cells = [json.loads(line["facts"]) for line in csv.DictReader(file)]
    assert cells == [it["facts"] for it in records]


async def test_failed_pages_leave_their_rows_and_are_mended(join, serve, tmp_path):
    faults = {
        "/item/2": BROKEN,
        "/item/3": item(3).replace('<dt>Code</dt><dd class="code">K-307</dd>', ""),
        "/item/4": Reply("", 302, {"Location": "/list"}),
    }
    server = serve(shop(lambda _: listing(rows(1) + row(5))) | faults)
    first = await join(server.url + "/list", out=tmp_path / "out")
    assert [it["code"] for it in first] == ["K-107", None, None, None, "K-507"]
    errors = [it["_detail_error"] for it in first]
    assert "500" in errors[1] and "code" in errors[2] and "redirects to the list" in errors[3]
    assert first.summary.failures.total() == 3 and not first.ok

    server.routes |= {f"/item/{n}": item(n) for n in (2, 3, 4)}
    server.requests.clear()
    again = await join(server.url + "/list", out=tmp_path / "out", retry_failed=True)
    assert pairs(again) == JOINED[:5] and again.ok
    assert not any(it["_detail_error"] for it in again)
    assert sorted(asked(server)) == sorted(faults)


async def test_rows_with_one_link_cost_one_load_and_a_row_with_none_says_so(join, serve):
    unlinked = '<div class="row"><h2>Kettle 8</h2><a href="/item/9">Its maker</a></div>'
    pages = {
        1: listing(row(1) + row(2, "/item/1#blue") + row(3), '<a href="?page=2">Next</a>'),
        2: listing(row(4, "/item/1") + row(5) + unlinked),
    }
    server = serve(shop(pages.get))
    records = await join(server.url + "/list")
    assert [it["code"] for it in records] == ["K-107", "K-107", "K-307", "K-107", "K-507", None]
    assert sorted(asked(server, "/item")) == ["/item/1", "/item/3", "/item/5"]
    assert "no link" in records[-1]["_detail_error"]
    assert records.summary.failures == {"no_link": 1}


async def test_follow_names_the_link_and_may_leave_the_site(join, serve):
    other = serve(shop())
    shown = "".join(
        row(n, f"{other.url}/item/{n}").replace(
            "<p>", f'<a class="m" href="/item/{n + 4}">M</a><p>'
        )
        for n in (1, 2)
    )
    url = serve(shop(lambda _: listing(shown))).url + "/list"
    job = {"contract": ["title=h2", "maker:url=a.m"], "root": ".row"}
    refused = await join(url, **job)
    assert refused.summary.failures == {"off_site": 2} and not other.requests
    assert [it["code"] for it in await join(url, follow="maker", **job)] == ["K-507", "K-607"]
    assert [it["code"] for it in await join(url, follow="title", **job)] == ["K-107", "K-207"]


async def test_a_refresh_takes_a_failed_page_for_no_change(join, serve, tmp_path):
    server = serve(shop(lambda _: listing(rows(1))))
    await join(server.url + "/list", out=tmp_path / "out")
    server.routes |= {"/item/2": BROKEN, "/item/3": item(3).replace("K-307", "K-308")}
    await join(server.url + "/list", out=tmp_path / "out", refresh=True)
    assert [it["fields"] for it in lines(tmp_path / "out/changes.jsonl")] == [
        {"code": {"old": "K-307", "new": "K-308"}}
    ]
    assert "1 changed. All are in" in (tmp_path / "out/report.html").read_text("utf-8")


def test_a_kill_and_a_fast_resume(serve, tmp_path):
    server = serve(shop() | {"/item/2": Reply(item(2), delay=120)})
    job = (server.url + "/list", *FIELDS, "--example", "code=K-107", "--out", "out")
    job += ("--concurrency", "2")
    process = start_command(tmp_path, *job)
    wait_until(lambda: "/item/4" in asked(server))
    process.kill()
    process.communicate()
    server.routes["/item/2"] = item(2)
    code, said = run_command(tmp_path, *job, "--fast")
    assert code == 0 and "12 row(s) on 3 page(s); it ended at its last page" in said
    assert pairs(lines(tmp_path / "out/records.jsonl")) == JOINED
    assert "http" in {line["tier"] for line in lines(tmp_path / "out/pages.jsonl")}


async def test_an_example_of_a_detail_and_a_recording_that_checks_it(join, serve, tmp_path):
    server, session = serve(shop(lambda _: listing(row(1) + row(2)))), tmp_path / "session"
    job = {"detail": ["ref"], "examples": {"ref": "K-107"}}
    await join(server.url + "/list", record=session, **job)
    server.routes["/item/2"] = item(2).replace("K-207", "K-208")
    replayed = await join(server.url + "/list", replay=session, **job)
    assert [it["ref"] for it in replayed] == ["K-107", "K-207"]
    report = (await ys.check(session, live=True)).to_json()
    changes = [change for page in report["pages"] for change in page["changes"]]
    assert [(it["subject"], it["actual"]) for it in changes] == [("ref", "K-208")]


async def test_rows_that_a_script_opens(join, serve):
    def page_of(number):
        shown = "".join(
            f"""<div class="row" onclick="location = '/item/{n}'"><h2>Kettle {n}</h2>"""
            f'<a href="/maker/{n % 2}">Maker</a></div>'
            for n in range(number * 3 - 2, number * 3 + 1)
        )
        return listing(shown, '<a href="?page=2">Next</a>' * (number == 1))

    server = serve(shop(page_of))
    assert pairs(await join(server.url + "/list")) == JOINED[:6]
    assert not asked(server, "/maker")


async def test_a_page_with_no_rows_of_a_nested_list_has_an_empty_one(join, serve):
    reviewed = item(1).replace("</dl>", "</dl><ul><li class=review><b>Good</b></ul>")
    server = serve(shop(lambda _: listing(row(1) + row(2))) | {"/item/1": reviewed})
    records = await join(server.url + "/list", detail=["reviews[]=.review", "reviews[].text=b"])
    assert [it["reviews"] for it in records] == [[{"text": "Good"}], []] and records.ok


async def test_a_secret_in_a_link_is_used_and_not_written(join, serve, tmp_path):
    server = serve(shop(lambda _: listing(row(1, f"/item/1?access_token={TOKEN}") + row(2))))
    assert pairs(await join(server.url + "/list", out=tmp_path / "out")) == JOINED[:2]
    assert f"/item/1?access_token={TOKEN}" in asked(server)
    assert not any(TOKEN in it.read_text() for it in (tmp_path / "out").glob("*.[jh]*"))


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ({"detail": ["sku"]}, "add --root auto and a --field"),
        ({"fields": ["title"], "detail": ["sku"]}, "add --root auto"),
        ({"contract": Row, "follow": "title"}, "add --detail"),
        ({"contract": Row, "detail": ["title"]}, "both a --field and a --detail"),
        ({"contract": Row, "detail": ["sku"], "follow": "link"}, "choose from title"),
        ({"contract": Row, "detail": ["sku"], "unique": ["sku"]}, "is a detail"),
        ({"contract": Product, "detail": ["sku"]}, "give only one"),
    ],
)
def test_what_cannot_work_is_refused(job, message):
    with pytest.raises(ys.InputError, match=message):
        ys.crawl("http://127.0.0.1:9/", **job)


def test_only_a_crawl_follows():
    with pytest.raises(ys.InputError, match="use crawl"):
        ys.Pipeline(contract=Product)


ADMIN = """<main><h1>Books</h1><table><thead><tr><th>id<th>title<th>author<th>shelf<tbody></table>
</main><div id=over></div><style>td:empty::before {content: "N/A"}</style><script>
const books = [...Array(9)].map((_, n) => ({id: "k" + n * 7, title: "Tide " + n, stock: n + 10,
  author: n == 2 ? "" : "Ann Lee " + "IVX"[n % 3], note: "A second printing, bound in cloth."}));
function show() {
  const book = books.find((it) => it.id == new URL(location).searchParams.get("record"));
  const field = (name, id = "f" + Math.random()) =>
    `<p><label for=${id}>${name}</label><input id=${id} value="${book[name]}">`;
  over.innerHTML = !book ? "" : `<div class=modal><h6>Edit this record, and save it to keep it</h6>
    ${Object.keys(book).map((name) => field(name)).join("")}<label for=sold>sold</label>
    <input id=sold type=checkbox hidden ${book.stock % 2 ? "checked" : ""}></div>`;
}
for (const book of books) {
  const row = document.querySelector("tbody").insertRow();
  row.innerHTML = `<td>${book.id}<td>${book.title}<td>${book.author}<td>Attic`;
  row.onclick = () =>
    over.firstChild || (history.replaceState(null, "", "?record=" + book.id), show());
}
show();
</script>"""


async def test_rows_that_open_as_a_form_over_their_list(join, serve):
    url = serve({"/books": ADMIN}).url + "/books"
    detail = ["author?", "stock:int", "sold:bool", "shelf?"]
    records = await join(url, ["title"], root="auto", detail=detail)
    assert [(it["title"], it["author"], it["stock"], it["shelf"]) for it in records] == [
        (f"Tide {n}", None if n == 2 else f"Ann Lee {'IVX'[n % 3]}", n + 10, None) for n in range(9)
    ]
    assert [it["sold"] for it in records] == [n % 2 == 1 for n in range(9)]
