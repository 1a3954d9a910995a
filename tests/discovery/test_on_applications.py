"""The ways in which forums, trackers, catalogues and admin screens set out their values."""

# Markup reads best unbroken.
# ruff: noqa: E501

import pytest

import yosoi_browser as ys
from tests.discovery.asking import find, page, read, value
from yosoi_browser.discovery.ranking.deciding import Ranking
from yosoi_browser.page.dom import Document

SUBJECTS = ["The lid sticks", "A whistle that never stops", "Rust under the handle", "Slow to boil"]
PEOPLE = ["wren", "moss", "fern", "reed"]


def rows_in(main, fields, tmp_path):
    capture = ys.PageCapture("https://shop.test/all", page(main).html)
    found = ys.scrape_sync(capture, fields, root="auto", state_dir=tmp_path)
    return [tuple(row[name.partition(":")[0]] for name in fields) for row in found]


def test_a_title_is_not_the_name_that_every_page_has():
    def topic(number):
        subject, path = SUBJECTS[number], f"/topic/{number}"
        body = f"""<div class=board-title>Kettle Talk</div><div class=box><div><a href={path}>{subject}</a></div>
        <p>It began in the spring, and nothing that I have tried has helped.</p></div>"""
        return Document(
            f"<title>{subject} - Topic - Kettle Talk</title>{body}", f"https://a.test{path}"
        )

    first, *others = map(topic, range(3))
    assert value(first, "title", siblings=others) == SUBJECTS[0]


def test_a_count_is_not_read_out_of_a_time(tmp_path):
    head = "<div class=head><div>Topic</div><div>Posts</div><div>Last post</div></div>"
    rows = "".join(
        f"""<div class=line><div><a href=/topic/{n}>{subject}</a></div><div class=stats>{n + 1}</div>
        <div><a href=/post/{n}>2 years ago</a><div>by <a href=/user/{n}>{PEOPLE[n]}</a></div></div></div>"""
        for n, subject in enumerate(SUBJECTS)
    )
    found = rows_in(f"<div>{head}{rows}</div>", ["title", "post_count:int"], tmp_path)
    assert found == [(subject, n + 1) for n, subject in enumerate(SUBJECTS)]


def test_a_summary_is_not_the_teaser_that_breaks_off():
    whole = "A carter takes over the last load of the season, and finds that it is not salt."
    head = f"<meta property=og:description content='{whole[:48]}...'>"
    main = f"<h1>The Salt Road</h1><div class=comments><h3>Description:</h3><p>{whole}</p></div>"
    assert value(page(main, head=head), "summary") == whole


def test_a_list_may_be_one_text_with_commas():
    def ticket(subject, keywords):
        facts = f"<tr><th>Owner<td>wren<tr><th>Keywords<td>{keywords}<tr><th>Status<td>open"
        return page(f"<h1>{subject}</h1><table>{facts}</table>")

    first, second = ticket(SUBJECTS[0], "lid, hinge"), ticket(SUBJECTS[1], "noise; 1,500 W")
    finding = find(first, "tags:list", siblings=[second])
    assert read(first, "tags:list", finding) == ["lid", "hinge"]
    assert read(second, "tags:list", finding) == ["noise", "1,500 W"]
    assert read(ticket(SUBJECTS[2], "rust"), "tags:list", finding) == ["rust"]


@pytest.mark.parametrize("name", ["content", "text"])
def test_a_page_s_text_is_found_under_its_other_names(name):
    lines = [
        f"{subject}, and it has done so ever since the kettle was moved to the new kitchen."
        for subject in SUBJECTS
    ]
    text = "<figure><figcaption>The kettle, last spring</figcaption></figure>".join(
        f"<p>{line}</p>" for line in lines
    )
    document = page(f"<article><h1>Kettles</h1><div class=entry>{text}</div></article>")
    assert value(document, name) == "\n\n".join(lines)


def test_a_message_need_not_be_the_longest_text():
    said = "Reopen the port after an unplug, since the old handle is dead by then."
    diff = "".join(
        f"<p>Line {n} of the file was changed, and now says something else.</p>" for n in range(20)
    )
    document = page(f"<h1>Fix the port</h1><div class=commit-message>{said}</div><div>{diff}</div>")
    assert value(document, "message") == said


def test_chinese_says_much_in_few_characters():
    paragraphs = ["水壶用了五年，壶盖有些松了。", "换一个垫圈就好，不必买新的。"]
    tags = "<ul class=tags><li><a href=/tags/1>厨具</a><li><a href=/tags/2>修理</a></ul>"
    text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    document = page(f"<h1>修水壶</h1>{tags}<div class=post-content>{text}</div>", lang="zh")
    assert value(document, "tags:list") == ["厨具", "修理"]
    assert value(document, "content").split() == paragraphs


@pytest.mark.parametrize(
    ("icons", "rating"),
    [
        (["icon-star"] * 3 + ["icon-star-empty"] * 2, 3),
        (["bi-star-fill"] * 2 + ["bi-star-half"] + ["bi-star"] * 2, 2.5),
        (["icon-star"] * 5, 5),  # the other row shows that these are lit
        (["icon-star-empty"] * 5, None),
        (["fa-star"] * 5, None),  # a style sheet may light any number of them
        (["icon-star"] * 2, None),
    ],
)
def test_stars_may_be_icons(icons, rating, tmp_path):
    def row(names):
        return "".join(f"<i class={name}></i>" for name in names)

    other = row(["icon-star"] * 4 + ["icon-star-empty"])
    html = f"<h1>Kettle</h1><div id=own>{row(icons)}</div><div>{other}</div>"
    capture = ys.PageCapture("https://shop.test/1", html)
    [found] = ys.scrape_sync(capture, ["title", "rating?=#own"], state_dir=tmp_path)
    assert found["rating"] == rating


def test_a_row_of_heading_cells_may_open_each_record(tmp_path):
    def thread(count):
        rows = "".join(
            f"<tr><th><a href=/m/{n}>view</a><th>Author: {PEOPLE[n]}<tr><td colspan=2 class=content>{SUBJECTS[n]}, and it has done so since the spring."
            for n in range(count)
        )
        main = (
            f"<h1>Kettle {count}</h1><table class=messages><tr><th colspan=2>Messages{rows}</table>"
        )
        return ys.PageCapture(f"https://shop.test/issue/{count}", page(main).html)

    for count in (3, 1):
        fields = ["title", "comments[].author", "comments[].text"]
        [found] = ys.scrape_sync(thread(count), fields, state_dir=tmp_path)
        pairs = [(one["author"], one["text"].partition(",")[0]) for one in found["comments"]]
        assert pairs == list(zip(PEOPLE, SUBJECTS, strict=True))[:count]


def test_a_grid_s_headings_may_end_in_a_filler(tmp_path):
    head = "<div class=head><div></div><div>ID</div><div>Owner</div><div>Subject</div><div class=filler></div></div>"
    rows = "".join(
        f"<div class=line><div></div><div>{n + 1}</div><div>{PEOPLE[n]}</div><div>{subject}</div></div>"
        for n, subject in enumerate(SUBJECTS)
    )
    found = rows_in(f"<div>{head}{rows}</div>", ["id:int", "owner"], tmp_path)
    assert found == list(enumerate(PEOPLE, 1))


def test_a_list_that_cannot_be_told_costs_no_record(tmp_path, monkeypatch):
    monkeypatch.setattr(Ranking, "chance_of_none", 0.0)
    main = "<h1>Blue kettle</h1><p class=price>$24.50</p>"
    capture = ys.PageCapture("https://shop.test/1", page(main).html)
    [found] = ys.scrape_sync(capture, ["title", "price", "genres:list"], state_dir=tmp_path)
    assert (found["price"], found["genres"]) == (24.5, None)
