"""Lists whose rows have few labels: results, teasers, threads, offers and the lines of a table."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ranker.cases import Case, asked, judged, spec_of
from ranker.generated.records import Field, Site
from ranker.generated.texts import MONTHS, NOUNS, PLACES, SENTENCES, Texts, listed, rows_of
from yosoi_browser.discovery.findings import FieldQuery
from yosoi_browser.discovery.sample import Sample
from yosoi_browser.extraction.items import Item

LISTS = 1300
ROWS = 6
LINK = re.compile(r"<a href=(?:'[^']*'|[^ >]*?)(\{named\}|)(?: [^>]*)?>")
ORIGIN = "https://acme.example"
UTILITY = listed("flex, mt-2, text-sm, px-3, text-muted, col-md-4, truncate, float-right, gap-1")
ITEM_NAMES = listed("page, item, entry, topic, thread, post, document, project, event, file, talk")
TITLES = [
    "<h3{named}><a href={url}>{title}</a></h3>",
    "<h2{named}><a href={url}>{title}</a></h2>",
    "<a href={url}><h4{named}>{title}</h4></a>",
    "<a href={url}{named}>{title}</a>",
    "<div{named}><a href={url} data-look=bold>{title}</a></div>",
    "<a href={url}><strong{named} data-look=bold>{title}</strong></a>",
    "<h3{named}><a href={url}>{title}</a> <span class=badge>{badge}</span></h3>",
    "<h5><span>#{number}</span> <a href={url}{named}>{title}</a></h5>",
    "<h4{named}>{title}</h4>",
    "<div{named} data-look=bold>{title}</div>",
    "<span{named} data-look=large>{title}</span>",
    "<p{named} data-look=bold>{title}</p>",
]
DATES = [
    "<time datetime={iso}{named}>{day}</time>",
    "<span{named}>{day}</span>",
    "<div{named}>{day}</div>",
    "<small{named}>{day}</small>",
    "<h6{named}>{day}</h6>",
    "<div{named}>{parts}</div>",
    "<a href={url}{named}><time datetime={iso}>{day}</time></a>",
]
AUTHORS = [
    "<span>by <a href=/users/{number}{named}>{name}</a></span>",
    "<a href=/u/{number}{named}>{name}</a>",
    "<span{named}>{name}</span>",
    "<div{named}><img src=/avatars/{number}.png> <span>{name}</span></div>",
    "<h5{named}><a href=/profile/{number}>{name}</a></h5>",
    "<span>Started by <b{named}>{name}</b></span>",
]
FACTS = [
    "<span{named}>{value}</span>",
    "<div{named}>{value}</div>",
    "<span class=badge>{value}</span>",
    "<a href='/find?{key}={text}'>{text}</a>",
    "<a href=/{key}s/{number}{named}>{text}</a>",
    "<h4{named}><a href=/{key}/{number}>{text}</a></h4>",
    "<span title='{label}'><span>{value}</span></span>",
    "<span><i class='fa fa-{key}'></i> {value}</span>",
    "<div><span class={minted}>{label}:</span> {value}</div>",
]
FURNITURE = [
    "<a href={url}>Read more</a>",
    "<a href={url}/edit class=edit-link>Edit</a>",
    "<a href=/login class=link>Save</a>",
    "<a href={url}#comments>{number} comments</a>",
    "<a href=/near/{place} class=map-link>{place}</a>",
    "<h4><a href=/firms/{number} class=sub-link>{place} Trading and Works</a></h4>",
    "<button>Add</button>",
    "<a href={url}/history><img src=/h.png alt=History></a>",
    "<span class={key}-compare>Compare</span>",
    "<h6>Featured</h6>",
    "<span>{number}</span>",
    "<a href=/{key}/{number}>{ago}</a>",
    "<span class=meta>{ago}</span>",
]
NAMELESS = [
    "<span class=price>${amount}</span>",
    "<s>${amount}9</s> <span>On sale:</span> <b>${amount}</b>",
    "<span>{amount} EUR</span>",
    "<span>{day}</span>",
    "<span>Posted {day}</span>",
    "<span>{n} replies</span>",
    "<button>Add to basket</button>",
]
HOLDERS = [
    "<li data-row><div>{}</div></li>",
    "<li data-row>{}</li>",
    "<article data-row>{}</article>",
    "<div data-row>{}</div>",
]


@dataclass
class Part:
    """One thing that every row may show, and what a user would call it."""

    name: str
    kind: str
    markup: str
    named: str
    field: Field | None = None
    is_optional: bool = False


class Listing:
    def __init__(self, seed: int) -> None:
        self.site = site = Site(100_000 + seed)
        self.texts = texts = site.texts
        self._naming = texts.choice(["plain", "prefixed", "prefixed", "utility", "minted", "none"])
        self._prefix = texts.choice([f"{site.kind}-", "card__", "ak-", "result-", "list_"])
        self._route = texts.choice([f"/{site.kind}s", "/view", "/2024/05", "/p"])
        self._stresses, self._cuts = texts.one_in(7), texts.one_in(4)
        self._hour = texts.choice(["", "", ", Doors: 8pm", " - 19:30"])
        self._title = texts.choice([texts.headline] * 3 + [texts.title, texts.person])
        self._is_brief, self._is_one_sentence = texts.one_in(4), texts.one_in(3)
        self._is_a_table = texts.one_in(4)
        forms = TITLES + TITLES[3:4] * 3  # many an old list has nothing but a link
        title = self._part("title", "title", forms, ["title", "name", "heading", "subject"])
        self.parts = [title, *self._known_parts(), *self._open_parts()]
        self.parts += [
            Part("", "", one, "") for one in texts.sample(FURNITURE, texts.randint(0, 3))
        ]
        rest = self.parts[1:]
        for part in rest if "<h" not in title.markup else ():  # a row with a heading is named in it
            part.markup = re.sub(r"(</?)h\d", r"\1div", part.markup)
        texts.shuffle(rest)
        rest.insert(min(len(rest), texts.choice([0, 0, 0, 1, 1, 2])), title)
        self.parts = rest
        self.has_a_link = "href={url}" in title.markup
        self._holder = texts.choice(HOLDERS)
        if texts.one_in(4) and not self._is_a_table:  # the whole card is the link
            for part in self.parts:
                part.markup = LINK.sub(r"<span\1>", part.markup).replace("</a>", "</span>")
            self._holder, self.has_a_link = self._holder.format("<a href={url}>{}</a>"), True

    def _part(self, name: str, kind: str, forms: list[str], classes: list[str]) -> Part:
        texts, word = self.texts, self.texts.choice(classes)
        named = {
            "plain": word,
            "prefixed": self._prefix + word,
            "utility": " ".join(texts.sample(UTILITY, 2)),
            "minted": texts.minted(),
        }.get(self._naming)
        return Part(name, kind, texts.choice(forms), f" class='{named}'" if named else "")

    def _known_parts(self) -> Iterator[Part]:
        texts = self.texts
        if texts.one_in(2):
            kind = texts.choice(["date_iso", "exact"])
            yield self._part("date", kind, DATES, ["date", "time", "when", "meta"])
        if texts.one_in(3) and self._title != texts.person:
            name = texts.choice(["author", "author", "user", "started_by", "owner"])
            yield self._part(name, "exact", AUTHORS, ["author", "user", "username", "meta"])
        if not texts.one_in(3):
            name = texts.choice(["description", "summary", "excerpt", "snippet", "teaser", "text"])
            forms = [
                "<p{named}>{text}</p>",
                "<div{named}>{text}</div>",
                "<span{named}>{text}</span>",
            ]
            yield self._part(name, "exact", forms, ["description", "summary", "text", "content"])
        if texts.one_in(4):
            forms = ["<span{named}>${amount}</span>", "<div{named}><b>{amount} €</b></div>"]
            yield self._part("price", "price", forms, ["price", "amount"])

    def _open_parts(self) -> Iterator[Part]:
        texts, taken = self.texts, {"title", "author", "user", "owner", "description"}
        fields = [f for f in self.site.shown if f.holds != "passage" and f.name not in taken]
        usual = texts.choice(FACTS)
        for field in fields[: texts.randint(0, 4)]:
            forms = [usual] if texts.one_in(2) else FACTS
            part = self._part(field.name, field.kind, forms, [field.key])
            part.field, part.is_optional = field, texts.one_in(4)
            yield part

    def page(self) -> tuple[list[Item], list[dict[str, list[str]]]]:
        """Its rows, and the right values of each."""
        rows, truths = zip(*(self._row(number) for number in range(ROWS)), strict=True)
        main = f"<table>{''.join(rows)}</table>" if self._is_a_table else "".join(rows)
        is_rendered = not self.texts.one_in(3)
        main = f"<h1>Browse</h1><div>{main}</div>"
        return rows_of(self.texts.document("/browse", main, is_rendered=is_rendered)), [*truths]

    def _row(self, position: int) -> tuple[str, dict[str, list[str]]]:
        url = f"{self._route}/{self.texts.randint(100, 9999)}"
        truth, shown = {"url": [ORIGIN + url]}, []
        for part in self.parts:
            markup, truth[part.name] = self._filled(part, url)
            if part.is_optional and position % 3 == 1:
                markup, truth[part.name] = "", []
            shown.append(markup)
        if self._is_a_table:
            return f"<tr data-row>{''.join(f'<td>{one}</td>' for one in shown)}</tr>", truth
        return self._holder.replace("{url}", url).format(" ".join(shown)), truth

    def _filled(self, part: Part, url: str) -> tuple[str, list[str]]:
        texts, (day, iso) = self.texts, self.texts.day()
        title, text, name, amount = (
            self._title(),
            texts.paragraph(2),
            texts.person(),
            texts.amount(),
        )
        if part.kind == "exact" and part.name == "date" and "{iso}" not in part.markup:
            weekday = texts.choice(["Friday ", "Sat, ", ""])
            day = f"{weekday}{texts.choice(MONTHS)} {texts.randint(1, 28)}{self._hour}"
        text = " ".join(text.split()[4:][: texts.randint(2, 7)]) if self._is_brief else text
        text = texts.choice(SENTENCES) if self._is_one_sentence else text
        text = f"{text[:70].strip()} ..." if self._cuts else text
        values = {
            "title": self._stressed(title),
            "text": self._stressed(text),
            "parts": " ".join(f"<span>{piece}</span>" for piece in day.split()),
            "badge": texts.choice(["New", "Hot", "12"]),
            "number": texts.randint(2, 99),
            "place": texts.choice(PLACES).replace(" ", "-"),
            "key": next((one.field.key for one in self.parts if one.field), "title"),
            "minted": "css-9f21c4",
            "ago": texts.ago(),
        }
        values |= {"url": url, "named": part.named, "day": day, "iso": iso}
        values |= {"name": name, "amount": amount}
        if field := part.field:
            value = self.site.value(field)
            plain = html.escape(value.right[0] if "<" in value.markup else value.markup)
            values |= {"value": value.markup, "text": plain, "key": field.key, "label": field.label}
            return part.markup.format(**values), value.right
        by_kind = {"title": title, "price": amount, "date_iso": iso}
        by_markup = {"{name}": name, "{text}": text}
        shown = next((it for mark, it in by_markup.items() if mark in part.markup), day)
        return part.markup.format(**values), [by_kind.get(part.kind, shown)]

    def _stressed(self, text: str) -> str:
        """As a search marks the words that were asked for."""
        words = text.split()
        if self._stresses:
            at = self.texts.randrange(len(words))
            words[at] = f"<b>{words[at]}</b>"
        return " ".join(words)

    def can_be_told(self, part: Part) -> bool:
        """Whether a reader could know it by its name: by a word for it, or as the only one such."""
        if part.field is None:
            return True
        is_named = "{named}" in part.markup and self._naming in ("plain", "prefixed")
        if is_named or any(word in part.markup for word in ("{key}", "{label}")):
            return True
        alike = [one for one in self.parts if self.holds(one) == part.field.holds]
        is_telling = part.field.holds in ("person", "date", "phrase", "place")
        is_worded = part.field.holds == "switch" and len(part.field.label) % 2 == 0
        is_worded = is_worded or "|" in part.field.holds
        return is_worded or (is_telling and len(alike) == 1)

    @staticmethod
    def holds(part: Part) -> str:
        if part.field:
            return part.field.holds
        by_markup = {"{name}": "person", "{text}": "phrase", "{place}": "place"}
        found = (holds for mark, holds in by_markup.items() if mark in part.markup)
        return next(found, {"date": "date", "price": "money"}.get(part.name, ""))


def list_cases() -> Iterator[Case]:
    for seed in range(LISTS // 6):
        yield from _nameless(Texts(seed))
    for seed in range(LISTS):
        listing = Listing(seed)
        items, truths = listing.page()
        at = listing.texts.randrange(2)
        where = ("lists, generated", listing.site.kind, items[at], Sample(items).others(items[at]))
        specs = {field.name: field.spec for field in listing.site.lacked}
        specs |= {part.name: part.field.spec for part in listing.parts if part.field}
        for name, kind, right in _questions(listing, truths[at]):
            graded = "exact" if kind == "title" else kind
            yield from asked(
                *where, FieldQuery(specs.get(name) or spec_of(name, kind)), graded, right
            )
        for part in (part for part in listing.parts if part.is_optional and part.kind == "exact"):
            query = FieldQuery(spec_of(part.name, "exact"), truths[0][part.name][0])
            rest = [(items[row], truths[row][part.name]) for row in (1, 2)]
            others = Sample(items).others(items[3])
            task = ("judged, generated", listing.site.kind)
            yield from judged(*task, query, items, rest, "exact", listing.texts, others)


def _nameless(texts: Texts) -> Iterator[Case]:
    """Prices, dates and buttons repeat too, and a run of them has no titles."""
    row = texts.choice(["<div data-row>{}</div>", "<li data-row class=info>{}</li>"])
    markup = " ".join(texts.sample(NAMELESS, texts.randint(1, 2)))
    values = ({"amount": texts.amount(), "day": texts.day()[0], "n": n + 2} for n in range(ROWS))
    main = "".join(row.format(markup.format(**its)) for its in values)
    items = rows_of(texts.document("/browse", main, is_rendered=texts.one_in(2)))
    others = Sample(items).others(items[0]) * (not texts.one_in(3))
    query = FieldQuery(spec_of("title", "title"))
    yield from asked("lists, generated", markup, items[0], others, query, "exact", [])


def _questions(
    listing: Listing, truth: dict[str, list[str]]
) -> Iterator[tuple[str, str, list[str]]]:
    texts: Texts = listing.texts
    told = [part for part in listing.parts if part.name and listing.can_be_told(part)]
    yield "title", "title", truth["title"]
    told = [part for part in told if part.kind != "title"]
    for part in texts.sample(told, min(3, len(told))):
        yield part.name, part.kind, truth[part.name]
    if listing.has_a_link and texts.one_in(2):
        yield texts.choice(["url", "link"]), "link", truth["url"]
    if texts.one_in(4):
        yield texts.choice(ITEM_NAMES), "exact", truth["title"]
    # People mostly ask for what they see, so a lone person is seldom there when another is meant.
    unnamed = {listing.holds(part) for part in listing.parts if "{label}" not in part.markup}
    lacked = [f for f in listing.site.lacked if f.holds not in unnamed or not texts.one_in(3)]
    for field in lacked[:1]:
        yield field.name, field.kind, []
    if texts.one_in(12):
        yield texts.choice(NOUNS), "exact", []
