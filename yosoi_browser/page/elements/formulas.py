"""A formula as TeX: its own source where the page has that, and otherwise from its MathML."""

import re

from yosoi_browser.page.markup import Element

# KaTeX, MathJax and MediaWiki draw a formula, and keep its MathML hidden beside the drawing.
DRAWING_CLASS = re.compile(r"(?:katex|mwe-math-element|MathJax(?:_CHTML|_SVG)?|mjx-chtml)(?:\s|$)")
DISPLAY_STYLE = re.compile(r"\{\\(?:display|text)style (.*)\}")
MAX_DEPTH = 50
FORMS = {
    "mfrac": r"\frac{#}{#}",
    "msup": "{#}^{#}",
    "msub": "{#}_{#}",
    "msubsup": "{#}_{#}^{#}",
    "mover": "{#}^{#}",
    "munder": "{#}_{#}",
    "munderover": "{#}_{#}^{#}",
}
AROUND = {
    "msqrt": (r"\sqrt{", "", "}"),
    "mfenced": ("(", ",", ")"),
    "mtable": (r"\begin{matrix}", r" \\ ", r"\end{matrix}"),
    "mtr": ("", " & ", ""),
}


def math_in(element: Element) -> Element | None:
    """The MathML of an element that is one formula."""
    if element.tag in ("math", "mjx-container") or DRAWING_CLASS.match(element.get("class", "")):
        return next(element.iter("math"), None)
    return None


def tex_of(math: Element) -> str:
    sources = (note.text for note in math.iter("annotation") if "tex" in _encoding(note))
    tex = " ".join((next(sources, None) or math.get("alttext") or _converted(math, 0)).split())
    styled = DISPLAY_STYLE.fullmatch(tex)
    return styled[1].strip() if styled else tex


def _encoding(annotation: Element) -> str:
    return annotation.get("encoding", "").lower().removeprefix("text/")


def _converted(element: Element, depth: int) -> str:
    tag = str(element.tag)
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not len(element) or depth == MAX_DEPTH:
        text = re.sub(r"[{}%#&$_]", r"\\\g<0>", "".join(map(str, element.itertext())))
        return rf"\text{{{text}}}" if tag == "mtext" else text.strip()
    parts = [_converted(child, depth + 1) for child in element]
    if tag == "mroot" and len(parts) == 2:
        return rf"\sqrt[{parts[1]}]{{{parts[0]}}}"
    if tag in FORMS and len(parts) == FORMS[tag].count("#"):
        form = FORMS[tag]
        if form.startswith("{#}") and (parts[0].isalnum() or len(parts[0]) == 1):
            form = form.replace("{#}", "#", 1)
        return form.replace("#", "%s") % tuple(parts)
    start, between, end = AROUND.get(tag, ("", "", ""))
    return start + between.join(parts) + end
