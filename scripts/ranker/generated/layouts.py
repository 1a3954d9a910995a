"""The ways in which sites set out a record's facts."""

import re
from typing import NamedTuple

from ranker.generated.texts import NOUNS, Texts

# The markup around all facts, and that of each.
LABELLED = [
    ("<dl>{}</dl>", "<dt>{label}</dt><dd{named}>{value}</dd>"),
    ("<table>{}</table>", "<tr><th>{label}{colon}</th><td{named}>{value}</td></tr>"),
    ("<table>{}</table>", "<tr><td>{label}{colon}</td><td{named}>{value}</td></tr>"),
    ("<div>{}</div>", "<div><b>{label}:</b> {value}</div>"),
    ("<div>{}</div>", "<strong>{label}</strong>: {value}<br>"),
    ("<ul>{}</ul>", "<li>{label}: {value}</li>"),
    ("<table><tr>{}</tr></table>", "<th>{label}:</th><td{named}>{value}</td>"),
    ("<div>{}</div>", "<p><b>{label}:</b> <span class=tag>{value}</span></p>"),
    (
        "<div>{}</div>",
        "<div class={one}><span>{label}{colon}</span> <span{named}>{value}</span></div>",
    ),
    ("<div>{}</div>", "<div><div class={one}>{label}</div><div class={two}>{value}</div></div>"),
    ("<div>{}</div>", "<div><div class=label>{label}</div><div class=value>{value}</div></div>"),
    ("<div>{}</div>", "<h3>{label}</h3><div{named}>{value}</div>"),
    (
        "<div>{}</div>",
        "<section><h4>{label}</h4><div><div>{value}</div><button>Edit</button></div></section>",
    ),
]
UNLABELLED = [
    ("<div class=meta>{}</div>", "<div class={key}>{value}</div>"),
    ("<div>{}</div>", "<span class='{one} {key}'>{value}</span> "),
    ("<div>{}</div>", "<div data-testid={key}><span>{value}</span></div>"),
    ("<h2>{}</h2>", "<span class={key}><a href=/find>{text}</a></span> "),
    ("<div>{}</div>", "<div class='{key} terms'><a rel=tag href=/{key}/7>{text}</a></div>"),
    ("<p>{}</p>", "<a href='/find?{key}={text}'>{text}</a> · "),
    ("<p>{}</p>", "<span title='{label}'><span>{value}</span></span> "),
    ("<ul>{}</ul>", "<li><i class='icon icon-{key}'></i> <span>{value}</span></li>"),
    ("<ul>{}</ul>", "<li><img src=/i.svg alt='{label}'> {value}</li>"),
]
FIGURES = [
    "<li>{number} {word}</li>",
    "<li><b>{number}</b> {word}</li>",
    "<li><div>{number}</div><div>{word}</div></li>",
    "<li>{label} {number}</li>",
]
PASSAGES = [
    "<h2>{label}</h2><div class={one}>{value}</div>",
    "<section><h3>{label}</h3><div>{value}</div></section>",
    "<h2>{label}</h2>{value}<h2>Share</h2><p>Tell a friend about it, or print it for later.</p>",
    "<div class={key}>{value}</div>",
    "<div class={key}><h2>{label}</h2><div class={one}>{value}</div></div>",
]
MASTHEADS = [
    "<div class=top><div class=acme-title data-look=large>Acme</div><p>For all</p></div>",
    "<div id=banner><h1>Acme</h1></div>",
    "<div><span class=title data-look=large>Acme</span></div>",
]
OWN_ADDRESS = "/here"
QUIET_HEADINGS = [
    f"<div class=card-header><a href={OWN_ADDRESS}>{{0}}</a></div>",
    "<div class=box-head><b>{0}</b></div>",
    "<h2>{0}</h2>",
    f"<h3><a href={OWN_ADDRESS}>{{0}}</a></h3>",
]
CRUMBS = "<ol class=breadcrumb><li><a href=/all>All</a></li><li>{0}</li></ol>"
TOOLBAR = "<div role=toolbar><button>Bold</button><button>Insert</button></div>"


class Fact(NamedTuple):
    label: str
    key: str
    value: str
    unit: str
    holds: str


class FactStyle:
    """One site's choices."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._around, self._each = texts.choice(UNLABELLED if texts.one_in(4) else LABELLED)
        self._in_a_card = texts.choice([*UNLABELLED, *LABELLED[3:6], *LABELLED[7:11]])
        self._figure = texts.choice(FIGURES) if texts.one_in(3) else ""
        self._passage = texts.choice(PASSAGES)
        self._is_named = texts.one_in(4)
        self._names = {
            "one": texts.minted(),
            "two": texts.minted(),
            "colon": texts.choice([":", ""]),
        }
        self.is_a_form = texts.one_in(9)
        self.keeps_labels = "{label}" in self._each and not self.is_a_form and texts.one_in(2)

    def page(self, facts: list[Fact], *, is_changed: bool = False) -> str:
        """A changed page has the same facts in slightly other markup."""
        if self.is_a_form:
            return f"<form>{''.join(map(self._control, facts))}<button>Save</button></form>"
        passages = [fact for fact in facts if fact.holds == "passage"]
        figures = [
            fact
            for fact in facts
            if self._figure and fact.value[:1].isdigit() and fact.holds.startswith("number")
        ]
        rest = [fact for fact in facts if fact not in passages and fact not in figures]
        around, each = self._around, self._each
        if is_changed and self._texts.one_in(2):
            around = f"<div class=highlight>{around}</div>"
        elif is_changed:
            each = each.replace("{named}", " class=changed").replace("<div>", "<div class=wide>")
        parts = [around.format("".join(self._filled(each, fact) for fact in rest))]
        parts.append(f"<ul>{''.join(self._filled(self._figure, fact) for fact in figures)}</ul>")
        return "".join(parts + [self._filled(self._passage, fact) for fact in passages])

    def card(self, title: str, number: int, facts: list[Fact], marks: str = "") -> str:
        around, each = self._in_a_card
        shown = around.format("".join(self._filled(each, f) for f in facts if f.holds != "passage"))
        return f"<div class=card{marks}><h3><a href=/item/{number}>{title}</a></h3>{shown}</div>"

    def rows(self, columns: list[Fact], titles: list[str], rows: list[list[Fact]]) -> str:
        """Each row has a `data-row` attribute."""
        texts, numbered = self._texts, enumerate(zip(titles, rows, strict=True))
        if texts.one_in(2):
            return "".join(
                self.card(title, n, facts, " data-row") for n, (title, facts) in numbered
            )
        is_a_grid = texts.one_in(4)
        heading, cell, row, whole = (
            "<th>{}</th>",
            "<td{}>{}</td>",
            "<tr{}>{}</tr>",
            "<table><thead>{}</thead><tbody>{}</tbody></table>",
        )
        if is_a_grid:
            heading, cell = "<div role=columnheader>{}</div>", "<div role=gridcell{}>{}</div>"
            row, whole = "<div role=row{}>{}</div>", "<div role=grid>{}<div>{}</div></div>"
        sortable = texts.choice(["{}", "<a href=?sort=1>{}</a>", "<button>{}</button>"])
        labels = [
            texts.choice(["Title", "Name", "Subject", "Item"]),
            *(fact.label for fact in columns),
        ]
        head = row.format("", "".join(heading.format(sortable.format(label)) for label in labels))
        body = []
        for number, (title, facts) in numbered:
            values = {fact.key: fact.value for fact in facts}
            cells = [cell.format("", f"<a href=/item/{number}>{title}</a>")]
            cells += [cell.format(self._named(fact), values.get(fact.key, "")) for fact in columns]
            body.append(row.format(" data-row", "".join(cells)))
        return whole.format(head, "".join(body))

    def _control(self, fact: Fact) -> str:
        name = f"field_{self._texts.randrange(16**5):05x}7"
        label = f"<label for={name}>{fact.label}</label>"
        if fact.holds == "switch":
            state = " checked" if not fact.value.startswith("No") else ""
            control = f"<input type=checkbox id={name} data-look=hidden{state}>"
        elif fact.holds == "passage":
            control = f"<div>{TOOLBAR}<div contenteditable=true>{fact.value}</div></div>"
        elif "<" in fact.value:
            control = f"<div>{fact.value}</div>"
        elif fact.holds == "phrase":
            control = f"<textarea id={name}>{fact.value}</textarea>"
        elif "|" in fact.holds:
            control = f"<select id={name}><option selected>{fact.value}</option></select>"
        else:
            control = f"<input id={name} value='{fact.value}'>"
        return f"<div class=form-field>{label}{control}</div>"

    def _named(self, fact: Fact) -> str:
        return f" class={fact.key}" if self._is_named else ""

    def _filled(self, markup: str, fact: Fact) -> str:
        word = fact.unit if len(fact.unit) > 4 and fact.unit != "years" else fact.label.lower()
        number = fact.value.partition(" ")[0]
        text = " ".join(re.sub(r"<[^>]*>", "", fact.value.replace("<p>", " ")).split())
        more = {"named": self._named(fact), "number": number, "word": word, "text": text}
        return markup.format(**fact._asdict(), **self._names, **more)


class Frame:
    """What stands around a record on each page of a site, and may use the same words."""

    def __init__(self, texts: Texts, labels: list[str]) -> None:
        self._texts = texts
        self._heading = texts.choice(
            ["<h1>{}</h1>"] * 4
            + ["<h1>Acme Records</h1><h2 class=subject>{}</h2>", "<h1>Details</h1><h2>{}</h2>"]
        )
        self.title_names = ["title"]
        if texts.one_in(8):
            self.title_names.append(
                name := texts.choice(["summary", "topic", "question", "caption"])
            )
            self._heading = f"<h1><span class={name}>{{}}</span></h1>"
        self._page_title = texts.choice(["{} | Acme", "{} - Leeds - Acme", "Acme"])
        self.masthead = texts.choice(MASTHEADS) if texts.one_in(5) else ""
        if self.masthead and len(self.title_names) == 1:  # the site's name is the loudest text
            self._heading = CRUMBS * texts.one_in(2) + texts.choice(QUIET_HEADINGS)
            self._page_title = texts.choice(["{} | Acme", "{} - Record - Acme"])
        self._more = texts.choice(
            ["", "", "<section><h2>See also</h2>{}</section>", "<div>{}</div>"]
        )
        self._box = texts.choice(["{}", "<article>{}</article>", "<div class=card>{}</div>"])
        self.has_a_dialog = texts.one_in(2)
        some = texts.sample(labels, 3)
        options = "".join(f"<li><a href=/find/{noun}>{noun}</a></li>" for noun in NOUNS[:3])
        menu = "".join(f"<li><a href=/by/{n}>{label}</a></li>" for n, label in enumerate(some))
        filters = "".join(f"<h4>{label}</h4><ul>{options}</ul>" for label in some)
        self.side = texts.choice(["", f"<aside>{filters}</aside>", f"<div><ul>{menu}</ul></div>"])

    def page_title(self, title: str) -> str:
        return self._page_title.format(title)

    def main(self, title: str, facts: str, cards: list[str], *, is_a_dialog: bool) -> str:
        if is_a_dialog and self.has_a_dialog:
            dialog = f"<div role=dialog><h5>Edit record</h5>{facts}</div>"
            return f"<h1>Records</h1>{''.join(cards)}{dialog}"
        own = f"{self._heading.format(title)}<p>{self._texts.paragraph()}</p>{facts}"
        return self._box.format(own) + self._more.format("".join(cards))
