"""`inspect` offers what is on a page, and the command that it prints gives just that."""

import json
import shlex

import yosoi_browser as ys
from tests.commands import run
from tests.markdown.pages import SENTENCES, framed
from tests.servers import Reply
from yosoi_browser.demo.catalog import PRODUCTS
from yosoi_browser.demo.shop import Shop

OTHERS = "".join(
    f'<li><article class="pod"><h3><a href="/p/{n}">Pot {n}</a></h3>'
    f'<p class="star-rating Four"></p><p class="price">${n}.50</p></article></li>'
    for n in range(10, 14)
)
PRODUCT = framed(
    "Blue kettle",
    f"""<h1>Blue kettle</h1><p class="price">$34.50</p><table><tr><th>Maker's code<td>007
    <tr><th>Deposit<td>$2.00<tr><th>Copy<td>Second</table><dl><dt>Cups<dd>6</dl>
    <p><b>Finish:</b> Enamel</p><h2>You may also like</h2><ul>{OTHERS}</ul>""",
)
TABLE = framed(
    "Orders",
    "<h1>Orders</h1><table><thead><tr><th>Customer<th>Date<th>Total ($)<tbody>"
    + "".join(f"<tr><td>Buyer {n}<td>week {n}<td>{f'${n}.25' * (n != 2)}" for n in range(1, 7))
    + "</table>",
)
THREAD = framed(
    "My lid rattles",
    "<h1>My lid rattles</h1>"
    + "".join(
        f'<div class="comment"><div class="head"><a class="author" href="/u/{n}">user{n}</a> wrote'
        f'<time datetime="2024-03-0{n}">March {n}</time></div>'
        f'<div class="text"><p>{text}</p><p>Bye {n}.</p></div></div>'
        for n, text in enumerate(SENTENCES, 1)
    ),
)


def look(html, tmp_path):
    page = ys.PageCapture(url="https://site.test/a", html=html)
    found = ys.inspect_sync(page)
    return found, ys.scrape_sync(page, **found.scrape_options, state_dir=tmp_path)


def test_labelled_values_and_nothing_of_other_products(tmp_path):
    found, [record] = look(PRODUCT, tmp_path)
    expected = {"title": "Blue kettle", "price": 34.5, "maker_s_code": "007", "deposit": 2.0}
    expected |= {"the_copy": "Second", "cups": 6, "finish": "Enamel"}
    assert {it.name: it.value for it in found.fields} == expected
    assert {name: record[name] for name in expected} == expected


def test_a_table_gives_its_headed_columns(tmp_path):
    found, records = look(TABLE, tmp_path)
    assert [it.name for it in found.lists[0].fields] == ["customer", "date", "total"]
    assert [(it["date"], it["total"]) for it in records[:2]] == [("week 1", 1.25), ("week 2", None)]
    assert found.lists[0].count == len(records) == 6


def test_a_thread_gives_one_record_with_whole_comments(tmp_path):
    _, [record] = look(THREAD, tmp_path)
    last = record["comments"][-1]
    assert (record["title"], len(record["comments"])) == ("My lid rattles", 3)
    assert " ".join(record["body"].split()) == f"{SENTENCES[0]} Bye 1."
    assert (last["author"], last["date"]) == ("user4", "2024-03-04")
    assert " ".join(last["text"].split()) == f"{SENTENCES[3]} Bye 4."


def test_an_empty_page_offers_nothing():
    found = ys.inspect_sync(ys.PageCapture(url="https://site.test/", html="<p>"))
    assert (found.fields, found.lists, found.command) == ([], [], None)


def test_the_printed_command_runs(tmp_path):
    with Shop() as shop:
        url = shop.url + "/category/kitchen?from=$(x)&by='y'"
        screen = run("inspect", url, "--header", "X-Key: hunter2hunter2", cwd=tmp_path)
        words = shlex.split(screen.stdout.splitlines()[-1])
        records = run(*words[1:], cwd=tmp_path).records
    assert words[:3] == ["yosoi-browser", "scrape", url]
    assert "hunter2" not in screen.stdout and "add your --header" in screen.stderr
    assert "/api/" in screen.stdout and len(screen.stdout.splitlines()) <= 24
    prices = {item.title: item.price for item in PRODUCTS}
    assert len(records) > 2 and all(it["price"] == prices[it["title"]] for it in records)


def test_a_failed_page_says_so(serve, tmp_path):
    site = serve({"/": Reply(PRODUCT, 404)})
    done = run("inspect", site.url, "--json", cwd=tmp_path, expect=1)
    found = json.loads(done.stdout)
    assert (found["outcome"], found["fields"], found["command"]) == ("http_error", [], None)
    assert "404" in done.stderr


def test_a_missing_field_points_to_inspect(tmp_path):
    (tmp_path / "a.html").write_text(TABLE)
    done = run("scrape", "a.html", "--field", "isbn", cwd=tmp_path, expect=1)
    assert "yosoi-browser inspect" in done.stderr


def test_a_forums_columns_are_named_and_its_avatars_left_out(tmp_path):
    rows = "".join(
        f"<div class=topic><i class=avatar>{name[0]}</i><h3><a href=/t/{n}>{text}</a></h3>"
        f"<span class=topic-username>{name}</span><div class=topic-comments>{n + 2}</div>"
        f"<div class=topic-text>{n + 40}</div></div>"
        for n, (name, text) in enumerate(zip(("wren", "moss", "fern"), SENTENCES, strict=False))
    )
    _, records = look(framed("Topics", f"<h1>Topics</h1><div>{rows}</div>"), tmp_path)
    assert (records[1]["author"], records[1]["comments_count"]) == ("moss", 3)
    assert 41 in records[1].values()
    assert "m" not in records[1].values()
