import pytest

import yosoi_browser as ys
from yosoi_browser.page.dom import Document
from yosoi_browser.selectors import matching
from yosoi_browser.selectors.matching import select

PAGE = """<html><head>
<script type="application/ld+json">{"@context": "https://schema.org", "@graph": [
  {"@type": "WebSite", "name": "The site"},
  {"@type": "Product", "name": "Kettle &amp; lid", "brand": {"@type": "Brand", "name": "Acme"},
   "offers": [{"price": 24.5}, {"price": "26"}], "color": ["blue", "red"]}]}</script>
<script type="application/ld+json">[{"@type": "Review", "reviewBody": "Boils."}]</script>
<script id="__NEXT_DATA__" type="application/json">{"props": {"stock": 7}}</script>
<script id="boot">window.state = {user: 'ann', list: [1, 2,],};</script>
</head><body><article class="product"><h2 class="title">Kettle <em>&amp; lid</em></h2>
<a HREF="/more">more</a></article><article><h2>Toaster</h2></article></body></html>"""


def texts(entry, html=PAGE, row=None):
    document = Document(html)
    scope = None if row is None else document.root.findall(".//article")[row]
    return [match.text for match in select(document, entry, scope)]


@pytest.mark.parametrize(
    ("entry", "found"),
    [
        (ys.css("article.product h2.title"), ["Kettle & lid"]),
        (ys.css("h2.title::text"), ["Kettle"]),
        (ys.css("h2.title ::text"), ["Kettle", "& lid"]),
        (ys.css("a::attr(href)"), ["/more"]),
        (ys.xpath('//article[@class="product"]//h2'), ["Kettle & lid"]),
        (ys.xpath("count(//h2)"), ["2"]),
        (ys.regex("<h2[^>]*>(.*?)</h2>"), ["Kettle & lid", "Toaster"]),
        (ys.jsonld("$.name"), ["Kettle & lid"]),
        (ys.jsonld("$.brand"), ["Acme"]),
        (ys.jsonld("$.color"), ["blue", "red"]),
        (ys.jsonld("$.offers[*].price"), ["24.5", "26"]),
        (ys.jsonld("$.offers.price"), ["24.5", "26"]),
        (ys.jsonld("$.reviewBody"), ["Boils."]),
        (ys.jsonld("$[?@['@type'] == 'WebSite'].name"), ["The site"]),
        (ys.jsonld("$['@graph'][0].name"), ["The site"]),
        (ys.jsonld("#__NEXT_DATA__ $.props.stock"), ["7"]),
        (ys.jsonld("$.props.stock"), ["7"]),
        (ys.jsonld("script#boot $.user"), ["ann"]),
        (ys.jsonld("$.missing"), []),
    ],
    ids=str,
)
def test_each_level_selects(entry, found):
    assert texts(entry) == found


@pytest.mark.parametrize(
    "broken",
    [
        '{"name": "A, }\nB",}',
        '<!-- {"name": "A, } B"} -->',
        '//<![CDATA[\n{"name": "A, } B" /* why */};\n//]]>',
        "{&quot;name&quot;: &quot;A, } B&quot;}",
        '{"other": "it\\\'s 5\\%"} {"name": "A, } B"}',
    ],
)
def test_the_broken_json_that_sites_ship(broken):
    html = f'<script type="application/ld+json">{broken}</script>'
    assert texts(ys.jsonld("$.name"), html) == ["A, } B"]


@pytest.mark.parametrize(
    "entry",
    [
        ys.css("a"),
        ys.xpath("//a"),
        ys.xpath("(//a)[1]/@href"),
        ys.xpath("../article/a"),
        ys.regex("<a .*?>(.*?)</a>"),
        ys.jsonld("$.name"),
    ],
    ids=str,
)
def test_no_level_reaches_outside_its_row(entry):
    assert texts(entry, row=1) == []
    assert texts(entry, row=0) or entry.type == "jsonld"


@pytest.mark.parametrize(
    "entry",
    [
        ys.css("h1["),
        ys.css("a::before"),
        ys.css(""),
        ys.xpath("//a["),
        ys.xpath("nope()"),
        ys.regex("("),
        ys.jsonld("$["),
    ],
    ids=str,
)
def test_a_bad_selector_is_named(entry):
    with pytest.raises(ys.InvalidSelectorError, match=f"not a valid {entry.type} selector"):
        texts(entry)


def test_a_regex_has_a_time_limit(monkeypatch):
    monkeypatch.setattr(matching, "REGEX_SECONDS", 0.05)
    with pytest.raises(ys.InvalidSelectorError, match="ran for over"):
        texts(ys.regex(r"(a|aa)+$"), "a" * 200 + "b")


def test_levels_are_ordered():
    entries = [ys.css("a"), ys.xpath("a"), ys.regex("a"), ys.jsonld("$")]
    assert [entry.level for entry in entries] == [1, 2, 3, 4] == list(ys.SelectorLevel)
