"""A run of styled text as Markdown, with only those escapes that keep a page's text plain text."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

import regex

MARKERS = {"strong": "**", "em": "*"}
# A sign at either end of a text may stand beside a marker, and so is always escaped.
ACTIVE_SIGN = re.compile(
    r"`|\\(?![^\W_]| \S)|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])|(?<! )~|~(?![\w ])"
    r"|\](?=\()|<(?=[A-Za-z/!?]|[^\s<]{0,64}@|$)|&(?=#?\w{1,32};)"
)
BRACKET = re.compile(r"[][]")
# What would begin a heading, a quotation, a list, a rule, a table or a link's definition.
BLOCK_START = re.compile(
    r"#{1,6}(?: |$)|>|[-+*](?: |$)|[-=|: ]+$|\[(?:[ xX]\]|[!^]|[^]]*(?:\]:|$))"
)
NUMBERED_START = re.compile(r"^(\d{1,9})([.)](?: |$))")
PUNCTUATION = regex.compile(r"[\p{P}\p{S}]")
WORDS_WITHIN = regex.compile(r"[^\p{P}\p{S}\s](?:.*[^\p{P}\p{S}\s])?")


class Span(NamedTuple):
    text: str
    """Of a picture, its description."""
    kind: Literal["text", "formula", "picture", "break", "checkbox"] = "text"
    styles: frozenset[str] = frozenset()
    link: str | None = None
    source: str = ""


class _Token(NamedTuple):
    text: str
    is_syntax: bool = False


def inline_markdown(spans: Sequence[Span], *, starts_lines: bool = True) -> list[str]:
    """The lines of a paragraph. A heading's and a cell's text `starts_lines` of no Markdown."""
    lines = []
    for is_break, line in groupby(spans, lambda span: span.kind == "break"):
        if not is_break and (text := _line([*line], starts_lines)):
            lines.append(text)
    return lines


def code_span(code: str) -> str:
    fence = "`" * (longest_backticks(code) + 1)
    padding = " " if code.startswith("`") or code.endswith("`") else ""
    return f"{fence}{padding}{code}{padding}{fence}"


def longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def safe_tex(tex: str) -> str:
    """The same formula, in which a reader that knows no TeX finds no tag, link or code."""
    return re.sub(r"<|\](?=\()", r"\g<0> ", tex).replace("`", "'").strip()


def _line(spans: list[Span], starts_a_line: bool) -> str:
    tokens: list[_Token] = []
    for link, linked in groupby(spans, lambda span: span.link):
        inner = _struck([*linked])
        if link:
            inner = _wrapped([*map(_in_a_link, _merged(inner))], "[", f"]({link})")
        tokens += inner
    written: list[str] = []
    for token in _merged(tokens):
        if token.is_syntax and token.text.startswith("[") and written and written[-1][-1] == "!":
            written[-1] = written[-1][:-1] + "\\!"  # or the link would be a picture
        written.append(token.text if token.is_syntax else _escaped(token.text))
    line = "".join(written).strip()
    first = next((token for token in tokens if token.text.strip()), None)
    return _guarded(line) if starts_a_line and first and not first.is_syntax else line


def _struck(spans: list[Span]) -> list[_Token]:
    """What is struck out stands apart, since its markers may not be left out."""
    tokens: list[_Token] = []
    for is_struck, group in groupby(spans, lambda span: "del" in span.styles):
        inner = _merged([*_emphasised([*group])])
        if is_struck:
            inner = _wrapped(inner, "~~", "~~")
        if tokens and inner and _is_solid(tokens[-1], -1) and _is_solid(inner[0], 0):
            tokens.append(_Token(" "))
        tokens += inner
    return tokens


def _is_solid(token: _Token, end: int) -> bool:
    return token.is_syntax or not (token.text[end].isspace() or token.text[end] in "(),.;:!?")


def _emphasised(spans: list[Span]) -> Iterator[_Token]:
    runs = _joined(spans)
    last = _Token(" ")
    for number, span in enumerate(runs):
        following = runs[number + 1] if number + 1 < len(runs) else Span(" ")
        after = following.text[0] if following.kind == "text" else "!"
        for token in _tokens_of(span, last, after):
            if token.text:
                yield (last := token)


def _joined(spans: list[Span]) -> list[Span]:
    runs: list[Span] = []
    for (kind, _), group in groupby(spans, lambda span: (span.kind, _look(span))):
        alike = [*group]
        if kind != "text":
            runs += alike
        elif text := re.sub(r"\s+", " ", "".join(span.text for span in alike)):
            runs.append(alike[0]._replace(text=text))
    return runs


def _look(span: Span) -> frozenset[str]:
    return frozenset({"code"}) if "code" in span.styles else span.styles


def _tokens_of(span: Span, last: _Token, after: str) -> list[_Token]:
    if span.kind == "picture":
        return [_Token(f"![{_escaped(span.text)}]({span.source})", True)]
    if span.kind == "formula":
        return [_Token(f"${safe_tex(span.text)}$", True)]
    text, core = span.text, span.text.strip()
    marker = "".join(sign for style, sign in MARKERS.items() if style in span.styles)
    if core and "code" in span.styles:
        start, _, end = text.partition(core)
        return [_Token(start), _Token(code_span(core), True), _Token(end)]
    if not core or not marker:
        return [_Token(text)]
    start, _, end = text.partition(core)
    before, after = (start or last.text)[-1], (end or after)[0]
    # Markdown sees no emphasis between a letter and a sign, so the sign stays outside.
    if _is_pinched(before, core[0]) or _is_pinched(after, core[-1]):
        words = WORDS_WITHIN.search(text)
        if words is None:
            return [_Token(text)]
        start, core, end = text[: words.start()], words[0], text[words.end() :]
    if not start and last.is_syntax and last.text.endswith("*"):
        return [_Token(text)]
    return [_Token(start), _Token(f"{marker}{_escaped_inside(core)}{marker}", True), _Token(end)]


def _is_pinched(outer: str, inner: str) -> bool:
    return bool(PUNCTUATION.match(inner)) and not (outer.isspace() or outer in "(),.;:!?")


def _wrapped(tokens: list[_Token], opening: str, closing: str) -> list[_Token]:
    """With the spaces at its ends outside."""
    text = "".join(token.text for token in tokens)
    if not text.strip():
        return tokens
    inner = [*tokens]
    inner[0] = inner[0]._replace(text=inner[0].text.lstrip())
    inner[-1] = inner[-1]._replace(text=inner[-1].text.rstrip())
    before, after = (_Token(" " if end.isspace() else "") for end in (text[0], text[-1]))
    wrapped = [before, _Token(opening, True), *inner, _Token(closing, True), after]
    return [token for token in wrapped if token.text]


def _merged(tokens: list[_Token]) -> list[_Token]:
    merged: list[_Token] = []
    for is_syntax, group in groupby(tokens, lambda token: token.is_syntax):
        if is_syntax:
            merged += group
        elif text := re.sub(" +", " ", "".join(token.text for token in group)):
            merged.append(_Token(text))
    return merged


def _in_a_link(token: _Token) -> _Token:
    if token.is_syntax or not BRACKET.search(token.text):
        return token
    return _Token(_escaped_inside(token.text), True)


def _escaped(text: str) -> str:
    return ACTIVE_SIGN.sub(r"\\\g<0>", text)


def _escaped_inside(text: str) -> str:
    """Also the brackets, which would end a link around it."""
    return re.sub(rf"{ACTIVE_SIGN.pattern}|{BRACKET.pattern}", r"\\\g<0>", text)


def _guarded(line: str) -> str:
    if BLOCK_START.match(line):
        return "\\" + line
    return NUMBERED_START.sub(r"\1\\\2", line)
