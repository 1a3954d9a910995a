"""A page in parts: chunks of bounded size, and the section that an anchor names."""

import pytest

from tests.markdown.pages import SENTENCES, article
from yosoi_browser.markdown.chunks import MAX_CHARACTERS, chunks_of
from yosoi_browser.markdown.files import markdown_file, markdown_notes, parts_of_file
from yosoi_browser.markdown.sections import section_markdown
from yosoi_browser.page.dom import Document

URL = "https://site.test/a"
CODE = "\n".join(f"# step {n}\n\nboil({n})" for n in range(200))


def chunks(html):
    screens = [Document(html, URL)]
    anchors = markdown_notes(screens, whole_page=True)["anchors"]
    return [*chunks_of(*parts_of_file(markdown_file(screens, whole_page=True)), anchors)]


def test_a_chunk_has_its_headings_and_their_anchor():
    found = chunks(
        "<title>T</title><p>0<h1>A</h1><section id='b é'><h2><code>B</code>*</h2><p>1<h3>C</h3><p>2"
        "</section><h2><a name=d></a>D</h2><p>3</p><h2 id=again>D</h2><p>4"
    )
    assert [(chunk["url"].removeprefix(URL), chunk["headings"]) for chunk in found] == [
        ("", []),
        ("#b%20%C3%A9", ["A", "B*"]),
        ("#b%20%C3%A9", ["A", "B*", "C"]),
        ("#d", ["A", "D"]),
        ("#again", ["A", "D"]),
    ]
    assert list(found[0]) == ["url", "title", "headings", "text", "hash"]
    assert len({chunk["hash"] for chunk in found}) == len(found)


@pytest.mark.parametrize(
    "html",
    [
        "<p>".join(SENTENCES * 40),
        " ".join(SENTENCES * 40),
        "<ul><li>" + "<li>".join(SENTENCES * 40),
        "<a href=/a>a long link</a> " * 400,
        "字" * 9000,
    ],
    ids=["paragraphs", "sentences", "items", "links", "unspaced"],
)
def test_long_text_is_parted_and_nothing_is_lost(html):
    texts = [chunk["text"] for chunk in chunks(f"<h1>A</h1>{html}")]
    whole = parts_of_file(markdown_file([Document(f"<h1>A</h1>{html}", URL)], whole_page=True))[2]
    assert len(texts) > 3 and max(map(len, texts)) <= MAX_CHARACTERS
    assert "".join("".join(texts).split()) == "".join(whole.split())
    assert all(text.count("[") == text.count(")") for text in texts)


@pytest.mark.parametrize("place", ["{}", "<ol><li>Run:{}<li>Wait</ol>", "<blockquote>{}"])
def test_code_is_never_parted(place):
    texts = [chunk["text"] for chunk in chunks(place.format(f"<pre>{CODE}</pre>"))]
    [code] = [text for text in texts if "boil" in text]
    assert code.count("```") == 2 and code.count("boil") == 200


def test_each_part_of_a_table_has_the_head_and_whole_rows():
    rows = "".join(f"<tr><td>{n}<td>{SENTENCES[0]}" for n in range(100))
    parts = [chunk["text"].split("\n") for chunk in chunks(f"<table><tr><th>N<th>Text{rows}")]
    assert len(parts) > 3 and {part[0] for part in parts} == {"| N | Text |"}
    wanted = [f"| {n} | {SENTENCES[0]} |" for n in range(100)]
    assert [row for part in parts for row in part[2:]] == wanted


@pytest.mark.parametrize(
    ("anchor", "text"),
    [
        ("a", "## A\n\n1\n\n### Under\n\n2"),
        ("b", "## B\n\n3"),
        ("c", "## C\n\n4"),
        ("pot.boil", "`boil()`\n\nBoils."),
        ("none", None),
    ],
)
def test_an_anchor_names_a_section(anchor, text):
    page = article(
        "Kettles",
        "<h2 id=a>A</h2><p>1<h3>Under</h3><p>2</p><h2><span id=user-content-b>B</span></h2>",
        "<p>3</p><section id=c><h2>C</h2><p>4</p></section>",
        "<dl><dt class=sig id=pot.boil>boil()<dd>Boils.<dt class=sig>cool()<dd>Cools.</dl>",
    )
    assert section_markdown(Document(page, URL), anchor) == text
