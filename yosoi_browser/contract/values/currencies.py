"""Whether a word names money, and how that money is written."""

import unicodedata
from functools import lru_cache

from yosoi_browser.contract.values import words
from yosoi_browser.contract.values.locales import base_of, cldr_table, locale_of, territory_of


def is_currency(word: str) -> bool:
    if any(unicodedata.category(character) == "Sc" for character in word):
        return True
    word = word.strip("()*.,:;-").partition("/")[0]
    if not word or word.casefold() in words.CURRENCY_NAMES:
        return bool(word)
    from price_parser.parser import extract_currency_symbol  # slow to import

    forms = (word, f"{word}.", f"{word}.\u200f")
    symbol = next(filter(None, (extract_currency_symbol(form, None) for form in forms)), None)
    return symbol is not None and (symbol.rstrip(".") == word or not word.isascii())


def is_hundredth(word: str, language: str) -> bool:
    """Whether `word` names a cent or its like. CLDR has no minor units."""
    word = word.partition("/")[0].rstrip(".,;*)")
    speakers = words.LOCAL_HUNDREDTHS.get(word, ())
    return word.casefold() in words.HUNDREDTHS or base_of(language) in speakers


@lru_cache(maxsize=256)
def decimal_places(currency: str, language: str) -> int:
    """How many a price in this currency usually has."""
    fractions = cldr_table("currency_fractions")
    codes = _codes(currency, language)
    places = {fractions.get(code, fractions["DEFAULT"])[2] for code in codes}
    return int(places.pop()) if len(places) == 1 else 2


def is_at_home(currency: str, language: str) -> bool:
    """Whether those who speak `language` pay in `currency`, and so write it in their own way."""
    english = base_of(language) == "en" and currency in ("$", "£")
    return english or not _home_codes(language).isdisjoint(_codes(currency, language))


def _home_codes(language: str) -> set[str]:
    used = cldr_table("territory_currencies").get(territory_of(language), ())
    return {code for code, _, until, is_tender in used if is_tender and not until}


@lru_cache(maxsize=256)
def _codes(currency: str, language: str) -> frozenset[str]:
    """The ISO codes that a symbol may stand for. The page's own money comes first."""
    from price_parser._currencies import CURRENCIES

    symbols = {
        code: {code, about["s"], about["sn"], *about.get("sn2", ())}
        for code, about in CURRENCIES.items()
    }
    locale = locale_of(language)
    for code, symbol in locale.currency_symbols.items() if locale else ():
        symbols.setdefault(code, {code}).add(symbol)
    wanted = _bare(currency)
    codes = {code for code, known in symbols.items() if wanted in map(_bare, known)}
    return frozenset(codes & _home_codes(language) or codes)


def _bare(symbol: object) -> str:
    return unicodedata.normalize("NFKC", str(symbol)).replace(".", "").strip("\u200f ").casefold()
