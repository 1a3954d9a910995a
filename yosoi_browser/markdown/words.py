"""What counts as a word, wherever Markdown is measured."""

import re

# Chinese and Japanese set no spaces, and have about two signs to a word.
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W\u3040-\u30ff\u3400-\u9fff]+")
LINK_TARGET = re.compile(r"\]\([^)\s]*\)")


def count_words(markdown: str) -> int:
    """Without the addresses of links."""
    return len(WORD.findall(LINK_TARGET.sub("]", markdown)))
