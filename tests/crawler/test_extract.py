"""`extract`: a crawl's kept pages, read again with no browser and no site."""

import json
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest

import yosoi_browser as ys
from tests.commands import run
from tests.crawler.listings import JOINED, SCRIPTED, TITLES, item, listing, pairs, row, rows, shop
from tests.crawler.sites import TOKEN, asked, lines
from tests.servers import Reply, Server
from yosoi_browser.browser import Browser
from yosoi_browser.crawler.storage.database import locked

GOODS = ["Alder stool", "Birch shelf", "Cedar crate", "Elm tray", "Hazel easel", "Larch bench"]
ROOMS = ["Hall", "Study", "Cellar", "Kitchen", "Studio", "Garden"]
MAKERS = [f"{name.split()[0]} Works" for name in GOODS]
LONG_AGO = "2020-02-02T02:02:02Z"


def product(number):
    menu = "".join(f"<li><span>{room}</span>" for room in ROOMS)
    return (
        f"<!doctype html><title>{GOODS[number]}</title><nav><ul>{menu}</ul></nav><main>"
        f"<h1>{GOODS[number]}</h1><p class=price>${number + 11}.50</p><p>Made by hand.</p>"
        f"<p class=x1>{MAKERS[number]}</p><p class=x2>{ROOMS[number]}</p>"
        f"<p>Since <time>{number + 1} March 2021</time></p>"
        f"<form><input type=hidden name=csrf_token value={TOKEN}></form></main>"
    )


def site():
    links = "".join(f"<li><a href=/p/{n}>See</a>" for n in (*range(len(GOODS)), "gone"))
    products = {f"/p/{n}": product(n) for n in range(len(GOODS))}
    return {"/": f"<!doctype html><main><h1>Shop</h1><ul>{links}</ul></main>", **products}


def sql(statement, folder="out"):
    with closing(sqlite3.connect(Path(folder, "crawl.db"))) as database, database:
        return database.execute(statement).fetchall()


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def column(name, records):
    return [record[name] for record in records]


@pytest.fixture(scope="module")
def first_crawl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    with Server(site()) as server:
        options = {"out": folder / "out", "state_dir": folder / ".yosoi", "formats": ["csv"]}
        ys.crawl_sync(server.url, ["title", "price"], concurrency=2, **options)
        sql(f"UPDATE kept_pages SET fetched_at = '{LONG_AGO}'", folder / "out")
        yield server, folder


@pytest.fixture
def server(first_crawl, tmp_path, monkeypatch):
    """The site of the crawl in `out`, which is a copy in the working folder."""
    server, folder = first_crawl
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "copy"))
    server.routes = site()
    server.requests.clear()
    return server


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_examples_from_any_page_add_fields_with_no_browser(server, monkeypatch):
    before = lines(Path("out/records.jsonl"))
    monkeypatch.delattr(Browser, "tab")
    records = ys.extract_sync("out", examples={"maker": "Cedar Works", "room": "Studio"})
    assert column("maker", records) == MAKERS
    assert column("room", records) == ROOMS  # although the menu has "Studio" on every page
    for name in ("title", "price", "_url", "_template"):
        assert column(name, records) == column(name, before)
    assert set(column("_fetched_at", records)) == {LONG_AGO}
    assert "Cedar Works" in Path("out/records.csv").read_text()
    assert "Cedar Works" in Path("out/report.html").read_text()
    assert records.summary.failures == {"http_404": 1}
    assert server.requests == []


def test_an_example_that_pages_spell_otherwise_and_markdown_afterwards(server):
    fields, examples = ["title", "since:date"], {"since": "2021-03-05"}
    records = ys.extract_sync("out", fields, examples=examples, formats=["markdown"])
    assert [it[:10] for it in column("since", records)] == [f"2021-03-0{n}" for n in range(1, 7)]
    assert len([*Path("out/markdown").iterdir()]) == len(GOODS) + 1
    assert server.requests == []


def test_a_changed_contract_points_here_and_a_refresh_compares_with_the_result(server):
    fields = ("--field", "title", "--field", "maker=.x1")
    said = run("crawl", server.url, "--out", "out", *fields, cwd=".", expect=2).stderr
    assert "(--field title --field price); `yosoi-browser extract out`" in said
    run("extract", "out", *fields, cwd=".", expect=1)  # for the page that is gone
    server.routes["/p/1"] = product(1).replace("Birch Works", "Beech Works")
    ys.crawl_sync(server.url, ["title", "maker=.x1"], out="out", refresh=True)
    [change] = lines(Path("out/changes.jsonl"))
    assert change["fields"] == {"maker": {"old": "Birch Works", "new": "Beech Works"}}
    server.requests.clear()
    assert ys.extract_sync("out", examples={"room": "Hall"})[1]["maker"] == "Beech Works"
    assert lines(Path("out/changes.jsonl")) == [change]
    assert server.requests == []


def test_bad_input_is_named_and_changes_nothing(server):
    before = files_in("out")
    with pytest.raises(ys.InputError, match="nowhere holds no crawl"):
        ys.extract_sync("nowhere", ["title"])
    with locked(Path("out")), pytest.raises(ys.InputError, match="another crawl is running"):
        ys.extract_sync("out", ["title"])
    with pytest.raises(ys.ExampleNotFoundError, match="'Zinc Works' is on no page"):
        ys.extract_sync("out", examples={"room": "Hall", "maker": "Zinc Works"})
    with pytest.raises(ys.InputError, match="--paginate"):
        ys.extract_sync("out", ["title"], root="li", detail=["code"])
    nothing = ys.extract_sync("out", ["title=.no-such-class"])
    assert nothing.summary.losses["not_replaced"]
    assert files_in("out") == before
    assert not Path("nowhere").exists()


def test_a_crawl_that_only_mapped_the_site_gets_its_first_fields(server):
    ys.crawl_sync(server.url, out="map", max_pages=4, concurrency=1)
    server.requests.clear()
    with pytest.raises(ys.InputError, match="nothing to extract"):
        ys.extract_sync("map")
    assert column("title", ys.extract_sync("map", ["title", "price"])) == GOODS[:3]
    assert server.requests == []


def test_kept_pages_hold_no_token(server):
    pages = [zlib.decompress(data).decode() for (data,) in sql("SELECT data FROM kept_pages")]
    assert len(pages) == len(GOODS) + 1
    assert sum("csrf_token" in page for page in pages) == len(GOODS)
    assert not any(TOKEN in page for page in pages)


def test_pages_that_were_not_kept_are_loaded_and_a_failure_loses_no_record(server):
    sql("DELETE FROM kept_pages WHERE page > 4")
    server.routes["/p/4"] = Reply("busy", 500)
    records = ys.extract_sync("out", examples={"maker": "Larch Works"}, retries=0)
    assert "2 page(s) had not been kept, and were loaded from the site" in records.summary.notes
    assert sorted(set(asked(server))) == ["/p/3", "/p/4", "/p/5"]
    assert column("maker", records) == [*MAKERS[:4], MAKERS[5], None]
    assert records[-1]["title"] == GOODS[4] and "not be read again" in records[-1]["_doubts"][0]


def test_pages_are_not_loaded_for_another_visitor_or_from_a_site_that_is_down(server):
    sql("DELETE FROM kept_pages")
    before = files_in("out")
    with pytest.raises(ys.InputError, match="different --locale"):
        ys.extract_sync("out", ["title"], locale="de-DE")
    server.routes = {"*": Reply("down", 500), "/robots.txt": ""}
    with pytest.raises(ys.CrawlError, match=r"cannot be loaded again.*500"):
        ys.extract_sync("out", ["title"], retries=0)
    assert files_in("out") == before


def test_a_paged_list_and_its_details(serve, here):
    server = serve(shop())
    ys.crawl_sync(f"{server.url}/list", ["title=h2"], root=".row", detail=["name=h1"], out="out")
    server.requests.clear()
    examples = {"price": "$7.50", "code": "K-907"}
    records = ys.extract_sync("out", detail=["code"], examples=examples)
    assert pairs(records) == JOINED
    assert column("price", records) == [n + 0.5 for n in range(1, 13)]
    assert "name" not in records[0]
    assert records.ok and [(it.rows, it.ending) for it in records.summary.lists] == [
        (12, "last_page")
    ]
    assert column("title", ys.extract_sync("out", ["title=h2"], root=".row")) == TITLES
    assert pairs(ys.extract_sync("out", detail=["code=.code"])) == JOINED
    assert server.requests == []


@pytest.mark.parametrize("pager", ["next button", "endless scroll"])
def test_every_screen_of_a_list_is_kept(serve, here, pager):
    server = serve(shop(lambda _: SCRIPTED[pager]))
    ys.crawl_sync(f"{server.url}/list", ["price=p"], root=".row", paginate=True, out="out")
    server.requests.clear()
    assert column("title", ys.extract_sync("out", examples={"title": "Kettle 2"})) == TITLES
    assert server.requests == []


def test_a_list_whose_first_link_was_no_pager(serve, here):
    def page(request):
        number = int(request.query.get("s", 1))
        onward = f'<a href="/list?s={number + 1}">◆</a>' * (number < 3)
        return listing(rows(number), '<a href="/list?view=2">▦</a>' * (number == 1) + onward)

    server = serve({"/list": page})
    ys.crawl_sync(f"{server.url}/list", ["price=p"], root=".row", paginate=True, out="out")
    server.requests.clear()
    assert column("title", ys.extract_sync("out", ["title=h2"], root=".row")) == TITLES
    assert server.requests == []


def test_a_crawl_that_was_cut_short_goes_no_further_and_can_be_resumed(serve, here):
    server, options = serve(shop()), {"root": ".row", "paginate": True, "out": "out"}
    ys.crawl_sync(f"{server.url}/list", ["price=p"], max_pages=2, **options)
    server.requests.clear()
    records = ys.extract_sync("out", ["title=h2"], root=".row")
    assert column("title", records) == TITLES[:8]
    assert records.ok and server.requests == []
    assert column("title", ys.crawl_sync(f"{server.url}/list", ["title=h2"], **options)) == TITLES


def test_a_shared_folder_is_read_without_the_tokens_of_its_links(serve, here, monkeypatch):
    shown = "".join(row(n, f"/item/{n}?access_token={TOKEN}{n}") for n in (1, 2))
    server = serve(shop(lambda _: listing(shown)))
    url = f"{server.url}/list?access_token={TOKEN}"
    ys.crawl_sync(url, ["title=h2"], root=".row", detail=["name=h1"], out="out")
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("elsewhere").resolve()))
    server.requests.clear()
    for _ in range(2):
        assert pairs(ys.extract_sync("out", detail=["code=.code"])) == JOINED[:2]
    assert server.requests == []


def test_the_pages_of_an_account_are_kept_apart_and_keeping_can_be_turned_off(serve, here):
    server = serve({"/": item(1)})
    ys.crawl_sync(server.url, ["name=h1"], out="out", max_depth=0, headers={"Cookie": f"s={TOKEN}"})
    [(data,)] = sql("SELECT data FROM kept_pages")
    assert len(data) < 20
    server.requests.clear()
    assert ys.extract_sync("out", ["code=.code"])[0]["code"] == "K-107"
    assert server.requests == []
    ys.crawl_sync(server.url, ["name=h1"], out="large", max_depth=0, keep_pages=False)
    assert sql("SELECT data FROM kept_pages", "large") == []


@pytest.mark.parametrize("release", ["release_3a0c9bc", "release_cf43734"])
def test_a_released_crawl_has_its_pages_loaded_once(release, tmp_path, monkeypatch):
    samples = Path(__file__).parent.parent / "samples"
    monkeypatch.chdir(shutil.copytree(samples / release, tmp_path / "copy"))
    before, truth = lines(Path("crawl/records.jsonl")), json.loads(Path("truth.json").read_bytes())
    with pytest.raises(ys.InputError, match="give each --field"):
        ys.extract_sync("crawl")
    # The shop is gone, so its recording stands in.
    first = ys.extract_sync("crawl", ["title", "url=a.self"], replay="session")
    assert any("were loaded from the site" in note for note in first.summary.notes)
    records = ys.extract_sync("crawl", ["title", "price", "url=a.self"])
    assert column("title", records)[: len(before)] == column("title", before)
    assert all([it["title"], it["price"]] in truth["products"] for it in records)
