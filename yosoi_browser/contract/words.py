"""The words that coercion knows. Data only."""


def _set(words: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in words.split())


FREE = _set(
    """free for_free gratis gratuit gratuite gratuito gratuita grátis kostenlos kostenfrei umsonst
    zdarma zadarmo darmowy za_darmo bezpłatnie ilmainen ingyenes ücretsiz bedava besplatno δωρεάν
    бесплатно безкоштовно 無料 免费 免費 무료 مجاني مجانا חינם मुफ़्त ฟรี miễn_phí"""
)
CURRENCY_NAMES = _set(
    """euro euros eur dollar dollars pound pounds franc francs franken yen yuan rupees kr kroner
    kronor zł zl kč lei лв грн руб р тг rs tl ft kn din дин ריאל ש"ח ש״ח 円 元 원 บาท đ"""
)
THOUSANDTHS_CURRENCIES = _set("KWD BHD OMR JOD TND")
DECIMAL_COMMA_LANGUAGES = _set(
    """af bg ca cs da de el es et fi fr hr hu id is it lt lv nb nl nn no pl pt ro ru sk sl sr sv tr
    uk vi"""
)
MULTIPLES = {
    "k": 10**3,
    "thousand": 10**3,
    "m": 10**6,
    "million": 10**6,
    "b": 10**9,
    "billion": 10**9,
}
SMALL_NUMBERS = (
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
)
OUT_OF = ("out of", "of", "von", "sur", "de", "su", "van", "av", "af", "из", "z", "na")
YES = _set("true yes y on 1 ✓ ✔ ja oui sí si sim tak да in_stock instock available")
NO = _set(
    "false no n off 0 ✗ ✘ nein non não nee nie нет out_of_stock outofstock sold_out unavailable"
)
