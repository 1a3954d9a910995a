"""Small pages, and a short way to ask discovery about them."""

import json

import pydantic

import yosoi_browser as ys
from yosoi_browser.discovery.fields import learn_fields
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.discovery.judging.judge import Effort
from yosoi_browser.discovery.judging.verifying import verify
from yosoi_browser.discovery.sample import Sample
from yosoi_browser.extraction.items import Item
from yosoi_browser.page.dom import Document
from yosoi_browser.selectors.selector_set import Evidence, SelectorSet

TYPES = {
    "title": (str, ys.Title),
    "author": (str, ys.Author),
    "price": (float, ys.Price),
    "date": (str, ys.Datetime),
    "rating": (float, ys.Rating),
    "body": (str, ys.BodyText),
    "url": (str, ys.Url),
    "list": (list[str], ys.Field),
    "int": (int, ys.Field),
    "text": (str, ys.Field),
}


def field(declared, **keywords):
    """From `name` or `name:type`."""
    name, _, kind = declared.partition(":")
    annotation, factory = TYPES[kind or (name if name in TYPES else "text")]
    model = pydantic.create_model(
        "One", __base__=ys.Contract, **{name: (annotation, factory(**keywords))}
    )
    return model.field_specs()[0]


def page(main, *, head="", data=None, lang="en", url="https://shop.test/item/1", title="Shop"):
    if data is not None:
        head += f'<script type="application/ld+json">{json.dumps(data)}</script>'
    html = f"""<html lang="{lang}"><head><title>{title}</title>{head}</head><body>
    <header><a class="logo" href="/">Shop</a><nav><a href="/all">All goods</a>
    <a href="/about">About</a></nav><span class="minicart">$0.00</span></header>
    <main>{main}</main><footer><p>Made for tests.</p></footer></body></html>"""
    return Document(html, url)


def find(document, declared, example=None, *, siblings=(), **keywords):
    wanted = FieldQuery(field(declared, **keywords), example)
    sample = Sample([Item(one) for one in (document, *siblings)])
    return learn_fields([wanted], sample)[wanted.field.name]


def heal(document, declared, old):
    wanted = FieldQuery(field(declared), None, old.memory, old.selectors)
    return learn_fields([wanted], Sample([Item(document)]))[wanted.field.name]


def check(document, declared, finding):
    """What a run makes of the page, with the finding in its cache."""
    spec, primary = field(declared), str(finding.primary)
    evidence = Evidence(
        primary=primary, memory=finding.memory, contexts={primary: finding.contexts}
    )
    stored = Evidence.model_validate_json(evidence.model_dump_json())
    snapshot = ys.SelectorSnapshot(**dict(finding.selectors))
    known = SelectorSet().with_field(spec.name, snapshot, stored)
    return verify(document, [spec], known, {spec.name: Finding()}, Effort.SEARCH).checks[spec.name]


def read(document, declared, finding):
    if finding.selectors is None:
        return None
    return next(iter(check(document, declared, finding).values), None)


def value(document, declared, example=None, **keywords):
    return read(document, declared, find(document, declared, example, **keywords))
