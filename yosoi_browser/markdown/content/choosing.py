"""From a chance for each block to the blocks that are kept.

Losing content is worse than keeping clutter. So the chances choose the page's main region, and
there they may remove only links, short lines and what the page names as clutter. Its text stays,
however long it is, and so does a thread.
"""

import math
import statistics
from collections.abc import Iterator, Sequence

from yosoi_browser.markdown.blocks import Block, Box
from yosoi_browser.markdown.content.features import PRICE, title_of
from yosoi_browser.markdown.content.model import ContentModel, Judgement
from yosoi_browser.markdown.content.outline import BlockOutline, Totals
from yosoi_browser.markdown.content.posts import blocks_of_posts
from yosoi_browser.markdown.reading import read_blocks
from yosoi_browser.markdown.visibility import unread_test
from yosoi_browser.page.dom import Document, Element

LEAST_CHARACTERS_WITHOUT_NOSCRIPT = 200
LEAST_CHANCE = 0.68
LEAST_CHANCE_IN_THE_REGION = 0.2
CAUTION = 2.8
SHARE_OF_THE_REGION = 0.8
LEAST_SHARE_OF_PEERS = 0.33
NAMED_AS_CLUTTER = 0.6  # in the log of the odds, below the names of the text that is kept
LEAST_WORDS_OF_A_TEXT = 8
MAX_LINK_SHARE = 0.5
MOST_BLOCKS_OF_A_NOTE = 4
BLOCKS_NEAR_THE_TITLE = 6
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
    blocks = document.derived(page_blocks)
    outline = BlockOutline(blocks)
    if not outline.blocks:
        return blocks
    kept = kept_numbers(document, outline, model.judge(document, outline))
    return _with_pictures(blocks, outline, kept)


def kept_numbers(document: Document, outline: BlockOutline, judged: Judgement) -> set[int]:
    """Of the blocks that have text."""
    framed = _in_the_frame(outline, judged.chances)
    chances = [0 if number in framed else chance for number, chance in enumerate(judged.chances)]
    least = _least_chance(outline, chances)
    kept = {number for number, chance in enumerate(chances) if chance >= least}
    region = [n for n in range(*outline.spans[_main_region(outline, chances)]) if n not in framed]
    kept.update(number for number in region if chances[number] >= LEAST_CHANCE_IN_THE_REGION)
    kept |= _texts(outline, region, kept, judged.names)
    kept |= _like_their_peers(outline, set(region), kept)
    title = title_of(document, outline)
    kept.update(_title_and_price(outline, title))
    kept |= blocks_of_posts(outline, document.url, title)
    kept |= _notes(outline, document.url, kept)
    for number in reversed(region):
        if outline.blocks[number].kind == "heading" and number + 1 in kept:
            kept.add(number)
    return {number for number in kept - framed if not _is_an_initial(outline.blocks[number])}


def _least_chance(outline: BlockOutline, chances: Sequence[float]) -> float:
    """The less sure the model is of a page's content, the less it may leave out."""
    masses = [chance * size for chance, size in zip(chances, outline.sizes, strict=True)]
    sureness = sum(mass * chance for mass, chance in zip(masses, chances, strict=True))
    return LEAST_CHANCE * math.pow(sureness / (sum(masses) or 1), CAUTION)


def _main_region(outline: BlockOutline, chances: Sequence[float]) -> Box:
    """The smallest box with nearly all the content, or the whole of which that is one section."""
    mass = Totals(size * chance**2 for size, chance in zip(outline.sizes, chances, strict=True))
    least = SHARE_OF_THE_REGION * mass.all
    region = [box for box in outline.boxes if mass.within(outline.spans[box]) >= least][-1]
    if outline.is_single(region):
        region = outline.wider(region)
    for box in region.lineage():
        if box.element.tag == "article":
            return box
        if box.element.tag == "section" and box.parent:
            region = box.parent
    return region


def _texts(
    outline: BlockOutline, region: list[int], kept: set[int], names: Sequence[float]
) -> set[int]:
    """The region's prose, code and tables, but for what the page's own names mark as clutter."""
    texts = [number for number in region if _is_text(outline, number)]
    usual = statistics.median([names[number] for number in texts if number in kept] or [0])
    return {
        number
        for number in texts
        if names[number] > usual - NAMED_AS_CLUTTER or outline.blocks[number].kind == "code"
    }


def _is_text(outline: BlockOutline, number: int) -> bool:
    block = outline.blocks[number]
    if block.kind == "code":
        return True
    is_long = block.kind == "table" or outline.sizes[number] >= LEAST_WORDS_OF_A_TEXT
    return is_long and outline.link_shares[number] < MAX_LINK_SHARE


def _words_kept(outline: BlockOutline, kept: set[int]) -> Totals:
    return Totals(size if number in kept else 0 for number, size in enumerate(outline.sizes))


def _like_their_peers(outline: BlockOutline, region: set[int], kept: set[int]) -> set[int]:
    """The blocks in like places, such as a list's items, if a good part of their words is kept."""
    found = set()
    for group in outline.groups:
        peers = region.intersection(group)
        words, words_kept = (sum(outline.sizes[n] for n in some) for some in (peers, peers & kept))
        if words_kept >= LEAST_SHARE_OF_PEERS * words:
            found |= peers
    return found


def _notes(outline: BlockOutline, url: str, kept: set[int]) -> set[int]:
    """The footnotes: short texts in the page to which what is kept links."""
    here = url.partition("#")[0] + "#"
    links = (link for number in kept for link in outline.blocks[number].links)
    targets = {link.removeprefix(here) for link in links if link.startswith(here)}
    found: set[int] = set()
    for box in outline.boxes:
        numbers = range(*outline.spans[box])
        if box.element.get("id") in targets and len(numbers) <= MOST_BLOCKS_OF_A_NOTE:
            found.update(numbers)
    return found


def _title_and_price(outline: BlockOutline, title: int) -> Iterator[int]:
    if outline.blocks[title].box.heading == 1:
        yield title
    for number in range(title + 1, min(title + 1 + BLOCKS_NEAR_THE_TITLE, len(outline.blocks))):
        if PRICE.search(outline.blocks[number].text):
            yield number


def _is_an_initial(block: Block) -> bool:
    """What stands in for a user's picture."""
    return len(block.text) <= 2 and "avatar" in block.box.element.get("class", "").lower()


def _in_the_frame(outline: BlockOutline, chances: Sequence[float]) -> set[int]:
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
    return {number for number, block in enumerate(outline.blocks) if framed[block.box]}


def _holds_content(element: Element) -> bool:
    return element.tag in ("article", "main", "blockquote") or element.get("role") == "main"


def _with_pictures(blocks: Sequence[Block], outline: BlockOutline, kept: set[int]) -> list[Block]:
    """A picture goes with the text that shares the smallest box with it, or with its neighbours."""
    mass = _words_kept(outline, kept)
    shown: list[Block] = []
    seen, number = set(), 0
    for block in blocks:
        if block.text:
            if number in kept or (shown and _is_caption_of(block, shown[-1])):
                shown.append(block)
            number += 1
        elif tuple(block.spans) not in seen:
            around = (box for box in block.box.lineage() if box.element.tag != "figure")
            spans = (outline.texts_in(box) for box in around)
            span = next((span for span in spans if span[1] > span[0]), (0, 0))
            is_inside = mass.within(span) >= 0.5 * outline.size.within(span)
            if is_inside and (number - 1 in kept or number in kept):
                shown.append(block)
                seen.add(tuple(block.spans))
    return shown


def _is_caption_of(block: Block, picture: Block) -> bool:
    if picture.kind != "image":
        return False
    figure = next(picture.box.element.iterancestors("figure"), None)
    return figure is not None and figure in block.box.element.iterancestors("figure")
