"""Markup becomes Markdown that says the same."""

import pytest
from lxml.html import fragment_fromstring
from markdown_it import MarkdownIt

from yosoi_browser.markdown.documents import elements_markdown
from yosoi_browser.page.dom import Document


def markdown(html):
    document = Document(f"<div id=all>{html}</div>", "https://site.test/docs/page")
    return elements_markdown(document, document.root.xpath("//*[@id='all']"))


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<h2>Use<a class="headerlink" href="#use">¶</a></h2>', "## Use"),
        ("<ol start=3><li>a<ul><li>b</ul><li>c</ol>", "3. a\n   - b\n4. c"),
        ("<blockquote><p>a<p>b</blockquote>", "> a\n>\n> b"),
        ("a<br>b<br><br>c", "a  \nb\n\nc"),
        ("<b>a</b> <i>b</i> <code>c_*</code> <s>$9</s>", "**a** *b* `c_*` ~~$9~~"),
        ("$3.50 for a well-kept snake_case R&amp;D #4", "$3.50 for a well-kept snake_case R&D #4"),
        ('<a href="../a (b)" title="t">x</a>', "[x](https://site.test/a%20%28b%29)"),
        ('<a href=" Java\tScript:go()">x</a> <a href="#">y</a>', "x y"),
        ("<span>Ann</span><span>Today</span> <b>W</b><span>ord</span>", "Ann Today **W**ord"),
        (
            '<img src="data:," data-src="big.png" alt="A [pot]"><img src=i.png width=16>',
            "![A pot](https://site.test/docs/big.png)",
        ),
        ('<p hidden>a<p style="display: none">b<p class=sr-only>c<p>d<script>e</script>', "d"),
        (
            "<div role=tabpanel hidden>a</div><details><summary>b</summary>c</details>",
            "a\n\nb\n\nc",
        ),
        (
            '<div class="highlight-python3"><div class=highlight><pre><span class=linenos>1</span>'
            "if a\\.b:\n\n\n    ```<button>Copy</button></pre></div></div>",
            "````python3\nif a\\.b:\n\n\n    ```\n````",
        ),
        (
            '<pre data-language="js"><code><div>a</div><div>  b</div></code></pre>',
            "```js\na\n  b\n```",
        ),
        (
            "<table><tr><td class=lines-num>1<td class=lines-code><code>a\n</code>"
            "<tr><td class=lines-num>2<td class=lines-code><code> b\n</code></table>",
            "```\na\n b\n```",
        ),
        (
            "<table><tr><th>a<th>b<tr><td rowspan=2>c|d<td><p>e<p>f<tr><td>g</table>",
            "| a | b |\n| --- | --- |\n| c\\|d | e<br>f |\n| c\\|d | g |",
        ),
        (
            "<table><tr><th>a<td>1<tr><th>b<td>2</table>",
            "|  |  |\n| --- | --- |\n| a | 1 |\n| b | 2 |",
        ),
        ("<table><tr><td><h1>a</h1><td>b<tr><td>c<td>d</table>", "# a\n\nb\n\nc\n\nd"),
    ],
)
def test_markup(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    "text",
    ["# a", "1. a", "2) a", "- a", "+ a", "> a", "===", "---", "a #", "*a* _b_ __c__ ~~d~~ `e`",
     "[a](b) ![c](d)", "<script>a</script>", "&amp; &#35;", "a\\*b \\", "``` a", "a | b"],
)  # fmt: skip
@pytest.mark.parametrize("place", ["<p>{}</p>", "<h2>{}</h2>", "<ul><li>{}</ul>", "x<br>{}"])
def test_text_stays_text(text, place):
    html = place.format(text.replace("&", "&amp;").replace("<", "&lt;"))
    rendered = MarkdownIt().enable(["table", "strikethrough"]).render(markdown(html))
    shown = fragment_fromstring(rendered, create_parent=True).text_content()
    assert shown.strip().removeprefix("x\n") == text


def test_deep_nesting():
    assert markdown("<blockquote><span>" * 400 + "deep").endswith("> deep")
