"""What notices and gates say. Other wording is left to what a run knows of the site."""
# ruff: noqa: E501

import re


def _any_of(phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases.strip().splitlines()), re.IGNORECASE)


# These three must match a whole clause, so that a headline about the subject does not.
INTERJECTION = _any_of("""
(?:wh)?o+ps|o?ups|uh oh|oh no|(?:we(?: a|')re )?sorry|error|erreur|errore?|fehler|hoppla|ошибка
désolé|lo siento|lo sentimos|entschuldigung
""")
NOT_FOUND = _any_of(r"""
(?:(?:http|error|erreur|errore?|fehler|ошибка) )?404(?: error)?
(?:(?:error )?404 )?(?:(?:the|this|that) )?(?:requested )?(?:\w+ )?(?:was )?not found
(?:the|this|that) (?:page|product|item|article|listing)\b.{0,35}(?:n't|not|no longer) (?:be found|exists?)
(?:page|product|item|article) (?:does not|doesn't|no longer) exists?|no such (?:page|product|item)
we (?:can't|cannot|couldn't|could not) (?:seem to )?find (?:that|the|this) (?:page|product|item).{0,30}
(?:\w+ ){0,3}(?:nicht gefunden(?: werden)?|niet gevonden|introuvable|non trouvée?|non trovat[ao])
(?:\w+ ){0,2}(?:no encontrad[ao]|não encontrad[ao]|не найден[ао]?|не знайдено|bulunamadı|nenalezena)
(?:\w+ ){0,2}(?:hittades inte|kunde inte hittas|ikke fundet|ikke funnet|ei löytynyt|nem található)
(?:diese|die) seite (?:existiert|gibt es) (?:leider )?nicht(?: mehr)?|cette page n'existe (?:pas|plus)
nie znaleziono strony|strona nie (?:istnieje|została znaleziona)|\w+ tidak ditemukan
không tìm thấy trang|ไม่พบหน้า.{0,15}|الصفحة غير موجودة|η σελίδα δεν βρέθηκε
.{0,12}(?:ページ|商品)[がは]見つかりません(?:でした)?|.{0,8}(?:页面|頁面|商品)(?:不存在|未找到)|找不到.{0,3}[页頁]面?
.{0,12}페이지를 찾을 수 없습니다
""")
MAINTENANCE = _any_of(r"""
(?:[\w']+ ){0,4}(?:down for|closed for|offline for|under|undergoing) (?:\w+ )?maintenance
maintenance (?:mode|in progress|en cours)|we(?:'ll| will) be (?:right back|back (?:soon|shortly))
(?:(?:the |this )?(?:site|service|shop|store) (?:is )?)(?:temporarily |currently )?unavailable
wartungsmodus|wartungsarbeiten|wir sind (?:gleich|bald) (?:wieder da|zurück)
(?:\w+ ){0,3}(?:en maintenance|en mantenimiento|in manutenzione|em manutenção|in onderhoud)
nous revenons (?:bientôt|vite)|volvemos (?:pronto|enseguida)|przerwa techniczna
(?:\w+ ){0,2}технические работы|.{0,10}メンテナンス中(?:です)?|.{0,6}(?:维护|維護)中|.{0,8}점검 ?중(?:입니다)?
""")
# Developers name things in English, whatever language the page is in.
NOT_FOUND_NAME = _any_of(r"not[-_]?found|(?:error|page)[-_]?404|404[-_]?(?:error|page)")
MAINTENANCE_NAME = _any_of(r"maintenance[-_]?(?:page|mode|notice)|under[-_]?maintenance")

CONSENT = _any_of("""
cookie|consent|gdpr|privacy|privatsphäre|einwillig|datenschutz|traceurs|vie privée|privacidad
ciasteczk|kakor|eväste|çerez|куки|クッキー|쿠키
""")
AGE = _any_of(r"""
(?<![a-z])age[-_ ]?(?:gate|check|verif)|(?:verify|confirm) your age|legal (?:drinking )?age
how old are you|altersprüfung|altersverifi|volljährig|êtes-vous majeur|mayor de edad|maggiorenne
(?:over|at least|are you|must be|über|mindestens|plus de|más de|mais de|ouder dan) (?:18|19|20|21)\b
\b(?:18|21) (?:years|or older|jahre|ans|años|anni|anos|jaar|år|lat|лет)\b.{0,20}\?|年齢確認|(?:18|20)歳以上
""")
ACCEPTANCE = _any_of(r"""
(?:i |alle[ns]? |tout |j')?(?:accept|agree|allow|akzeptier|zustimm|einverstanden|acept|accett|aceit)
akkoord|godkänn|hyväksy|akceptuj|zgadzam|kabul|принять|согласен|同意|接受|동의|はい
(?:yes|ja|oui|s[ií]|sì|sim|tak|да|ok|got it|enter|confirm|i am|i'm|ich bin)\b|(?:continue|weiter)$
""")
