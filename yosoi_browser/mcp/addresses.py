"""Which addresses an agent may reach."""

import contextlib
import ipaddress
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

from yosoi_browser.crawler.politeness.addresses import is_private, is_private_address
from yosoi_browser.errors import InputError
from yosoi_browser.net.urls import origin_of, parse_url
from yosoi_browser.outcomes import Outcome
from yosoi_browser.page.unsafe_links import is_unsafe_url

DEFAULT_PORTS = {"http": 80, "https": 443}
# A gateway turns these into the IPv4 address in their last 32 bits.
TRANSLATED = (ipaddress.ip_network("64:ff9b::/96"), ipaddress.ip_network("::/96"))
CURE = "the user can start the server with --allow-host HOST:PORT or --allow-private"


class AddressRule:
    """Public addresses, and those that the user has named."""

    def __init__(self, *, allow_private: bool = False, hosts: Iterable[str] = ()) -> None:
        self.allows_all = allow_private
        self._named = {*map(_host_and_port, hosts)}
        self._listeners: dict[object, set[str]] = {}

    def note_refusal(self, host: str, port: int) -> None:
        for refused in self._listeners.values():
            refused.add(f"[{host}]:{port}" if ":" in host else f"{host}:{port}")

    @contextlib.contextmanager
    def refusals(self) -> Iterator[set[str]]:
        """The hosts that are refused during the block. A connection does not say whose it is."""
        key = object()
        self._listeners[key] = set()
        try:
            yield self._listeners[key]
        finally:
            del self._listeners[key]

    def allows(self, host: str, port: int, addresses: Iterable[str]) -> bool:
        """`addresses` are what `host` resolves to."""
        return self._is_exempt(host, port) or all(map(_is_public, addresses))

    async def refusal(self, url: str) -> Outcome | None:
        parts = urlsplit(url)
        if parts.scheme not in DEFAULT_PORTS:
            return None
        parts = urlsplit(origin_of(url))
        host, port = parts.hostname or "", parts.port or DEFAULT_PORTS[parts.scheme]
        if self._is_exempt(host, port) or not await is_private(origin_of(url)):
            return None
        self.note_refusal(host, port)
        return "private_address"

    async def checked(self, text: str) -> str:
        """The agent's text as a URL that it may load. It is never taken for a file's name."""
        if not text.strip().lower().startswith(("http://", "https://")):
            raise InputError("give a URL that starts with http:// or https://; files are not read")
        url = parse_url(text)
        if is_unsafe_url(url):
            raise InputError("this URL reads as one that signs out or deletes, and is not loaded")
        if await self.refusal(url):
            raise InputError(f"{origin_of(url)} is a private or loopback address; {CURE}")
        return url

    def _is_exempt(self, host: str, port: int) -> bool:
        host = host.lower().rstrip(".")
        return self.allows_all or not self._named.isdisjoint([(host, port), (host, None)])


def _is_public(text: str) -> bool:
    if is_private_address(text):
        return False
    address = ipaddress.ip_address(text)
    if any(address in network for network in TRANSLATED):
        address = ipaddress.IPv4Address(address.packed[-4:])
    address = getattr(address, "sixtofour", None) or address
    return not (address.is_multicast or is_private_address(str(address)))


def _host_and_port(text: str) -> tuple[str, int | None]:
    try:
        parts = urlsplit(text.strip() if "://" in text else f"//{text.strip()}")
        host, port = parts.hostname, parts.port or DEFAULT_PORTS.get(parts.scheme)
    except ValueError:
        host = None
    if not host or set(host) & set("*, "):
        raise InputError(f"--allow-host {text} is not a host; write it like localhost:3000")
    return host.rstrip("."), port
