"""Markdown from a live browser: `capture -o FILE.md` and `crawl --format markdown`."""

import json

import pytest

import yosoi_browser as ys
from tests.commands import run
from tests.markdown.pages import FRAME_WORDS, SENTENCES, article

NOTICE = "This manual is offered as it is, and the makers take no blame for what you do with it."
TITLES = ["Kettles", 'Pots: "big"', "Pans", "Jugs"]


def manual(request):
    if request.path not in ("/0", "/1", "/2", "/3"):
        return None
    number = int(request.path[1])
    return article(
        TITLES[number],
        f"<p>{NOTICE}</p><h2 id=set-up>Set-up</h2><pre>pip install alder</pre>",
        "<style>.draft { display: none } .row { display: block }</style>",
        "<p><span class=row>1 Quay,</span><span class=row>Voe</span></p>",
        '<p class="draft">An unfinished thought.</p>',
        f'<p>Go <a href="/{(number + 1) % 4}">on</a>.</p>',
    )


def test_capture_writes_the_content_but_no_error_page(serve, tmp_path):
    site = serve(manual)
    run("capture", site.url + "/0", "-o", "a.md", cwd=tmp_path)
    run("capture", site.url + "/gone", "-o", "a.md", cwd=tmp_path, expect=1)
    text = (tmp_path / "a.md").read_text()
    assert text.startswith("# Kettles\n") and NOTICE in text and "unfinished" not in text
    assert "1 Quay,  \nVoe" in text


def test_the_whole_page_is_kept_on_request_also_when_a_crawl_resumes(serve, tmp_path):
    site = serve(manual)
    run("capture", site.url + "/0", "-o", "a.md", "--whole-page", cwd=tmp_path)
    options = {"out": tmp_path / "out", "state_dir": tmp_path, "include": r"/\d$"}
    ys.crawl_sync(site.url + "/0", formats=["markdown"], whole_page=True, max_pages=2, **options)
    ys.crawl_sync(site.url + "/0", **options)
    ys.crawl_sync(site.url + "/0", refresh=True, **options)
    texts = [path.read_text() for path in tmp_path.rglob("*.md")]
    assert len(texts) == 1 + len(TITLES)
    assert all(words in text for text in texts for words in (NOTICE, *FRAME_WORDS))


def test_a_crawl_in_two_runs_drops_what_its_pages_repeat(serve, tmp_path):
    site = serve(manual)
    options = {"out": tmp_path / "out", "state_dir": tmp_path, "include": r"/\d$"}
    ys.crawl_sync(site.url + "/0", formats=["markdown"], max_pages=2, **options)
    ys.crawl_sync(site.url + "/0", **options)
    texts = [path.read_text() for path in sorted((tmp_path / "out/markdown").iterdir())]
    assert len(texts) == len(TITLES)
    front = f'---\nurl: "{site.url}/1"\ntitle: "Pots: \\"big\\" | Alder"\nwords_left_out: 35\n---\n'
    assert texts[1].startswith(front)
    chunks = [*map(json.loads, (tmp_path / "out/chunks.jsonl").read_text().splitlines())]
    assert [(chunk["url"], chunk["headings"]) for chunk in chunks[:2]] == [
        (f"{site.url}/0", ["Kettles"]),
        (f"{site.url}/0#set-up", ["Kettles", "Set-up"]),
    ]
    assert texts[0].endswith("\n\n".join(chunk["text"] for chunk in chunks[:2]) + "\n")
    for title, text in zip(TITLES, texts, strict=True):
        assert f"{title}: {SENTENCES[3]}" in text and "```\npip install alder\n```" in text
        assert [words for words in (NOTICE, "unfinished", *FRAME_WORDS) if words in text] == []


def test_markdown_cannot_join_a_crawl_halfway(serve, tmp_path):
    url, options = serve(manual).url + "/0", {"out": tmp_path / "out", "state_dir": tmp_path}
    ys.crawl_sync(url, max_pages=1, **options)
    with pytest.raises(ys.InputError, match="kept no Markdown"):
        ys.crawl_sync(url, formats=["markdown"], **options)
