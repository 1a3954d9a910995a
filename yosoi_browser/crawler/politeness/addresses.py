"""A public site must not be able to steer the crawler into the network that it runs in."""

import ipaddress
import socket
import time
from urllib.parse import urlsplit

import anyio

from yosoi_browser.net.urls import is_loopback

REMEMBERED_SECONDS = 60
MAX_REMEMBERED = 10_000

_answers: dict[str, tuple[float, bool]] = {}


async def is_private(url: str) -> bool:
    """Whether the host of `url` is, or resolves to, an address outside the public internet.

    A name that does not resolve here counts as public: only a proxy could reach it.
    """
    host = (urlsplit(url).hostname or "").rstrip(".")
    if is_loopback(host):
        return True
    until, private = _answers.get(host, (0, False))
    if until < time.monotonic():
        private = any(map(is_private_address, _literal(host) or await resolve(host)))
        if len(_answers) >= MAX_REMEMBERED:
            _answers.clear()
        _answers[host] = time.monotonic() + REMEMBERED_SECONDS, private
    return private


async def resolve(host: str) -> list[str]:
    try:
        return [str(entry[4][0]) for entry in await anyio.getaddrinfo(host, None)]
    except (OSError, UnicodeError):
        return []


def _literal(host: str) -> list[str]:
    """Browsers also read `0x7f.1` and `2130706433` as addresses, as `inet_aton` does."""
    if ":" in host:
        return [host]
    try:
        return [socket.inet_ntoa(socket.inet_aton(host))]
    except (OSError, ValueError):
        return []


def is_private_address(text: str) -> bool:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return True
    return not (getattr(address, "ipv4_mapped", None) or address).is_global
