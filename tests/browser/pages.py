"""Small pages for the browser's tests."""

from tests.servers import Reply
from yosoi_browser.page.elements.text import text_of

NEVER = Reply("", delay=3600)
HELPERS = """const out = document.getElementById("out");
const show = (text = "the answer") => out.innerHTML = `<b id="late">${text}</b>`;
const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));
const get = url => fetch(url).then(response => response.text());"""


def page(script="", body="", waiting=""):
    """`show()` in `script` replaces `waiting` with the late content."""
    return (
        f'<!doctype html><title>A page</title><h1>A page</h1>{body}<div id="out">{waiting}</div>'
        f"<script>{HELPERS}\n{script}</script>"
    )


def texts(capture, selector):
    return [text_of(element) for element in capture.document.root.cssselect(selector)]
