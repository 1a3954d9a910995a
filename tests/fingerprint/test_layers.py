import json
import pickle
import random
import string

import pytest

import yosoi_browser as ys
from yosoi_browser.fingerprint import is_degenerate_shape
from yosoi_browser.fingerprint.class_names import stable_classes


def page(seed, rows):
    generator = random.Random(seed)

    def word():
        return "".join(generator.choices(string.ascii_lowercase, k=9))

    cards = "".join(
        f'<div id="{word()}" class="card post-{row}" data-sku="{word()}"><h2 class="title">'
        f'{word()}</h2><a href="/{word()}" title="{word()}">{word()}</a></div>'
        for row in range(rows)
    )
    html = (
        f'<html><head><title>{word()}</title><script type="application/ld+json">'
        f'{{"@type": "Product", "name": "{word()}"}}</script></head><body><header><nav>'
        f'<a aria-label="{word()}">{word()}</a></nav></header><main role="main">{cards}</main>'
        f'<footer data-testid="{word()}"><p>{word()}</p></footer></body></html>'
    )
    return ys.PageCapture(
        url="https://shop.test/",
        html=html,
        ax_snapshot=[{"role": "link", "name": word()}] * rows + [{"role": "main"}],
        headers=[("ETag", word()), ("Set-Cookie", f"a={word()}; Path=/, b={word()}")],
        endpoints=[f"https://shop.test/api/items/{row}?q={word()}" for row in range(rows)],
    )


def test_each_layer_is_spelt_as_specified():
    fingerprint = page(0, 3).fingerprint
    assert {"div#.card.post/h2.title", "main#/div#.card.post", "nav/a#"} <= fingerprint.skeleton
    assert fingerprint.semantic == {
        *("lm:header", "lm:nav", "lm:main", "lm:footer", "role:main", "h2:mid", "schema:Product")
    }
    assert fingerprint.identity == {"data:data-sku", "data:data-testid"}
    assert fingerprint.ax_spine == {"ax:link", "ax:main"}
    assert fingerprint.network == {"hdr:etag", "hdr:set-cookie", "cookie:a", "cookie:b"}
    assert fingerprint.endpoints == {"ep:shop.test/api/items/{id}"}
    assert len(fingerprint.layers) == 6


@pytest.mark.parametrize("seed", range(20))
def test_content_and_row_counts_leave_no_trace(seed):
    one, other = page(0, 1), page(seed + 1, random.Random(seed).randint(1, 40))
    features = [set().union(*each.fingerprint.to_json().values()) for each in (one, other)]
    assert features[0] ^ features[1] <= {"h2:lo", "h2:mid", "h2:hi"}
    assert ys.page_shape_fp(one) == ys.page_shape_fp(other) == ys.page_shape_fp(other.html)


@pytest.mark.parametrize(
    ("attribute", "kept"),
    [
        ("css-1ctrzp2 css-qwertz css-1x2y-MuiBox sc-bdVaJa hXyZab", ["css-1x2y-MuiBox"]),
        ("a3f9c2d1 jsx-392841 svelte-1x2abc jss12 x1n2onr6 e1abc2de0 kZxYpQ", []),
        ("Card_title__x3Fq9 Card_title__abcde Card_title__-_aB1", ["Card_title"]),
        ("_title_1x9zq_12 title___3xYz1 title-5f3a9c21 title_aB3dE", ["title"]),
        ("Header__Logo-sc-1x2y3z-0 dKjHgf", ["Header__Logo"]),
        ("post-1234 post-7 bg-[url(/a.png)]", ["post"]),
        ("w-1/2 p-1.5", ["p-1_5", "w-1_2"]),
    ],
)
def test_made_up_class_names_are_dropped(attribute, kept):
    assert stable_classes(attribute) == kept


@pytest.mark.parametrize(
    "name",
    """card__title product_card__price col-md-12 text-gray-500 MuiButton-root navBar h2 i18n
    decade facade icon-16x16 text-2xl isActive heading1 base64 css-grid btnPrimary""".split(),  # noqa: SIM905
)
def test_written_class_names_stay(name):
    assert stable_classes(name) == [name]


@pytest.mark.parametrize(
    "segment",
    [
        "7",
        "0b9e7a52-6f0c-4c2e-9d57-3a1f4e8b6c10",
        "deadbeefdeadbeef",
        "7K2oozrKhxe0KFlgQnVSWV",
        "REDACTED",
        "<redacted>",
        "order-20240101",
        "ann@example.com",
    ],
)
def test_ids_in_endpoints_collapse(segment):
    urls = [f"https://me:pw@API.test:443/v1/{segment}/?a=1#b", "https://cdn.test/", "/local"]
    assert ys.PageFingerprint.of("", endpoints=urls).endpoints == {
        *("ep:api.test/v1/{id}", "ep:cdn.test", "ep:/local")
    }


def test_schema_types_come_from_graphs_broken_json_and_microdata():
    html = """<script type="application/ld+json">{"@graph": [{"@type": ["A", "schema:B"]},
    {"x": {"@type": "http://schema.org/C"},}</script><p itemtype="https://schema.org/D/">"""
    assert ys.PageFingerprint.of(html).semantic == {f"schema:{name}" for name in "ABCD"}


def test_a_fingerprint_is_immutable_and_survives_storage():
    fingerprint = page(0, 3).fingerprint
    assert fingerprint.matches(fingerprint)
    with pytest.raises(ValueError, match="frozen"):
        fingerprint.skeleton = frozenset()
    copies = [
        ys.PageFingerprint.from_json(json.dumps(fingerprint.to_json())),
        ys.PageFingerprint.from_json(fingerprint.model_dump_json()),
        pickle.loads(pickle.dumps(fingerprint)),
    ]
    assert {fingerprint, *copies} == {fingerprint}
    thinner = fingerprint.model_copy(update={"semantic": {"lm:main"}})
    assert thinner.similarity(thinner).semantic.weighted == 1


def test_an_empty_shell_is_degenerate():
    shell = """<head><meta charset=utf-8><meta name=x><title>App</title><link rel=icon><style>
    </style><script src=a.js></script></head><body><noscript><p>Enable it</p></noscript>
    <div id=root></div><script></script>"""
    assert is_degenerate_shape(ys.page_shape_fp(shell))
    assert not is_degenerate_shape(ys.page_shape_fp(page(0, 1)))


@pytest.mark.parametrize(
    "evidence", [{"endpoints": "/a"}, {"endpoints": [1]}, {"headers": 3}, {"ax_snapshot": 3}]
)
def test_evidence_of_no_known_form_is_an_error(evidence):
    with pytest.raises(ys.InputError):
        ys.PageFingerprint.of("<p>", **evidence)


def test_a_damaged_stored_fingerprint_is_named():
    with pytest.raises(ys.StoredFileError, match="damaged"):
        ys.PageFingerprint.from_json({"skeleton": "p"})
