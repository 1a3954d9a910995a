"""Which addresses an agent may reach."""

import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

from yosoi_browser.crawler.politeness.addresses import is_private, is_private_address
from yosoi_browser.errors import InputError
from yosoi_browser.net.urls import origin_of, parse_url
from yosoi_browser.outcomes import Outcome

DEFAULT_PORTS = {"http": 80, "https": 443}
# A gateway turns these into the IPv4 address in their last 32 bits.
TRANSLATED = (ipaddress.ip_network("64:ff9b::/96"), ipaddress.ip_network("::/96"))
CURE = "the user can start the server with --allow-host HOST:PORT or --allow-private"


class AddressRule:
    """Public addresses, and those that the user has named."""

    def __init__(self, *, allow_private: bool = False, hosts: Iterable[str] = ()) -> None:
        self.allows_all = allow_private
        self._named = {*map(_host_and_port, hosts)}

    def allows(self, host: str, port: int, addresses: Iterable[str]) -> bool:
        """`addresses` are what `host` resolves to."""
        return self._is_exempt(host, port) or all(map(_is_public, addresses))

    async def refusal(self, url: str) -> Outcome | None:
        parts = urlsplit(url)
        if parts.scheme not in DEFAULT_PORTS:
            return None
        parts = urlsplit(origin_of(url))
        if self._is_exempt(parts.hostname or "", parts.port or DEFAULT_PORTS[parts.scheme]):
            return None
        return "private_address" if await is_private(origin_of(url)) else None

    async def checked(self, text: str) -> str:
        """The agent's text as a URL that it may load. It is never taken for a file's name."""
        if not text.strip().lower().startswith(("http://", "https://")):
            raise InputError("give a URL that starts with http:// or https://; files are not read")
        url = parse_url(text)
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
