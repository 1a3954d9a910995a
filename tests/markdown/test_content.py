"""Which parts of a page are its content."""

import re

import pytest

import yosoi_browser as ys
from tests.markdown.pages import FRAME_WORDS, SENTENCES, article, framed
from yosoi_browser.markdown.files import file_name, markdown_file
from yosoi_browser.markdown.repeats import repeated_passages, without_repeats
from yosoi_browser.page.dom import Document

PARTS = (
    "<h2>Steps</h2><ul><li>Fill<li>Boil</ul>",
    '<pre><code class="language-sh">boil --now</code></pre>',
    "<table><tr><th>Size<th>Litres<tr><td>Small<td>1</table>",
    '<figure><img src="/k.jpg" alt="Kettle"><figcaption>Seen from above</figcaption></figure>',
    '<p>See <a href="care">the care page</a>.</p>',
)
ARTICLE = article("Kettles", *PARTS)
THREAD = "<h1>My lid rattles</h1>" + "".join(
    f'<div class="post"><div class="meta"><a class="author" href="/u/{n}">user{n}</a></div>'
    f'<div class="message"><p>{text}</p></div></div>'
    for n, text in enumerate([*SENTENCES, "Thanks!"])
)
CARDS = "".join(
    f'<li class="card"><a href="/p/{n}"><img src="/{n}.jpg" alt=""><h3>Pot {n}</h3></a>'
    f'<span class="price">${n}.50</span></li>'
    for n in range(10, 22)
)
PRODUCT = (
    '<div class="product"><h1>Blue kettle</h1><p class="price">$34.50</p><p>In stock</p>'
    f"<h2>Description</h2><p>{SENTENCES[0]}</p><table><tr><th>SKU<td>K-1<tr><th>Size<td>2 l</table>"
    "</div>"
)


def markdown(html):
    return ys.PageCapture(url="https://site.test/docs/page", html=html).markdown


@pytest.mark.parametrize(
    ("html", "wanted"),
    [
        (
            ARTICLE,
            [
                "# Kettles",
                *SENTENCES,
                "## Steps\n\n- Fill\n- Boil",
                "```sh\nboil --now\n```",
                "| Small | 1 |",
                "![Kettle](https://site.test/k.jpg)\n\nSeen from above",
                "See [the care page](https://site.test/docs/care).",
            ],
        ),
        (framed("My lid rattles", THREAD), ["# My lid rattles", *SENTENCES, "Thanks!", "user2"]),
        (
            framed("Pots", f'<h1>Pots</h1><ul class="products">{CARDS}</ul>'),
            [f"[Pot {n}](https://site.test/p/{n})" for n in range(10, 22)] + ["$10.50", "$21.50"],
        ),
        (
            framed("Blue kettle", PRODUCT),
            ["# Blue kettle", "$34.50", SENTENCES[0], "| SKU | K-1 |"],
        ),
        (framed("Hello", "<h1>Hello</h1><p>One line.</p>"), ["# Hello\n\nOne line."]),
        ("<h1>Hello</h1><p>One line.</p><ul><li>a<li>b</ul>", ["# Hello\n\nOne line.\n\n- a\n- b"]),
    ],
    ids=["article", "thread", "listing", "product", "short", "bare"],
)
def test_the_content_without_the_frame(html, wanted):
    found = markdown(html)
    assert [text for text in wanted if text not in found] == []
    assert [text for text in FRAME_WORDS if text in found] == []


def test_a_manual_keeps_its_signatures_and_notes():
    entry = (
        "<dl><dt>boil_{0}(<em>litres</em>)<dd><p>{1} See <code>cool_{0}</code>.</p>"
        '<div class="versionadded"><p>New in version 3.{0}.</p></div></dl>'
    )
    entries = "".join(entry.format(n, SENTENCES[n % 4]) for n in range(12))
    found = markdown(framed("API", f"<h1>API</h1>{entries}"))
    assert all(f"boil_{n}(*litres*)" in found and f"version 3.{n}." in found for n in range(12))


def test_a_footnote_stays_with_the_text_that_points_to_it():
    note = "<div class=footer-notes><p id=n1>Less in the hills.</p></div></main>"
    page = article("Kettles", "<p>Water boils at 100<sup><a href=#n1>1</a></sup> degrees.</p>")
    assert markdown(page.replace("</main>", note)).endswith("Less in the hills.")


def test_a_page_without_text():
    assert markdown("") == markdown("<p hidden>a</p>") == ""


def test_the_field_type(tmp_path):
    class Note(ys.Contract):
        whole: str = ys.Markdown()
        steps: str = ys.Markdown(selector="article ul")

    page = ys.PageCapture(url="https://site.test/docs/page", html=ARTICLE)
    for contract in (
        Note,
        Note.to_spec().to_contract(),
        ["whole:markdown", "steps:markdown=article ul"],
    ):
        [record] = ys.scrape_sync(page, contract, state_dir=tmp_path)
        assert (record["whole"], record["steps"]) == (page.markdown, "- Fill\n- Boil")


def test_the_field_type_in_rows(tmp_path):
    html = framed("My lid rattles", THREAD.replace("kettle", "<b>kettle</b>"))
    page = ys.PageCapture(url="https://site.test/t/1", html=html)
    records = ys.scrape_sync(page, ["message:markdown"], root=".post", state_dir=tmp_path)
    assert records[0]["message"] == SENTENCES[0].replace("kettle", "**kettle**")


def test_only_what_no_page_lacks_is_dropped_as_a_repeat():
    kept = "# T{0}\n\n$5\n\nIn stock\n\n## Use\n\n{0}: {1}\n\n{2}\n\n```\na\n\nb\n```"
    page = kept + f"\n\n## Offer\n\n{SENTENCES[1]}\n\n[Edit](/e/{{0}}) [Raw](/r/{{0}})"
    facts = [(n, SENTENCES[0], SENTENCES[2] if n else "Free from nuts.") for n in range(10)]
    pages = [page.format(*fact) for fact in facts]
    repeated = repeated_passages(pages)
    assert [without_repeats(page, repeated) for page in pages] == [kept.format(*f) for f in facts]
    assert without_repeats(pages[0], repeated_passages(pages[:2] * 3)) == pages[0]


def test_variants_of_a_product_keep_the_text_that_they_share():
    pages = ["\n\n".join([f"# {colour} kettle", *SENTENCES]) for colour in ("Red", "Blue", "Tan")]
    assert without_repeats(pages[0], repeated_passages(pages)) == pages[0]


def test_a_later_screen_keeps_a_line_that_its_own_row_repeats():
    review = "<h1>Reviews</h1><p>{}</p><p>Verified purchase</p>"
    text = markdown_file([Document(review.format(sentence)) for sentence in SENTENCES])
    assert (text.count("# Reviews"), text.count("Verified purchase")) == (1, len(SENTENCES))


@pytest.mark.parametrize(
    "wrapping", ["<article>{}</article>", "<div>{}</div>", "<section>{}</section>"]
)
@pytest.mark.parametrize("part", ["{}", "<section><h2>Part</h2>{}</section>", "<div>{}</div>"])
def test_a_long_text_goes_on_to_its_end(wrapping, part):
    lines = [f"Note {n}. {SENTENCES[n % 4] if n % 7 else 'No.'}" for n in range(600)]
    parts = ("".join(f"<p>{line}</p>" for line in lines[n : n + 60]) for n in range(0, 600, 60))
    inside = "<h1>Notes</h1>" + "".join(map(part.format, parts))
    found = markdown(framed("Notes", wrapping.format(inside)))
    assert re.findall(r"Note \d+\. .*", found) == lines
    assert [text for text in FRAME_WORDS if text in found] == []


@pytest.mark.parametrize(
    ("names", "count"), [("comment", 1), ("comment", 300), ("x7 row", 2), ("x7 row", 300)]
)
def test_an_article_keeps_its_whole_thread(names, count):
    said = [f"Agreed {n}!" if n % 2 else f"{n}: {SENTENCES[n % 4]}" for n in range(count)]
    posts = "".join(
        f'<div class="{names}"><div><a href="/u/{n % 3}">user{n % 3}</a></div>'
        f"<div><time>3 May 2024</time></div><div>{text}</div>"
        f'<div><a href="?to={n}">Reply</a></div></div>'
        for n, text in enumerate(said)
    )
    found = markdown(article("Kettles").replace("</main>", f"</main><div>{posts}</div>"))
    assert [text for text in said if text not in found] == []
    assert found.count("[user") == found.count("3 May 2024") == count


def test_file_names_are_safe_and_apart():
    paths = ["a/b", "a-b", "A/b", "a/b?x", "%2e%2e%2f%2e%2e/x", "con", "", "é" * 400, "a%00%5Cb"]
    names = [file_name(f"https://site.test/{path}") for path in paths]
    assert len({name.lower() for name in names}) == len(paths)
    assert all(name[:-3].replace("-", "").isalnum() and len(name.encode()) < 200 for name in names)


def test_every_post_has_its_author_and_no_avatars_initial():
    posts = "".join(
        f'<div class="comment"><div><a class="comment__avatar" href="/u/{n}">Q</a></div>'
        f'<div><a class="comment__username__link" href="/u/{n}"><span>quill{n}</span></a></div>'
        f'<div class="message"><p>{text}</p></div>'
        "<ul><li><a href=/s>share</a><li><a href=/r>report</a><li><a href=/q>quote</a></ul></div>"
        for n, text in enumerate([*SENTENCES, "Thanks, that helps!"])
    )
    found = markdown(framed("My lid rattles", f"<h1>My lid rattles</h1>{posts}"))
    assert all(f"[quill{n}]" in found for n in range(len(SENTENCES) + 1))
    assert "[Q]" not in found
