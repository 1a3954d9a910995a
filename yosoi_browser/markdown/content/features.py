"""Raw numbers about each block, as named columns. No feature decides anything by itself."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from yosoi_browser.markdown.blocks import Box
from yosoi_browser.markdown.content.outline import LEVELS, BlockOutline, Totals
from yosoi_browser.markdown.words import WORD
from yosoi_browser.page.dom import Document

Column: TypeAlias = Sequence[float]
Columns: TypeAlias = Iterator[tuple[str, Column]]

PRICE = re.compile(r"[$€£¥₹]\s?\d|\d\s?(?:[€£]|USD|EUR|kr\b|zł)")
PATTERNS = {
    "price": PRICE,
    "year": re.compile(r"\b(?:19|20)\d\d\b|\d:\d\d|\bago\b"),
    "sentences": re.compile(r"[.!?](?:\s|$)|[。！？]"),
    "commas": re.compile(r"[,，、]"),
    "digits": re.compile(r"\d+"),
    "ends_a_sentence": re.compile(r"[.!。！][\"”’)]?$"),
    "asks": re.compile(r"[?？]$"),
    "introduces": re.compile(r":$"),
    "trails_off": re.compile(r"(?:\.\.\.|…)\]?$"),
}
REGIONS = {
    "main": {"<main>"},
    "article": {"<article>"},
    "nav": {"<nav>", "navigation"},
    "header": {"<header>"},
    "footer": {"<footer>", "contentinfo"},
    "aside": {"<aside>", "complementary"},
    "form": {"<form>"},
    "item": {"<li>"},
    "quote": {"<blockquote>"},
    "cell": {"<td>"},
    "figure": {"<figure>"},
    "control": {"<button>", "<label>"},
}
PAGE_KINDS = {
    "thread": {"reply", "replies", "thread", "topic", "forum", "message", "answer", "postbit"},
    "comments": {"comment", "comments"},
    "shop": {"product", "price", "cart"},
    "reviews": {"review", "reviews", "testimonial"},
    "story": {"article", "entry", "post", "blog"},
    "cards": {"card", "grid", "tile"},
}
LEAST_PROSE_WORDS = 12
# Places are counted no further, or the model would learn that a text ends after so many blocks.
FARTHEST = 20


def page_features(document: Document, outline: BlockOutline) -> dict[str, Column]:
    sizes, shares = outline.sizes, outline.link_shares
    linked = Totals(size * share for size, share in zip(sizes, shares, strict=True))
    prose = Totals(
        size * (1 - share) * (size >= LEAST_PROSE_WORDS)
        for size, share in zip(sizes, shares, strict=True)
    )
    columns = dict(_of_the_text(document, outline))
    columns.update(_of_the_regions(outline))
    columns.update(_of_the_place(outline, prose, title_of(document, outline)))
    columns.update(_of_the_boxes(outline, linked, prose, Totals(columns["price"])))
    columns.update(_of_the_page(document, outline, linked, prose, columns))
    for name in ("words", "link_share", "heading"):
        columns.update(_of_the_neighbours(name, columns[name], (-1, 1)))
    columns["group_count"] = _by_group(outline, [1] * len(sizes))
    columns["group_share"] = [it / outline.size.all for it in _by_group(outline, sizes)]
    columns["group_words"] = _group_mean(outline, sizes)
    columns["group_links"] = _group_mean(outline, shares)
    texts = _by_group(outline, [1 / count for count in columns["repeats"]])
    columns["group_variety"] = [a / b for a, b in zip(texts, columns["group_count"], strict=True)]
    return columns


def context_features(name: str, outline: BlockOutline, scores: Column) -> Columns:
    """How an earlier step scored the block and all that is around it."""
    size = outline.size
    mass = Totals(score * words for score, words in zip(scores, outline.sizes, strict=True))
    yield name, scores
    yield from _of_the_neighbours(name, scores, (-2, -1, 1, 2))
    yield f"{name}_group", _group_mean(outline, scores)
    yield f"{name}_page", [mass.all / size.all] * len(scores)
    for level in range(LEVELS):
        spans = [outline.spans[boxes[level]] for boxes in outline.levels]
        yield f"{name}_box{level}", [mass.within(it) / (size.within(it) or 1) for it in spans]
    for side, (start, end) in {"before": (-8, 0), "after": (1, 9)}.items():
        windows = [(n + start, n + end) for n in range(len(scores))]
        yield f"{name}_{side}", [mass.between(*it) / (size.between(*it) or 1) for it in windows]
    heading, under = 0.0, []
    for block, score in zip(outline.blocks, scores, strict=True):
        heading = score if block.kind == "heading" else heading
        under.append(heading)
    yield f"{name}_heading", under


def mass_features(outline: BlockOutline, chances: Column) -> Columns:
    """Where the block stands in relation to the bulk of what seems to be content."""
    mass = Totals(chance * words for chance, words in zip(chances, outline.sizes, strict=True))
    whole = mass.all or 1
    yield "mass", [mass.all] * len(chances)
    yield "mass_before", [mass.between(0, n) / whole for n in range(len(chances))]
    for level in range(LEVELS):
        spans = (outline.spans[boxes[level]] for boxes in outline.levels)
        yield f"mass_box{level}", [mass.within(span) / whole for span in spans]
    yield from _of_the_core("mass", outline, mass)


def title_of(document: Document, outline: BlockOutline) -> int:
    """The number of the block that is most like the page's headline."""
    likeness = _likeness(outline, document.root.findtext("head/title") or "")
    bonus = [{1: 0.7, 0: 0}.get(block.box.heading, 0.2) for block in outline.blocks]
    return max(range(len(bonus)), key=lambda n: likeness[n] + bonus[n])


def _likeness(outline: BlockOutline, text: str) -> Column:
    known = set(WORD.findall(text.lower())[:200])
    return [len(known.intersection(it)) / (len(known.union(it[:60])) or 1) for it in outline.words]


def _of_the_text(document: Document, outline: BlockOutline) -> Columns:
    blocks, words = outline.blocks, outline.words
    yield "words", outline.sizes
    yield "link_share", outline.link_shares
    yield "links", [len(block.links) for block in blocks]
    yield "bold", [block.bold / len(block.text) for block in blocks]
    yield "heading", [block.box.heading for block in blocks]
    yield "code", [block.kind == "code" for block in blocks]
    yield "table", [block.kind == "table" for block in blocks]
    yield "paragraph", [block.box.element.tag == "p" for block in blocks]
    yield "capitals", [sum(map(str.isupper, it.text[:80])) / len(it.text[:80]) for it in blocks]
    for name, pattern in PATTERNS.items():
        start = -4 if pattern.pattern.endswith("$") else 0
        yield name, [len(pattern.findall(block.text[start:][:600])) for block in blocks]
    here = document.url.partition("#")[0] + "#"
    yield "links_here", [any(it.startswith(here) for it in block.links) for block in blocks]
    counts = Counter(block.text for block in blocks)
    yield "repeats", [counts[block.text] for block in blocks]
    last = {block.text: block for block in blocks}
    yield "comes_again", [last[block.text] is not block for block in blocks]
    summary = " ".join(document.root.xpath("head/meta[@name='description']/@content"))
    yield "in_title", _likeness(outline, document.root.findtext("head/title") or "")
    yield "in_summary", _likeness(outline, summary)
    spread = Counter(word for it in words for word in set(it) if len(word) > 4)
    yield "on_topic", [sum(spread[w] > 2 for w in it[:40]) / (len(it[:40]) or 1) for it in words]


def _of_the_regions(outline: BlockOutline) -> Columns:
    for name, marks in REGIONS.items():
        inside: dict[Box | None, float] = {None: 0}
        for box in outline.boxes:
            is_one = not marks.isdisjoint(outline.names[box]) or box.element.get("role") == name
            share = outline.size.within(outline.spans[box]) / outline.size.all
            inside[box] = share if is_one else inside[box.parent]
        yield f"in_{name}", [inside[block.box] for block in outline.blocks]


def _of_the_place(outline: BlockOutline, prose: Totals, title: int) -> Columns:
    blocks, size = outline.blocks, outline.size
    numbers = range(len(blocks))
    yield "place", [n / len(blocks) for n in numbers]
    yield "words_before", [size.between(0, n) / size.all for n in numbers]
    yield "prose_before", [prose.between(0, n) / (prose.all or 1) for n in numbers]
    yield "depth", [block.box.depth for block in blocks]
    yield "after_title", [min(n - title, FARTHEST) for n in numbers]
    before_title = size.between(0, title)
    yield "share_after_title", [(size.between(0, n) - before_title) / size.all for n in numbers]
    headings = Totals(block.kind == "heading" for block in blocks)
    yield "headings_after_title", [min(headings.between(title, n), 3) for n in numbers]
    yield "share_with_title", _shared_with(outline, blocks[title].box)
    yield from _of_the_core("prose", outline, prose)


def _of_the_core(name: str, outline: BlockOutline, mass: Totals) -> Columns:
    """The core is the box that best parts what has mass from what has none."""

    def fit(box: Box) -> float:
        span = outline.spans[box]
        return mass.within(span) / (mass.all + outline.size.within(span))

    core = max(outline.boxes, key=fit)
    first, end = outline.spans[core]
    count = len(outline.blocks)
    yield f"{name}_core_distance", [min(0, n - first) + max(0, n + 1 - end) for n in range(count)]
    yield f"{name}_core_depth", [block.box.depth - core.depth for block in outline.blocks]
    yield f"{name}_core_fit", [fit(core)] * count


def _shared_with(outline: BlockOutline, other: Box) -> Column:
    """How much of the page is in the smallest box that holds both the block and `other`."""
    lineage = set(other.lineage())
    shares: dict[Box | None, float] = {None: 1}
    for box in outline.boxes:
        own = outline.size.within(outline.spans[box]) / outline.size.all
        shares[box] = own if box in lineage else shares[box.parent]
    return [shares[block.box] for block in outline.blocks]


def _of_the_boxes(outline: BlockOutline, linked: Totals, prose: Totals, prices: Totals) -> Columns:
    size = outline.size
    kinds = {
        box: (box.parent, box.element.tag, box.element.get("class", "")[:12])
        for box in outline.boxes
    }
    alike = Counter(kinds.values())
    rows: dict[Box | None, tuple[int, float]] = {None: (0, 0)}
    for box in outline.boxes:
        first, end = span = outline.spans[box]
        is_row = alike[kinds[box]] > 2 and end - first > 1
        rows[box] = (alike[kinds[box]], size.within(span)) if is_row else rows[box.parent]
    yield "rows", [rows[block.box][0] for block in outline.blocks]
    yield "row_words", [rows[block.box][1] for block in outline.blocks]
    for level in range(LEVELS):
        spans = [outline.spans[boxes[level]] for boxes in outline.levels]
        sizes = [size.within(span) or 1 for span in spans]
        pairs = list(zip(spans, sizes, strict=True))
        yield f"box{level}_share", [words / size.all for words in sizes]
        yield f"box{level}_words", [words / (end - first or 1) for (first, end), words in pairs]
        yield f"box{level}_links", [linked.within(span) / words for span, words in pairs]
        yield f"box{level}_prose", [prose.within(span) / (prose.all or 1) for span in spans]
        if level < 2:
            yield f"box{level}_blocks", [end - first for first, end in spans]
            yield f"box{level}_prices", [prices.within(span) for span in spans]
            yield (
                f"box{level}_place",
                [min(n - first, FARTHEST) for n, (first, _) in enumerate(spans)],
            )


def _of_the_page(
    document: Document, outline: BlockOutline, linked: Totals, prose: Totals, own: dict[str, Column]
) -> Columns:
    kind = " ".join(document.root.xpath("head/meta[@property='og:type']/@content"))
    names = [outline.names[box] for box in outline.boxes]
    facts = {
        "words": outline.size.all,
        "prose": prose.all,
        "links": linked.all / outline.size.all,
        "prices": sum(own["price"]),
        "main": max(own["in_main"]),
        "article": max(own["in_article"]),
        "says_article": "article" in kind,
        "says_product": "product" in kind,
    } | {
        name: sum(not marks.isdisjoint(it) for it in names) / len(names)
        for name, marks in PAGE_KINDS.items()
    }
    return ((f"page_{name}", [value] * len(outline.blocks)) for name, value in facts.items())


def _of_the_neighbours(name: str, column: Column, offsets: Iterable[int]) -> Columns:
    padded = [0, 0, *column, 0, 0]
    return ((f"{name}{by:+}", padded[2 + by : 2 + by + len(column)]) for by in offsets)


def _by_group(outline: BlockOutline, column: Column) -> list[float]:
    sums = [0.0] * len(column)
    for group in outline.groups:
        total = sum(column[number] for number in group)
        for number in group:
            sums[number] = total
    return sums


def _group_mean(outline: BlockOutline, column: Column) -> Column:
    sums, counts = _by_group(outline, column), _by_group(outline, [1] * len(column))
    return [total / count for total, count in zip(sums, counts, strict=True)]
