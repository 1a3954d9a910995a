"""A SOCKS5 proxy on loopback, through which the browser makes every connection.

It resolves a name once and connects to the very address that it judged. So the rule also holds for
redirects, frames, a page's own scripts and sockets, and a name whose answer changes.
"""

import contextlib
import ipaddress
from collections.abc import AsyncIterator
from functools import partial

import anyio
from anyio.abc import ByteReceiveStream, ByteSendStream, SocketAttribute, SocketStream
from anyio.streams.buffered import BufferedByteReceiveStream

from yosoi_browser.crawler.politeness.addresses import resolve
from yosoi_browser.mcp.addresses import AddressRule
from yosoi_browser.redaction.logs import get_logger

logger = get_logger(__name__)

NO_PASSWORD_NEEDED = b"\x05\x00"
CONNECT = 1
GRANTED, NOT_ALLOWED, UNREACHABLE = 0, 2, 4
ADDRESS_LENGTHS = {1: 4, 4: 16}
SECONDS_FOR_AN_ADDRESS = 10
ENDED = (OSError, anyio.BrokenResourceError, anyio.ClosedResourceError, anyio.IncompleteRead)
BROWSER_FLAGS = (
    "--proxy-bypass-list=<-loopback>",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)


@contextlib.asynccontextmanager
async def guard_proxy(rule: AddressRule) -> AsyncIterator[str]:
    """Gives the proxy's URL."""
    listener = await anyio.create_tcp_listener(local_host="127.0.0.1")
    async with listener, anyio.create_task_group() as tasks:
        tasks.start_soon(listener.serve, partial(_serve, rule))
        yield f"socks5://127.0.0.1:{listener.extra(SocketAttribute.local_port)}"
        tasks.cancel_scope.cancel()


async def _serve(rule: AddressRule, browser: SocketStream) -> None:
    incoming = BufferedByteReceiveStream(browser)
    with contextlib.suppress(*ENDED):
        async with browser:
            await incoming.receive_exactly((await incoming.receive_exactly(2))[1])
            await browser.send(NO_PASSWORD_NEEDED)
            command, host, port = await _request(incoming)
            addresses = await resolve(host)
            if command != CONNECT or not rule.allows(host, port, addresses):
                logger.warning("refused a connection to %s:%d, a private address", host, port)
                rule.note_refusal(host, port)
                await browser.send(_reply(NOT_ALLOWED))
            elif site := await _connect(addresses, port):
                async with site:
                    await browser.send(_reply(GRANTED))
                    async with anyio.create_task_group() as tasks:
                        tasks.start_soon(_pass_on, incoming, site, tasks.cancel_scope)
                        tasks.start_soon(_pass_on, site, browser, tasks.cancel_scope)
            else:
                await browser.send(_reply(UNREACHABLE))


async def _request(incoming: BufferedByteReceiveStream) -> tuple[int, str, int]:
    _, command, _, kind = await incoming.receive_exactly(4)
    if kind in ADDRESS_LENGTHS:
        host = str(ipaddress.ip_address(await incoming.receive_exactly(ADDRESS_LENGTHS[kind])))
    else:
        name = await incoming.receive_exactly((await incoming.receive_exactly(1))[0])
        host = name.decode(errors="replace").strip("[]")
    return command, host, int.from_bytes(await incoming.receive_exactly(2))


async def _connect(addresses: list[str], port: int) -> SocketStream | None:
    # IPv4 first, since a network that has no IPv6 may only say so by silence.
    for address in sorted(dict.fromkeys(addresses), key=lambda it: ":" in it):
        with contextlib.suppress(OSError), anyio.move_on_after(SECONDS_FOR_AN_ADDRESS):
            return await anyio.connect_tcp(address, port)
    return None


async def _pass_on(
    source: ByteReceiveStream, sink: ByteSendStream, both: anyio.CancelScope
) -> None:
    with contextlib.suppress(*ENDED):
        async for data in source:
            await sink.send(data)
    both.cancel()


def _reply(code: int) -> bytes:
    return bytes([5, code, 0, 1, 0, 0, 0, 0, 0, 0])
