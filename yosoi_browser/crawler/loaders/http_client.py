"""Requests without a browser, but with its cookies, headers and proxy."""

import contextlib
import ssl
import time
from collections.abc import Iterator, Mapping
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any
from urllib.parse import urlsplit

import anyio
import httpx

from yosoi_browser.browser import Browser
from yosoi_browser.browser.hooks import Veto
from yosoi_browser.browser.process.launch import given_flags
from yosoi_browser.crawler.loaders.tab_extras import add_cookies
from yosoi_browser.errors import CaptureError
from yosoi_browser.net.content_encoding import ACCEPT_ENCODING, unpacked
from yosoi_browser.net.cookies import cookie_header, cookie_set_by
from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.headers import with_users_headers
from yosoi_browser.net.request import Request
from yosoi_browser.net.responses import is_json_type
from yosoi_browser.net.urls import is_loopback, join_url

MAX_REDIRECTS = 10
# Asking the browser costs a tenth of a page. Only a tab left running changes its jar unannounced.
JAR_LASTS_SECONDS = 0.25
ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
PROXY_FLAGS = frozenset({"--proxy-server", "--proxy-pac-url", "--proxy-auto-detect"})


class UnusableProxyError(CaptureError):
    """Only the browser can go through this proxy, and nothing may go round it."""

    def __init__(self, proxy: str) -> None:
        super().__init__(f"plain HTTP cannot go through {proxy}", "connection")


class HttpClient:
    def __init__(self, browser: Browser) -> None:
        self._browser = browser
        self._clients: dict[tuple[bool, bool], httpx.AsyncClient] = {}
        self._flags = {flag.partition("=")[0] for flag in given_flags(browser.options)}
        self._jar: list[Any] = []
        self._jar_asked_at = self._jar_changed_at = 0.0

    async def close(self) -> None:
        for client in self._clients.values():
            await client.aclose()

    def note_cookies_may_have_changed(self) -> None:
        self._jar_changed_at = time.monotonic()

    async def get(
        self,
        url: str,
        max_bytes: int,
        veto: Veto,
        *,
        pages_only: bool = False,
        conditions: Mapping[str, str] | None = None,
    ) -> Exchange:
        """The last exchange, after any redirects."""
        with self._answered_in_time():
            return await self._follow(url, max_bytes, veto, pages_only, conditions or {})

    async def call(self, request: Request, max_bytes: int) -> Exchange:
        """One of a page's calls. No redirect is followed, since its headers may be credentials."""
        url = request.url
        with self._answered_in_time():
            headers = self._headers_for(url, await self._cookies(), dict(request.headers))
            async with self._client_for(url).stream(
                request.method, url, headers=headers, content=request.body or None
            ) as response:
                await self._share_cookies(url, response)
                return _exchange(url, headers, response, *await _read_body(response, max_bytes))

    @contextlib.contextmanager
    def _answered_in_time(self) -> Iterator[None]:
        try:
            with anyio.fail_after(self._browser.options.timeout):
                yield
        except TimeoutError:
            raise CaptureError("the server did not answer in time", "timeout") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise CaptureError(f"no answer ({type(error).__name__})", "connection") from None

    async def _follow(
        self, url: str, max_bytes: int, veto: Veto, pages_only: bool, conditions: Mapping[str, str]
    ) -> Exchange:
        for _ in range(MAX_REDIRECTS):
            if reason := await veto(url):
                raise CaptureError(f"a redirect was not followed ({reason})", reason)
            headers = self._headers_for(url, await self._cookies())
            headers.update(conditions)
            async with self._client_for(url).stream("GET", url, headers=headers) as response:
                await self._share_cookies(url, response)
                if response.next_request is not None:
                    url = join_url(url, response.headers["location"])
                    continue
                body, is_cut = b"", False
                kind = response.headers.get("content-type", "")
                is_wanted = not pages_only or "html" in kind or is_json_type(kind)
                if response.status_code == 304:
                    await response.aread()  # nothing, which leaves the connection fit for use
                elif is_wanted and max_bytes:
                    body, is_cut = await _read_body(response, max_bytes)
                return _exchange(url, headers, response, body, is_cut)
        raise CaptureError("the redirects do not end", "too_many_redirects")

    async def _cookies(self) -> list[Any]:
        now = time.monotonic()
        if self._jar_asked_at <= max(self._jar_changed_at, now - JAR_LASTS_SECONDS):
            self._jar, self._jar_asked_at = await self._browser.cookies(), now
        return self._jar

    async def _share_cookies(self, url: str, response: httpx.Response) -> None:
        """A site that renews its session with every answer would otherwise log the browser out."""
        headers = response.headers.get_list("set-cookie")
        cookies = [it for header in headers if (it := cookie_set_by(header, url, time.time()))]
        if not all(any(_is_same(cookie, held) for held in self._jar) for cookie in cookies):
            await add_cookies(self._browser, cookies)
            self.note_cookies_may_have_changed()

    def _headers_for(
        self, url: str, jar: list[Any], of_the_page: Mapping[str, str] | None = None
    ) -> httpx.Headers:
        values = {
            "Accept": ACCEPT,
            "Accept-Encoding": ACCEPT_ENCODING,
            "Accept-Language": self._browser.options.locale,
            "User-Agent": self._browser.user_agent,
            "Cookie": cookie_header(jar, url, time.time()),
        }
        own = {name: text for name, text in values.items() if text}
        own |= of_the_page or {}
        pairs = with_users_headers(own, self._browser.headers_for(url))
        return httpx.Headers([(name.encode(), value.encode()) for name, value in pairs])

    def _client_for(self, url: str) -> httpx.AsyncClient:
        parts = urlsplit(url)
        kind = parts.scheme == "https", is_loopback(parts.hostname or "")
        if kind not in self._clients:
            self._clients[kind] = self._new_client(*kind)
        return self._clients[kind]

    def _new_client(self, is_secure: bool, is_local: bool) -> httpx.AsyncClient:
        proxy = self._browser.options.proxy_parts()
        if proxy and proxy.scheme.startswith("socks"):
            raise UnusableProxyError("a SOCKS proxy")
        if self._flags & PROXY_FLAGS:
            raise UnusableProxyError("a proxy that is given as a browser flag")
        verify: ssl.SSLContext | bool = False
        if "--ignore-certificate-errors" not in self._flags:
            # Loading the certificates takes as long as several pages do.
            verify = _certificates() if is_secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            return httpx.AsyncClient(
                proxy=proxy.geturl() if proxy else None,
                verify=verify,
                trust_env=not is_local and "--no-proxy-server" not in self._flags,
                timeout=None,
                # The browser's jar is the only one.
                cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            )
        except (ValueError, ImportError):
            raise UnusableProxyError("the proxy that the environment names") from None


def _exchange(
    url: str, sent: httpx.Headers, response: httpx.Response, body: bytes, is_cut: bool
) -> Exchange:
    return Exchange(
        Request(url, headers=tuple(sent.multi_items())),
        status=response.status_code,
        headers=tuple(response.headers.multi_items()),
        body=body,
        truncated=is_cut,
    )


async def _read_body(response: httpx.Response, max_bytes: int) -> tuple[bytes, bool]:
    """httpx would unpack each chunk whole, and a kilobyte can hold a gigabyte."""
    raw = bytearray()
    async for chunk in response.aiter_raw():
        raw += chunk
        if len(raw) > max_bytes:
            break
    try:
        return unpacked(bytes(raw), response.headers.get("content-encoding", ""), max_bytes)
    except ValueError as error:
        raise CaptureError(f"the answer cannot be unpacked: {error}", "connection") from None


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _is_same(cookie: dict[str, Any], held: dict[str, Any]) -> bool:
    return abs(cookie["expires"] - held.get("expires", -1)) < 1 and all(
        held.get(name) == value for name, value in cookie.items() if name != "expires"
    )
