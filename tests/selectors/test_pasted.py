import json
import re

import pytest

import yosoi_browser as ys
from yosoi_browser.page.dom import Document
from yosoi_browser.selectors.entry import SelectorEntry
from yosoi_browser.selectors.matching import select

PAGE = """<!DOCTYPE html><div><p class=a>A</p><b class=a>B</b><p class=b>C</p><p class="c a">D</p>
</div><ul><li class=i>1<li>2<li class=i>3<li class=i dir=RTL><a href=/x>Read  More</a></ul>
<input type=TEXT required name=q><input type=checkbox name=c>
<table id=t><thead><tr><th>H</thead><tr><td>x<td>y<tr><td>z<td>w</table>"""
STANDARD = {
    "p:not(.a, .c)": ["C"],
    ":is(div > p):not(:is(.b, :not(.c)))": ["D"],
    "div > :not(p)": ["B"],
    "p:where(b + *)": ["C"],
    ".a:nth-of-type(1)": ["A", "B"],
    ".a:last-of-type": ["B", "D"],
    ".a:only-of-type": ["B"],
    "li:nth-child(2 of .i)": ["3"],
    "li:nth-last-child(odd of .i)": ["1", "Read More"],
    "li:has(> :is(a, b))": ["Read More"],
    "li:dir(rtl) :any-link": ["Read More"],
    "#t > tbody > tr:nth-child(1) > td": ["x", "y"],
}
OTHERS = {
    ":required::attr(name)": ["q"],
    "[type=text]::attr(name)": ["q"],
    "input:read-only::attr(name)": ["c"],
    "a ::attr(href)": ["/x"],
    "#t > tr > td:first-child": ["x", "z"],
    'xpath://*[@id="t"]/tbody/tr[2]/td[1]/text()': ["z"],
    "li:has-text('read more')": ["Read More"],
    ":text('more')::attr(href)": ["/x"],
    ":text-is('C')": ["C"],
    "xpath://p[has-class('a', 'c')]": ["D"],
    "xpath://li[re:test(., '^[12]$')]": ["1", "2"],
}


def texts(selector, html=PAGE):
    return [match.text for match in select(Document(html), SelectorEntry.parse(selector))]


@pytest.mark.parametrize(("selector", "found"), (STANDARD | OTHERS).items())
def test_a_pasted_selector_matches(selector, found):
    assert texts(selector) == found


@pytest.mark.anyio
async def test_chromium_matches_the_same(serve):
    script = f"""<script>document.title = JSON.stringify({json.dumps([*STANDARD])}.map(
        css => [...document.querySelectorAll(css)].map(it => it.innerText)))</script>"""
    async with ys.Browser() as browser:
        page = await browser.capture(serve({"/": PAGE + script}).url)
    assert json.loads(page.source.root.findtext(".//title")) == [*STANDARD.values()]


@pytest.mark.parametrize(
    "selector",
    [
        ys.css("table.a > tbody > tr"),
        ys.css("table > tr"),
        ys.css(".a > tr:nth-child(n+2)"),
        ys.xpath("//caption/following-sibling::tr"),
        ys.xpath("//td/ancestor::table[1]/tr"),
    ],
    ids=str,
)
def test_rows_are_found_with_or_without_their_implied_tbody(selector):
    page = Document("<table><tbody><tr><td>0</table><table class=a><caption>c<tr><td>1<tr><td>2")
    rows = [match.element for match in select(page, selector)]
    assert rows == page.root.findall(".//tr")[1:]


@pytest.mark.parametrize(
    ("pasted", "equivalent"),
    [
        ("text=read more", ':text("read more")'),
        ("xpath=//b", "xpath://b"),
        ("css=ul >> a", "ul a"),
        ('document.querySelector("div > b")', "div > b"),
        ("response.css('a::attr(href)').get()", "a::attr(href)"),
        ('page.get_by_text("Read")', ':text("Read")'),
    ],
)
def test_another_tools_form_gets_its_equivalent(pasted, equivalent):
    with pytest.raises(ys.InvalidSelectorError, match=f"write it as {re.escape(equivalent)}$"):
        texts(pasted)
    assert texts(equivalent)


def test_visible_is_refused_by_name():
    with pytest.raises(ys.InvalidSelectorError, match="leave out :visible"):
        texts("p:visible")


def from_json_ld(path, *items):
    data = json.dumps({"@graph": items}).replace("</", "<\\/")
    return texts(f"jsonld:{path}", f"<script type=application/ld+json>{data}</script>")


@pytest.mark.parametrize(
    ("written", "read"),
    [
        *[(it, it) for it in ("?id=1&region=eu&copy=2", "List<String> guide", "a<b and c>d")],
        ("<p>One &amp; <b>two</b></p><p>three<br>four", "One & two three four"),
        ("&lt;p&gt;R&amp;amp;D&lt;/p&gt;", "R&D"),
        ("Write &amp;lt; for &#60;", "Write &lt; for <"),
    ],
)
def test_a_json_string_is_not_html(written, read):
    assert from_json_ld("$.name", {"name": written}) == [read]


@pytest.mark.parametrize("kind", ["OnlineStore", "NewsMediaOrganization", "ItemPage", "ShoeStore"])
def test_subtypes_of_the_sites_furniture_are_not_the_subject(kind):
    site = {"@type": kind, "name": "Site", "telephone": "1"}
    assert from_json_ld("$.name", site, {"@type": "Product", "name": "Kettle"}) == ["Kettle"]
    assert from_json_ld("$.name", site, {"@type": "NewsArticle", "headline": "News"}) == []
    assert from_json_ld("$.telephone", site, {"@type": "Product"}) == ["1"]
    assert from_json_ld("$.name", site) == ["Site"]


@pytest.mark.parametrize("path", ["$.author", "$.author.name", "$[?@.headline].author[0].name"])
def test_references_are_followed(path):
    article = {"@type": "Article", "@id": "#a", "headline": "News", "author": [{"@id": "#p"}]}
    person = {"@type": "Person", "@id": "#p", "name": "Ann", "subjectOf": {"@id": "#a"}}
    assert from_json_ld(path, article, person) == ["Ann"]


def test_an_image_stands_for_its_address():
    image = {"@type": "ImageObject", "name": "Front", "url": "/a.png"}
    assert from_json_ld("$.image", {"@type": "Product", "image": image}) == ["/a.png"]
