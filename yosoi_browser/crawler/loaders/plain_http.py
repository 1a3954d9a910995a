"""Requests without a browser, but with its cookies, headers and proxy."""

import ssl
import time
from dataclasses import dataclass
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any
from urllib.parse import urlsplit

import anyio
import httpx

from yosoi_browser.browser import Browser
from yosoi_browser.browser.hooks import Veto
from yosoi_browser.browser.reading.evidence import scrubbed_capture
from yosoi_browser.crawler.jobs import Download
from yosoi_browser.crawler.loaders.tab_extras import add_cookies
from yosoi_browser.errors import CaptureError
from yosoi_browser.net.headers import header_value
from yosoi_browser.net.urls import is_loopback
from yosoi_browser.page.encoding import decode_html
from yosoi_browser.page_capture import PageCapture
from yosoi_browser.redaction.redactor import Redactor

MAX_REDIRECTS = 10
# Asking the browser costs a tenth of a page. Only a tab left running changes its jar unannounced.
JAR_LASTS_SECONDS = 0.25
MAX_PAGE_BYTES = 10_000_000
ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


@dataclass(frozen=True)
class HttpAnswer:
    url: str
    status: int
    headers: tuple[tuple[str, str], ...]
    body: bytes
    is_cut: bool
    cookies: list[tuple[str, str]]

    def capture(self, url: str, redactor: Redactor) -> PageCapture:
        """The page as the server sent it: it has no roles and no endpoints."""
        raw = PageCapture(
            url,
            decode_html(self.body, header_value(self.headers, "content-type")),
            headers=self.headers,
            final_url=self.url,
            status=self.status,
            stop_reason="downloaded",
            truncated=self.is_cut,
            tier="http",
        )
        return scrubbed_capture(raw, redactor, cookies=self.cookies)


class PlainHttp:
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

    async def get_page(self, url: str, veto: Veto) -> HttpAnswer:
        return await self._get(url, MAX_PAGE_BYTES, veto, html_only=True)

    async def download(self, url: str, max_bytes: int, veto: Veto) -> Download:
        answer = await self._get(url, max_bytes, veto, html_only=False)
        retry_after = header_value(answer.headers, "retry-after")
        return Download(answer.status, answer.body, retry_after=retry_after)

    async def _get(self, url: str, max_bytes: int, veto: Veto, *, html_only: bool) -> HttpAnswer:
        try:
            with anyio.fail_after(self._browser.options.timeout):
                return await self._follow(url, max_bytes, veto, html_only)
        except TimeoutError:
            raise CaptureError("the server did not answer in time", "timeout") from None
        except (httpx.HTTPError, httpx.InvalidURL, ImportError) as error:  # SOCKS is an extra
            raise CaptureError(f"no answer ({type(error).__name__})", "connection") from None

    async def _follow(self, url: str, max_bytes: int, veto: Veto, html_only: bool) -> HttpAnswer:
        for _ in range(MAX_REDIRECTS):
            if reason := await veto(url):
                raise CaptureError(f"a redirect was not followed ({reason})", reason)
            jar = [cookie for cookie in await self._cookies() if _applies(cookie, url)]
            cookies = [(c["name"], c["value"]) for c in sorted(jar, key=lambda c: -len(c["path"]))]
            headers = self._headers_for(url, cookies)
            async with self._client_for(url).stream("GET", url, headers=headers) as response:
                await self._share_cookies(response, cookies)
                if response.next_request is not None:
                    url = str(response.next_request.url)
                    continue
                body = bytearray()
                if not html_only or "html" in response.headers.get("content-type", ""):
                    async for chunk in response.aiter_bytes():
                        body += chunk
                        if len(body) > max_bytes:
                            break
                pairs = tuple(response.headers.multi_items())
                is_cut = len(body) > max_bytes
                return HttpAnswer(url, response.status_code, pairs, bytes(body), is_cut, cookies)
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
