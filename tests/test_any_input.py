"""Whatever a parser of ours is given, it gives a result or one of our errors."""

import json
import random
import re

import pytest

import yosoi_browser as ys
from yosoi_browser.api.inputs.contracts import contract_and_examples
from yosoi_browser.api.inputs.url_lists import read_urls
from yosoi_browser.browser.site_data.storage_state import read_storage_state
from yosoi_browser.page.dom import Document
from yosoi_browser.redaction.redactor import Redactor
from yosoi_browser.replay.serving.library import Library
from yosoi_browser.selectors.entry import SelectorEntry
from yosoi_browser.selectors.matching import select

SECRET = "Zq81kTw04mXp7Lc2"
PIECES = [
    *"\"'\\/[](){}<>,;:|#?*@$&=%.-+ \t\n\r\0é😀",
    *("null", "[]", "{}", "-1", "1e999", "9" * 30, "http://", "//[", "..", "%ff", "\\ud800", "url"),
]
GRAPH = [{"@id": "a", "name": {"@id": "a"}, "offers": [{"price": 1}, None], "b": {"@id": "a"}}]
PAGE = Document(
    f"<script type=application/ld+json>{json.dumps(GRAPH)}</script><table><tr><td class=a>1</table>"
)
ENTRY = {
    "startedDateTime": "2024-01-01T00:00:00Z",
    "request": {"method": "POST", "url": "http://a.test:80/?a=1", "postData": {"text": "a"}},
    "response": {
        "status": 200,
        "headers": [{"name": "a", "value": "b"}],
        "content": {"size": 2, "text": "aGk=", "encoding": "base64"},
    },
}


def redact(text, _path):
    redactor = Redactor()
    redactor.learn(SECRET)
    for clean in (redactor.text, redactor.html, redactor.url):
        assert SECRET not in clean(text)
    redactor.endpoint(text)
    redactor.headers([("cookie", text), ("location", text)])


def from_file(read):
    def parse(text, path):
        path.write_bytes(text.encode())
        read(path)

    return parse


def run_selector(text, _path):
    select(PAGE, SelectorEntry.parse(text))


PARSERS = {
    "url list": (
        from_file(read_urls),
        [
            'name,url\n"a, b",https://a.test/1\n#2,b.test\n',
            "- http://a.test/a,b\n",
            '{"url": "a.test"}',
        ],
    ),
    "har": (
        from_file(lambda path: Library.open(path).has_page("http://a.test/")),
        [json.dumps({"log": {"entries": [ENTRY, ENTRY]}})],
    ),
    "cookies": (
        from_file(read_storage_state),
        [
            "a.test\tTRUE\t/\tFALSE\t0\ta\tb",
            '[{"name": "a", "value": "b", "domain": "c", "hostOnly": 1}]',
        ],
    ),
    "field": (
        lambda text, _: contract_and_examples([text], [], None, None)[0].field_specs(),
        ["price?:list[price]=.a::attr(b)", "model_a:int[]=regex:(a{2})", "a=xpath://a[1]"],
    ),
    "json path": (
        run_selector,
        [
            "jsonld:$[?@.b == @.name && match(@.a, 'a')].offers[0:2]",
            "jsonld:script $..price",
            "jsonld:$.b.name",
        ],
    ),
    "css": (
        run_selector,
        [
            "tbody :not(.a, :is(b > c)):nth-child(2n+1 of [type='a' i])",
            "td:has-text('1'):lang(en)",
            "xpath://td[re:test(., '1') and has-class('a')]",
        ],
    ),
    "redactor": (
        redact,
        [
            f"https://u:p@a.test/a?token={SECRET}&b=%20#c={SECRET}",
            f'<input type=password value="{SECRET}"><script>a = {{"token": "{SECRET}"}}</script>',
        ],
    ),
}


def mutated(seeds, chance):
    parts = re.findall(r"\w+|\W", chance.choice(seeds))
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(parts) + 1)
        parts[at : at + chance.randint(0, 3)] = chance.choices(
            PIECES + parts, k=chance.randint(0, 2)
        )
    return "".join(parts)


@pytest.mark.parametrize("name", PARSERS)
def test_a_result_or_one_of_our_errors(name, tmp_path):
    (parse, seeds), chance, results = PARSERS[name], random.Random(1), 0
    for _ in range(300):
        try:
            parse(mutated(seeds, chance), tmp_path / "input")
            results += 1
        except ys.InputError as error:
            assert str(error)
    assert results
