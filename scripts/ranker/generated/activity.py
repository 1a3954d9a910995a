"""Tables of activity, whose cells hold counts, or a person and a time together."""

from collections.abc import Iterator

from ranker.cases import Case, asked, spec_of
from ranker.generated.texts import Texts, rows_of
from yosoi_browser.discovery.findings import FieldQuery
from yosoi_browser.discovery.sample import Sample

TABLES = 220
ROWS = 6
# A column's heading, and what a user would call its number.
COUNTS = {
    "Replies": ["replies", "reply_count"],
    "Comments": ["comments", "comment_count", "num_comments"],
    "Edits": ["edits", "edit_count"],
    "Commits": ["commits", "commit_count"],
    "Messages": ["messages", "message_count"],
    "Downloads": ["downloads", "download_count"],
    "Answers": ["answers", "answer_count"],
}
# The same of the person who was last there.
LATEST = {
    "Last reply": ["last_replier", "last_reply_by"],
    "Last edit": ["last_editor", "last_edited_by"],
    "Latest commit": ["last_committer", "latest_commit_author"],
    "Last message": ["last_sender", "last_message_by"],
}
LATEST_CELLS = [
    "<a href=/{key}/{number}>{ago}</a><div>by <a href=/user/{number}>{name}</a></div>",
    "<div><a href=/u/{number}>{name}</a></div><div><small>{ago}</small></div>",
    "<div>{ago}</div><div class=user>{name}</div>",
]
TITLE_CELLS = [
    "<div class=name><a href=/item/{number}>{title}</a></div><div>by <a href=/u/1>{name}</a></div>",
    "<h4><a href=/item/{number}>{title}</a></h4><div class=author>{name}</div>",
]
# The whole, its heading row, a heading, a row and a cell.
LAYOUTS = [
    ("<table>{}</table>", "<tr>{}</tr>", "<th>{}</th>", "<tr data-row>{}</tr>", "<td{}>{}</td>"),
    (
        "<div>{}</div>",
        "<div class=head>{}</div>",
        "<div>{}</div>",
        "<div class=line data-row>{}</div>",
        "<div{}>{}</div>",
    ),
]


def activity_cases() -> Iterator[Case]:
    for seed in range(TABLES):
        yield from _table(Texts(seed), f"table {seed}")


def _table(texts: Texts, site: str) -> Iterator[Case]:
    *counted, lacked = texts.sample(sorted(COUNTS), 3)
    latest = texts.choice(sorted(LATEST))
    whole, head, heading, row, cell = texts.choice(LAYOUTS)
    title_cell, latest_cell = texts.choice(TITLE_CELLS), texts.choice(LATEST_CELLS)
    named = texts.choice(["", f" class={latest.lower().replace(' ', '-')}"])
    key = counted[0].lower()
    lines = [head.format("".join(map(heading.format, ["Subject", *counted, latest])))]
    truths = []
    for number in range(ROWS):
        title, author, last = texts.headline(), texts.person(), texts.person()
        counts = [str(texts.randint(1, texts.choice([9, 400]))) for _ in counted]
        cells = [
            cell.format("", title_cell.format(number=number, title=title, name=author)),
            *(cell.format(" class=stats", count) for count in counts),
            cell.format(named, latest_cell.format(key=key, number=7, ago=texts.ago(), name=last)),
        ]
        lines.append(row.format("".join(cells)))
        truths.append((title, author, last, counts))
    items = rows_of(texts.document("/browse", whole.format("".join(lines))))
    title, author, last, counts = truths[1]
    questions = [
        (texts.choice(COUNTS[counted[0]]), texts.choice(["count", "count", "exact"]), counts[:1]),
        (texts.choice(COUNTS[lacked]), "count", []),
        (texts.choice(LATEST[latest]), "exact", [last]),
        texts.choice([("author", "author", [author]), ("title", "title", [title])]),
    ]
    where = ("lists, generated", site, items[1], Sample(items).others(items[1]))
    for name, kind, right in questions:
        yield from asked(*where, FieldQuery(spec_of(name, kind)), "exact", right)
