"""A page as `read_markdown` gives it."""

from yosoi_browser.markdown.documents import kept_blocks, words_left_out
from yosoi_browser.markdown.files import front_matter, title_of_page
from yosoi_browser.markdown.sections import section_markdown, table_of_contents
from yosoi_browser.markdown.writing import write_markdown
from yosoi_browser.mcp.paging import PART_CHARACTERS
from yosoi_browser.page.text_pages import text_of_page
from yosoi_browser.page_capture import PageCapture


def plain_text_of(page: PageCapture) -> str | None:
    """Of a text or Markdown file. None for any other page."""
    return text_of_page(page.document) if page.outcome == "not_html" else None


def page_for_an_agent(page: PageCapture, anchor: str, whole_page: bool) -> str:
    """The section that `anchor` names, or the page, after its contents if it is long."""
    document = page.document
    url, title = document.url, title_of_page(document)
    if (text := plain_text_of(page)) is not None:
        return front_matter(url, title) + text
    notes = []
    if anchor and not anchor.startswith(("/", "!")):  # those are an application's routes
        if section := section_markdown(document, anchor):
            return front_matter(url, title) + section
        notes.append("(The page has no such anchor, so this is all of it.)")
    blocks = kept_blocks(document, whole_page=whole_page)
    text = write_markdown(blocks)
    if len(text) > PART_CHARACTERS and (contents := table_of_contents(blocks)):
        notes += ["Contents (add an #anchor to the URL to read one section):", contents, "---"]
    left_out = 0 if whole_page else words_left_out(document)
    return front_matter(url, title, left_out) + "\n\n".join([*notes, text])
