import pytest
from lxml import etree

from yosoi_browser.page.dom import Document
from yosoi_browser.page.links import links_of

TABLE = "<table><tbody><tr><td>1</td></tr></tbody></table>"


def body_of(html):
    body = Document(html).root.find("body")
    return (body.text or "") + "".join(etree.tostring(child, encoding=str) for child in body)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>a<wbr>b<wbr>c</p>", "<p>a<wbr/>b<wbr/>c</p>"),
        ("<video><source><source>no</video>", "<video><source/><source/>no</video>"),
        ("<a><table><tr><td>1</table></a>", f"<a>{TABLE}</a>"),
        ("<h2><span>t</span><p>u</h2>", "<h2><span>t</span><p>u</p></h2>"),
        ("<li><div>a<li>b", "<li><div>a</div></li><li>b</li>"),
        ("<p>a<section>b</section>", "<p>a</p><section>b</section>"),
        ("<table>stray<tr><td>1</table>", f"stray{TABLE}"),
        ("<b>1<i>2</b>3</i>", "<b>1<i>2</i></b><i>3</i>"),
        ("<noscript><img></noscript><title>T</title><p>a", "<p>a</p>"),
        ("<p>a<noscript><div>b</noscript>c", "<p>a<noscript><div>b</div></noscript>c</p>"),
        (
            "<p><script>'<noscript><br>'</script>",
            "<p><script>'&lt;noscript&gt;&lt;br&gt;'</script></p>",
        ),
        ("<p><noscript><iframe></noscript>a", "<p><noscript><iframe/></noscript>a</p>"),
        ("<p>a<!-- <script> -->b<?php ?><br>c", "<p>ab<br/>c</p>"),
        ("<iframe><p>no frames</iframe><xmp><b></xmp>", "<iframe/><xmp>&lt;b&gt;</xmp>"),
        ('<a"b>1</a"b>2', "<a_b>1</a_b>2"),
        ("<a>1<a><table></table></a>", "<a>1</a><a><table/></a>"),
        ("<h1><p>Title</p></h1>", "<h1><p>Title</p></h1>"),
        ("<h1><p>Title</p></h1><template></template>", "<h1><p>Title</p></h1><template/>"),
        ("<b><p>bold</p></b>", "<b><p>bold</p></b>"),
        ("<h1>Title</h2><p>text</p>", "<h1>Title</h1><p>text</p>"),
        ("<head><template><p>inert</p></template></head><p>real</p>", "<p>real</p>"),
        ("<div><template><p>inert</p></template></div>", "<div><template/></div>"),
        ("<title>T</title><main>text</main>", "<main>text</main>"),
        ("<body><p>in</p></body></html><p>after</p>", "<p>in</p><p>after</p>"),
    ],
)
def test_ordinary_html_nests_as_in_a_browser(html, expected):
    assert body_of(html) == expected


def test_nested_declarative_shadow_roots_hand_their_slots_on():
    inner = (
        "<in-b><template shadowrootmode=closed><i><slot></slot></i></template><slot></slot></in-b>"
    )
    html = f"<out-a><template shadowrootmode=open>{inner}</template>hi</out-a>"
    assert body_of(html) == "<out-a><in-b><i><slot><slot>hi</slot></slot></i></in-b></out-a>"


def test_a_deep_page_is_read_to_its_end():
    assert Document("<div>" * 900 + "<b>end</b>").root.findtext(".//b") == "end"
    assert not Document("<div>" * 900).is_too_large
    assert Document("<div>" * 5000 + "</div>" * 5000 + "<p>end").is_too_large
    assert Document("<div>" * 1_000_000).is_too_large


def test_links_resolve_against_their_own_base():
    html = """<base href="/docs/"><a href="a#x">a</a><a href="mailto:x">b</a><a href="http://[">c</a>
        <frame-document base="https://other.test/in/"><a href="b">d</a></frame-document>"""
    links = links_of(Document(html, "https://site.test/page"))
    assert links == ["https://site.test/docs/a#x", "https://other.test/in/b"]
