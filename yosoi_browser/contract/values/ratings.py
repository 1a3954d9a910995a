"""A score, told apart from its scale and from the number of those who voted."""

import re
from decimal import Decimal

import regex

from yosoi_browser.contract.values import words
from yosoi_browser.contract.values.digits import decimal_of, plain_digits

SCORE = r"(?<![\d.,])(\d+(?:[.,]\d+)*)"
SCALE = r"(?<![\d.,])(4|5|6|7|10|20|100)(?:[.,]0+)?(?![.,]?\d)"
STAR = rf"(?:[★☆⭐]|(?:{'|'.join(words.STARS)})(?![a-z]))"
OUT_OF = rf"(?:/|{'|'.join(words.OUT_OF)})"
SCALE_LAST = re.compile(rf"{SCORE} ?{STAR}?,? ?\(?{OUT_OF} ?{SCALE}(?!/)", re.IGNORECASE)
SCALE_FIRST = re.compile(rf"{SCALE}\D{{0,10}}(?:{'|'.join(words.SCALE_FIRST)})\D{{0,8}}{SCORE}")
NAMED_SCALE = re.compile(
    rf"(?:out of|[满滿]分:?) ?{SCALE}|{SCALE}[点점] ?(?:満点|만점)", re.IGNORECASE
)
VOTES = re.compile(rf"(?:{'|'.join(words.VOTES)}):? ?$", re.IGNORECASE)
CURRENCY_SIGN = regex.compile(r"\p{Sc}")
FULL_STARS, HALF_STARS = "★⭐🌟", "½⯨⯪⯫"


def parse_rating(text: str) -> Decimal:
    """The score in `4.5 out of 5`, `★★★★☆` or `Three`, on the page's own scale."""
    drawn = "".join(re.findall(rf"[{FULL_STARS}☆][{FULL_STARS}{HALF_STARS}☆\ufe0f ]*", text))
    text = plain_digits(re.sub(r"(?<=[★⭐🌟\ufe0f]) ?½", "", text))
    text = re.sub(r"(?<=\d) 1/2(?!\d)", ".5", text)
    stated = [(found[1], found[2]) for found in SCALE_LAST.finditer(text)]
    stated = stated or [(found[2], found[1]) for found in SCALE_FIRST.finditer(text)]
    if stated:
        if any(decimal_of(score, ".") > int(scale) for score, scale in stated):
            raise ValueError("its score is above its scale")
        return _only({decimal_of(score, ".") for score, _ in stated})
    scores = _scores(re.sub(r"\((?!\d[.,]\d\d?\)).*?\)", " ", NAMED_SCALE.sub(" ", text)))
    if fractions := {score for score in scores if score.as_tuple().exponent}:
        return _only(fractions)
    stars = sum(map(drawn.count, FULL_STARS)) + Decimal(sum(map(drawn.count, HALF_STARS))) / 2
    is_a_row = len(re.sub("[ \ufe0f]", "", drawn)) > 1 or not re.search(r"\w", text)
    if stars and is_a_row:
        if any(score < stars for score in scores):
            raise ValueError("its stars and its number disagree")
        return stars
    if scores and not (drawn and is_a_row and not stars):
        return _only(scores)
    return _in_words(text)


def _scores(text: str) -> set[Decimal]:
    """The numbers that are not counts of something else, as `12 reviews` is, nor prices."""
    scores = set()
    for number in re.finditer(SCORE, text):
        value, after = decimal_of(number[0], None), text[number.end() :]
        if value.as_tuple().exponent:
            counts = re.match(r" ?(?:[kKM]\b|[万千만천]|mil\b|тыс)", after)
        else:
            counts = re.match(rf"\+? ?(?!{STAR})[^\W\d]|-(?!{STAR})\w|[/:]\d", after, re.IGNORECASE)
            counts = counts or re.search(r"\d[-/:]$", text[: number.start()])
            counts = counts or VOTES.search(text[: number.start()] if not after.strip() else "")
        is_money = CURRENCY_SIGN.search(text[: number.start()].rstrip()[-1:] + after.lstrip()[:1])
        if value <= 100 and not counts and not is_money:
            scores.add(value)
    return scores


def _in_words(text: str) -> Decimal:
    name = f"({'|'.join(words.SMALL_NUMBERS)})( and a half)?"
    text = " ".join(re.findall(r"\w+", text.lower().replace("_", " ")))
    beside = "stars?|rating|rated|score"
    for pattern in (rf"^{name}$", rf"\b{name} (?:stars?|out of)\b", rf"\b(?:{beside}) {name}\b"):
        if (found := re.search(pattern, text)) and len(text.split()) <= 8:
            half = found[2] or "half" in text.split()
            return words.SMALL_NUMBERS.index(found[1]) + Decimal("0.5" if half else 0)
    raise ValueError("not a rating")


def _only(scores: set[Decimal]) -> Decimal:
    if len(scores) > 1:
        raise ValueError("holds several scores")
    return scores.pop()
