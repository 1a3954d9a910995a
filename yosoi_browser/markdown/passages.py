"""The top-level parts of Markdown that `write_markdown` wrote."""

import re

# A fence, or all up to a blank line that no indented line follows.
PASSAGE = re.compile(
    r"^(`{3,}).*?\n\1$|[^\n]++(?:\n[^\n]++|\n++ [^\n]*+)*+", re.DOTALL | re.MULTILINE
)
HEADING = re.compile(r"(#{1,6}) ")
LINK = re.compile(r"!?\[((?:[^][\\]|\\.)*)\]\([^)\s]*\)")
MARKER = re.compile(r"\\(.)|`+([^`]+)`+|\*+|~~")


def passages_of(markdown: str) -> list[str]:
    return [found[0] for found in PASSAGE.finditer(markdown)]


def heading_level(passage: str) -> int:
    """0 for what is no heading."""
    found = HEADING.match(passage)
    return len(found[1]) if found else 0


def heading_text(passage: str) -> str:
    """As plain text."""
    text = LINK.sub(r"\1", LINK.sub(r"\1", passage.lstrip("#")))  # a link may hold a picture
    return MARKER.sub(lambda found: found[1] or found[2] or "", text).strip()
