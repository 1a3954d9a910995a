"""The browser and the plain HTTP client get the same from a server, and send it the same."""

import contextlib
import gzip
import os
import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import threading
import time
import tracemalloc
import zlib

import pytest

import yosoi_browser as ys
from tests.crawler.sites import asked, catalogue, item, titles, titles_of
from tests.servers import Reply, Server
from yosoi_browser.crawler.loaders.http_client import HttpClient
from yosoi_browser.crawler.loaders.tab_extras import read_file
from yosoi_browser.errors import CaptureError, InputError
from yosoi_browser.net.content_encoding import unpacked
from yosoi_browser.net.request import Request

pytestmark = pytest.mark.anyio

DOWNLOAD = {"Content-Type": "application/octet-stream"}
SET_COOKIES = [
    ["gone=1", "past=1", "slides=1; Max-Age=100", "folder=1; Path=/a/", "bare", 'q="a b"'],
    ["gone=; Max-Age=0", "past=1; Expires=Thu, 01-Jan-1970 00:00:00 GMT"],
    ["slides=1; Max-Age=9000"],
    ["__Host-a=1", "good=1; SameSite=strict; HTTPOnly", "far=1; Domain=other.test"],
    ["own=1; Domain=127.0.0.1; Path=/a", "long=1; Max-Age=99999999999999", "odd=1; Expires=x"],
    ["open=1; SameSite=None", "safe=1; Secure; SameSite=None"],
]


async def allow(url):
    return None


@contextlib.asynccontextmanager
async def clients(**options):
    async with ys.Browser(**options) as browser:
        async with browser.tab():
            client = HttpClient(browser)
        try:
            yield browser, lambda url, limit=10_000: client.get(url, limit, allow)
        finally:
            await client.close()


async def test_both_keep_and_send_the_same_cookies(serve):
    def answer(request):
        cookies = SET_COOKIES[int(request.query["set"])] if request.query else []
        return Reply(item(1), headers=[("Set-Cookie", cookie) for cookie in cookies])

    site, seen = serve(answer), []
    for uses_browser in (True, False):
        async with clients() as (browser, get):
            load = browser.capture if uses_browser else get
            for step in range(len(SET_COOKIES)):
                await load(f"{site.url}/?set={step}")
            sent = {}
            for path in ("/a", "/a/", "/a/b", "/ab"):
                await load(site.url + path)
                request = next(it for it in reversed(site.requests) if it.path == path)
                sent[path] = sorted(request.headers["Cookie"].split("; "))
            jar = {
                cookie["name"]: cookie
                | {"expires": round(max(0, cookie["expires"] - time.time()), -3)}
                for cookie in await browser.cookies()
            }
            seen.append((jar, sent))
    assert seen[1] == seen[0]
    assert jar.keys() >= {"good", "slides"} and not jar.keys() & {"gone", "past", "far"}


async def test_both_send_the_users_headers_beside_the_sites_cookies(serve):
    cookies = [("Set-Cookie", "site=1; Path=/"), ("Set-Cookie", "renewed=4; Path=/")]
    site = serve({"*": Reply(item(1), headers=cookies)})
    stored = {"cookies": [{"name": "mine", "value": "0", "domain": "127.0.0.1"}]}
    headers = {"X-Name": " José 李", "Cookie": "mine=2; renewed=3"}
    async with clients(headers=headers, storage_state=stored) as (browser, get):
        await browser.capture(site.url)
        await browser.capture(f"{site.url}/by/browser")
        await get(f"{site.url}/by/http")
    sent = [
        (it.headers["X-Name"].encode("latin-1").decode(), {*it.headers["Cookie"].split("; ")})
        for it in site.requests
        if it.path.startswith("/by/")
    ]
    assert sent == [("José 李", {"mine=2", "site=1", "renewed=4"})] * 2


async def test_both_unpack_under_the_limit(serve):
    packed = gzip.compress(gzip.compress(b" " * 1_000_000) * 200)
    once = gzip.compress(b" " * 20_000_000)
    site = serve(
        {
            "/twice": Reply(packed, headers={"Content-Encoding": "gzip, gzip"}),
            "/once": Reply(once, headers={"Content-Encoding": "gzip"}),
        }
    )
    async with clients() as (browser, get):
        await get(site.url)
        tracemalloc.start()
        try:
            plain = await get(f"{site.url}/twice", 500_000)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        async with browser.tab() as tab:
            shown = await read_file(tab, Request(f"{site.url}/once"), 500_000)
    assert peak < 10_000_000
    assert (plain.body, plain.truncated) == (shown.body, shown.truncated) == (b" " * 500_001, True)


@pytest.mark.parametrize(
    ("data", "encoding"),
    [
        (b"some text", "identity"),
        (gzip.compress(b"some ") + gzip.compress(b"text"), "X-GZIP"),
        (zlib.compress(b"some text"), "deflate"),
        (zlib.compress(b"some text", wbits=-15), "deflate"),
        (gzip.compress(zlib.compress(b"some text")), "deflate, gzip"),
    ],
    ids=["none", "members", "deflate", "bare deflate", "layers"],
)
def test_each_packing_gives_the_text(data, encoding):
    assert unpacked(data, encoding, 100) == (b"some text", False)


@pytest.mark.parametrize("encoding", ["gzip", "deflate", "br", "gzip," * 9])
def test_a_body_that_cannot_be_unpacked_is_no_answer(encoding):
    with pytest.raises(ValueError, match=r"packed|valid|early"):
        unpacked(gzip.compress(b"some text")[:-12], encoding, 100)


@contextlib.contextmanager
def socks_proxy(site):
    """Speaks SOCKS 4 and 5, and leads every connection to `site`."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            near = self.request
            with contextlib.suppress(OSError), socket.create_connection(site.server_address) as far:
                if near.recv(512).startswith(b"\5"):
                    near.sendall(b"\5\0")
                    near.recv(512)
                    near.sendall(b"\5\0\0\1" + bytes(6))
                else:
                    near.sendall(b"\0\x5a" + bytes(6))
                while data := (ready := select.select([near, far], [], [])[0][0]).recv(65536):
                    (far if ready is near else near).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{proxy.server_address[1]}"
        proxy.shutdown()


@pytest.mark.parametrize("scheme", ["socks4", "socks5h"])
async def test_a_crawl_through_socks_reads_files_that_are_downloads(serve, crawl, scheme, caplog):
    direct = serve({})
    entries = "".join(f"<url><loc>{direct.url}/item/{n}</loc></url>" for n in range(13))
    rules = f"User-agent: *\nDisallow: /item/12\nSitemap: {direct.url}/moved.xml.gz"
    files = {
        "/": "<h2>Home</h2>",
        "/robots.txt": Reply(rules, headers=DOWNLOAD),
        "/moved.xml.gz": Reply("", 302, {"Location": "/map.xml.gz"}),
        "/map.xml.gz": Reply(gzip.compress(f"<urlset>{entries}</urlset>".encode()), 200, DOWNLOAD),
    }
    site = serve(catalogue(13) | files)
    with socks_proxy(site) as address:
        pages, _ = await crawl(direct.url, proxy=f"{scheme}://{address}", sitemap=True, fast=True)
    assert titles_of(pages) == titles(12)
    assert "/item/12" not in asked(site) and direct.requests == []
    assert caplog.text.count("cannot go through a SOCKS proxy") == 1


@pytest.mark.parametrize(
    ("proxy", "cause"),
    [("socks5://me:word@127.0.0.1:1", "SOCKS proxy a password"), ("socks4a://h:1", "socks4a://")],
)
def test_a_proxy_that_cannot_work_is_refused_by_name(proxy, cause):
    with pytest.raises(InputError, match=cause):
        ys.Browser(proxy=proxy)


@pytest.mark.parametrize("named_by", ["the environment", "a browser flag"])
async def test_plain_http_never_goes_round_the_browsers_proxy(serve, monkeypatch, named_by):
    proxy = serve({})
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ALL_PROXY", proxy.url.replace("http", "socks"))
    args = [f"--proxy-server={proxy.url}"] if named_by == "a browser flag" else []
    async with clients(args=args) as (_, get):
        with pytest.raises(CaptureError, match=named_by):
            await get(proxy.url if args else "http://shop.test/")


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
async def test_both_take_an_own_certificate_only_when_told_to(tmp_path):
    making = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key -out cert"
    subprocess.run(making.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    site = Server({"/": item(1)})
    site.socket = tls.wrap_socket(site.socket, server_side=True, do_handshake_on_connect=False)
    site.handle_error = lambda *_: None
    url = site.url.replace("http", "https")
    with site:
        async with clients() as (browser, get):
            for load in (browser.capture, get):
                with pytest.raises(CaptureError):
                    await load(url)
        async with clients(args=["--ignore-certificate-errors"]) as (browser, get):
            assert (await browser.capture(url)).status == (await get(url)).status == 200
