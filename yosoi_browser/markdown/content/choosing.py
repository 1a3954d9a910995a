"""From a chance for each block to the blocks that are kept.

The model judges words. The rules here keep a document in one piece: its title, its code and tables,
the headings and short lines amid its text, and its pictures.
"""

from collections.abc import Sequence

from yosoi_browser.markdown.blocks import Block, Box, read_blocks
from yosoi_browser.markdown.content.features import title_of
from yosoi_browser.markdown.content.model import ContentModel
from yosoi_browser.markdown.content.outline import BlockOutline, Totals
from yosoi_browser.markdown.visibility import unread_test
from yosoi_browser.page.dom import Document

LEAST_CHARACTERS_WITHOUT_NOSCRIPT = 200
LEAST_CHANCE = 0.45
LEAST_CHANCE_AMID_CONTENT = 0.15
SOLID_SHARE = 0.7
BODY_SHARE = 0.8
FRAME_TAGS = frozenset({"nav", "footer", "aside"})
FRAME_ROLES = frozenset({"navigation", "contentinfo", "banner", "complementary", "search"})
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
    chances = [
        0 if framed[it.box] else chance for it, chance in zip(outline.blocks, chances, strict=True)
    ]
    least = min(LEAST_CHANCE, max(chances) / 2)
    kept = [chance >= least for chance in chances]
    mass = Totals(size * keep for size, keep in zip(outline.sizes, kept, strict=True))
    body = [
        box for box in outline.boxes if mass.within(outline.spans[box]) >= BODY_SHARE * mass.all
    ][-1]
    solid = _solid_boxes(outline, mass)
    for number, block in enumerate(outline.blocks):
        if framed[block.box]:
            continue
        if block.kind in ("code", "table"):
            first, end = outline.spans[outline.wider(body) if outline.is_single(body) else body]
            is_of_links = block.kind == "table" and outline.link_shares[number] > 0.5
            kept[number] |= first <= number < end and (not is_of_links or block.box in solid)
        if block.box in solid:
            kept[number] |= chances[number] >= LEAST_CHANCE_AMID_CONTENT
    for number, block in reversed([*enumerate(outline.blocks[:-1])]):
        if block.kind == "heading" and kept[number + 1] and not framed[block.box]:
            kept[number] |= chances[number] >= LEAST_CHANCE_AMID_CONTENT / 3
    title = title_of(document, outline)
    kept[title] |= (
        outline.blocks[title].box.heading == "h1" and not framed[outline.blocks[title].box]
    )
    return _with_pictures(blocks, outline, kept)


def _in_the_frame(outline: BlockOutline, chances: Sequence[float]) -> dict[Box | None, bool]:
    """What the page itself calls navigation, footer or sidebar, unless the content is in there."""
    mass = Totals(size * chance for size, chance in zip(outline.sizes, chances, strict=True))
    framed: dict[Box | None, bool] = {None: False}
    for box in outline.boxes:
        tag, role = box.element.tag, box.element.get("role")
        is_frame = role in FRAME_ROLES or (tag in FRAME_TAGS and not role)
        if is_frame and tag in ("aside", "footer"):  # of an article, it is a note or a byline
            is_frame = (
                next(box.element.iterancestors("article", "main", "blockquote"), None) is None
            )
        is_small = mass.within(outline.spans[box]) < MAX_SHARE_OF_A_FRAME * mass.all
        framed[box] = framed[box.parent] or (is_frame and is_small and role != "banner")
    return framed


def _solid_boxes(outline: BlockOutline, mass: Totals) -> set[Box]:
    """Those inside a box that is nearly all content."""
    solid: set[Box] = set()
    for box in outline.boxes:
        span = outline.spans[box]
        is_solid = mass.within(span) >= SOLID_SHARE * outline.size.within(span)
        is_page = box.element.tag in ("html", "body") and not _holds_text_itself(box)
        if box.parent in solid or (is_solid and not is_page):
            solid.add(box)
    return solid


def _holds_text_itself(body: Box) -> bool:
    return body.element.find("h1") is not None or body.element.find("p") is not None


def _with_pictures(blocks: Sequence[Block], outline: BlockOutline, kept: list[bool]) -> list[Block]:
    """A picture goes with the text that shares the smallest box with it, or with its neighbours."""
    mass = Totals(size * keep for size, keep in zip(outline.sizes, kept, strict=True))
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
