"""JSON whose rows are not objects in an array."""

import pytest

import yosoi_browser as ys

CELLS = [["Blue kettle", 24.5], ["Steel toaster", 39.0], ["Linen apron", 14.75]]
RECORDS = [{"title": title, "price": price} for title, price in CELLS]
ANSWERS = {
    "keyed": {"items": {f"k{number}": record for number, record in enumerate(RECORDS)}},
    "keyed at the top": {str(number): record for number, record in enumerate(RECORDS)},
    "named columns": {"columns": ["title", "price"], "data": CELLS},
    "described columns": {
        "meta": {"fields": [{"name": "title"}, {"name": "price"}]},
        "rows": CELLS,
    },
    "a first row of names": [["Title", "Price"], *CELLS],
    "no names": {"data": CELLS},
}


@pytest.mark.anyio
async def test_keyed_objects_and_arrays_are_rows(serve, tmp_path):
    site = serve({f"/{number}": answer for number, answer in enumerate(ANSWERS.values())})
    for number, kind in enumerate(ANSWERS):
        fields, root = ["title", "price"], "auto"
        if kind == "no names":
            fields, root = ["title=json:$[0]", "price=json:$[1]"], "json:$.data[*]"
        url, state = f"{site.url}/{number}", tmp_path / str(number)
        records = await ys.scrape(url, fields, root=root, state_dir=state)
        assert [[record["title"], record["price"]] for record in records] == CELLS, kind
