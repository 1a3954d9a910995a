"""Small pages, and a short way to ask discovery about them."""

import json

import pydantic

import yosoi_browser as ys
from yosoi_browser.discovery import FieldQuery, discover_fields, discover_root, drift
from yosoi_browser.discovery.roots import ROWS
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.page.dom import Document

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
    return discover_fields(document, [wanted], siblings=siblings)[wanted.field.name]


def heal(document, declared, old):
    wanted = FieldQuery(field(declared), None, json.loads(json.dumps(old.memory)), old.selectors)
    return discover_fields(document, [wanted])[wanted.field.name]


def read(document, declared, finding):
    if finding.selectors is None:
        return None
    return read_entry(document, field(declared), finding.selectors.primary).value


def value(document, declared, example=None, **keywords):
    return read(document, declared, find(document, declared, example, **keywords))


def drifted(document, declared, finding):
    reading = read_entry(document, field(declared), finding.selectors.primary)
    assert reading.failure is None
    return drift(document, field(declared), finding.memory, reading)


def records(document, *declared, **examples):
    """The root's finding, and a tuple of values for each row."""
    wanted = [FieldQuery(spec, examples.get(spec.name)) for spec in map(field, declared)]
    root = discover_root(document, wanted)
    if root.selectors is None:
        return root, []
    rows = read_entry(document, ROWS, root.selectors.primary).value
    found = discover_fields(document, wanted, rows=rows)
    entries = [(one.field, found[one.field.name].selectors.primary) for one in wanted]
    return root, [
        tuple(read_entry(document, *entry, row).value for entry in entries) for row in rows
    ]
