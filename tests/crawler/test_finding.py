"""Which pages a crawl reaches, in a real browser."""

import gzip
import json

import pytest

import yosoi_browser as ys
from tests.crawler.sites import asked, catalogue, item, lines, page, titles, titles_of
from tests.servers import Reply
from yosoi_browser.crawler import run as api
from yosoi_browser.demo import catalog
from yosoi_browser.demo.shop import Shop

pytestmark = pytest.mark.anyio


def redirect(to):
    return Reply(status=302, headers={"Location": to})


async def test_the_main_job(crawl, tmp_path):
    class Product(ys.Contract):
        title: str = ys.Title()
        price: float = ys.Price()

    out, examples = tmp_path / "out", {"title": "Blue kettle", "price": 34.5}
    with Shop() as shop:
        start = shop.url.rstrip("/") + "/product/1"
        pages, summary = await crawl(start, Product, examples=examples, out=out, concurrency=4)
        _, again = await crawl(start, Product, examples=examples, max_pages=1)
    records = lines(out / "records.jsonl")
    assert sorted((r["title"], r["price"]) for r in records) == sorted(
        (product.title, product.price) for product in catalog.PRODUCTS
    )
    assert len(pages) == len(catalog.PATHS)
    assert summary.discoveries > again.discoveries == 0
    first = lines(out / "pages.jsonl")[0]
    assert (first["url"], first["tier"], len(first["layers"])) == (start, "browser", 6)
    assert first["fields"]["price"]["verdict"] == "FRESH"
    assert {record["_template"] for record in records} == {first["template"]}
    assert first["template"] in json.dumps(json.loads((out / "templates.json").read_text()))
    assert "data:image/jpeg" in (out / "report.html").read_text()


async def test_links_and_redirects(serve, crawl):
    other = serve({"*": item("elsewhere")})
    hidden = """<div id=host></div><iframe src=/frames/one></iframe><a href=/bye>Log out</a>
        <script>host.attachShadow({mode: "closed"}).innerHTML = '<a href=/item/1>in</a>'</script>"""
    links = ("/item/0#part", "/item/0?utm_source=x", "/old", "/away", "/item/0/delete", "/trick")
    server = serve(
        catalogue(3)
        | {
            "/": page(hidden, *links, other.url, "mailto:a@b.test", "/file.pdf", "/gone"),
            "/frames/one": page("", "../item/2"),
            "/old": redirect("/item/0"),
            "/away": redirect(f"{other.url}/landing"),
            "/trick": redirect("/logout"),
            "/file.pdf": Reply(b"%PDF-1.4", headers={"Content-Type": "application/pdf"}),
        }
    )
    pages, summary = await crawl(server.url)
    assert titles_of(pages) == titles(3)
    assert not {"/bye", "/logout", "/item/0/delete"} & set(asked(server))
    assert asked(other) == ["/landing"]
    assert summary.failures == {"http_404": 1}
    assert (summary.skips["off_site"], summary.skips["unsafe_link"]) == (2, 3)
    assert summary.skips["not_html"] == 1


async def test_hash_routes_are_pages_and_a_given_fragment_stays(serve, crawl):
    script = """<h1 class=item id=shown></h1><script>
        (onhashchange = () => shown.textContent = location.hash)()</script>"""
    server = serve({"/": page(script, "#/a", "#!/b")})
    pages, _ = await crawl(f"{server.url}/#given")
    found = {record["_url"]: record["title"] for crawled in pages for record in crawled.records}
    assert found == {f"{server.url}/{route}": route for route in ("#given", "#/a", "#!/b")}


async def test_a_start_url_may_move_to_another_host(serve, crawl):
    new = serve(catalogue(2))
    pages, _ = await crawl(serve({"/": redirect(new.url)}).url)
    assert titles_of(pages) == titles(2)


@pytest.mark.parametrize(("last", "most", "screens"), [(3, 50, 4), (999, 2, 3)])
async def test_next_buttons(serve, crawl, last, most, screens):
    class Row(ys.Contract):
        root = ys.css("p.row")
        title: str = ys.Field(selector="a")

    listing = f"""<div id=rows></div><button id=on>Next ›</button><script>
        let n = 0;
        (on.onclick = () => {{
            rows.innerHTML = `<p class=row><a href="/item/${{n}}">Item ${{n}}</a></p>`;
            on.disabled = n++ == {last};
        }})()</script>"""
    server = serve(catalogue(4) | {"/": page(listing)})
    pages, summary = await crawl(server.url, Row, max_next=most)
    assert titles_of(pages) == titles(screens)
    assert len(pages) == 1 + screens
    assert summary.doubts["max_next"] == (last > most)


async def test_sitemaps(serve, crawl):
    server = serve(catalogue(3) | {"/": page()})
    entries = "".join(f"<url><loc>{server.url}/item/{n}</loc></url>" for n in range(3))
    server.routes |= {
        "/robots.txt": f"User-agent: *\nDisallow: /item/2\nSitemap: {server.url}/index.xml",
        "/index.xml": "<sitemapindex>"
        + "".join(f"<sitemap><loc>{server.url}/{n}</loc></sitemap>" for n in ("a.gz", "index.xml"))
        + "</sitemapindex>",
        "/a.gz": gzip.compress(f"<urlset>{entries}</urlset>".encode()),
    }
    pages, summary = await crawl(server.url, sitemap=True)
    assert (titles_of(pages), summary.skips) == (titles(2), {"robots": 1})


async def test_a_public_site_cannot_lead_to_a_private_address(serve, crawl, monkeypatch):
    async def never(url):
        return False

    monkeypatch.setattr(api, "is_private", never)  # the start URL passes for a public one
    inside = serve({"*": item("inside")})
    leaves = page(f"<script>location = '{inside.url}/'</script>")
    home = page(f"<iframe src={inside.url}></iframe>", "/a", "/b")
    server = serve({"/": home, "/a": redirect(inside.url), "/b": leaves})
    _, summary = await crawl(server.url)
    assert (inside.requests, summary.records) == ([], 0)
    assert summary.skips["private_address"] >= 1


async def test_secrets_stay_out_of_the_folder(serve, crawl, tmp_path):
    link = "/item/0?access_token=hunter2hunter2"
    home = page("", link, f"http://elsewhere.test{link}", "/logout?x=hunter2cookie99")
    server = serve(catalogue(1) | {"/": Reply(home, headers={"Set-Cookie": "sid=hunter2cookie99"})})
    await crawl(server.url, out=tmp_path / "out", keep_captures=True)
    assert link in asked(server)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"hunter2" in path.read_bytes()] == []
    assert len(list((tmp_path / "out" / "captures").iterdir())) == 2


async def test_a_recorded_crawl_replays(serve, crawl, tmp_path):
    server = serve(catalogue(4))
    recorded, _ = await crawl(server.url, record=tmp_path / "session", max_pages=3)
    server.requests.clear()
    replayed, summary = await crawl(server.url, replay=tmp_path / "session")
    assert titles_of(replayed) == titles_of(recorded) == titles(2)
    assert (server.requests, summary.skips) == ([], {"not_recorded": 2})
