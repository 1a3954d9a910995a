"""Who signs in, and where."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from yosoi_browser.browser.signing_in.signs import Landing
from yosoi_browser.errors import InputError, LoginError, StoredFileError
from yosoi_browser.net.urls import origin_of, parse_url
from yosoi_browser.redaction.redactor import Redactor

PASSWORD_VARIABLE = "YOSOI_PASSWORD"


@dataclass(frozen=True)
class Login:
    """How to sign in to a site. `url` is its sign-in page.

    Without `password`, the password is read from `YOSOI_PASSWORD`. It is typed on, and sent to,
    only the origin of `url` and those in `origins`.
    """

    url: str
    user: str
    password: str | None = field(default=None, repr=False)
    origins: Sequence[str] = field(default=(), kw_only=True)
    landing: Landing | None = field(default=None, kw_only=True, repr=False)
    """Set for a cluster's workers, whose storage state is signed in already."""

    def __post_init__(self) -> None:
        if not isinstance(self.user, str) or not self.user.strip():
            raise InputError("a login needs a user; give --user NAME")
        origins = (self.origins,) if isinstance(self.origins, str) else self.origins
        object.__setattr__(self, "url", parse_url(self.url))
        object.__setattr__(self, "origins", tuple(origin_of(parse_url(it)) for it in origins))

    def to_json(self, redactor: Redactor) -> dict[str, Any]:
        return {"url": redactor.url(self.url), "user": self.user, "origins": [*self.origins]}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Login":
        try:
            return cls(data["url"], data["user"], origins=data["origins"])
        except (KeyError, TypeError, AttributeError):
            raise StoredFileError("a session's login is damaged; give --login and --user") from None

    def secret(self) -> str:
        # A file of variables that was saved on Windows leaves a carriage return.
        password = (self.password or os.environ.get(PASSWORD_VARIABLE, "")).rstrip("\r\n")
        if not password:
            raise LoginError(f"signing in as {self.user} needs a password; set {PASSWORD_VARIABLE}")
        return password

    def trusts(self, url: str) -> bool:
        named = (origin_of(self.url), *self.origins)
        secured = (origin.replace("http://", "https://") for origin in named)
        return origin_of(url).replace("ws", "http", url.startswith("ws")) in (*named, *secured)
