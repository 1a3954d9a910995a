"""Lists as pages really write them. Each is read by names, and from its first and last row."""

import anyio
import pytest

import yosoi_browser as ys
from tests.discovery.hard_lists import ALL as PRODUCTS
from tests.discovery.hard_lists import CARD, GRIDS, GROUPED, ONLY_ROWS, goods
from tests.pipeline.pages import SHOP, page, plain
from yosoi_browser.api.inputs.arguments import contract_from

STORIES = [
    ("Tide tables go digital", "wren", "2024-03-05"),
    ("A new lighthouse lens", "moss", "2024-04-16"),
    ("Why ropes twist", "fern", "2024-05-27"),
    ("Dredging starts in spring", "reed", "2024-06-08"),
]
MONTHS = {"03": "March", "04": "April", "05": "May", "06": "June"}


def spelt(day):
    return f"{int(day[8:])} {MONTHS[day[5:7]]} {day[:4]}"


def each(markup, around="<div>{}</div>"):
    rows = (
        markup.format(title=t, author=a, day=spelt(d), n=n) for n, (t, a, d) in enumerate(STORIES)
    )
    return around.format("".join(rows))


def table(names, *rows):
    return [dict(zip(names.split(), row, strict=True)) for row in rows]


STORY = "<div class=story><h3>{title}</h3><p class=author>{author}</p><p>{day}</p></div>"
ALL = table("title author date", *STORIES)
POSTS = [
    {
        "author": a,
        "text": f"{t}, they said. I doubt it, {a} writes. Nobody has checked it {n} times. So ask.",
    }
    for n, (t, a, _) in enumerate(STORIES)
]
FERRIES = (
    "<table><thead><tr><th rowspan=2>Port<th colspan=2>Crew<tr><th>Captain<th>Cook</thead>"
    "<tr><th rowspan=2>Northby<td>Arlo<td>Bree<tr><td>Cato<td>Dara"
    "<tr><td colspan=3>No sailings on Sundays"
    "<tr><th rowspan=2>Southby<td>Emil<td rowspan=2>Finn<tr><td>Gwen</table>"
)
CREWS = table(
    "port captain cook",
    ("Northby", "Arlo", "Bree"),
    ("Northby", "Cato", "Dara"),
    ("Southby", "Emil", "Finn"),
    ("Southby", "Gwen", "Finn"),
)
GAPS = table("title price", ("Phone", None), ("Earbuds", 24.0), ("Tablet", None), ("Cable", 5.0))

KINDS = {
    "two table rows": (
        each(
            "<tr><td>{n}.<td><a class=title href=/s{n}>{title}</a>"
            "<tr><td colspan=2>by <a class=author>{author}</a> <time>{day}</time>",
            "<table>{}</table>",
        ),
        ALL,
    ),
    "two table rows, the first with one text": (
        each(
            "<tr class=story><td><a class=title href=/s{n}>{title}</a>"
            "<tr><td>by <a class=author>{author}</a> <time>{day}</time>",
            "<table>{}</table>",
        ),
        ALL,
    ),
    "a heading and its paragraphs": (
        each("<h3>{title}</h3><p class=author>{author}</p><p class=date>{day}</p>").replace(
            "</div>", "<nav>Older stories</nav></div>"
        ),
        ALL,
    ),
    "terms and their descriptions": (
        each("<dt><a href=/s{n}>{title}</a><dd class=author>{author}<dd>{day}", "<dl>{}</dl>"),
        ALL,
    ),
    "a gap in flat siblings": (
        "<div>"
        + "".join(
            f"<h3>{it['title']}</h3><p>In stock, and sent at once.</p>"
            + (f"<b class=price>${it['price']:.2f}</b>" if it["price"] else "")
            for it in GAPS
        )
        + "</div>",
        GAPS,
    ),
    "a gap in the first card": (
        "<div>"
        + "".join(
            f"<div class=card><h3>{it['title']}</h3>"
            + (f"<span class=price>${it['price']:.2f}</span>" if it["price"] else "<em>Ask</em>")
            + "</div>"
            for it in GAPS
        )
        + "</div>",
        GAPS,
    ),
    "spans and two header rows": (FERRIES, CREWS),
    "a date inside a line": (
        each(
            "<div class=story><h3>{title}</h3>"
            "<p>Posted by <b>{author}</b> on {day} in News</p></div>"
        ),
        ALL,
    ),
    "bare text between elements": (
        each("<li><a href=/s{n}>{title}</a> by {author} <i>{day}</i></li>", "<ul>{}</ul>"),
        ALL,
    ),
    "unclosed tags in layout tables": (
        each(
            "<tr><td><table><tr><td><font size=2><b><a href=s{n}>{title}</a></b><br>"
            "Author: <i>{author}</i><br>{day}</table>",
            "<table><tr><td>Menu<td><table>{}</table></table>",
        ),
        ALL,
    ),
    "soft hyphens": (
        each(STORY).replace("digital", "di&shy;gi&shy;tal").replace("Dredging", "Dredg&shy;ing"),
        ALL,
    ),
    "links with spaces": (
        each("<li><a href='/files/{title}.pdf'>{title}</a> <i>{day}</i></li>", "<ul>{}</ul>"),
        [{"title": t, "url": f"{SHOP}/files/{t.replace(' ', '%20')}.pdf"} for t, _, _ in STORIES],
    ),
    "the same text elsewhere": (
        "<div class=lead><h2>Tide tables go digital</h2><p>wren</p></div>"
        + each(STORY)
        + "<ul><li><a href=/a>Dredging starts in spring</a><li><a href=/b>Why ropes twist</a></ul>",
        ALL,
    ),
    "groups": (
        "<section><h2>Spring</h2>"
        + each(STORY).replace(
            "<div class=story><h3>Dre",
            "</div></section><section><h2>Summer</h2><div><div class=story><h3>Dre",
        )
        + "</section>",
        ALL,
    ),
    "rows that are links": (
        each("<a class=story href=/s{n}><h3>{title}</h3><p>{day}</p></a>"),
        [{"title": t, "url": f"{SHOP}/s{n}"} for n, (t, _, _) in enumerate(STORIES)],
    ),
    "cut-off titles": (
        "<ul>"
        + "".join(
            f"<li><h3><a href=/s aria-label='{t}'>{t[:16] + '…' * (len(t) > 16)}"
            f"</a></h3><i>{spelt(d)}</i>"
            for t, _, d in STORIES
        )
        + "</ul>",
        [{"title": t, "date": d} for t, _, d in STORIES],
    ),
    "posts of many paragraphs": (
        each(
            "<div class=post><div class=left><a href=/member/{author}>{author}</a>"
            "<br>Posts: {n}7</div>"
            "<div class=right><div class=when>{day}</div><div class=m>"
            "<blockquote>{title}, they said.</blockquote>I doubt it, {author} writes.<br>"
            "Nobody has checked it {n} times.<p>So ask.</p></div>"
            "<a href=/reply>Reply</a></div></div>"
        ),
        POSTS,
    ),
}


# The field that nothing on these pages names.
UNNAMED = {"bare text between elements": "author", "posts of many paragraphs": "text"}


def rows(html, fields, folder, examples=None):
    async def extract():
        contract = contract_from(None, [f"{name}?" for name in fields], "auto", None)
        async with ys.Pipeline(ys.Config(state_dir=folder), contract) as pipeline:
            return await pipeline.extract(page("/all", html), examples)

    return plain(anyio.run(extract))


@pytest.mark.parametrize("taught_by", [None, 0, -1], ids=["names", "first", "last"])
@pytest.mark.parametrize("kind", KINDS)
def test_every_row_is_right(tmp_path, kind, taught_by):
    html, truth = KINDS[kind]
    whole = [row for row in truth if None not in row.values()]
    examples = None if taught_by is None else whole[taught_by]
    found = rows(html, truth[0], tmp_path, examples)
    if taught_by is None and kind in UNNAMED:  # no answer is fine, and a wrong one is not
        name, pairs = UNNAMED[kind], zip(found, truth, strict=True)
        found = [row | {name: row[name] or right[name]} for row, right in pairs]
    assert found == truth


@pytest.mark.parametrize("taught_by", [None, 1], ids=["names", "example"])
@pytest.mark.parametrize("kind", HARD := ONLY_ROWS | GROUPED | GRIDS)
def test_a_list_gives_its_rows_and_nothing_else(tmp_path, kind, taught_by):
    html, truth = HARD[kind]
    assert rows(html, truth[0], tmp_path, taught_by and truth[taught_by]) == truth


def test_what_is_left_out_is_counted_and_a_pin_keeps_it(tmp_path):
    capture = page("/all", ONLY_ROWS["a total"][0])
    [found] = ys.scrape_sync(capture, ["title", "price"], root="auto", state_dir=tmp_path).pages
    assert (len(found.records), found.extraction.left_out) == (6, 1)
    assert "a total: 1" in found.extraction.warnings[0]
    pinned = ys.scrape_sync(capture, ["title=td"], root="tr:has(td)", state_dir=tmp_path)
    assert len(pinned) == 7


def test_a_row_of_a_class_that_the_first_page_lacked(tmp_path):
    later = goods(CARD, 0, 2) + goods(CARD.replace("=card", "=featured"), 2, 3) + goods(CARD, 3)
    for html in (goods(CARD), later):
        assert rows(html, PRODUCTS[0], tmp_path) == PRODUCTS


def test_what_follows_no_results_is_no_list(tmp_path):
    html = f"<h1>Search</h1><p>No results for anvil.</p><h2>Our picks</h2><div>{goods(CARD)}</div>"
    assert rows(html, PRODUCTS[0], tmp_path) == []


@pytest.mark.parametrize("text", ["One clear note that carries along a towpath.", ""])
def test_an_editors_toolbar_is_no_part_of_its_text(tmp_path, text):
    toolbar = "<div class=menubar>Insert <span>Type</span></div>"
    editor = f"<div>{toolbar}<div contenteditable><p>{text}</p></div></div>"
    capture = page("/edit/1", f"<h1>Brass bell</h1><div><label>Description</label>{editor}</div>")
    [record] = ys.scrape_sync(capture, ["title", "description?"], state_dir=tmp_path)
    assert record["description"] == (text or None)


def test_a_field_that_cannot_be_placed_does_not_cost_the_list(tmp_path):
    found = rows(KINDS["groups"][0], ALL[0], tmp_path, ALL[0] | {"author": "nobody"})
    assert found == [row | {"author": None} for row in ALL]


def test_a_pinned_path_may_reach_a_rows_siblings(tmp_path):
    fields = [
        "title=a",
        "author=xpath:following-sibling::tr[1]//a",
        "date:date=xpath:rest-of-row()//time",
    ]
    capture = page("/all", KINDS["two table rows"][0])
    assert plain(ys.scrape_sync(capture, fields, root="tr:has(.title)", state_dir=tmp_path)) == ALL


def test_a_thread_is_its_opening_post_with_the_replies_in_a_list(tmp_path):
    def thread(n):
        posts = "".join(
            f"<div class=comment><a class=author href=/user/{a}>{a}</a>"
            f"<div class=comment-body><p>{t}, as I said {n} days ago.</p></div></div>"
            for t, a, _ in STORIES[: n + 1]
        )
        return page(f"/issues/{n}", f"<h1>The lid sticks {n} times</h1><div>{posts}</div>")

    fields = ["title", "author", "body", "comments[].author", "comments[].body"]
    found = plain(ys.scrape_sync(map(thread, (3, 2, 1, 0)), fields, state_dir=tmp_path))
    for n, record in zip((3, 2, 1, 0), found, strict=True):
        first, *replies = (
            {"author": a, "body": f"{t}, as I said {n} days ago."} for t, a, _ in STORIES[: n + 1]
        )
        assert record == first | {"title": f"The lid sticks {n} times", "comments": replies}


def test_comments_under_an_article_are_not_its_opening_post(tmp_path):
    text = "The tables were printed for a century, and are now worked out afresh each night. " * 2
    comments = each("<div class=comment><a class=author>{author}</a><p>{title}?</p></div>")
    html = f"<article><h1>Tides</h1><p class=byline>By Ann Lee</p><p>{text}</p></article>{comments}"
    [record] = plain(ys.scrape_sync(page("/news/1", html), ["author", "body"], state_dir=tmp_path))
    assert record == {"author": "Ann Lee", "body": text.strip()}


def test_a_post_has_neither_its_authors_joining_date_nor_the_signature(tmp_path):
    posts = each(
        "<div class=post><dl class=profile><dt><a class=author>{author}</a>"
        "<dd><b>Joined:</b> 3 May 2011</dl><span class=date>{day}</span>"
        "<div class=message-content><div class=text>{title}, and I have checked it twice.<br>"
        "Nobody else seems to have noticed.</div>"
        "<div class=signature>Sent from a boat by {author}, who is mostly at sea</div></div></div>"
    )
    capture, fields = page("/topic/1", posts), ["date:date", "text"]
    found = plain(ys.scrape_sync(capture, fields, root="auto", state_dir=tmp_path))
    rest = "and I have checked it twice. Nobody else seems to have noticed."
    assert [(it["date"], " ".join(it["text"].split())) for it in found] == [
        (it["date"], f"{it['title']}, {rest}") for it in ALL
    ]


def test_a_headed_cell_is_not_cut_at_a_dash(tmp_path):
    cells = "".join(f"<tr><td>{t}<td><a href=/t>{a} Racing - North</a>" for t, a, _ in STORIES)
    capture = page("/ranking", f"<table><thead><tr><th>Title<th>Team<tbody>{cells}</table>")
    found = ys.scrape_sync(capture, ["title", "team"], root="auto", state_dir=tmp_path)
    assert [it["team"] for it in found] == [f"{it['author']} Racing - North" for it in ALL]


def test_the_lists_in_an_opening_post_are_not_its_replies(tmp_path):
    items = "".join(
        f"<li>{title}, or so <em>{author}</em> tells me" for title, author, _ in STORIES
    )
    text = f"<p>Three things have gone wrong since the spring.</p>{f'<ul>{items}</ul>' * 3}"
    post = f"<a class=author>wren</a><div class=comment-body><div>{text}</div></div>"
    capture = page("/issues/1", f"<h1>The lid sticks</h1><div class=comment>{post}</div>")
    fields = ["title", "body", "comments[].body"]
    assert ys.scrape_sync(capture, fields, state_dir=tmp_path)[0]["comments"] == []


def test_a_post_is_read_without_the_hidden_source_beside_it(serve, tmp_path):
    text = "The lid has stuck since the spring, and neither oil nor warm water helps."
    shown = f"<div class=rendered><h3>Lid</h3>{f'<p>{text}</p>' * 3}<ul><li>One<li>Two</ul></div>"
    source = f"<div class=source hidden>### Lid {text * 3}</div>"
    post = f"<div class=comment><div class=comment-body>{shown}{source}</div></div>"
    url = serve({"/": f"<h1>The lid sticks</h1>{post}"}).url
    [found] = ys.scrape_sync(url, ["body"], root="div.comment", state_dir=tmp_path)
    assert found["body"].count(text) == 3
