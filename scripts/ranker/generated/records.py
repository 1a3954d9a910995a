"""Sites that show records with open names: as pages, as rows, in a form or as JSON."""

import html
import json
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ranker.cases import Case, asked, judged, spec_of
from ranker.generated import layouts
from ranker.generated.json_records import json_item
from ranker.generated.texts import NOUNS, PLACES, Texts, rows_of
from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.findings import FieldQuery
from yosoi_browser.discovery.sample import Sample
from yosoi_browser.extraction.items import Item
from yosoi_browser.selectors.json_data.sources import is_json

KINDS = tomllib.loads(Path(__file__).with_name("fields.toml").read_text("utf-8"))
SITES = 1100
ITEMS = 4


class Value(NamedTuple):
    markup: str
    right: list[str]
    """The texts that are a fair answer, the best first."""


@dataclass
class Field:
    words: list[str]
    holds: str
    name: str
    """What a user calls it."""
    label: str
    key: str
    """Its class name, or its key in JSON."""

    @property
    def unit(self) -> str:
        return self.holds.partition(" ")[2] if self.holds.startswith("number") else ""

    @property
    def spec(self) -> FieldSpec:
        """Some people list a field's choices in its type, or say that it is a whole number."""
        if self.holds.startswith("number") and len(self.key) % 2:
            return spec_of(self.name, "count")
        spec, choices = spec_of(self.name, self.kind), tuple(self.holds.split("|"))
        has_them = len(choices) > 1 and len(self.key) % 4 == 0
        return spec.model_copy(update={"choices": choices}) if has_them else spec

    @property
    def kind(self) -> str:
        is_typed = self.name.endswith(("_date", "ed_at"))
        return "date_iso" if is_typed else "switch" if self.holds == "switch" else "exact"


class Site:
    def __init__(self, seed: int) -> None:
        self.texts = texts = Texts(seed)
        self.kind = texts.choice(sorted(KINDS))
        self._prefix = texts.choice(["", "", "", "", "ak", "wb", self.kind, "field", "tpl block"])
        fields = [self._field(words, holds) for words, holds in KINDS[self.kind].items()]
        texts.shuffle(fields)
        count = texts.randint(3, len(fields) - 2)
        self.shown, self.lacked = fields[:count], fields[count:]
        self.is_rendered = texts.one_in(2)
        self.title_names = ["title"]

    def _field(self, listed: str, holds: str) -> Field:
        texts, words = self.texts, listed.split(", ")
        name = texts.choice([word for word in words if not word.endswith((" by", " in", " on"))])
        label, key = (name if texts.one_in(2) else texts.choice(words) for _ in range(2))
        if label.isascii() and texts.one_in(10):
            label = texts.choice([f"{label}s", f"{self.kind} {label}", label.upper()])
        key = f"{self._prefix} {key}{' value' * texts.one_in(6)}".strip()
        return Field(
            words,
            holds,
            name.replace(" ", "_").replace("'", "_"),
            label.capitalize(),
            key.replace(" ", "-").replace("'", "-"),
        )

    def value(self, field: Field) -> Value:
        texts = self.texts
        match field.holds.partition(" ")[0]:
            case "person":
                name = texts.person()
                return Value(texts.choice([name, f"<a href=/people/7>{name}</a>"]), [name])
            case "date":
                shown, iso = texts.day()
                markup = texts.choice([shown, f"<time datetime={iso}>{shown}</time>"])
                return Value(markup, [iso] if field.kind == "date_iso" else [shown, iso])
            case "number":
                number = str(texts.randint(2, texts.choice([9, 90, 9000])))
                whole = f"{number} {field.unit}".strip()
                shown = number if len(field.label) % 2 else whole
                worded = [f"{number} {field.label}", f"{field.label} {number}"]
                return Value(shown, [shown, whole, *worded, number])
            case "words":
                words = texts.sample(NOUNS, texts.randint(1, 3))
                between = ", " if len(field.label) % 2 else " "
                address = texts.choice(["/find/", f"/find?{field.key}=", f"/{field.key}/"])
                links = between.join(f"<a href={address}{word}>{word}</a>" for word in words)
                is_plain = between == ", " and len(field.key) % 2
                return Value(between.join(words) if is_plain else links, [between.join(words)])
            case "passage":
                parts = [texts.paragraph() for _ in range(texts.randint(1, 3))]
                return Value("".join(f"<p>{part}</p>" for part in parts), [" ".join(parts)])
            case "switch":
                is_on, state = texts.one_in(2), field.name.removeprefix("is_").replace("_", " ")
                answers = ("No", "Yes") if len(field.label) % 2 else (f"Not {state}", state.title())
                return Value(answers[is_on], [str(is_on)])
        plain = {
            "place": texts.choice(PLACES),
            "code": f"{texts.choice(['AX', 'Q', 'v2', 'NB'])}-{texts.randint(100, 99999)}",
            "figure": f"{texts.uniform(0, 9):.2f}",
            "money": f"${texts.amount()}",
            "phrase": texts.paragraph(1),
        }
        text = plain.get(field.holds) or texts.choice(field.holds.split("|"))
        if field.holds in ("place", "code") and len(field.key) % 5 == 0:
            text += f"{texts.choice([' - ', ' / '])}{texts.choice(PLACES)}"
        return Value(text, [text])

    def record(self) -> dict[str, Value]:
        """By each field's name. Some are left out, as on real sites."""
        return {f.name: self.value(f) for f in self.shown if not self.texts.one_in(7)}

    def facts(self, record: dict[str, Value], *, keeps_labels: bool = False) -> list[layouts.Fact]:
        """Some sites show the label of a value that a record lacks."""
        values = {name: value.markup for name, value in record.items()}
        shown = (field for field in self.shown if field.name in record or keeps_labels)
        return [
            layouts.Fact(f.label, f.key, values.get(f.name, ""), f.unit, f.holds) for f in shown
        ]


def record_cases() -> Iterator[Case]:
    for seed in range(SITES):
        site = Site(seed)
        make = site.texts.choice([_pages] * 5 + [_rows] * 3 + [_json])
        items, records, titles = make(site)
        yield from _by_name(site, items, records, titles)
        if seed % 3:
            if make is _pages and seed % 4 == 1:  # the last page is of a redesign
                redesigned, later, _ = _pages(site)
                items[-1], records[-1] = redesigned[0], later[0]
            yield from _by_example(site, items, records)


Made = tuple[list[Item], list[dict[str, Value]], list[str]]


def _pages(site: Site) -> Made:
    texts, items = site.texts, []
    style, frame = (
        layouts.FactStyle(texts),
        layouts.Frame(texts, [f.label for f in (*site.shown, *site.lacked)]),
    )
    records, titles = [site.record() for _ in range(ITEMS)], [texts.title() for _ in range(ITEMS)]
    states, site.title_names = texts.one_in(4), frame.title_names
    for number, (record, title) in enumerate(zip(records, titles, strict=True)):
        data = json.dumps({"@type": "Thing", "name": title} | _as_data(site, record))
        head = f"<script type=application/ld+json>{data}</script>" if states else ""
        shown = site.facts(record, keeps_labels=style.keeps_labels)
        facts = style.page(shown, is_changed=number == ITEMS - 1)
        others = [
            style.card(texts.title(), 50 + n, site.facts(site.record())[:3]) for n in range(3)
        ]
        is_a_dialog = style.is_a_form and site.is_rendered
        main = frame.main(title, facts, others, is_a_dialog=is_a_dialog)
        main = main.replace(layouts.OWN_ADDRESS, f"/item/{number}")
        document = texts.document(
            f"/item/{number}",
            main,
            title=frame.page_title(title),
            head=head,
            side=frame.side,
            masthead=frame.masthead,
            is_rendered=site.is_rendered,
        )
        items.append(Item(document))
    is_titled = not (style.is_a_form and site.is_rendered and frame.has_a_dialog)
    return items, records, titles if is_titled else []


def _rows(site: Site) -> Made:
    texts = site.texts
    site.shown = [field for field in site.shown if field.holds != "passage"][:6]
    records, titles = [site.record() for _ in range(6)], [texts.title() for _ in range(6)]
    columns = [layouts.Fact(f.label, f.key, "", f.unit, f.holds) for f in site.shown]
    main = layouts.FactStyle(texts).rows(columns, titles, [site.facts(one) for one in records])
    document = texts.document("/items", main, is_rendered=site.is_rendered)
    return rows_of(document), records, titles


def _json(site: Site) -> Made:
    texts, is_a_page = site.texts, site.texts.one_in(3)
    records, titles = [site.record() for _ in range(ITEMS)], [texts.title() for _ in range(ITEMS)]
    wrapper, title_key = (
        texts.choice(["", "", "attributes", "node"]),
        texts.choice(["title", "name"]),
    )
    items = []
    for record, title in zip(records, titles, strict=True):
        data = {"id": texts.randint(1, 999), title_key: title, **_as_data(site, record)}
        data["shop"] = {"id": texts.randint(1, 99), "name": texts.choice(PLACES)}
        items.append(json_item({wrapper: data} if wrapper else data, is_a_page=is_a_page))
    return items, records, titles


def _as_data(site: Site, record: dict[str, Value]) -> dict[str, object]:
    data: dict[str, object] = {}
    for field in (field for field in site.shown if field.name in record):
        first, *rest = field.key.split("-")
        key = (
            "_".join([first, *rest])
            if len(site.shown) % 2
            else first + "".join(map(str.title, rest))
        )
        text = html.unescape(record[field.name].right[-1])
        value = text == "True" if field.kind == "switch" else text
        data[key] = {"id": 7, "name": value} if field.holds == "person" and len(key) % 2 else value
    return data


def _by_name(
    site: Site, items: list[Item], records: list[dict[str, Value]], titles: list[str]
) -> Iterator[Case]:
    texts, item = site.texts, items[0]
    others = Sample(items).others(item) if item.row is not None or texts.one_in(2) else []
    where = ("open, generated", site.kind, item, others)
    for field in [
        *texts.sample(site.shown, min(4, len(site.shown))),
        *texts.sample(site.lacked, 2),
    ]:
        right = records[0][field.name].right if field.name in records[0] else []
        yield from asked(*where, FieldQuery(field.spec), field.kind, right)
    if titles and site.kind.isalpha() and len(site.kind) > 2 and texts.one_in(4):
        yield from asked(*where, FieldQuery(spec_of(site.kind, "exact")), "exact", titles[:1])
    if titles and (others or texts.one_in(3)):
        yield from asked(*where, FieldQuery(spec_of("title", "title")), "exact", titles[:1])
    for name in site.title_names[1:] if titles else ():
        yield from asked(*where, FieldQuery(spec_of(name, "exact")), "exact", titles[:1])
    for field in site.shown if not is_json(*item) else ():
        if field.holds == "words" and field.name in records[0]:
            words = records[0][field.name].right[0].replace(",", "").split()
            yield from asked(
                *where, FieldQuery(spec_of(field.name, "list[text]")), "list[text]", words
            )
    for name, kind in texts.sample(
        [("price", "price"), ("author", "author"), ("sku", "text"), ("rating", "rating")], 1
    ):
        holds = {field.holds for field in site.shown}
        if site.kind != "notice" and not holds & {
            "price": {"money"},
            "author": {"person"},
            "sku": {"code"},
        }.get(name, set()):
            yield from asked(*where, FieldQuery(spec_of(name, kind)), kind, [])


def _by_example(site: Site, items: list[Item], records: list[dict[str, Value]]) -> Iterator[Case]:
    """Taught on the first item under a name that says nothing, and judged on the others."""
    fields = [field for field in site.shown if field.name in records[0] and field.kind == "exact"]
    for field in site.texts.sample(fields, min(2, len(fields))):
        name = site.texts.choice([field.name, "f0"])
        query = FieldQuery(spec_of(name, "exact"), records[0][field.name].right[0])
        truths = [
            (item, one[field.name].right if field.name in one else [])
            for item, one in zip(items, records, strict=True)
        ]
        lacking = [truth for truth in truths[1:-1] if not truth[1]]
        yield from judged(
            "judged, generated",
            site.kind,
            query,
            items[:1],
            [*lacking, truths[-1]],
            "exact",
            site.texts,
        )
