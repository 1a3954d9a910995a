"""`json:` selectors, and pages that are JSON."""

import json

import pytest

import yosoi_browser as ys
from tests.crawler.sites import drain
from tests.servers import Reply
from yosoi_browser.api.inputs.contracts import contract_and_examples
from yosoi_browser.net.responses import JsonResponse
from yosoi_browser.page.json_pages import json_of_page, markup_of_json

pytestmark = pytest.mark.anyio

URL = "https://shop.test/item/7"
RAW = "<b>Tom &amp; Jerry</b>  in\ntwo lines"
ITEMS = [
    {"id": n, "name": f"Lamp {n}", "price": {"amount": n + 0.125}, "seller": {"name": f"S{n}"}}
    | {"tags": [{"name": "new"}, {"name": f"t{n}"}], "reviews": [{"author": f"A{n}", "stars": n}]}
    for n in (1, 2, 3)
]


def json_page(data):
    return ys.PageCapture(URL, markup_of_json(json.dumps(data).encode()))


@pytest.fixture
def extract(tmp_path):
    async def run(page, *fields, root=None, examples=()):
        contract, given = contract_and_examples([*fields], [*examples], root, None)
        async with ys.Pipeline(ys.Config(state_dir=tmp_path), contract) as pipeline:
            return await pipeline.extract(page, given)

    return run


def values(extraction):
    return [[v for k, v in it.items() if not k.startswith("_")] for it in extraction.records]


async def test_rows_and_fields_are_found_by_name(extract):
    page = json_page({"facets": [{"name": "Colour"}] * 9, "data": {"results": ITEMS}})
    fields = "title", "price", "seller_name", "tags:list", "reviews[].author", "brand?"
    found = await extract(page, *fields, root="auto")
    assert values(found) == [
        [f"Lamp {n}", n + 0.125, f"S{n}", ["new", f"t{n}"], [{"author": f"A{n}"}], None]
        for n in (1, 2, 3)
    ]
    assert (found.fields["root"].selector, found.fields["root"].level) == ("$.data.results[*]", 4)


async def test_a_string_stays_as_it_is(extract):
    page = json_page({"product": {"note": RAW, "odd key": "x", "maker": {"name": "Alder"}}})
    found = await extract(page, "note", "pinned=json:$.product.note", "odd_key", "maker")
    assert values(found) == [[RAW, RAW, "x", "Alder"]]


@pytest.mark.parametrize(
    "data",
    [
        {"id": 1, "shipping": {"price": 4}},
        {"id": 1, "price_cents": 400},
        {"cost": 4, "amount": 5},
        [{"price": 4}, {"price": 5}],
    ],
    ids=["another thing's", "in other units", "two as likely", "of rows"],
)
async def test_a_value_that_is_not_clearly_the_fields(extract, data):
    found = await extract(json_page(data), "price")
    assert not found.records
    assert "pin" in found.reason


async def test_an_example_picks_the_key(extract):
    page = json_page([{"a": "Lamp", "b": 2}, {"a": "Rug", "b": 3}])
    assert values(await extract(page, "what", root="auto", examples=["what=Rug"])) == [
        ["Lamp"],
        ["Rug"],
    ]


async def test_a_call_is_read_only_if_it_is_pinned(extract):
    answers = {"item/8": {"cost": 8}, "item/7/tax": {"cost": 1}, "item/7?full=1": {"cost": 7}}
    answers |= {"rows?page=1": {"rows": ITEMS[:2]}, "rows?page=2": {"rows": ITEMS[2:]}}
    stored = [
        JsonResponse(f"https://shop.test/api/{path}", json.dumps(data)).to_json()
        for path, data in answers.items()
    ]
    page = ys.PageCapture.from_json({"url": URL, "html": "<h1>Lamp</h1>", "responses": stored})
    assert values(await extract(page, "cost:int=json:/api/item/* $.cost")) == [[7]]
    assert not (await extract(page, "cost:int")).records
    rows = await extract(page, "name", "n:int=json:$.id", root="json:/api/rows $.rows")
    assert values(rows) == [[f"Lamp {n}", n] for n in (1, 2, 3)]


@pytest.mark.parametrize(
    ("script", "selector"),
    [
        ('id=__NEXT_DATA__ type=application/json>{"item": {"sku": "K1"}}', "#__NEXT_DATA__ "),
        ('type=application/json>{"item": {"sku": "K1"}}', ""),
        ('>window.__STATE__ = {"item": {"sku": "K1"}};', ""),
        (
            'id=__NUXT_DATA__ type=application/json>[["Reactive",1],{"item":2},'
            '{"sku":3,"self":2},"K1"]',
            "",
        ),
    ],
    ids=["Next", "a script", "an assignment", "Nuxt"],
)
async def test_embedded_state(extract, script, selector):
    page = ys.PageCapture(URL, f"<h1>Lamp</h1><script {script}</script>")
    assert values(await extract(page, f"sku=json:{selector}$.item.sku")) == [["K1"]]


async def test_a_path_that_is_none(extract):
    with pytest.raises(ys.YosoiError, match="starts with"):
        await extract(json_page({}), "name=json:name")


class Row(ys.Contract):
    root = ys.discover()
    name: str


@pytest.mark.parametrize("paginate", [False, True])
async def test_a_crawl_of_an_api(serve, tmp_path, paginate):
    def answer(request):
        n = int(request.query.get("page", 0))
        rows = [{"name": f"<i>{n}.{k}</i>"} for k in range(3)]
        return {"results": rows, "next": f"/rows?page={n + 1}" if n < 2 else None}

    url = serve({"/rows": answer}).url + "/rows"
    pages, summary = await drain(ys.crawl(url, Row, paginate=paginate, state_dir=tmp_path))
    names = sorted(it["name"] for page in pages for it in page.records)
    assert names == [f"<i>{n}.{k}</i>" for n in range(3) for k in range(3)]
    assert not summary.failures


async def test_a_crawl_of_html_reads_pinned_calls_and_skips_links_to_json(serve, tmp_path):
    class Stocked(ys.Contract):
        stock: int = ys.Field(selector=ys.json("/stock.json $.left"))

    html = "<h1>Lamp</h1><a href=/stock.json>JSON</a><script>fetch('/stock.json')</script>"
    server = serve({"/": html, "/stock.json": {"left": 4}})
    pages, summary = await drain(ys.crawl(server.url, Stocked, state_dir=tmp_path))
    assert [it["stock"] for page in pages for it in page.records] == [4]
    assert summary.skips == {"not_html": 1}


async def test_a_json_page_loses_its_secrets_and_a_broken_one_is_no_page(serve):
    token = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI0MiJ9.c2lnbmF0dXJlLW9mLXRoZS10ZXN0"
    broken = Reply('{"name": ', headers={"Content-Type": "application/json"})
    server = serve({"/me": {"name": "Ann", "access_token": token}, "/broken": broken})
    async with ys.Browser() as browser:
        page = await browser.capture(f"{server.url}/me")
        assert (await browser.capture(f"{server.url}/broken")).outcome == "not_html"
    assert page.ok
    assert "Ann" in page.html
    assert token not in json.dumps(page.to_json())


@pytest.mark.parametrize("media_type", ["text/plain", "text/html", "application/javascript"])
async def test_json_is_read_whatever_its_media_type(serve, media_type):
    headers = {"Content-Type": media_type}
    routes = {"/data": Reply('{"name": "a<b>c"}', headers=headers)}
    routes["/text"] = Reply("[draft] notes", headers=headers)
    script = "for (const it of ['/data', '/text']) fetch(it).then(it => it.text())"
    routes["/"] = f"<h1>Lamp</h1><script>{script}</script>"
    url = serve(routes).url
    async with ys.Browser() as browser:
        pages = [await browser.capture(url + path) for path in routes]
    assert [json_of_page(page.document) for page in pages] == [{"name": "a<b>c"}, None, None]
    assert [response.data for response in pages[2].responses] == [{"name": "a<b>c"}]


async def test_an_answer_past_the_limit_is_a_loss_if_calls_are_read(serve, tmp_path):
    class Hit(ys.Contract):
        root = ys.json("/hits $.hits[*]")
        name: str = ys.Field(selector=ys.json("$.name"))

    def hits(request):
        return {"hits": [{"name": "Lamp"}], "padding": "x" * int(request.query["size"])}

    script = "for (const n of [1, 2100000]) fetch('/hits?size=' + n).then(it => it.json())"
    server = serve({"/": f"<h1>Hits</h1><script>{script}</script>", "/hits": hits})
    _, summary = await drain(ys.crawl(server.url, Hit, state_dir=tmp_path))
    assert (summary.records, summary.doubts["truncated"]) == (1, 1)


async def test_inspect_offers_the_keys(extract):
    page = json_page({"total": 3, "results": ITEMS})
    options = (await ys.inspect(page)).scrape_options
    found = await extract(page, *options["fields"], root=options["root"])
    assert values(found)[0] == ["1", "Lamp 1", "1.125", "S1"]
