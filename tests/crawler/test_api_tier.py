"""Pages that `--fast` makes from their calls alone."""

import pytest

import yosoi_browser as ys
from tests.crawler.sites import asked, lines, page, run_command
from tests.servers import Reply
from yosoi_browser.crawler.politeness.pacing import Host

pytestmark = pytest.mark.anyio

NUMBERS = range(100, 160)
ODD = (117, 134, 151)
SHELL = """<!doctype html><title>Shop</title><nav><a href=/>Shop</a></nav><main id=view></main>
<script type=module>
const n = location.pathname.split("/")[2];
const headers = {authorization: `Bearer ${await (await fetch("/token")).text()}`};
const get = async url => (await fetch(url, {headers})).json();
const item = await get(`/api/items/${n}`), kind = await get(`/api/kinds/${item.kind_id}`);
await fetch(`/api/items/${n}/seen`, {method: "POST", headers});
view.innerHTML = `<article><h1>${item.name}</h1><p class=kind>${kind.name}</p>
    <p class=price>$${item.status == "gift" ? 0 : (item.cents / 100).toFixed(2)}</p>
    ${item.related.map(it => `<a href=/item/${it}>See also</a>`).join("")}</article>`;
</script>"""


class Titled(ys.Contract):
    title: str = ys.Field(selector="h1")


class Priced(Titled):
    kind: str = ys.Field(selector=".kind")
    price: float = ys.Price(selector=".price")


class Shop:
    """Its token runs out after `lasts` items."""

    def __init__(self, lasts=10**6, related=lambda n: []):
        self.lasts, self.related, self.items = lasts, related, 0

    @property
    def token(self):
        return f"tok{self.items // self.lasts}Xq7Lm2Vr9Kd4Zp8Wn3"

    def __call__(self, request):
        fixed = {"/robots.txt": "", "/token": self.token}
        fixed["/"] = page("", *(f"/item/{n}" for n in NUMBERS))
        if not request.path.startswith("/api/"):
            return fixed.get(request.path, SHELL)
        what, n = request.path.split("/")[2], int(request.path.split("/")[3])
        if what == "kinds" or request.method == "POST":
            return {"name": f"Kind {'ABC'[n % 3]}"}
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            return Reply({}, 401)
        self.items += 1
        item = {"name": f"Lamp {n}", "cents": n * 101, "kind_id": 3 + n % 3}
        return item | {"status": "gift" if n in ODD else "sold", "related": self.related(n)}


def right(numbers=NUMBERS):
    return [
        (f"Lamp {n}", f"Kind {'ABC'[n % 3]}", 0 if n in ODD else n * 101 / 100) for n in numbers
    ]


def values(records):
    return sorted((it["title"], it["kind"], it["price"]) for it in records)


async def test_odd_answers_and_a_token_that_runs_out(serve, crawl, tmp_path):
    server, out = serve(Shop(lasts=25)), tmp_path / "out"
    urls = [f"{server.url}/item/{n}" for n in NUMBERS]
    _, summary = await crawl(urls, Priced, fast=True, max_depth=0, out=out, concurrency=1)
    assert values(lines(out / "records.jsonl")) == right()
    assert summary.tiers["api"] >= 40
    assert sum(it.method == "POST" for it in server.requests) == len(asked(server, "/token"))
    *_, last = (line for line in lines(out / "pages.jsonl") if line["tier"] == "api")
    assert (last["status"], last["layers"], len(last["endpoints"])) == (None, [], 2)
    assert summary.templates == 1
    assert "Xq7Lm2" not in repr(summary) + (out / "pages.jsonl").read_text()


async def test_pages_that_add_a_tab_to_their_address(serve, crawl, tmp_path):
    shell = SHELL.replace("</script>", "history.replaceState(null, '', `${n}/info?all=1`)</script>")
    shop, out = Shop(), tmp_path / "out"
    server = serve(lambda request: shell if request.path.startswith("/item") else shop(request))
    urls = [f"{server.url}/item/{n}" for n in range(100, 120)]
    _, summary = await crawl(urls, Priced, fast=True, max_depth=0, out=out, concurrency=2)
    assert values(lines(out / "records.jsonl")) == right(range(100, 120))
    assert summary.tiers["api"] >= 8
    assert {it["final_url"] for it in lines(out / "pages.jsonl")} == {
        f"{it}/info?all=1" for it in urls
    }


async def test_a_page_that_only_one_answer_leads_to_is_found(serve, crawl):
    server = serve(Shop(related=lambda n: [900 if n == 140 else 100 + n * 7 % 60]))
    pages, summary = await crawl(server.url, Priced, fast=True)
    assert values(it for crawled in pages for it in crawled.records) == right([*NUMBERS, 900])
    assert summary.tiers["api"] >= 30


async def test_calls_obey_robots_exclusions_and_a_pause(serve, crawl, monkeypatch):
    shop, pauses, refusals = Shop(), [], [Reply({}, 429, {"Retry-After": "1"})]
    monkeypatch.setattr(Host, "pause", lambda _, seconds: pauses.append(seconds))
    routes = {"*": shop, "/robots.txt": "User-agent: *\nDisallow: /api/items/110"}
    server = serve(routes | {"/api/items/112": lambda it: refusals.pop() if refusals else shop(it)})
    urls = [f"{server.url}/item/{n}" for n in range(100, 116)]
    options = {"exclude": ["/api/items/111"], "max_depth": 0, "concurrency": 1}
    pages, summary = await crawl(urls, Priced, fast=True, **options)
    assert values(it for crawled in pages for it in crawled.records) == right(range(100, 116))
    assert summary.tiers["api"]
    assert [it.tier for it in pages if it.url in urls[10:13]] == ["browser"] * 3
    assert len(asked(server, "/api/items/110")) == 2  # the page's own call, and its report
    assert 1 in pauses


def test_on_workers_and_explained(serve, tmp_path):
    server = serve(Shop())
    fields = ("--field", "title=h1", "--field", "kind=.kind", "--field", "price=.price")
    _, said = run_command(
        tmp_path, server.url, *fields, "--fast", "--explain", "--workers", "2", "--out", "out"
    )
    assert values(lines(tmp_path / "out/records.jsonl")) == right()
    assert f"GET {server.url}/api/kinds/{{answer 1 $.kind_id}}" in said
    assert "price = answer 1 $.cents (cents)" in said
    assert "api" in {it["tier"] for it in lines(tmp_path / "out/pages.jsonl")}


async def test_the_summary_says_why_there_is_no_shortcut(serve, crawl):
    server = serve({"*": "<h1></h1><script>document.querySelector('h1').append(location)</script>"})
    urls = [f"{server.url}/item/{n}" for n in range(10)]
    _, summary = await crawl(urls, Titled, fast=True)
    why = summary.without_shortcut[f"{server.url}/item/{{id}}"]
    assert "http: " in why
    assert "api: its pages make no call that reads JSON" in why
