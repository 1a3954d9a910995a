"""Two facts that are marked up alike, of which an item may lack the one that is asked for."""

from collections.abc import Iterator
from dataclasses import replace

from ranker.cases import Case, asked, judged, spec_of
from ranker.generated.texts import NOUNS, Texts, rows_of
from yosoi_browser.discovery.findings import FieldQuery
from yosoi_browser.discovery.sample import Sample
from yosoi_browser.extraction.items import Item

SITES = 400
# The name that is asked for, which both facts have in their markup; the other's own; the kind.
PAIRS = [
    ("tags", "section", "list[text]"),
    ("labels", "project", "list[text]"),
    ("keywords", "collection", "list[text]"),
    ("author", "editor", "exact"),
    ("user", "reviewer", "exact"),
    ("owner", "reporter", "exact"),
    ("date", "expiry", "date_iso"),
    ("version", "milestone", "exact"),
    ("code", "batch", "exact"),
]
WORDS = ["motto", "strapline", "origin", "variant", "remark", "edition", "slogan"]
LISTED = ["book", "project", "course", "album", "event", "paper", "lesson", "episode"]
FACTS = [
    "<div class='meta-{own} terms'>{}</div>",
    "<p class={own}-line>{}</p>",
    "<div><b>{label}:</b> {}</div>",
    "<dl><dt>{label}</dt><dd>{}</dd></dl>",
    "<table><tr><th>{label}</th><td>{}</td></tr></table>",
]
VALUES = ["<a rel={name} href=/{own}/7>{text}</a>", "<span class={name}>{text}</span>"]


def look_alike_cases() -> Iterator[Case]:
    for seed in range(SITES):
        texts = Texts(seed)
        name, other, kind = texts.choice(PAIRS)
        fact = texts.choice(FACTS)
        value, order = texts.choice(VALUES), texts.choice([1, -1])
        mains, truths = [], []
        for number in range(5):
            shown, right = {}, {}
            for own in (name, other)[number == 4 :]:
                words, right[own] = _values(texts, name, kind)
                marked = (value.format(name=name.rstrip("s"), own=own, text=it) for it in words)
                shown[own] = fact.format(", ".join(marked), own=own, label=own.title())
            mains.append("".join([*shown.values()][::order]))
            truths.append(right.get(name, []))
        items = _items(texts, mains)
        query, others = FieldQuery(spec_of(name, kind)), Sample(items).others(items[4])
        where = ("look-alikes", f"look-alike {seed}")
        yield from asked(*where, items[0], others[1:], query, kind, truths[0])
        if texts.one_in(2):
            query = replace(query, example=truths[0] if query.field.is_list else truths[0][0])
        later = [*zip(items[3:], truths[3:], strict=True)]
        yield from judged(*where, query, items[:1], later, kind, texts, others * texts.one_in(2))
        if seed % 3 == 0:
            yield from _renamed(texts, where[1])
        if seed % 3 == 1:
            yield from _cards(texts, where[1])


def _renamed(texts: Texts, site: str) -> Iterator[Case]:
    """A rebuild keeps nothing of a field but the word in its class, or drops the field."""
    word, heading = texts.choice(WORDS), texts.choice(["", f"<h1>{texts.title()}</h1>"])
    old, new, other = (texts.title() for _ in range(3))
    before = f"{heading}<p class={word}>{old}</p><p>{texts.choice(NOUNS)}</p>"
    name = texts.choice([f"Card_{word}__x{texts.randint(10, 99)}Kq", f"item-{word}", word])
    kept = f"<div class={name}>{new}</div>" * (not texts.one_in(3))
    first, later = (
        Item(texts.document(f"/item/{number}", main))
        for number, main in enumerate([before, f"{heading}<b>{other}</b>{kept}"])
    )
    query, right = FieldQuery(spec_of("f0", "exact"), old), [new] if kept else []
    yield from judged("look-alikes", site, query, [first], [(later, right)], "exact", texts)


def _cards(texts: Texts, site: str) -> Iterator[Case]:
    """Every part of a card may be named for its kind, and a list of that kind wants their names."""
    word, titles = texts.choice(LISTED), [texts.title() for _ in range(texts.randint(1, 4))]
    name = texts.choice(
        ["<h4>{}</h4>", "<div class=title>{}</div>", f"<b class={word}-name>{{}}</b>"]
    )
    cards = []
    for title in titles:
        parts = [f"<div class={word}-when>{texts.day()[0]}</div>", name.format(title)]
        parts = parts[:: 1 if len(word) % 2 else -1]
        cards.append(f"<div class={word}>{''.join(parts)}<p>{texts.paragraph(1)}</p></div>")
    main = f"<h1>{texts.person()}</h1><section><h3>{word.title()}s</h3>{''.join(cards)}</section>"
    item = Item(texts.document("/people/7", main, is_rendered=texts.one_in(2)))
    query = FieldQuery(spec_of(f"{word}s", "list[text]"))
    yield from asked("look-alikes", site, item, [], query, "list[text]", titles)


def _values(texts: Texts, name: str, kind: str) -> tuple[list[str], list[str]]:
    """As they are shown, and as they are read."""
    if kind == "date_iso":
        shown, iso = texts.day()
        return [shown], [iso]
    if kind != "exact":
        words = texts.sample(NOUNS, texts.randint(1, 3))
    elif name in ("version", "code"):
        words = [f"{texts.randint(1, 9)}.{texts.randint(0, 99)}"]
    else:
        words = [texts.person()]
    return words, words


def _items(texts: Texts, mains: list[str]) -> list[Item]:
    is_rendered = texts.one_in(2)
    if texts.one_in(3):
        row = "<li data-row><h3><a href=/item/{}>{}</a></h3>{}</li>"
        rows = "".join(row.format(n, texts.title(), main) for n, main in enumerate(mains))
        return rows_of(texts.document("/items", f"<ul>{rows}</ul>", is_rendered=is_rendered))
    pages = (f"<h1>{texts.title()}</h1>{main}<p>{texts.paragraph()}</p>" for main in mains)
    return [
        Item(texts.document(f"/item/{number}", main, is_rendered=is_rendered))
        for number, main in enumerate(pages)
    ]
