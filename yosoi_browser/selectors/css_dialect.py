"""CSS as XPath, with the `::text` and `::attr(name)` endings that Scrapy made familiar."""

import cssselect
from cssselect.parser import CombinedSelector, FunctionalPseudoElement, Selector

TRANSLATOR = cssselect.HTMLTranslator()


def css_to_xpath(css: str) -> str:
    """An expression that finds the context element itself or its descendants."""
    return " | ".join(_one(selector) for selector in cssselect.parse(css))


def _one(selector: Selector) -> str:
    tree, ending = selector.parsed_tree, selector.pseudo_element
    bare = isinstance(tree, CombinedSelector) and tree.subselector.canonical() == "*"
    if ending == "text" and isinstance(tree, CombinedSelector) and bare and tree.combinator == " ":
        # `p ::text` is all the text below the paragraph, its own included.
        return f"descendant-or-self::{TRANSLATOR.xpath(tree.selector)}//text()"
    path = f"descendant-or-self::{TRANSLATOR.xpath(tree)}"
    if ending is None:
        return path
    if ending == "text":
        return f"{path}/text()"
    if isinstance(ending, FunctionalPseudoElement) and ending.name == "attr":
        names = [token.value for token in ending.arguments if token.value]
        if names:
            return f"{path}/@*[name() = {TRANSLATOR.xpath_literal(''.join(names).lower())}]"
    raise cssselect.ExpressionError("the endings known are ::text and ::attr(name)")
