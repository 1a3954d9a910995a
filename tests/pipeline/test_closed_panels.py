"""A field behind a tab is found, and the tab is remembered with its selector."""

import json

import pytest

import yosoi_browser as ys

pytestmark = pytest.mark.anyio

STOVE = """<main><h1>Stove {n}</h1><div role=tablist>
<button role=tab aria-selected=true>Overview</button><button role=tab>Delivery</button>
<button role=tab>Specifications ({n})</button></div>
<div role=tabpanel id=panel><dl><dt>Colour</dt><dd>{colour}</dd></dl></div></main>
<a href=/stove/2>Similar</a> <a href=/stove/3>Also bought</a>
<script>for (const tab of document.querySelectorAll("[role=tab]")) tab.onclick = async () =>
  panel.innerHTML = await (await fetch(`/${{tab.textContent.split(" ")[0]}}?n={n}`)).text()
</script>"""
COLOURS = {1: "Green", 2: "Orange", 3: "Black"}
ROUTES = {f"/stove/{n}": STOVE.format(n=n, colour=colour) for n, colour in COLOURS.items()} | {
    "/Delivery": "<p>We deliver on weekdays.</p>",
    "/Specifications": lambda asked: f"<dl><dt>Weight</dt><dd>4{asked.query['n']}0 g</dd></dl>",
}
FIELDS = ["title", "colour", "weight"]


async def test_a_tab_is_found_remembered_and_recorded(serve, tmp_path):
    site, state = serve(ROUTES), tmp_path / "state"
    records = await ys.crawl(f"{site.url}/stove/1", FIELDS, state_dir=state, concurrency=2)
    assert sorted([record[name] for name in FIELDS] for record in records) == [
        [f"Stove {n}", colour, f"4{n}0 g"] for n, colour in COLOURS.items()
    ]
    (cache,) = (state / "selectors").glob("*.json")
    assert '"behind": "Specifications"' in json.dumps(json.loads(cache.read_text()))

    site.requests.clear()
    url, session = f"{site.url}/stove/3", tmp_path / "session"
    recorded = await ys.record(url, FIELDS, state_dir=state, session=session)
    assert recorded.ok and recorded.records[url][0]["weight"] == "430 g"
    assert [request.path for request in site.requests] == ["/stove/3", "/Specifications"]
