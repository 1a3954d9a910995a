"""Each signal says, from 0 to about 1, how far one thing is true of a candidate.

Evidence says that a candidate is the field. Context then raises or lowers those that have some.
Their weights are in weights.py.
"""

import math
import re

from yosoi_browser.discovery.ask import Ask
from yosoi_browser.discovery.candidates import SEPARATOR, Candidate
from yosoi_browser.discovery.labels import COLONS, HAS_LETTER, HAS_WORD, Label, label_key
from yosoi_browser.discovery.names import names_of
from yosoi_browser.discovery.values import fold
from yosoi_browser.discovery.words import word_list
from yosoi_browser.page.dom import Element
from yosoi_browser.page.text import BLOCKS

HEADING_RANK = {"h1": 1.0, "h2": 0.4, "h3": 0.25, "h4": 0.15, "h5": 0.1, "h6": 0.1}
NEARBY_LEVELS = 3


def own_elements(ask: Ask, candidate: Candidate) -> list[Element]:
    """The candidate's element and those that only wrap it."""
    element = candidate.members[0] if candidate.members else candidate.element
    return [] if element is None else ask.survey.wrappers(element, ask.scope)


def own_names(ask: Ask, candidate: Candidate) -> str:
    if candidate.known_names is None:
        candidate.known_names = " | ".join(
            filter(None, map(names_of, own_elements(ask, candidate)))
        )
    return candidate.known_names


def nearby_names(ask: Ask, candidate: Candidate) -> str:
    """The names of the small containers around the candidate."""
    if candidate.known_nearby_names is None:
        names, own = [], own_elements(ask, candidate)
        limit = 200 + 3 * sum(map(len, candidate.items or (candidate.text,)))
        above = own[-1].iterancestors() if own and own[-1] is not ask.scope else ()
        for element, _ in zip(above, range(NEARBY_LEVELS + bool(candidate.members)), strict=False):
            if element is ask.scope or ask.survey.extents[element].length > limit:
                break
            names.append(names_of(element))
        candidate.known_nearby_names = " | ".join(filter(None, names))
    return candidate.known_nearby_names


# Evidence


def stated(ask: Ask, candidate: Candidate) -> float:
    """Structured data gives it under one of the field's keys."""
    for key in candidate.keys:
        if key in ask.concept.keys:
            return candidate.standing
        if key in ask.concept.weak_keys or (key[:1] == "~" and key[1:] in ask.concept.keys):
            return candidate.standing * 0.65
    return 0


def named(ask: Ask, candidate: Candidate) -> float:
    if not (names := own_names(ask, candidate)):
        return 0
    if candidate.form == "attribute" and candidate.attribute not in (
        "href",
        "src",
        "data-src",
        "datetime",
    ):
        return 0
    share = 0.6 if candidate.form == "text" and candidate.previous is not None else 1
    if ask.concept.hints.search(names):
        return share
    return share * 0.45 * bool(ask.concept.weak_hints.search(names))


def named_nearby(ask: Ask, candidate: Candidate) -> float:
    if candidate.source != "page" or not ask.concept.hints.search(nearby_names(ask, candidate)):
        return 0
    return 1 - 0.75 * named(ask, candidate)


def labelled(ask: Ask, candidate: Candidate) -> float:
    if candidate.form == "attribute" and candidate.attribute not in ("href", "datetime"):
        return 0
    best = max(
        (_certainty(ask, label) * _label_fit(ask, label.key) for label in candidate.labels),
        default=0,
    )
    return best * (0.75 if ask.has("headline") and ask.scope is None else 1)


def _certainty(ask: Ask, label: Label) -> float:
    """A column's heading labels a value of the page only if the table has one row."""
    row = label.holder.getparent() if label.place == "column" and label.holder is not None else None
    if ask.scope is None and not ask.takes_a_run and row is not None:
        rows = row.getparent()
        return label.certainty * (0.4 if rows is not None and len(rows) > 2 else 1)
    return label.certainty


def _label_fit(ask: Ask, key: str) -> float:
    concept = ask.concept
    if key in concept.labels:
        return 1
    if key in concept.weak_labels:
        return 0.6
    if ask.scope is not None and key.rpartition(" ")[2] == ask.field.leaf_name:
        return 0.9  # the column `Run name`
    if concept.in_labels.search(key) and not ask.has("headline"):
        return (0.65 if concept.name else 0.8) if key.count(" ") < 3 else 0.4
    if concept.described and (words := set(key.split()) - word_list("filler")):
        return 0.8 * len(words & concept.described) / len(words)
    return 0


def shaped(ask: Ask, candidate: Candidate) -> float:
    """It has a shape that few other texts have."""
    looks = ask.concept.looks
    return looks is not None and not ask.takes_a_run and bool(looks.search(candidate.text))


def self_evident(ask: Ask, candidate: Candidate) -> float:
    if ask.has("self_evident") or ask.has("worded"):
        return shaped(ask, candidate)
    # A row says so little that a price or a date in it is its own.
    share = 0.3 if ask.scope is None else 1
    return share * shaped(ask, candidate) if ask.has("moment") or ask.has("money") else 0


def linked(ask: Ask, candidate: Candidate) -> float:
    """It links to the kind of page that such values have."""
    if not ask.concept.links:
        return 0
    address = _link_of(ask, candidate).lower()
    return any(piece in address for piece in ask.concept.links)


def _link_of(ask: Ask, candidate: Candidate) -> str:
    return next((e.get("href", "") for e in own_elements(ask, candidate) if e.tag == "a"), "")


def timestamped(ask: Ask, candidate: Candidate) -> float:
    if not ask.has("moment") or (
        candidate.form == "attribute" and candidate.attribute != "datetime"
    ):
        return 0
    return any(e.tag == "time" or e.get("datetime") for e in own_elements(ask, candidate))


def heading(ask: Ask, candidate: Candidate) -> float:
    if not _could_head_it(ask, candidate):
        return 0
    own = own_elements(ask, candidate)
    rank = max(HEADING_RANK.get(str(e.tag), 0.4 * (e.get("role") == "heading")) for e in own)
    if ask.scope is not None:
        return bool(rank) or 0.75 * any(e.tag == "a" for e in own)
    if candidate.form != "element" or candidate.is_part:
        return rank * 0.6
    parent = own[-1].getparent()
    return rank or 0.6 * (parent is not None and parent.tag == "h1")


def in_page_title(ask: Ask, candidate: Candidate) -> float:
    """The page's <title> says the same."""
    if not ask.has("headline") or ask.scope is not None or candidate.source == "data":
        return 0
    text, best = fold(candidate.text), 0.0
    if candidate.source == "head":
        return 0.5 * (candidate.is_part and not candidate.before and not candidate.keys)
    for title in ask.survey.page_titles:
        if len(text) > 2 and text in (whole := fold(title)):
            longest = max(len(fold(segment)) for segment in SEPARATOR.split(title))
            best = max(best, min(1, len(text) / max(1, longest) + 0.3 * whole.startswith(text)))
    return best


def in_address(ask: Ask, candidate: Candidate) -> float:
    """An identifier that is part of the page's URL."""
    text = candidate.text.casefold()
    if not ask.has("identifier") or ask.scope is not None or len(text) < 4 or "/" in text:
        return 0
    found = text in ask.survey.addresses
    return found and bool(re.search(rf"(?<!\d){re.escape(text)}(?!\d)", ask.survey.addresses))


def sentences(ask: Ask, candidate: Candidate) -> float:
    """A description is running text. In a row, little else is."""
    if not ask.has("sentences") or candidate.element is None or not candidate.is_visible:
        return 0
    own = own_elements(ask, candidate)
    extent, words = ask.survey.extents[own[0]], candidate.text.count(" ") + 1
    if ask.scope is None:
        return 0.25 * (words > 6)
    plain = not extent.blocks and not extent.link_length and candidate.form == "element"
    plain = plain and not any(
        e.tag in HEADING_RANK or e.tag == "a" for e in own if e is not ask.scope
    )
    return (
        (0.85 + min(0.3, words / 40) - 0.1 * extent.text_nodes + 0.2)
        if plain and words > 2 and not candidate.is_part
        else 0
    )


def picture(ask: Ask, candidate: Candidate) -> float:
    element = candidate.members[0] if candidate.members else candidate.element
    if not ask.has("picture") or element is None or element.tag != "img":
        return 0
    return 1 if ask.scope is not None else 0.4


# Context


def near_headline(ask: Ask, candidate: Candidate) -> float:
    element = candidate.members[0] if candidate.members else candidate.element
    if ask.headline is None or element is None or candidate.source != "page" or ask.has("headline"):
        return 0
    headline = ask.survey.extents[ask.headline]
    distance = ask.survey.extents[element].position - headline.position
    nearness = math.exp(-distance / 40 if distance >= 0 else distance / 8)
    return nearness if ask.has("near_headline") else nearness / 2


def in_headline(ask: Ask, candidate: Candidate) -> float:
    """A brand is usually part of the product's name."""
    if not ask.has("in_headline") or ask.headline is None:
        return 0
    text, headline = fold(candidate.text), fold(ask.survey.text(ask.headline))
    return text != headline and text in headline


def is_the_headline(ask: Ask, candidate: Candidate) -> float:
    if ask.headline is None or ask.has("headline") or ask.has("link") or ask.example is not None:
        return 0
    return fold(candidate.text) == fold(ask.survey.text(ask.headline))


def in_main(ask: Ask, candidate: Candidate) -> float:
    return "main" in ask.regions_of(candidate)


def in_chrome(ask: Ask, candidate: Candidate) -> float:
    regions = ask.regions_of(candidate)
    return "chrome" in regions or ("breadcrumb" in regions and ask.concept.name != "category")


def about_something_else(ask: Ask, candidate: Candidate) -> float:
    """It is among related items or comments."""
    regions = ask.regions_of(candidate) & {"related", "comments"}
    return (
        bool(regions.difference(ask.memory.get("regions", ()))) and "comment" not in ask.field.name
    )


def hidden(ask: Ask, candidate: Candidate) -> float:
    return not ask.regions_of(candidate).isdisjoint(("hidden", "control"))


def struck_out(ask: Ask, candidate: Candidate) -> float:
    if "struck" not in ask.regions_of(candidate):
        return 0
    return -0.6 if ask.has("struck") or "struck" in ask.memory.get("regions", ()) else 1


def look_alike(ask: Ask, candidate: Candidate) -> float:
    """Its name or label marks it as a near relation of the field: `old`, `shipping`, `updated`."""
    against = ask.concept.against
    labels = [label for label in candidate.labels if label.key not in ask.concept.labels]
    by_label = max((label.certainty for label in labels if against.search(label.key)), default=0)
    worded = ask.has("money") or ask.has("moment")
    by_text = worded and bool(against.search(candidate.text.casefold()))
    by_name = bool(against.search(own_names(ask, candidate)))
    nearby = worded and bool(against.search(nearby_names(ask, candidate).partition(" | ")[0]))
    return max(by_label, by_text, 0.8 * by_name, 0.4 * nearby)


def preferred_kind(ask: Ask, candidate: Candidate) -> float:
    keys = " ".join(label.key for label in candidate.labels)
    return bool(ask.concept.good.search(f"{own_names(ask, candidate)} {keys}"))


def unqualified(ask: Ask, candidate: Candidate) -> float:
    """The field is `shipping_price`, and nothing here says `shipping`."""
    if ask.concept.qualifier is None or ask.example is not None or ask.memory:
        return 0
    around = [own_names(ask, candidate), nearby_names(ask, candidate), candidate.text.casefold()]
    around += [*candidate.keys, *(label.key for label in candidate.labels)]
    return -0.4 if ask.concept.qualifier.search(" | ".join(around)) else 1


def otherwise_labelled(ask: Ask, candidate: Candidate) -> float:
    """A clear label calls it something else."""
    if ask.example is not None or ask.memory.get("label") or labelled(ask, candidate):
        return 0
    return any(label.certainty >= 0.9 for label in candidate.labels)


def is_a_label(ask: Ask, candidate: Candidate) -> float:
    if candidate.source != "page" or candidate.form == "attribute" or ask.example is not None:
        return 0
    text, key = candidate.text, label_key(candidate.text)
    if len(candidate.items) > 1:
        return 0
    if text.endswith(COLONS) or candidate.after.lstrip().startswith(COLONS):
        return 1
    known = key in ask.concept.labels or key in ask.concept.weak_labels
    if (
        known
        or text.casefold().strip(" .…»›>") in word_list("non_values")
        or not HAS_WORD.search(text)
    ):
        return 1
    return 0.4 * any(e.tag in ("th", "dt", "label") for e in own_elements(ask, candidate))


def holds_its_label(ask: Ask, candidate: Candidate) -> float:
    """`SKU: 123`, where `123` alone is a candidate too. Typed values shed such words anyway."""
    if ask.takes_a_number or ask.takes_a_moment or ask.example is not None or candidate.members:
        return 0
    if not candidate.is_visible or ask.has("headline") or ask.has("sentences"):
        return 0
    text = candidate.text
    first = text.partition(" ")[0].casefold()
    return bool(re.search(r"^\W*[:|•·]|[^\W\d] ?[:：](?!//)|[|•·]|[,;]$", text)) or (
        " " in text and first in ask.concept.labels
    )


def composite(ask: Ask, candidate: Candidate) -> float:
    """It is made of several things, of which the value is likely one."""
    if candidate.form != "element" or candidate.element is None or ask.example is not None:
        return 0
    extent = ask.survey.extents[candidate.element]
    if ask.has("sentences") or extent.text_nodes == 1:
        return 0
    if ask.has("lines"):
        return 0.1 * max(0, extent.blocks + extent.breaks - 3)
    return min(1, 0.3 * (extent.blocks + extent.breaks) + 0.05 * extent.text_nodes)


def fragment(ask: Ask, candidate: Candidate) -> float:
    """It is cut out of a longer line, with no label to say where it starts."""
    if candidate.is_part:
        clean = any(label.place == "inside" for label in candidate.labels)
        clean = clean or not HAS_WORD.search(candidate.before)
        return 0.1 if clean and not HAS_WORD.search(candidate.after) else 0.4 if clean else 1
    if candidate.form != "text" or candidate.element is None:
        return 0
    previous = candidate.previous
    following = next(iter(candidate.element), None) if previous is None else previous.getnext()
    joined = following is not None and following.tag not in BLOCKS
    return 0.2 + 0.3 * joined + 0.3 * ask.has("lines")


def in_running_text(ask: Ask, candidate: Candidate) -> float:
    """It is a few words of a paragraph."""
    element = candidate.element
    if element is None or not candidate.is_visible or candidate.members or ask.has("sentences"):
        return 0
    block = next((e for e in (element, *element.iterancestors()) if e.tag in BLOCKS), element)
    extent = ask.survey.extents[block]
    if extent.blocks or extent.link_length > extent.length / 2:
        return 0
    rest = extent.length / (1 + extent.breaks) - len(candidate.text)
    return min(1, max(0, rest - 80) / 100)


def wordy(ask: Ask, candidate: Candidate) -> float:
    """A sentence that mentions a price or a name is not one."""
    text = candidate.text
    if ask.example is not None or candidate.members:
        return 0
    if ask.has("money"):
        return min(1, max(0, len(HAS_LETTER.findall(text)) - 6) / 12)
    if ask.has("person") or ask.has("in_headline"):
        return min(1, max(0, text.count(" ") - 3 - 2 * text.count(",")) / 4)
    return 0


def one_of_many(ask: Ask, candidate: Candidate) -> float:
    """Other elements of its kind hold other such values, as in a strip of products."""
    if (
        candidate.element is None
        or candidate.members
        or labelled(ask, candidate) > 0.5
        or ask.has("self_evident")
    ):
        return 0
    if candidate.source != "page":
        return 0
    return min(1, max(0, ask.twins[ask.survey.extents[candidate.element].kind] - 1) / 3)


def names_the_site(ask: Ask, candidate: Candidate) -> float:
    if ask.example is not None:
        return 0
    if ask.has("elsewhere"):
        return any("." in name and name in candidate.text for name in ask.survey.site_names)
    if not ask.has("headline"):
        return 0
    return fold(candidate.text) in ask.survey.site_names or _link_of(ask, candidate) == "/"


def leads_away(ask: Ask, candidate: Candidate) -> float:
    """A title that links to another page is that page's title."""
    if (
        ask.scope is not None
        or candidate.form == "attribute"
        or ask.concept.links
        or candidate.members
    ):
        return 0
    if candidate.element is None or not (ask.has("headline") or ask.has("money") or ask.example):
        return 0
    link = next(iter(candidate.element.xpath("ancestor-or-self::a[@href]")), None)
    return link is not None and not link.get("href", "").startswith(("#", "javascript"))


def constant(ask: Ask, candidate: Candidate) -> float:
    """The other pages or rows say the same, so it is part of the template."""
    if not ask.others or not candidate.is_visible:
        return 0
    text = fold(candidate.before + candidate.text + candidate.after)
    share = sum(text in texts for texts in ask.texts_elsewhere) / len(ask.others)
    return share**2 * (1 if ask.has("headline") or ask.example is not None else 0.1)


def long_title(ask: Ask, candidate: Candidate) -> float:
    """Of the links in a row, the longest is most often its title."""
    if ask.scope is None or candidate.element is None or not _could_head_it(ask, candidate):
        return 0
    return min(1, ask.survey.extents[candidate.element].length / 30)


def first_in_row(ask: Ask, candidate: Candidate) -> float:
    if ask.scope is None or candidate.element is None or not _could_head_it(ask, candidate):
        return 0
    extents = ask.survey.extents
    return 1 / (1 + abs(extents[candidate.element].position - extents[ask.scope].position))


def no_currency(ask: Ask, candidate: Candidate) -> float:
    """A bare whole number, with no sign of money beside it."""
    if not ask.has("money") or not candidate.is_visible or not candidate.text.isdigit():
        return 0
    parent = own_elements(ask, candidate)[-1].getparent()
    around = "" if parent is None else ask.survey.text(parent)[:80]
    return not (ask.concept.looks and ask.concept.looks.search(around))


def _could_head_it(ask: Ask, candidate: Candidate) -> bool:
    """A title is shown; the link that goes with it is an attribute of the same element."""
    return candidate.source == "page" and (
        ask.has("link") or (ask.has("headline") and candidate.is_visible)
    )
