"""How pages are loaded."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

from yosoi_browser.browser.hooks import Hook
from yosoi_browser.browser.signing_in.login import Login
from yosoi_browser.errors import InputError
from yosoi_browser.net.request import Request
from yosoi_browser.net.steps import Step, steps_of
from yosoi_browser.redaction.redactor import compile_patterns

TABS_PER_CORE = 2  # a tab spends about half its time waiting
BYTES_PER_TAB = 600_000_000
MAX_DEFAULT_TABS = 16
HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class BrowserOptions:
    """How pages are loaded. Every field is optional.

    Fields that may hold a secret are left out of `repr`.
    """

    timeout: float = 30
    """The deadline for one page, in seconds."""
    concurrency: int | None = None
    """How many tabs work at once. The default follows the machine's cores and memory."""
    scroll: bool = False
    """Scroll through endless lists, and press "load more"."""
    wait_for: str | None = None
    """A selector that has to match before the page is read. Rarely needed."""
    steps: Sequence[Step | str] = field(default=(), repr=False)
    """What is done to each page that is given, once it has loaded."""
    hook: Hook | None = None
    """An async function that is given the settled Playwright page, to act on it."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Extra request headers, which go only to `header_origins`."""
    header_origins: Sequence[str] = ()
    """The origins that are sent `headers`. By default, that of the URL being captured."""
    proxy: str | None = field(default=None, repr=False)
    """Such as `http://user:password@host:port` or `socks5://host:port`."""
    storage_state: Path | str | Mapping[str, Any] | None = field(default=None, repr=False)
    """Cookies and storage to start with, such as the file that `login` saved."""
    login: Login | None = None
    """Sign in before the first page, and again when the session ends."""
    trial_requests: bool = False
    """Let a signed-in crawl's trial clicks send GET requests, which some sites act on."""
    user_agent: str | None = None
    viewport: tuple[int, int] = (1280, 720)
    locale: str | None = None
    images: bool = False
    """Load images. They are switched on anyway from the first screenshot on."""
    headed: bool = False
    """Show the browser's window."""
    cdp_url: str | None = field(default=None, repr=False)
    """The debugging address of a running browser, to use in place of a new one."""
    args: Sequence[str] = field(default=(), repr=False)
    """Further flags for the browser."""
    keep: Sequence[str] = ()
    """Regular expressions for values that are no secret, however much they look like one."""

    def __post_init__(self) -> None:
        keep = (self.keep,) if isinstance(self.keep, str) else tuple(self.keep)
        object.__setattr__(self, "keep", keep)
        object.__setattr__(self, "steps", steps_of(self.steps))
        compile_patterns(keep, "--keep")
        if not isinstance(self.login, Login | None):
            raise InputError("login is no Login; write login=ys.Login(URL, USER)")
        if not 0 < self.timeout < float("inf"):
            raise InputError(f"a timeout of {self.timeout} is of no use; give seconds above 0")
        if self.concurrency is not None and self.concurrency < 1:
            raise InputError(f"a concurrency of {self.concurrency} loads nothing; give 1 or more")
        if isinstance(self.args, str):
            raise InputError("args is one string; give a list of flags")
        if not all(isinstance(side, int) and side > 0 for side in self.viewport):
            raise InputError(f"{self.viewport} is not a viewport; write it like (1280, 720)")
        if self.locale and not re.fullmatch(r"[A-Za-z]{2,3}(?:-[A-Za-z0-9]+)*", self.locale):
            raise InputError(f"{self.locale!r} is not a locale; write it like de-DE")
        for name, value in self.headers.items():
            if not HEADER_NAME.fullmatch(name) or re.search(r"[\r\n\0]", value):
                raise InputError("a header has a line break, or an odd name; write 'Name: value'")
        if self.cdp_url and self.proxy:
            raise InputError("a running browser cannot be given a proxy; start it with one")
        self.proxy_parts()

    def request_of(self, url: str | Request) -> Request:
        """A URL with the steps. A request keeps its own."""
        return Request.of(url, steps_of(self.steps))

    def proxy_parts(self) -> SplitResult | None:
        if not self.proxy:
            return None
        try:
            parts = urlsplit(self.proxy if "://" in self.proxy else f"http://{self.proxy}")
            valid = parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise InputError("the proxy is not a URL; write it like http://user:password@host:3128")
        if parts.scheme == "socks5h":  # Chromium always lets a SOCKS5 proxy resolve the names
            parts = parts._replace(scheme="socks5")
        if parts.scheme not in ("http", "https", "socks4", "socks5"):
            raise InputError(
                f"the browser cannot use a {parts.scheme}:// proxy;"
                " give an http://, https://, socks4:// or socks5:// one"
            )
        if parts.scheme.startswith("socks") and (parts.username or parts.password):
            raise InputError(
                "the browser cannot give a SOCKS proxy a password; use the proxy's http:// address"
            )
        return parts


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def default_concurrency() -> int:
    """As many tabs as the cores keep busy and the memory holds."""
    import psutil

    fitting = psutil.virtual_memory().available // BYTES_PER_TAB
    return max(1, min(usable_cores() * TABS_PER_CORE, fitting, MAX_DEFAULT_TABS))
