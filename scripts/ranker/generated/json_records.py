"""The common fields as an API gives them, beside keys that only resemble them."""

import json
from collections.abc import Iterator
from typing import Any

from ranker.cases import Case, asked, spec_of
from ranker.generated.texts import NOUNS, Texts
from yosoi_browser.discovery.findings import FieldQuery
from yosoi_browser.extraction.items import Item
from yosoi_browser.page.dom import Document
from yosoi_browser.page.json_pages import markup_of_json
from yosoi_browser.selectors.json_data.sources import row_of

RECORDS = 220
URL = "https://acme.example/api/items"
# By a field's name and kind: the paths that hold it, and those that hold something else.
PATHS = {
    ("title", "title"): ("title, name, title.rendered, headline", "seller.name, category.title"),
    ("price", "price"): (
        "price, price.amount, price.value, cost, amount",
        "shipping.price, price_cents, oldPrice, deposit.amount, price_minor, tax.amount",
    ),
    ("author", "author"): ("author, author.name, creator, writer.name", "author_id, editor.name"),
    ("date", "date_iso"): (
        "date, published_at, createdAt, published",
        "expires_at, user.created_at",
    ),
    ("description", "text"): ("description, summary, description.text", "shop.description"),
    ("note", "text"): ("note, notes", "noteCount"),
    ("brand", "text"): ("brand, brand.name, manufacturer.name, maker", "brand_id, brandCount"),
    ("url", "link"): ("url, link, permalink", "avatar_url, owner.url"),
    ("tags", "list[text]"): ("tags, tags.name, keywords, labels.name", "shop.tags, tagCount"),
}


def json_item(data: dict[str, Any], *, is_a_page: bool) -> Item:
    if is_a_page:
        return Item(Document(markup_of_json(json.dumps(data).encode()), URL))
    return Item(Document("<p></p>", URL), row_of(data))


def json_cases() -> Iterator[Case]:
    for seed in range(RECORDS):
        texts, data, truths = Texts(seed), dict[str, Any](id=seed), {}
        for (name, kind), (own, others) in PATHS.items():
            truths[name, kind] = []
            if not texts.one_in(3):
                value = _value(texts, kind)
                _put(data, texts.choice(own.split(", ")), value)
                truths[name, kind] = value if isinstance(value, list) else [str(value)]
            if texts.one_in(2):
                path = texts.choice(others.split(", "))
                is_a_number = path.endswith(("id", "Count", "cents", "minor"))
                _put(data, path, texts.randint(100, 9999) if is_a_number else _value(texts, kind))
        wrapper = texts.choice(["", "", "data", "product"])
        item = json_item({wrapper: data} if wrapper else data, is_a_page=texts.one_in(2))
        for (name, kind), right in truths.items():
            query = FieldQuery(spec_of(name, kind))
            yield from asked("json", f"api {seed}", item, [], query, kind, right)


def _value(texts: Texts, kind: str) -> Any:
    return {
        "price": float(texts.amount()),
        "author": texts.person(),
        "date_iso": texts.day()[1],
        "link": f"https://acme.example/item/{texts.randint(1, 999)}",
        "list[text]": texts.sample(NOUNS, texts.randint(1, 4)),
        "text": texts.choice([texts.paragraph(1), texts.title()]),
    }.get(kind) or texts.title()


def _put(data: dict[str, Any], path: str, value: Any) -> None:
    outer, _, inner = path.partition(".")
    if not inner:
        data[outer] = value
    elif isinstance(value, list) and inner == "name":
        data[outer] = [{inner: member} for member in value]
    else:
        data.setdefault(outer, {})[inner] = value
