"""Pages that only a script leads to are found, and looking for them changes nothing."""

from urllib.parse import parse_qsl

import pytest

import yosoi_browser as ys
from tests.crawler.sites import titles, titles_of
from yosoi_browser.browser.exploring.url_rules import UrlRule
from yosoi_browser.browser.exploring.writes import could_write
from yosoi_browser.net.request import Request

pytestmark = pytest.mark.anyio

APP = """<div id=app></div><style>.card {cursor: pointer}</style><script>
const go = (path) => (history.pushState(null, "", path), draw());
const range = (from, to, show) => [...Array(to - from)].map((_, n) => show(from + n)).join("");
const hidden = {Red: 20, Blue: 21, Green: 24};
function act() {
  localStorage.setItem("a", 1), (localStorage.b = 1), (document.cookie = "c=1");
  fetch("/api/gone", {method: "POST"}), fetch("/api/archive?id=1");
}
function draw() {
  const id = location.pathname.split("/")[2];
  if (id) return fetch("/api/" + id), app.innerHTML = `<h1 class=item>Item ${id}</h1>`;
  app.innerHTML = `<nav><button onclick="go('/item/23')">About</button>
    <button onclick="fetch('/api/gone')">Sign out</button></nav>
    <table>${range(0, 20, (n) => `<tr id=row-${n}><td>Row<td>
      <button onclick="fetch('/api/gone')">Delete</button>`)}</table>
    <section>${["Red", "Blue", "Star lamp", "Green"].map(
      (name) => `<div class=card data-n=${hidden[name] ?? 25}>${name}</div>`).join("")}</section>
    <aside><i class=card onclick="fetch('/api/gone')">Unwatch</i></aside>
    <p><span role=link onclick="window.open('/item/22')">Elsewhere</span></p>
    <p><b class=card onclick="act()">Curious</b></p>
    <form method=post action=/api/gone><button>View</button></form>`;
  for (const row of app.querySelectorAll("tr"))
    row.addEventListener("click", () => go("/item/" + row.id.slice(4)));
  app.querySelector("section").addEventListener("click",
    (event) => location = "/item/" + hidden[event.target.textContent]);
}
onpopstate = draw;
draw();
if (localStorage.length || document.cookie) fetch("/api/gone");
</script>"""


async def test_rows_cards_and_buttons_are_followed_without_a_change(serve, crawl):
    site = serve(lambda request: {} if request.path.startswith("/api/") else APP)
    pages, summary = await crawl(site.url)
    assert titles_of(pages) == titles(26)
    asked = [request.path for request in site.requests]
    assert not {"/api/gone", "/api/archive"} & set(asked)
    assert {request.method for request in site.requests} == {"GET"}
    assert sum(asked.count(f"/api/{n}") for n in range(20)) == 20 + 3  # three rows were clicked
    assert summary.doubts == {"unfollowed_controls": 1}


INBOX = """<div id=app></div><script>
const go = (n) => (fetch("/api/x?n=" + n), history.pushState(null, "", "/item/" + n), draw());
async function draw() {
  const id = location.pathname.split("/")[2];
  if (id) return app.innerHTML = `<h1 class=item>Item ${id}</h1>`;
  app.innerHTML = (await (await fetch("/api/list")).json()).map(
    (n) => `<p style="cursor:pointer" onclick="go(${n})">Letter ${n}</p>`).join("");
}
onpopstate = draw;
draw();
</script>"""


@pytest.mark.parametrize("is_asked", [False, True])
async def test_in_an_account_a_trial_click_sends_nothing_new(serve, tmp_path, is_asked):
    site = serve({"/api/list": [0, 1, 2], "/api/x": {}, "*": INBOX})
    account = {"headers": {"Cookie": "sid=1"}, "trial_requests": is_asked}
    records = await ys.crawl(site.url, "title=h1.item", state_dir=tmp_path, **account)
    assert sorted(record["title"] for record in records) == titles(3)
    assert ("/api/x" in [request.path for request in site.requests]) == is_asked


ENTRIES = {
    "links": ("<td><span>{}</span>", "<td><a href='javascript:go(\"Page${0}\")'>{0}</a>"),
    "buttons": ("<td><button disabled>{}</button>", "<td><input type=submit name=page value={}>"),
}


@pytest.mark.parametrize("style", ENTRIES)
async def test_numbered_pagers_that_post_a_form(serve, crawl, style):
    def grid(request):
        current = int(dict(parse_qsl(request.body.decode())).get("page", 1))
        pager = "".join(ENTRIES[style][n != current].format(n) for n in (1, 2, 3))
        return f"""<h1 class=item>Item {current - 1}</h1><form method=post id=grid>
            <input type=hidden id=field><table><tr>{pager}</table></form>
            <form method=post action=/buy><button disabled>7</button><button>8</button>
            <button>Next</button></form><script>function go(to) {{
              Object.assign(field, {{name: "page", value: to.slice(5)}});
              grid.submit() }}</script>"""

    site = serve({"/": grid})
    pages, _ = await crawl(site.url)
    assert titles_of(pages) == titles(3)
    assert "/buy" not in [request.path for request in site.requests]


def test_a_url_is_derived_only_where_the_row_settles_it():
    def row(place, number, name):
        return {"place": str(place), "id": str(number), "name": name, "shop": "7"}

    samples = [
        (row(1, 1, "Tea pot"), "http://127.0.0.1/7/tea-pot-1?a=1"),
        (row(2, 2, "Café, au lait"), "http://127.0.0.1/7/cafe-au-lait-2?a=1"),
        (row(12, 12, "Cup"), "http://127.0.0.1/7/cup-12?a=1"),
    ]
    rule = UrlRule.learnt_from(samples)
    assert rule.url_of(row(5, 5, "Big Jug")) == "http://127.0.0.1/7/big-jug-5?a=1"
    assert rule.url_of(row(1, 26, "Big Jug")) is None
    assert UrlRule.learnt_from(samples[:2]) is None
    assert UrlRule.learnt_from([*samples, (row(3, 3, "Lid"), "http://127.0.0.1/x9")]) is None


@pytest.mark.parametrize(
    ("method", "path", "body", "writes"),
    [
        ("GET", "/api/products/5", b"", False),
        ("GET", "/api/markRead?id=5", b"", True),
        ("GET", "/index.php?action=approve", b"", True),
        ("PUT", "/api/products/5", b"", True),
        ("POST", "/graphql", b'{"query": "query One { product }"}', False),
        ("POST", "/graphql", b'{"query": "mutation { drop }"}', True),
    ],
)
def test_requests_that_could_write(method, path, body, writes):
    assert could_write(Request(f"http://a.test{path}", method, body, kind="fetch")) == writes
