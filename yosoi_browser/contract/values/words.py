"""The words that coercion knows and CLDR does not. Data only."""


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
HUNDREDTHS = _set(
    """¢ cent cents centime centimes céntimo céntimos cêntimos centavo centavos centesimi pence
    penny öre øre rappen groszy grosze kuruş paise paisa коп копеек копейки копійок"""
)
# Elsewhere these are roubles, grams or a count. The empty language is a page that names none.
LOCAL_HUNDREDTHS = {
    "p": ("", "en", "cy", "gd"),
    "c": ("", "en", "af", "fr", "ga"),
    "ct": ("de", "nl", "fr", "lt"),
    "Ct": ("de",),
    "cts": ("fr",),
    "gr": ("pl",),
    "Rp": ("de", "gsw"),
}
# In everyday use, but not in CLDR.
INFORMAL_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "tsd": 10**3,
    "lac": 10**5,
    "mn": 10**6,
    "mm": 10**6,
    "mln": 10**6,
    "bn": 10**9,
    "bln": 10**9,
    "tn": 10**12,
    "trn": 10**12,
    "百": 100,
    "백": 100,
    "千": 10**3,
}
SLANG_SCALES = {"ru": {"к": 10**3, "К": 10**3}, "uk": {"к": 10**3, "К": 10**3}, "zh": {"w": 10**4}}
UP_TO = _set(
    """to through thru until till bis à au a al até hasta tot t/m til do až до по إلى تا ile ถึง đến
    から 至 到"""
)
AND = _set("and & und et y e en och og i и و")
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
OUT_OF = _set(
    """out_of of von sur de sobre em su van av af ud_af из з от z ze na din od από dari trên จาก
    من از מתוך"""
)
# What stands between a scale and the score that follows it: `5 üzerinden 4,5`.
SCALE_FIRST = _set("üzerinden のうち 中 만점에 중 में_से ből ból")
STARS = _set(
    """star stars stern sterne sternen étoile étoiles estrella estrellas estrela estrelas stella
    stelle ster sterren stjärnor stjerner tähteä gwiazdki gwiazdek yıldız bintang sao звезда
    звезды звёзд звезд балла баллов point points punkte puntos pts つ星 颗星 顆星 星 点 分
    점 ดาว نجوم"""
)
VOTES = _set(
    """reviews ratings votes bewertungen stimmen avis opiniones reseñas recensioni avaliações
    отзывы отзывов"""
)
YES = _set(
    "true yes y on 1 ✓ ✔ ✅ ☑ ja oui sí si sim tak да check checkmark check_mark checked tick"
)
NO = _set("false no n off 0 ✗ ✘ ✕ ✖ × ❌ ☐ nein non não nee nie нет cross unchecked")
ON = _set("in_stock instock available included supported enabled")
OFF = _set(
    """out_of_stock outofstock sold_out unavailable not_available not_included excluded
    not_supported unsupported disabled"""
)
