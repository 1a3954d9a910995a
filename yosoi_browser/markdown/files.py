"""A page as a Markdown file: its name, and front matter with its URL and title."""

import hashlib
import json
import re
from collections.abc import Sequence
from urllib.parse import unquote

from yosoi_browser.markdown.documents import page_markdown
from yosoi_browser.markdown.repeats import passages_of
from yosoi_browser.page.dom import Document
from yosoi_browser.page.elements.text import squash, text_of

END_OF_FRONT_MATTER = "\n---\n\n"
MAX_NAME_BYTES = 100
NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def markdown_file(screens: Sequence[Document]) -> str:
    """`screens` are one page as loaded, and after each click on its "next" button."""
    first = screens[0]
    passages = [first.derived(page_markdown)]
    seen = set(passages_of(passages[0]))
    for screen in screens[1:]:
        later = passages_of(screen.derived(page_markdown))
        passages += [passage for passage in later if passage not in seen]
        seen.update(later)
    facts = {"url": first.url, "title": title_of_page(first)}
    lines = (f"{name}: {_quoted(value)}" for name, value in facts.items())
    return "\n".join(["---", *lines]) + END_OF_FRONT_MATTER + "\n\n".join(passages)


def split_front_matter(text: str) -> tuple[str, str]:
    front, end, body = text.partition(END_OF_FRONT_MATTER)
    return front + end, body


def title_of_page(document: Document) -> str:
    stated = squash(document.root.findtext("head/title") or "")
    return stated or next(map(text_of, document.root.iter("h1")), "")


def file_name(url: str) -> str:
    """Readable, and with a digest of the whole URL, so that it is one page's on any file system."""
    place = unquote(url.partition("://")[2].partition("/")[2]).lower()
    words = re.findall(r"\w+", re.sub(r"\.(?:html?|php|aspx?)\b", "", place))
    slug = "-".join(words).encode()[:MAX_NAME_BYTES].decode(errors="ignore") or "index"
    return f"{slug}-{hashlib.sha256(url.encode()).hexdigest()[:10]}.md"


def _quoted(text: str) -> str:
    """A JSON string is a YAML string too."""
    return json.dumps(NOT_IN_YAML.sub(" ", text), ensure_ascii=False)
