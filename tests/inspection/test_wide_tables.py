import yosoi_browser as ys


def test_the_columns_of_a_wide_table_are_pinned_without_a_search_for_each(tmp_path):
    names = [f"col_{first}{second}" for first in "ab" for second in "abcdefghijkl"]
    head = "".join(f"<th>{name.replace('_', ' ')}" for name in names)
    rows = "".join("<tr>" + "".join(f"<td>{name} {n}" for name in names) for n in range(6))
    page = ys.PageCapture("http://shop.test/", f"<main><table><thead><tr>{head}<tbody>{rows}")
    options = ys.inspect_sync(page).scrape_options
    assert all("=" in field for field in options["fields"])
    records = ys.scrape_sync(page, **options, state_dir=tmp_path)
    assert [records[5][name] for name in names] == [f"{name} 5" for name in names]
