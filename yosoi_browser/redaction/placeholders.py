"""What stands in for a secret in a recording.

A placeholder is made of the secret's name and a count, never of its value: a hash of a password
could be guessed, and would change the diff at every recording.
"""

import base64
import json
import re

from yosoi_browser.net.routes import looks_like_token
from yosoi_browser.redaction.places import JWT
from yosoi_browser.redaction.secrets import certainty_of, name_words

REDACTED = "REDACTED"
PLACEHOLDER = re.compile(rf"{REDACTED}_[a-z]+_\d+")
ANY_REDACTION = re.compile(rf"{JWT.pattern}|{PLACEHOLDER.pattern}")
# Claims that change with every token would make each recording differ; an expiry is kept far off.
CLAIM_STAND_INS = {"exp": 4102444800, "iat": 0, "nbf": 0, "auth_time": 0}


class Placeholders:
    """Gives each distinct secret its own placeholder, so that a page can still tell them apart."""

    def __init__(self) -> None:
        self._by_value: dict[str, str] = {}
        self._counts: dict[str, int] = {}
        self.descriptions: dict[str, str] = {}

    @property
    def values(self) -> frozenset[str]:
        return frozenset(self._by_value)

    def of(self, value: str, name: str, kind: str) -> str:
        if value not in self._by_value:
            label = name_words(name).replace(" ", "")[:24] or "secret"
            self._counts[label] = self._counts.get(label, 0) + 1
            placeholder = f"{REDACTED}_{label}_{self._counts[label]}"
            self.descriptions[placeholder] = kind if name == kind else f"{kind} {name}"
            is_jwt = JWT.fullmatch(value)
            self._by_value[value] = _unsigned(value, placeholder) if is_jwt else placeholder
        return self._by_value[value]


def blanked(text: str) -> str:
    """`text` with every placeholder and JWT spelt the same."""
    return ANY_REDACTION.sub(REDACTED, text)


def _unsigned(token: str, placeholder: str) -> str:
    """A JWT that no server accepts, but from which a page can still read who is logged in."""
    try:
        claims = dict(json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "===")))
    except (ValueError, TypeError):
        return placeholder
    kept = {name: _claim(name, value) for name, value in claims.items()}
    parts = ({"alg": "none"}, {"redacted": True} | kept)
    encoded = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode() for part in parts]
    return ".".join([*(part.rstrip("=") for part in encoded), placeholder])


def _claim(name: str, value: object) -> object:
    if isinstance(value, dict):
        return {key: _claim(key, item) for key, item in value.items()}
    if isinstance(value, str) and (certainty_of(name, value) or looks_like_token(value)):
        return REDACTED
    return CLAIM_STAND_INS.get(name, value)
