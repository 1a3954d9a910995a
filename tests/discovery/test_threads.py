"""A forum's thread, with the small things that differ from post to post and page to page."""

import pytest

import yosoi_browser as ys
from tests.pipeline.pages import page, plain

NAMES = ("wren", "moss", "fern", "reed", "sedge", "rush")
FIELDS = ["title", "author?", "date?", "body?", "replies[].author", "replies[].date"]


def post(n, *, is_edited=False, kind=""):
    edits = f"<li><a href=/history/{n}>2</a></li>" * is_edited
    return (
        f"<div class='thread__comment {kind}'><div class=comment__info>"
        f"<a class=comment__username href=/user/{n}>{NAMES[n]}</a><ul class=comment__date>{edits}"
        f"<li title='March {n + 1}, 2024, 9:30 a.m.'>{n + 1} Mar</li></ul></div>"
        f"<div class=comment__text><p>The lid has stuck {n + 2} times this year.</p></div></div>"
    )


def thread(path, *posts):
    return page(path, f"<h1>The lid sticks</h1><div>{''.join(posts)}</div>")


def said(*numbers):
    return [{"author": NAMES[n], "date": f"2024-03-0{n + 1}T09:30:00"} for n in numbers]


def test_a_count_of_edits_does_not_hide_the_date_after_it(tmp_path):
    first = thread("/topic/1", *map(post, range(3)))
    edited = thread("/topic/2", post(0, is_edited=True), post(1), post(2, is_edited=True))
    for capture in (first, edited):
        [record] = plain(ys.scrape_sync(capture, FIELDS, state_dir=tmp_path))
        assert (record["date"], record["replies"]) == (said(0)[0]["date"], said(1, 2))


@pytest.mark.parametrize(
    ("later", "is_known"),
    [("?page=2", False), ("?page=2", True), ("?start=3", True), ("/page-2", False)],
)
def test_a_later_page_has_only_replies(tmp_path, later, is_known):
    if is_known:
        ys.scrape_sync(thread("/topic/1", *map(post, range(3))), FIELDS, state_dir=tmp_path)
    capture = thread(f"/topic/1{later}", *map(post, range(3, 6)))
    [record] = plain(ys.scrape_sync(capture, FIELDS, state_dir=tmp_path))
    assert (record["author"], record["date"], record["body"]) == (None, None, None)
    assert record["replies"] == said(3, 4, 5)


def test_an_opening_post_that_every_page_repeats(tmp_path):
    capture = thread("/topic/1?page=2", post(0, kind="first-post"), post(4), post(5))
    [record] = plain(ys.scrape_sync(capture, FIELDS, state_dir=tmp_path))
    assert (record["author"], record["replies"]) == ("wren", said(4, 5))


def test_posts_as_the_rows_of_a_list_have_authors(tmp_path):
    capture = thread("/topic/1", *map(post, range(4)))
    found = ys.scrape_sync(capture, ["author", "date"], root="auto", state_dir=tmp_path)
    assert plain(found) == said(0, 1, 2, 3)
