"""A thread: a headline and then posts. The first has the page's own author, date and text."""

import re
from collections.abc import Sequence
from dataclasses import replace

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.candidates.regions import regions_of
from yosoi_browser.discovery.dialogs import in_the_open_record, unless_behind_the_record
from yosoi_browser.discovery.field_context import FieldContext
from yosoi_browser.discovery.fields import discover_fields
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.discovery.posts import ON_THE_FIRST_PAGE, is_continued, is_of_a_post, posts_of
from yosoi_browser.discovery.samples.rows import discover_in_rows
from yosoi_browser.discovery.vocabulary.words import words_in
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.page.dom import Document, Element

REPLIES = ("comments", "replies", "answers")
POSTS = (*REPLIES, "posts", "messages")
REPLY = re.compile(r"(?:post|comment|message|reply|answer)(?:[-_]?item)?$", re.IGNORECASE)


def discover_on_page(
    document: Document, wanted: Sequence[FieldQuery], siblings: Sequence[Document] = ()
) -> dict[str, Finding]:
    """As `discover_fields`, but a thread's own fields are those of its opening post, and a page
    that has a record open in a dialog is about that record."""
    findings = {
        one.field.name: found
        for one in wanted
        if (found := in_the_open_record(document, one) or _in_the_opening_post(document, one))
    }
    others = [one for one in wanted if one.field.name not in findings]
    rest = discover_fields(document, others, siblings=siblings)
    return findings | {
        one.field.name: unless_behind_the_record(document, one, rest[one.field.name])
        for one in others
    }


def _in_the_opening_post(document: Document, wanted: FieldQuery) -> Finding | None:
    """None if the page is no thread, or the field is not one that a post has."""
    field = wanted.field
    is_open = wanted.example is None and not (wanted.memory or {}).get("taught")
    posts = posts_of(document) if is_open and is_of_a_post(field) else []
    if not posts:
        return None
    if is_continued(document):
        return Finding(reason=ON_THE_FIRST_PAGE)
    nested = field.model_copy(update={"name": f"posts.{field.leaf_name}"})
    in_posts = discover_in_rows(document, [FieldQuery(nested)], posts)[nested.name]
    entries = in_posts.selectors.entries if in_posts.selectors else ()
    readings = (read_entry(document, field, entry, posts[0]) for entry in entries)
    value = next((reading.value for reading in readings if reading.failure is None), None)
    if value is None:
        return None
    found = discover_fields(document, [FieldQuery(field, example=value)])[field.name]
    memory = {key: it for key, it in found.memory.items() if key != "taught"}
    reason = f"it is the opening post's; {in_posts.reason}"
    sure = replace(found, confidence=in_posts.confidence, reason=reason, memory=memory)
    return sure if found.selectors else None


def are_no_replies(context: FieldContext, rows: Sequence[Element]) -> bool:
    """Whether a thread's replies are wanted, and these are bits of one post or something else."""
    posts = set(posts_of(context.document)) if _list_name(context.field) in POSTS else set()
    first = rows[0]
    opening = opening_post(context.document, context.field)
    if len(rows) == 1 and opening is not None and opening in first.iter():
        return True
    if not posts or any(map(REPLY.search, first.get("class", "").split())):
        return False
    if not posts.isdisjoint(first.iter()):
        return False
    homes = [next((it for it in row.iterancestors() if it in posts), None) for row in rows[:2]]
    if homes[0] is None:
        return "comments" not in regions_of(context.document, first)
    return len(rows) == 1 or homes[0] is homes[1]


def opening_post(document: Document, root: FieldSpec) -> Element | None:
    """The post that looks like one of these replies and is none. Pinned rows are taken as meant."""
    is_open = root.is_root and root.selector is None and _list_name(root) in REPLIES
    return next(iter(posts_of(document)), None) if is_open and not is_continued(document) else None


def has_one_post(document: Document, root: FieldSpec) -> bool:
    """Whether replies are wanted, and nothing else looks like the opening post."""
    return opening_post(document, root) is not None and len(posts_of(document)) == 1


def _list_name(root: FieldSpec) -> str:
    return "".join(words_in(root.name)[-2:-1])
