"""Requests without a browser, but with its cookies, headers and proxy."""

import ssl
import time
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any
from urllib.parse import urlsplit

import anyio
import httpx

from yosoi_browser.browser import Browser
from yosoi_browser.browser.hooks import Veto
from yosoi_browser.crawler.loaders.tab_extras import add_cookies
from yosoi_browser.errors import CaptureError
from yosoi_browser.net.exchange import Exchange
from yosoi_browser.net.request import Request
from yosoi_browser.net.urls import is_loopback, join_url

MAX_REDIRECTS = 10
# Asking the browser costs a tenth of a page. Only a tab left running changes its jar unannounced.
JAR_LASTS_SECONDS = 0.25
ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


class HttpClient:
    def __init__(self, browser: Browser) -> None:
        self._browser = browser
        self._clients: dict[tuple[bool, bool], httpx.AsyncClient] = {}
        self._jar: list[Any] = []
        self._jar_asked_at = self._jar_changed_at = 0.0

    async def close(self) -> None:
        for client in self._clients.values():
            await client.aclose()

    def note_cookies_may_have_changed(self) -> None:
        self._jar_changed_at = time.monotonic()

    async def get(
        self, url: str, max_bytes: int, veto: Veto, *, html_only: bool = False
    ) -> Exchange:
        """The last exchange, after any redirects."""
        try:
            with anyio.fail_after(self._browser.options.timeout):
                return await self._follow(url, max_bytes, veto, html_only)
        except TimeoutError:
            raise CaptureError("the server did not answer in time", "timeout") from None
        except (httpx.HTTPError, httpx.InvalidURL, ImportError) as error:  # SOCKS is an extra
            raise CaptureError(f"no answer ({type(error).__name__})", "connection") from None

    async def _follow(self, url: str, max_bytes: int, veto: Veto, html_only: bool) -> Exchange:
        for _ in range(MAX_REDIRECTS):
            if reason := await veto(url):
                raise CaptureError(f"a redirect was not followed ({reason})", reason)
            jar = [cookie for cookie in await self._cookies() if _applies(cookie, url)]
            cookies = [(c["name"], c["value"]) for c in sorted(jar, key=lambda c: -len(c["path"]))]
            headers = self._headers_for(url, cookies)
            async with self._client_for(url).stream("GET", url, headers=headers) as response:
                await self._share_cookies(response, cookies)
                if response.next_request is not None:
                    url = join_url(url, response.headers["location"])
                    continue
                body = bytearray()
                if not html_only or "html" in response.headers.get("content-type", ""):
                    async for chunk in response.aiter_bytes():
                        body += chunk
                        if len(body) > max_bytes:
                            break
                return Exchange(
                    Request(url, headers=tuple(headers.multi_items())),
                    status=response.status_code,
                    headers=tuple(response.headers.multi_items()),
                    body=bytes(body),
                    truncated=len(body) > max_bytes,
                )
        raise CaptureError("the redirects do not end", "too_many_redirects")

    async def _cookies(self) -> list[Any]:
        now = time.monotonic()
        if self._jar_asked_at <= max(self._jar_changed_at, now - JAR_LASTS_SECONDS):
            self._jar, self._jar_asked_at = await self._browser.cookies(), now
        return self._jar

    async def _share_cookies(self, response: httpx.Response, sent: list[tuple[str, str]]) -> None:
        """A site that renews its session with every answer would otherwise log the browser out."""
        if "set-cookie" not in response.headers:
            return
        renewed = [
            {
                "name": cookie.name,
                "value": cookie.value or "",
                "domain": cookie.domain if cookie.domain_specified else response.url.host,
                "path": cookie.path,
                "secure": cookie.secure,
                "httpOnly": any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly"))),
                "expires": cookie.expires or -1,
            }
            for cookie in response.cookies.jar
            if (cookie.name, cookie.value) not in sent
        ]
        if renewed:
            await add_cookies(self._browser, renewed)
            self.note_cookies_may_have_changed()

    def _headers_for(self, url: str, cookies: list[tuple[str, str]]) -> httpx.Headers:
        values = {
            "Accept": ACCEPT,
            "Accept-Language": self._browser.options.locale,
            "User-Agent": self._browser.user_agent,
            "Cookie": "; ".join(f"{name}={value}" for name, value in cookies),
        }
        headers = httpx.Headers({name: text for name, text in values.items() if text}, "utf-8")
        headers.update(self._browser.headers_for(url))
        return headers

    def _client_for(self, url: str) -> httpx.AsyncClient:
        parts, proxy = urlsplit(url), self._browser.options.proxy
        kind = is_secure, is_local = parts.scheme == "https", is_loopback(parts.hostname or "")
        if kind not in self._clients:
            unused_tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            self._clients[kind] = httpx.AsyncClient(
                proxy=proxy if not proxy or "://" in proxy else f"http://{proxy}",
                # Loading the certificates takes as long as several pages do.
                verify=_certificates() if is_secure or proxy else unused_tls,
                trust_env=not is_local,
                timeout=None,
                # The browser's jar is the only one.
                cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            )
        return self._clients[kind]


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _applies(cookie: Any, url: str) -> bool:
    parts = urlsplit(url)
    host, domain, folder = parts.hostname or "", cookie["domain"], cookie["path"].rstrip("/")
    return (
        (f".{host}".endswith(domain) if domain.startswith(".") else host == domain)
        and f"{parts.path}/".startswith(f"{folder}/")
        and (not cookie["secure"] or parts.scheme == "https" or is_loopback(host))
    )
