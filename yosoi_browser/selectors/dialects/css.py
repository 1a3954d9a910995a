"""CSS as XPath: Selectors 4, Scrapy's `::text` and `::attr(name)`, and Playwright's text tests."""

import re
from collections.abc import Iterator
from typing import Any

import cssselect
from cssselect.parser import (
    Attrib,
    CombinedSelector,
    Function,
    FunctionalPseudoElement,
    Pseudo,
    Selector,
    Tree,
    tokenize,
)
from cssselect.xpath import XPathExpr

TRANSLATOR = cssselect.HTMLTranslator()
# HTML compares the values of these without regard to case.
CASE_BLIND_ATTRIBUTES = frozenset(
    """accept accept-charset align alink axis bgcolor charset checked clear codetype color compact
    declare defer dir direction disabled enctype face frame hreflang http-equiv lang language link
    media method multiple nohref noresize noshade nowrap readonly rel rev rules scope scrolling
    selected shape target text type valign valuetype vlink""".split()  # noqa: SIM905
)
NOT_TYPED_IN = ", ".join(
    f"[type={kind}]"
    for kind in "hidden checkbox radio file range color submit reset button image".split()  # noqa: SIM905
)
EDITABLE = "[contenteditable]:not([contenteditable=false])"
NOTHING = ":not(*)"
# The pseudo-classes that cssselect lacks, in terms of those that it has.
DEFINITIONS = {
    "any-link": "a[href], area[href]",
    "required": ":is(input, select, textarea)[required]",
    "optional": ":is(input, select, textarea, button):not([required])",
    "read-write": f":is(textarea, input:not({NOT_TYPED_IN})):not([readonly], :disabled),"
    f" {EDITABLE}, {EDITABLE} *",
    "read-only": ":not(:read-write)",
    "placeholder-shown": "input[placeholder]:is(:not([value]), [value='']),"
    " textarea[placeholder]:empty",
    "open": "details[open], dialog[open]",
    "defined": "*",
    "focus-within": NOTHING,
    "focus-visible": NOTHING,
}
TAKE_SELECTORS = ("not", "is", "where", "matches", "nth-child", "nth-last-child")
NTH_OF = re.compile(r"(.*?\S)\s+of\b(.+)", re.DOTALL | re.IGNORECASE)
BACKWARDS = {
    " ": "ancestor::*",
    ">": "parent::*",
    "+": "preceding-sibling::*[1]",
    "~": "preceding-sibling::*",
}
STAND_IN = "yosoi-condition-"


def css_to_xpath(css: str) -> str:
    """An expression that finds the context element itself or its descendants. It may call the
    functions of `xpath_functions.py`."""
    translator = _Translator()
    return " | ".join(map(translator.path_to, translator.parse(css)))


class _Translator(cssselect.HTMLTranslator):
    def __init__(self) -> None:
        super().__init__()
        self._conditions: dict[str, str] = {}

    def parse(self, css: str) -> list[Selector]:
        """cssselect cannot nest lists of selectors, so each is translated here and replaced."""
        parts, position = [], 0
        for start, end, name, argument in _calls(css):
            if condition := self._call_condition(name, argument):
                stand_in = f"{STAND_IN}{len(self._conditions)}"
                self._conditions[stand_in] = condition
                parts += [css[position:start], f":{stand_in}/**/"]
                position = end
        return cssselect.parse("".join(parts) + css[position:])

    def path_to(self, selector: Selector) -> str:
        tree, ending = selector.parsed_tree, selector.pseudo_element
        path = f"descendant-or-self::{self.xpath(tree)}"
        if ending is None:
            return path
        bare = isinstance(tree, CombinedSelector) and tree.subselector.canonical() == "*"
        if bare and isinstance(tree, CombinedSelector) and tree.combinator == " ":
            # `p ::text` is all the text below the paragraph, its own included.
            path = f"descendant-or-self::{self.xpath(tree.selector)}/"
        if ending == "text":
            return f"{path}/text()"
        if isinstance(ending, FunctionalPseudoElement) and ending.name == "attr":
            names = [token.value for token in ending.arguments if token.value]
            if names:
                return f"{path}/@*[name() = {self.xpath_literal(''.join(names).lower())}]"
        raise cssselect.ExpressionError("the endings known are ::text and ::attr(name)")

    def xpath_pseudo(self, pseudo: Pseudo) -> XPathExpr:
        name = pseudo.ident
        if name in self._conditions or name in DEFINITIONS:
            condition = self._conditions.get(name) or self._any_of(DEFINITIONS[name])
            return self.xpath(pseudo.selector).add_condition(condition)
        if name.endswith("-of-type") and (path := self.xpath(pseudo.selector)).element == "*":
            return self._of_type(path, Pseudo(_anything(), name.replace("of-type", "child")))
        return super().xpath_pseudo(pseudo)

    def xpath_function(self, function: Function) -> XPathExpr:
        name = function.name
        if name.endswith("-of-type") and (path := self.xpath(function.selector)).element == "*":
            among_all = Function(_anything(), name.replace("of-type", "child"), function.arguments)
            return self._of_type(path, among_all)
        return super().xpath_function(function)

    def xpath_attrib(self, selector: Attrib) -> XPathExpr:
        if selector.flag is None and selector.attrib.lower() in CASE_BLIND_ATTRIBUTES:
            selector.flag = "i"
        return super().xpath_attrib(selector)

    def xpath_has_text_function(self, path: XPathExpr, function: Function) -> XPathExpr:
        return path.add_condition(f"has-text({self._text(function)})")

    def xpath_text_function(self, path: XPathExpr, function: Function) -> XPathExpr:
        test = f"has-text({self._text(function)})"
        return path.add_condition(f"{test} and not(*[{test}])")

    def xpath_text_is_function(self, path: XPathExpr, function: Function) -> XPathExpr:
        test = f"text()[normalize-space() = normalize-space({self._text(function)})]"
        return path.add_condition(f"{test} and not(self::script or self::style or ancestor::head)")

    def xpath_dir_function(self, path: XPathExpr, function: Function) -> XPathExpr:
        rtl = f"ancestor-or-self::*[@dir][1][{self._any_of('[dir=rtl]')}]"
        return path.add_condition(rtl if self._text(function) == "'rtl'" else f"not({rtl})")

    def _text(self, function: Function) -> str:
        if function.argument_types() not in (["STRING"], ["IDENT"]):
            raise cssselect.ExpressionError(f":{function.name}() takes one text in quotes")
        return self.xpath_literal(function.arguments[0].value or "")

    def _of_type(self, path: XPathExpr, among_all: Tree) -> XPathExpr:
        condition = self.xpath(among_all).condition or "true()"
        counts = r"count\((preceding|following)-sibling::\*\)"
        return path.add_condition(re.sub(counts, r"count-of-type('\1')", condition))

    def _call_condition(self, name: str, argument: str) -> str | None:
        if not name.startswith("nth"):
            condition = self._any_of(argument)
            return f"not({condition})" if name == "not" else condition
        if not (parts := NTH_OF.match(argument)):
            return None
        among, place = self._any_of(parts[2]), self._any_of(f":{name}({parts[1]})")
        return f"({among}) and ({place.replace('-sibling::*', f'-sibling::*[{among}]')})"

    def _any_of(self, css: str) -> str:
        selectors = self.parse(css)
        if any(it.pseudo_element or ":scope" in it.canonical() for it in selectors):
            raise cssselect.ExpressionError("an ending or :scope cannot stand inside brackets")
        return " or ".join(f"({self._condition(it.parsed_tree)})" for it in selectors)

    def _condition(self, tree: Tree) -> str:
        """True of the elements that `tree` matches."""
        if isinstance(tree, CombinedSelector):
            before = f"{BACKWARDS[tree.combinator]}[{self._condition(tree.selector)}]"
            return f"({self._condition(tree.subselector)}) and {before}"
        path = self.xpath(tree)
        path.add_name_test()
        # In brackets, a bare number would be taken for a position.
        return f"boolean({path.condition})" if path.condition else "true()"


def _anything() -> Any:
    return cssselect.parse("*")[0].parsed_tree


def _calls(css: str) -> Iterator[tuple[int, int, str, str]]:
    """The start, end, name and argument of each outermost pseudo-class that takes selectors."""
    tokens = list(tokenize(css))
    depth = opening = 0
    for index, token in enumerate(tokens):
        if depth:
            depth += token.is_delim("(") - token.is_delim(")")
            if not depth:
                colon, name, bracket = tokens[opening - 2 : opening + 1]
                argument = css[bracket.pos + 1 : token.pos]
                yield colon.pos, token.pos + 1, str(name.value).lower(), argument
        elif index > 1 and token.is_delim("(") and tokens[index - 2].is_delim(":"):
            depth, opening = int(str(tokens[index - 1].value).lower() in TAKE_SELECTORS), index
