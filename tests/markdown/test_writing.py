"""Markup becomes Markdown that says the same."""

from html import escape
from random import Random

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
        ("10<sup>6</sup> H<sub>2</sub>O $19<sup>99</sup>", "10⁶ H₂O $19⁹⁹"),
        ("45<sup><a href=#n>[1]</a></sup>", "45[¹](https://site.test/docs/page#n)"),
        ("is <math><msqrt><mn>2</mn></msqrt></math>.", r"is $\sqrt{2}$."),
        ("<math alttext='a<b'><mi>a</mi></math>", "$$a< b$$"),
        ("Sale!<a href=/x>Buy</a>", r"Sale\![Buy](https://site.test/x)"),
        ("<b>Note:</b>text <b>「重要」</b>です", "**Note**:text 「**重要**」です"),
        ("<a href=/x><code>a]</code></a>", "[`a]`](https://site.test/x)"),
        ("<del>9€</del>5€", "~~9€~~ 5€"),
        ("<h1>8. Sums: 2 * 3 < 7, a[0] > ~5</h1>", "# 8. Sums: 2 * 3 < 7, a[0] > ~5"),
        ("<ol reversed><li>a<li>b<li>c</ol>", "3. a\n2) b\n1. c"),
        ("<ol><li>a<li><li>c<li value=9>d<li>e</ol>", "1. a\n3) c\n9. d\n10. e"),
        ("<ol type=a><li>x<ol type=I start=4><li>y</ol></ol>", "- a. x\n  - IV. y"),
        (
            "<ul><li><input type=checkbox checked> a<li><input type=checkbox>b</ul>",
            "- [x] a\n- [ ] b",
        ),
        (
            "<ul><li><i class='fa fa-check'></i>a<li><svg aria-label=No></svg>b</ul>",
            "- ✓ a\n- No b",
        ),
        ("<b class=on>★★</b>★★★", "★★☆☆☆"),
        (
            "<span style=display:block>1 Quay</span><span style=display:block>Voe</span>",
            "1 Quay  \nVoe",
        ),
        ("<pre><span class=line>a</span><span class=line>b</span>\nc</pre>", "```\na\nb\nc\n```"),
        (
            "<div><span class=copybutton>>>></span><pre>a</pre><button>Copy</button></div>",
            "```\na\n```",
        ),
        ("<dl><dt class=sig>f(<em>**kw</em>)<a href=#f>¶</a><dd>Runs.</dl>", "`f(**kw)`\n\nRuns."),
        (
            "<table><tr><th class=sr-only>Name<th>Price<th>Sold"
            "<tr><td>Pot<td style=visibility:hidden>0<td><img src=y.png width=16 alt=Yes></table>",
            "| Name | Price | Sold |\n| --- | --- | --- |\n| Pot |  | Yes |",
        ),
        (
            "<table><tr><th rowspan=2>Shop<th colspan=2>Open<tr><th>Mon<th>Tue"
            "<tr><td rowspan=0>A<td colspan=2>9-17<tr><td>1<td>2<tbody><tr><td>B<td>3<td>4</table>",
            "| Shop | Open Mon | Open Tue |\n| --- | --- | --- |\n| A | 9-17 | 9-17 |\n"
            "| A | 1 | 2 |\n| B | 3 | 4 |",
        ),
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


ROUNDS = 300
SIGNS = [*"\\`*_~[]()<>&!#|-+=.:;$ 1a€字", "  ", "amp;", "](", "1. ", "<a", "[x] "]
TAGS = ["b", "i", "s", "code", "span", "a href=/x"]


@pytest.mark.parametrize(
    "place", ["<p>{}", "<h2>{}", "<ol><li>{}<li>", "<blockquote>{}", "<table><tr><th>{}<th>"]
)
def test_any_styled_text_renders_as_itself(place):
    random = Random(place)

    def styled(depth):
        if depth == 0 or random.random() < 0.4:
            return escape("".join(random.choices(SIGNS, k=random.randint(1, 4))))
        tag = random.choice(TAGS)
        return f"<{tag}>{styled(depth - 1)}{styled(depth - 1)}</{tag.split()[0]}>"

    renderer = MarkdownIt().enable(["table", "strikethrough"])
    for _ in range(ROUNDS):
        html = place.format(styled(2) + random.choice(["", "<br>"]) + styled(2))
        shown = fragment_fromstring(renderer.render(markdown(html)), create_parent=True)
        wanted = Document(html).root.xpath("string()")
        assert "".join(shown.text_content().split()) == "".join(wanted.split()), html


def test_deep_nesting():
    assert markdown("<blockquote><span>" * 400 + "deep").endswith("> deep")
