"""From a chance for each block to the blocks that are kept.

The model judges words. The rules here keep a document in one piece: its title, its code and tables,
the headings and short lines amid its text, a product's price, a post's author, and its pictures.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from yosoi_browser.markdown.blocks import Block, Box, read_blocks
from yosoi_browser.markdown.content.features import PRICE, title_of
from yosoi_browser.markdown.content.model import ContentModel
from yosoi_browser.markdown.content.outline import BlockOutline, Totals
from yosoi_browser.markdown.visibility import unread_test
from yosoi_browser.page.dom import Document, Element

LEAST_CHARACTERS_WITHOUT_NOSCRIPT = 200
LEAST_CHANCE = 0.4
LEAST_CHANCE_AMID_CONTENT = 0.2
LEAST_CHANCE_OF_A_HEADING = 0.05
LEAST_CHANCE_IN_A_MANUAL = 0.06
LEAST_SHARE_WITH_CODE = 0.1
LEAST_SHARE_OF_A_MANUAL = 0.6
SOLID_SHARE = 0.8
MAX_LINK_SHARE = 0.7
BODY_SHARE = 0.8
BLOCKS_NEAR_THE_TITLE = 6
LONGEST_LINE = 12
AUTHOR_CLASS = re.compile(
    r"(?:^|[\s_-])(?:author|creator|user-?name)(?:[_-]+(?:link|name))?(?:\s|$)", re.IGNORECASE
)
FRAME_TAGS = frozenset({"nav", "footer", "aside"})
FRAME_ROLES = frozenset({"navigation", "contentinfo", "complementary", "search"})
MAX_SHARE_OF_A_FRAME = 0.6


def page_blocks(document: Document) -> list[Block]:
    """Saved HTML that is an empty shell is read as a browser without scripts would show it."""
    blocks = read_blocks(document, document.root, unread_test(document))
    is_shell = sum(len(block.text) for block in blocks) < LEAST_CHARACTERS_WITHOUT_NOSCRIPT
    if is_shell and not document.has_appearance:
        spare = read_blocks(document, document.root, unread_test(document, with_noscript=True))
        if sum(len(block.text) for block in spare) > 3 * LEAST_CHARACTERS_WITHOUT_NOSCRIPT:
            return spare
    return blocks


def main_blocks(document: Document, model: ContentModel) -> list[Block]:
    blocks = page_blocks(document)
    outline = BlockOutline(blocks)
    if not outline.blocks:
        return blocks
    return chosen(document, blocks, outline, model.chances(document, outline))


def chosen(
    document: Document, blocks: Sequence[Block], outline: BlockOutline, chances: Sequence[float]
) -> list[Block]:
    framed = _in_the_frame(outline, chances)
    pairs = zip(outline.blocks, chances, strict=True)
    chances = [0 if framed[block.box] else chance for block, chance in pairs]
    least = min(LEAST_CHANCE, max(chances) / 2)
    kept = [chance >= least for chance in chances]
    mass = _words_kept(outline, kept)
    for number in _code_and_tables(outline, mass):
        kept[number] |= not framed[outline.blocks[number].box]
    for number in _amid_content(outline, mass):
        kept[number] |= chances[number] >= LEAST_CHANCE_AMID_CONTENT
    for number in _of_a_manual(outline, mass):
        kept[number] |= chances[number] >= LEAST_CHANCE_IN_A_MANUAL
    for number, block in reversed([*enumerate(outline.blocks[:-1])]):
        if block.kind == "heading" and kept[number + 1]:
            kept[number] |= chances[number] >= LEAST_CHANCE_OF_A_HEADING
    title = title_of(document, outline)
    box = outline.blocks[title].box
    kept[title] |= box.heading == "h1" and not framed[box]
    for number in (*_price_by_the_title(outline, title), *_bylines(outline, mass)):
        kept[number] |= not framed[outline.blocks[number].box]
    kept = [
        it and not _is_an_initial(block) for it, block in zip(kept, outline.blocks, strict=True)
    ]
    return _with_pictures(blocks, outline, kept)


def _words_kept(outline: BlockOutline, kept: Sequence[bool]) -> Totals:
    return Totals(size * keep for size, keep in zip(outline.sizes, kept, strict=True))


def _body(outline: BlockOutline, mass: Totals) -> tuple[int, int]:
    """The range of the smallest box that holds most of the content."""
    least = BODY_SHARE * mass.all
    body = [box for box in outline.boxes if mass.within(outline.spans[box]) >= least][-1]
    return outline.spans[outline.wider(body) if outline.is_single(body) else body]


def _code_and_tables(outline: BlockOutline, mass: Totals) -> Iterator[int]:
    """A table of links may be a menu."""
    for number in range(*_body(outline, mass)):
        kind = outline.blocks[number].kind
        if kind == "code" or (kind == "table" and outline.link_shares[number] < MAX_LINK_SHARE):
            yield number


def _of_a_manual(outline: BlockOutline, mass: Totals) -> Iterator[int]:
    """A manual's signatures, notes and cross-references look like furniture, and are not."""
    body = _body(outline, mass)
    blocks = outline.blocks[slice(*body)]
    with_code = sum("<code" in block.html for block in blocks)
    is_technical = with_code >= max(2, LEAST_SHARE_WITH_CODE * len(blocks))
    if is_technical and mass.within(body) >= LEAST_SHARE_OF_A_MANUAL * outline.size.within(body):
        yield from (number for number in range(*body) if outline.words[number])


def _amid_content(outline: BlockOutline, mass: Totals) -> Iterator[int]:
    """The blocks whose list or section is nearly all content."""
    for number, boxes in enumerate(outline.levels):
        span = outline.spans[boxes[0]]
        if mass.within(span) >= SOLID_SHARE * outline.size.within(span):
            yield number


def _price_by_the_title(outline: BlockOutline, title: int) -> list[int]:
    near = range(title + 1, min(title + 1 + BLOCKS_NEAR_THE_TITLE, len(outline.blocks)))
    short = (number for number in near if outline.sizes[number] <= LONGEST_LINE)
    return [number for number in short if PRICE.search(outline.blocks[number].text)][:1]


def _bylines(outline: BlockOutline, mass: Totals) -> Iterator[int]:
    """Who wrote each post of a thread: a line that names an author, in a post that is kept."""
    for group in outline.groups:
        first = outline.blocks[group[0]]
        if len(group) < 2 or outline.sizes[group[0]] > LONGEST_LINE or not _names_an_author(first):
            continue
        shares = {}
        for number, other in zip(group, [*group[1:], group[-2]], strict=True):
            spans = (outline.spans[box] for box in outline.levels[number])
            posts = [(start, end) for start, end in spans if not start <= other < end]
            kept = (mass.within(post) / outline.size.within(post) for post in posts)
            shares[number] = max(kept, default=0)
        # A short reply is mostly buttons. Without its name it would read as the post before it.
        is_a_thread = 2 * sum(share >= 0.5 for share in shares.values()) >= len(group)
        yield from (n for n, share in shares.items() if share >= 0.5 or (is_a_thread and share))


def _names_an_author(block: Block) -> bool:
    inner = islice(block.box.element.iter("a", "span"), LONGEST_LINE)
    link = islice(block.box.element.iterancestors("a"), 1)
    return any(
        AUTHOR_CLASS.search(it.get("class", "")) for it in (block.box.element, *link, *inner)
    )


def _is_an_initial(block: Block) -> bool:
    """What stands in for a user's picture."""
    return len(block.text) <= 2 and "avatar" in block.box.element.get("class", "").lower()


def _in_the_frame(outline: BlockOutline, chances: Sequence[float]) -> dict[Box | None, bool]:
    """What the page itself calls navigation, footer or sidebar, unless the content is in there."""
    mass = Totals(size * chance for size, chance in zip(outline.sizes, chances, strict=True))
    framed: dict[Box | None, bool] = {None: False}
    for box in outline.boxes:
        tag, role = box.element.tag, box.element.get("role")
        is_frame = role in FRAME_ROLES or (tag in FRAME_TAGS and not role)
        if is_frame and tag in ("aside", "footer"):  # of an article, it is a note or a byline
            is_frame = not any(map(_holds_content, box.element.iterancestors()))
        is_small = mass.within(outline.spans[box]) < MAX_SHARE_OF_A_FRAME * mass.all
        framed[box] = framed[box.parent] or (is_frame and is_small)
    return framed


def _holds_content(element: Element) -> bool:
    return element.tag in ("article", "main", "blockquote") or element.get("role") == "main"


def _with_pictures(blocks: Sequence[Block], outline: BlockOutline, kept: list[bool]) -> list[Block]:
    """A picture goes with the text that shares the smallest box with it, or with its neighbours."""
    mass = _words_kept(outline, kept)
    shown: list[Block] = []
    seen, number = set(), 0
    for block in blocks:
        if block.text:
            is_caption = bool(shown) and _is_caption_of(block, shown[-1])
            shown += [block] * (kept[number] or is_caption)
            number += 1
        elif block.html not in seen:
            around = (it for it in block.box.lineage() if it.element.tag != "figure")
            spans = (outline.texts_in(box) for box in around)
            span = next((it for it in spans if it[1] > it[0]), (0, 0))
            is_inside = mass.within(span) >= 0.5 * outline.size.within(span)
            neighbours = kept[max(0, number - 1) : number + 1]
            if is_inside and any(neighbours):
                shown.append(block)
                seen.add(block.html)
    return shown


def _is_caption_of(block: Block, picture: Block) -> bool:
    if picture.kind != "image":
        return False
    figure = next(picture.box.element.iterancestors("figure"), None)
    return figure is not None and figure in block.box.element.iterancestors("figure")
