"""A shop with one list, and the pagers that it may have."""

import yosoi_browser as ys
from tests.servers import Reply

PER_PAGE, PAGES = 4, 3
TITLES = [f"Kettle {n}" for n in range(1, PER_PAGE * PAGES + 1)]
FIELDS = ("--root", ".row", "--field", "title=h2", "--detail", "code=.code")


class Row(ys.Contract):
    root = ".row"
    title: str = ys.Title(selector="h2")


def row(number, link=None):
    link = link or f"/item/{number}"
    return (
        f'<div class="row"><h2><a href="{link}">Kettle {number}</a></h2><p>${number}.50</p></div>'
    )


def rows(page):
    return "".join(map(row, range((page - 1) * PER_PAGE + 1, page * PER_PAGE + 1)))


def listing(shown, pager="", aside=""):
    return (
        "<!doctype html><title>Shop</title><style>.row { height: 300px }</style>"
        '<header><a href="/about">About</a> <a href="/list?sort=price">By price</a></header>'
        f'<main><h1>Kettles</h1><div id="rows">{shown}</div>{pager}</main><aside>{aside}</aside>'
    )


def item(number):
    return (
        f"<!doctype html><title>Kettle {number}</title><main><h1>Kettle {number}</h1><dl>"
        f'<dt>Code</dt><dd class="code">K-{number}07</dd><dt>Colour</dt><dd>Blue</dd></dl></main>'
        '<aside><a href="/item/99">Related</a></aside>'
    )


def with_next_link(page):
    link = f'<a rel="next" href="/list?page={page + 1}">Next</a>'
    return listing(rows(page), link * (page < PAGES))


def shop(page_of=with_next_link):
    """Its routes. `page_of` gives the list's page for a number."""
    return {
        "/list": lambda request: page_of(int(request.query.get("page", 1))),
        "/rows": lambda request: rows(int(request.query["n"])),
        **{f"/item/{n}": item(n) for n in range(1, len(TITLES) + 1)},
    }


def scripted(control, trigger, place):
    """A list whose script fetches `/rows`, and keeps its URL."""
    script = f"""<script>
        let page = 1, busy = false;
        const list = document.getElementById("rows");
        const button = document.querySelector("button, .more");
        async function more() {{
            if (busy || page == {PAGES}) return;
            busy = true;
            const answer = await fetch(`/rows?n=${{page + 1}}`);
            if (!answer.ok) return;
            list.innerHTML {place} await answer.text();
            busy = false;
            if (++page == {PAGES} && button) button.disabled = true;
        }}
        {trigger}
    </script>"""
    return listing(rows(1), control + script)


OTHER_LIST = '<div><h3>News</h3><ul><li>A story</ul><a href="/news?page=2">Older posts</a></div>'
AT_THE_END = "onscroll = () => scrollY + innerHeight > document.body.offsetHeight - 50 && more()"
SCRIPTED = {
    "next button": scripted(f"<button>Next</button>{OTHER_LIST}", "button.onclick = more", "="),
    "load more": scripted("<button>Load more</button>", "button.onclick = more", "+="),
    "a link to a fragment": scripted(
        '<a class="more" href="/rows?n=2">Load more</a>',
        "button.onclick = (event) => { event.preventDefault(); more() }",
        "+=",
    ),
    "endless scroll": scripted("", AT_THE_END, "+="),
}
BROKEN = Reply("busy", 500)


def pairs(records):
    return [(record["title"], record["code"]) for record in records]


JOINED = [(title, f"K-{n}07") for n, title in enumerate(TITLES, 1)]
