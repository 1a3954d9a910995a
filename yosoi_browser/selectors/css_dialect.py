"""CSS as XPath, with the `::text` and `::attr(name)` endings that Scrapy made familiar."""

import cssselect
from cssselect.parser import FunctionalPseudoElement, Selector
from cssselect.xpath import XPathExpr

TRANSLATOR = cssselect.HTMLTranslator()


def css_to_xpath(css: str) -> str:
    """An expression that finds the context element itself or its descendants."""
    return " | ".join(_one(selector) for selector in cssselect.parse(css))


def _one(selector: Selector) -> str:
    expression: XPathExpr = TRANSLATOR.xpath(selector.parsed_tree)
    path, ending = f"descendant-or-self::{expression}", selector.pseudo_element
    if ending is None:
        return path
    if ending == "text":
        return f"{path}/text()"
    if isinstance(ending, FunctionalPseudoElement) and ending.name == "attr":
        names = [token.value for token in ending.arguments if token.value]
        if names:
            return f"{path}/@*[name() = {TRANSLATOR.xpath_literal(''.join(names).lower())}]"
    raise cssselect.ExpressionError("the endings known are ::text and ::attr(name)")
