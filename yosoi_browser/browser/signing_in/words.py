"""The words of sign-in forms, as regular expressions that JavaScript reads too."""

import re

SIGN_IN = (
    "log ?[io]n|sign[ -]?(?:in|on)|anmelden|einloggen|connexion|se connecter|iniciar sesi[oó]n"
    "|acceder|entrar|accedi|inloggen|logga in|logg inn|zaloguj(?: się)?|войти|登录|ログイン|로그인"
)
FORM_WORDS = {
    "opener": rf"^\W*(?:{SIGN_IN})\W*$",
    "submit": rf"{SIGN_IN}|^\W*(?:next|continue|weiter|suivant|continu[ae]r|siguiente|avanti"
    "|volgende|далее|次へ|下一步|다음)",
    "notSubmit": r"\b(?:with|using|via|mit|avec|con) (?!.*(?:mail|passwor))|forgot|trouble|passkey"
    r"|\bsso\b|magic|\blink\b|^(?:show|hide|cancel|back)\b",
    "otherUse": "regist|sign ?up|create|join|subscribe|reset|change|save",
    "user": "user|login|e-?mail|account|identifi|member|benutzer|utilisateur|usuario|логин",
    "notUser": "search|newsletter|subscri|captcha",
    "code": r"one.?time|(?:\b|_)t?otp|2fa|mfa|two.?factor|authenticator"
    "|(?:verification|security|authentication|confirmation|sms|digit).?code",
    "secondFactor": r"^\W*(?:(?:two|2|multi)[ -]?(?:factor|step)|2fa|verify (?:your|it)|zwei-faktor"
    r"|enter (?:the|your) .*code|check your (?:e-?mail|inbox|phone|device)|approve .*sign)",
}
REFUSED = re.compile(
    r"incorrect|invalid|wrong|not (?:correct|valid|match|recogni[sz]ed)|n['’]t match|try again"
    r"|(?:log ?in|sign.?in|authentication) failed|bad credentials|unauthori[sz]ed|\blocked\b"
    r"|too many|falsch|ungültig|incorrect[oa]|inválid|errat[oi]|onjuist"
    r"|неверн|错误|正しくありません",
    re.IGNORECASE,
)
ACCEPTED = re.compile(r"^\W*(?:welcome|(?:you are (?:now )?)?(?:signed|logged) in)\b", re.I)
