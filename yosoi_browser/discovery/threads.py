"""A thread: a headline and then posts. The first has the page's own author, date and text."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from yosoi_browser.contract.spec import FieldSpec
from yosoi_browser.discovery.candidates.regions import regions_of
from yosoi_browser.discovery.candidates.text_index import text_index_of
from yosoi_browser.discovery.field_context import FieldContext
from yosoi_browser.discovery.fields import discover_fields, headline_of
from yosoi_browser.discovery.findings import FieldQuery, Finding
from yosoi_browser.discovery.samples.rows import discover_in_rows
from yosoi_browser.discovery.vocabulary.concepts import concept_for
from yosoi_browser.discovery.vocabulary.names import POST
from yosoi_browser.discovery.vocabulary.words import words_in
from yosoi_browser.extraction.reading import read_entry
from yosoi_browser.net.urls import canonical_url
from yosoi_browser.page.dom import Document, Element
from yosoi_browser.page.elements.text import HEADINGS

OF_THE_OPENING_POST = ("author", "date", "body")
REPLIES = ("comments", "replies", "answers")
POSTS = (*REPLIES, "posts", "messages")
REPLY = re.compile(r"(?:post|comment|message|reply|answer)(?:[-_]?item)?$", re.IGNORECASE)
MAX_TEXT_BEFORE_THE_POSTS = 120
"""In one block after the headline. Any more is an article, and the posts are comments on it."""
LONGEST_NAME = 25


def discover_on_page(
    document: Document, wanted: Sequence[FieldQuery], siblings: Sequence[Document] = ()
) -> dict[str, Finding]:
    """As `discover_fields`, but a thread's own fields are those of its opening post."""
    opening = {one.field.name: _in_the_opening_post(document, one) for one in wanted}
    findings = {name: found for name, found in opening.items() if found}
    others = [one for one in wanted if one.field.name not in findings]
    return findings | discover_fields(document, others, siblings=siblings)


def _in_the_opening_post(document: Document, wanted: FieldQuery) -> Finding | None:
    """None if the page is no thread, or the field is not one that a post has."""
    field, concept = wanted.field, concept_for(wanted.field)
    is_open = wanted.example is None and not (wanted.memory or {}).get("taught")
    is_plain = concept.name in OF_THE_OPENING_POST and not (concept.qualifier or field.is_list)
    posts = document.derived(_posts) if is_open and is_plain else []
    if not posts:
        return None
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
    posts = set(context.document.derived(_posts)) if _list_name(context.field) in POSTS else set()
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
    return next(iter(document.derived(_posts)), None) if is_open else None


def has_one_post(document: Document, root: FieldSpec) -> bool:
    """Whether replies are wanted, and nothing else looks like the opening post."""
    return opening_post(document, root) is not None and len(document.derived(_posts)) == 1


def _list_name(root: FieldSpec) -> str:
    return "".join(words_in(root.name)[-2:-1])


def _posts(document: Document) -> list[Element]:
    extents, headline = text_index_of(document).extents, headline_of(document)
    if headline is None:
        return []
    start = extents[headline].position + extents[headline].text_nodes
    named: dict[tuple[object, str], list[Element]] = defaultdict(list)
    for element, extent in extents.items():
        if extent.position >= start and extent.text_nodes > 1:
            for name in filter(POST.search, element.get("class", "").split()):
                named[element.tag, name].append(element)
    for (_, name), posts in named.items():
        first = posts[0]
        if regions_of(document, first) & {"chrome", "related", "hidden", "card"}:
            continue
        # One `div.post` is any blog's article.
        is_a_run = len(posts) > 1 or name.casefold().endswith("comment")
        is_first = _text_between(document, start, first) <= MAX_TEXT_BEFORE_THE_POSTS
        return posts if is_a_run and is_first and not _is_a_teaser(document, first) else []
    return []


def _text_between(document: Document, start: int, post: Element) -> int:
    """The longest paragraph or other block of text."""
    extents = text_index_of(document).extents
    end = extents[post].position
    between = (it for it in extents.values() if start <= it.position <= end - it.text_nodes)
    return max((it.length - it.link_length for it in between if not it.blocks), default=0)


def _is_a_teaser(document: Document, post: Element) -> bool:
    """Whether its heading leads to another page, as in a blog's index, and is not just a name."""
    index, here = text_index_of(document), canonical_url(document.url)
    links = (a for heading in post.iter(*HEADINGS) for a in heading.iter("a") if a in index.extents)
    return any(
        canonical_url(document.absolute(link.get("href", ""), link)) != here
        and "#" not in link.get("href", "")
        and (len(index.text(link)) > LONGEST_NAME or index.text(link).count(" ") > 1)
        for link in links
    )
