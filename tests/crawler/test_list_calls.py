"""A list that is paged by a button gives the same rows with `--fast`, mostly by its calls."""

import pytest

import yosoi_browser as ys
from tests.servers import Reply

pytestmark = pytest.mark.anyio

ROWS, SIZE, UNTAXED = 98, 4, 50
APPLICATION = """<!doctype html><title>Lamps</title><h1>Lamps</h1><ul id=rows></ul>
<button id=next>Next</button><script>
let number = 0, answer = {next: "", rows: [{id: 0}]};
async function turn() {
    number++;
    answer = await (await fetch(`/api/lamps?QUERY`)).json();
    rows.innerHTML = answer.rows.map(row => `<li class=lamp><h2>${row.name}</h2>
        <b class=price>$${row.tags.includes("untaxed") || ODD ? row.net : row.price}</b>`).join("");
    next.disabled = LAST;
}
next.onclick = turn;
turn();
</script>"""
PAGERS = {
    "number": ("page=${number}", "number * 4 >= 98"),
    "cursor": ("cursor=${answer.next}", "!answer.next"),
    "last row": ("after=${answer.rows.at(-1).id}", "answer.rows.length < 4"),
}
IDS = [3 * n + n % 2 + 1 for n in range(ROWS)]


def shop(pager, odd="false", failing=None):
    def answer(request):
        query = request.query
        if "page" in query:
            start = (int(query["page"]) - 1) * SIZE
        elif "after" in query:
            start = sum(number <= int(query["after"]) for number in IDS)
        else:
            start = int(query.get("cursor", "").lstrip("c") or "0", 16)
        if failing and start == failing.get("at") and failing.pop("at"):
            return Reply("Oops", 500)
        rows = [
            {"id": IDS[n], "name": f"Lamp {n + 100}", "price": 200 + n, "net": 100 + n}
            | {"tags": ["untaxed" if n == UNTAXED else "new"]}
            for n in range(start, min(start + SIZE, ROWS))
        ]
        return {"rows": rows, "next": f"c0{start + SIZE:x}" if start + SIZE < ROWS else None}

    query, last = PAGERS[pager]
    page = APPLICATION.replace("QUERY", query).replace("LAST", last).replace("ODD", odd)
    return {"/": page, "/api/lamps": answer}


async def rows_of(url, tmp_path, **options):
    how = {"root": "auto", "fields": ["title", "price"], "state_dir": tmp_path}
    result = await ys.crawl(url, paginate=True, fast=True, **how, **options)
    return [(record["title"], record["price"]) for record in result], result.summary


def right(is_odd=lambda n: False):
    return [
        (f"Lamp {n + 100}", n + (100 if n == UNTAXED or is_odd(n) else 200)) for n in range(ROWS)
    ]


@pytest.mark.parametrize("pager", PAGERS)
async def test_its_rows_come_by_its_calls(serve, tmp_path, pager):
    rows, summary = await rows_of(serve(shop(pager)).url, tmp_path)
    assert (rows, summary.without_shortcut, summary.losses) == (right(), {}, {})
    assert summary.tiers == {"api": 1}


async def test_after_a_mismatch_every_screen_is_rendered(serve, tmp_path):
    rows, summary = await rows_of(serve(shop("cursor", "row.price > 270")).url, tmp_path)
    assert (rows, summary.tiers) == (right(lambda n: n > 70), {"browser": 1})
    assert [*summary.without_shortcut.values()] == ["api: a rendered screen gives other records"]


async def test_a_call_that_fails_is_not_the_lists_end(serve, tmp_path):
    server = serve(shop("number", failing={"at": 28}))
    rows, summary = await rows_of(server.url, tmp_path, max_next=8)
    assert rows == right()[: 9 * SIZE]
    assert "status 500" in str(summary.without_shortcut)


async def test_a_limit_cuts_it_where_it_would_cut_the_clicks(serve, tmp_path):
    rows, summary = await rows_of(serve(shop("number")).url, tmp_path, max_next=10)
    assert (rows, summary.lists[0].ending) == (right()[: 11 * SIZE], "max_next")
