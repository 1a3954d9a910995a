"""An image's real address, which a lazy or responsive `<img>` does not keep in its `src`."""

import re
from collections.abc import Iterator

from yosoi_browser.page.elements.appearance import IMAGE
from yosoi_browser.page.markup import Element

LAZY_SETS = ("data-srcset", "data-lazy-srcset")
LAZY_SOURCE = re.compile(r"data-(?:(?:\w+-)?(?:src|original|lazy|lazyload)|echo|url|img|image)")
LESSER_SOURCE = re.compile(r"fallback|placeholder|error|hover|thumb|low|blur|alt")
# An address may hold commas, but ends at white space.
SET_MEMBER = re.compile(r"[\s,]*(\S*[^\s,])(?:,+(?:\s|$)|\s+([\d.]+)[wx][^,]*|\s*,|\s*$)")
PLACEHOLDER = re.compile(
    r"^(?:data:|about:|blob:|#)|placeholder[^/]*$"
    r"|(?:^|/)(?:blank|spacer|gr[ae]y|loading|loader|spinner|lazy(?:load)?|transparent|pixel|1x1)"
    r"\.(?:gif|png|svg)(?:\?|$)",
    re.IGNORECASE,
)
LOOKS_LIKE_AN_ADDRESS = re.compile(r"/|\.\w{3,4}(?:\?|$)")
IMAGE_IN_NOSCRIPT = re.compile(r"""<img\s[^>]*?\bsrc=["']([^"']+)""")


def image_address(image: Element) -> str | None:
    """As the page wrote it. None if all that the page has is a placeholder."""
    return next((it for it in _addresses(image) if it and not is_placeholder(it)), None)


def is_placeholder(address: str) -> bool:
    return bool(PLACEHOLDER.search(address))


def lazy_address(image: Element) -> str | None:
    """What a script is going to put in `src`."""
    named = (
        value.strip()
        for name, value in image.items()
        if LAZY_SOURCE.fullmatch(name) and not LESSER_SOURCE.search(name)
    )
    return next((it for it in named if LOOKS_LIKE_AN_ADDRESS.search(it) and "{" not in it), None)


def _addresses(image: Element) -> Iterator[str | None]:
    parent = image.getparent()
    in_picture = parent is not None and parent.tag == "picture"
    sources = [*parent.iter("source")] if parent is not None and in_picture else []
    # A source for small screens only is not what a desktop shows.
    sources = [
        it for it in sources if not re.search("max-width|dark|portrait", it.get("media", ""))
    ]
    yield from (_largest(it.get(name, "")) for it in (image, *sources) for name in LAZY_SETS)
    yield lazy_address(image)
    yield from (_largest(it.get("srcset", "")) for it in (*sources[:1], image))
    yield image.get(IMAGE)
    yield image.get("src", "").strip()
    spare = image.getnext()
    if spare is not None and spare.tag == "noscript":
        yield from (inner.get("src") for inner in spare.iter("img"))
        yield from IMAGE_IN_NOSCRIPT.findall(spare.text or "")


def _largest(members: str) -> str | None:
    found = SET_MEMBER.findall(members)
    return str(max(found, key=lambda member: _size(member[1]))[0]) if found else None


def _size(number: str) -> float:
    return float(number) if re.fullmatch(r"\d+(?:\.\d+)?", number) else 1
