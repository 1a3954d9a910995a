"""Threads and articles: whose author, date and text are the page's, and whose are a reply's."""

from collections.abc import Iterator
from typing import NamedTuple

from ranker.cases import Case, asked, judged, spec_of
from ranker.generated.texts import Texts
from yosoi_browser.discovery.findings import FieldQuery
from yosoi_browser.discovery.sample import Sample
from yosoi_browser.extraction.items import Item

SITES = 150
AUTHORS = [
    "<a class=author href=/u/{0}>{1}</a>",
    "<a class=username href=/user/{0}>{1}</a>",
    "<b class=poster>{1}</b>",
    "<cite>by {1}</cite>",
]
DATES = [
    "<time datetime={1}>{0}</time>",
    "<span class=date>{0}</span>",
    "<span class=posted>Posted {0}</span>",
    "<ul class=post-date><li title='{0}'>2 days ago</li></ul>",
]
BODIES = [
    "<div class=content>{}</div>",
    "<div class=post-body><div class=rendered>{}</div></div>",
    "<div class=text>{}</div>",
]
OTHER_DATES = ["Updated", "Edited", "Closed", "Expires", "Reviewed", "Archived", "Due"]
QUALIFIED = {
    "closed_at": "Closed",
    "archived_at": "Archived",
    "due_date": "Due",
    "reviewed_at": "Reviewed",
}


class Post(NamedTuple):
    markup: str
    truths: dict[str, str]


def thread_cases() -> Iterator[Case]:
    for seed in range(SITES):
        yield from _thread(Texts(seed), f"forum {seed}")
        yield from _article(Texts(seed), f"paper {seed}")


def _thread(texts: Texts, site: str) -> Iterator[Case]:
    author, date, body = (texts.choice(forms) for forms in (AUTHORS, DATES, BODIES))
    kind, header = (
        texts.choice(["post", "comment", "timeline-comment"]),
        texts.choice(["post-header", "meta"]),
    )
    has_signatures, has_profiles, is_bare = texts.one_in(3), texts.one_in(3), texts.one_in(4)

    def post(number: int) -> Post:
        name, (shown, iso) = texts.person(), texts.day()
        parts = [texts.paragraph(2) for _ in range(texts.randint(1, 3))]
        if texts.one_in(4):
            parts = [texts.choice(["Same here.", "Thanks, that did it.", "Any news on this?"])]
        text = "".join(f"<p>{part}</p>" for part in parts)
        if is_bare:
            text = "<br>".join(parts[:2]) + "".join(
                f"<blockquote>{part}</blockquote>" for part in parts[2:]
            )
        profile = f"<div class=profile>Joined: {texts.day()[0]}</div>" * has_profiles
        signature = f"<div class=signature>{texts.paragraph(1)}</div>" * has_signatures
        top = f"<div class={header}>{author.format(number, name)} {date.format(shown, iso)}</div>"
        inner = f"<div class=inner>{top}{body.format(text)}{signature}</div>"
        markup = f"<div class={kind}>{profile}{inner}</div>"
        return Post(markup, {"author": name, "date": iso, "body": " ".join(parts)})

    def page(number: int, posts: list[Post]) -> Item:
        main = f"<h1>{texts.title()}</h1><div>{''.join(one.markup for one in posts)}</div>"
        return Item(texts.document(f"/topic/{number}", main))

    posts, lone = [post(n) for n in range(4)], [post(0)]
    thread = page(1, posts)
    rows = [
        Item(thread.document, row) for row in thread.document.root.xpath(f"//div[@class='{kind}']")
    ]
    for name, declared, graded in (
        ("author", "author", "exact"),
        ("date", "date_iso", "date_iso"),
        ("body", "body", "exact"),
    ):
        query, right = FieldQuery(spec_of(name, declared)), [posts[0].truths[name]]
        yield from asked("threads", site, thread, [], query, graded, right)
        in_a_row = FieldQuery(query.field.model_copy(update={"name": f"replies.{name}"}))
        others = Sample(rows).others(rows[2])
        yield from asked(
            "threads", site, rows[2], others, in_a_row, graded, [posts[2].truths[name]]
        )
        if name == "body":
            yield from judged(
                "threads", site, query, [page(2, lone)], [(thread, right)], graded, texts
            )


def _article(texts: Texts, site: str) -> Iterator[Case]:
    form = texts.choice(DATES[:2])
    usual = texts.choice(["", "Published ", "Opened ", "Posted on "])

    def page(number: int, *lines: tuple[str, tuple[str, str]]) -> Item:
        dates = "".join(f"<p>{words}{form.format(*day)}</p>" for words, day in lines)
        main = f"<article><h1>{texts.title()}</h1>{dates}<p>{texts.paragraph()}</p></article>"
        return Item(texts.document(f"/story/{number}", main))

    own, other, words = texts.day(), texts.day(), texts.choice(OTHER_DATES)
    lines = [(f"{words} ", other), (usual, own)][:: texts.choice([1, -1])]
    plain, both = page(0, (usual, texts.day())), page(1, *lines)
    query = FieldQuery(spec_of("date", "date_iso"))
    yield from judged("odd items", site, query, [plain], [(both, [own[1]])], "date_iso", texts)
    yield from asked("odd items, cold", site, both, [], query, "date_iso", [own[1]])
    named = [name for name, label in QUALIFIED.items() if label == words]
    for name in dict.fromkeys([*named, texts.choice(sorted(QUALIFIED))]):
        query = FieldQuery(spec_of(name, "date_iso"))
        yield from asked(
            "qualified", site, both, [], query, "date_iso", [other[1]] * (name in named)
        )
        yield from asked("qualified", site, plain, [], query, "date_iso", [])
