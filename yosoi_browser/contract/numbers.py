"""Prices, counts and ratings as the world writes them."""

import re
import unicodedata
from decimal import Decimal, InvalidOperation

from yosoi_browser.contract import words

# Digits in groups (`1 299`, `1'234`, `1,23,456`), then perhaps a decimal part.
NUMBER = re.compile(r"\d{1,3}(?:[ '’]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+")
NO_CENTS = re.compile(r"[.,:]\s?[-–—]")
CENTS_AFTER_SIGN = re.compile(r"(?<![\d.,])(\d+) ?([€$£]) ?(\d\d)(?![\d.,]| ?[%€$£])")
SPACED_DECIMAL = re.compile(r"(?<=\d)(?: ([.,]) ?|([.,]) )(?=\d\d(?![\d.,]))")
LONGEST_PRICE_TEXT = 120
RATING_SCALE = re.compile(rf"(?:/|{'|'.join(words.OUT_OF)})\s*(?:5|10|100)\b", re.IGNORECASE)


def parse_price(text: str, language: str = "") -> Decimal:
    """The one amount that `text` asks for. Two different amounts are refused, not guessed at."""
    text = SPACED_DECIMAL.sub(r"\1\2", _plain_digits(text))
    if len(NUMBER.findall(text)) == 2:
        text = CENTS_AFTER_SIGN.sub(r"\1.\3 \2", text)
    numbers = [n for n in NUMBER.finditer(text) if not text[n.end() :].lstrip().startswith("%")]
    if not numbers and text.rpartition(":")[2].strip(" !.*").casefold() in words.FREE:
        return Decimal(0)
    if len(text) > LONGEST_PRICE_TEXT:
        raise ValueError("too long to be a price")
    priced = [number for number in numbers if _currency_beside(text, number)]
    if not priced and len(numbers) == 1 and _stands_alone(text, numbers[0]):
        priced = numbers
    amounts = {_amount(text, number, language) for number in priced}
    if len(amounts) != 1:
        raise ValueError("holds several prices" if amounts else "not a price")
    return amounts.pop()


def parse_quantity(text: str, language: str = "") -> Decimal:
    """The one number in text such as `1,204 reviews` or `3.5K views`."""
    text = _plain_digits(text)
    if re.fullmatch(r"[-+]?\d+(?:\.\d+)?[eE][-+]?\d{1,3}", text):
        return Decimal(text)
    numbers = list(NUMBER.finditer(text))
    if len(numbers) != 1:
        raise ValueError("holds several numbers" if numbers else "not a number")
    number = numbers[0]
    point = "," if language[:2].lower() in words.DECIMAL_COMMA_LANGUAGES else "."
    value = _decimal(number[0], point)
    multiple = re.match(r"[kKMB]\b| (?:thousand|million|billion)\b", text[number.end() :])
    if multiple:
        value *= words.MULTIPLES[multiple[0].strip().lower()]
    return -value if re.search(r"(?:^|[\s(])[-−]$", text[: number.start()]) else value


def parse_rating(text: str) -> Decimal:
    """The score in `4.5 out of 5`, `★★★★☆` or `Three`, on the page's own scale."""
    text = _plain_digits(text)
    scale = RATING_SCALE.search(text)
    numbers = NUMBER.findall(text[: scale.start()] if scale else re.sub(r"\(.*\)", "", text))
    if numbers and (score := _decimal(numbers[-1 if scale else 0], None)) <= 100:
        return score
    if stars := sum(text.count(star) for star in "★⭐"):
        return Decimal(stars)
    named = [word for word in re.findall(r"[a-z]+", text.lower()) if word in words.SMALL_NUMBERS]
    if named and not numbers and len(text.split()) <= 6:
        return Decimal(words.SMALL_NUMBERS.index(named[0]))
    raise ValueError("not a rating")


def machine_number(text: str) -> Decimal | None:
    """The value of a number written for programs, where a point is always decimal."""
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def _plain_digits(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("\u066b", ".").replace("\u066c", ",")
    text = re.sub("[\u200e\u200f\u202a-\u202e]", "", text)
    return re.sub(r"\d", lambda digit: str(int(digit[0])), " ".join(text.split()))


def _currency_beside(text: str, number: re.Match[str]) -> bool:
    after = text[number.end() :]
    if NO_CENTS.match(after):
        return True
    neighbours = (
        re.search(r"([^\s\d]*) ?$", text[: number.start()]),
        re.match(r" ?([^\s\d]*)(?![^\s\d]*\d)", after),
    )
    return any(found and _is_currency(found[1]) for found in neighbours)


def _is_currency(word: str) -> bool:
    if any(unicodedata.category(character) == "Sc" for character in word):
        return True
    from price_parser.parser import extract_currency_symbol  # slow to import

    word = word.strip("()*.,:;-").partition("/")[0]
    symbol = extract_currency_symbol(word, None) or extract_currency_symbol(word + ".", None)
    return word.casefold() in words.CURRENCY_NAMES or (
        symbol is not None and (symbol.rstrip(".") == word or not word.isascii())
    )


def _stands_alone(text: str, number: re.Match[str]) -> bool:
    """A number with no currency is a price only by itself or after a label."""
    before, after = text[: number.start()].rpartition(":")[2], text[number.end() :]
    return not any(character.isalpha() for character in before + after)


def _amount(text: str, number: re.Match[str], language: str) -> Decimal:
    # `1.234` is over a thousand, except in money that is written to three decimal places.
    thousandths = any(code in text for code in words.THOUSANDTHS_CURRENCIES) or (
        language.startswith("en") and re.search(r"[$£] ?$", text[: number.start()])
    )
    amount = _decimal(number[0], "." if thousandths else None)
    return -amount if re.match(r"[-−][^\w\s]?$", text[: number.start()]) else amount


def _decimal(number: str, point: str | None) -> Decimal:
    """`point` settles `1.234` and `1,234`; with none, the three digits are a group."""
    digits = re.sub(r"[ '’]", "", number)
    marks = re.findall(r"[.,]", digits)
    whole, _, tail = digits.rpartition(marks[-1]) if marks else (digits, "", "")
    if not marks or marks.count(marks[-1]) > 1:
        decimal = False
    else:
        grouped = len(marks) == 1 and len(tail) == 3 and len(whole) <= 3 and whole.strip("0")
        decimal = not grouped or marks[-1] == point
    groups = re.split(r"[.,]", whole if decimal else digits)[1:]
    if groups and (len(groups[-1]) != 3 or any(len(group) not in (2, 3) for group in groups)):
        raise ValueError("its digits are not grouped as a number's are")
    return Decimal(re.sub(r"[.,]", "", whole) + ("." if decimal else "") + tail)
