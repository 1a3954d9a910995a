"""The shop's server: an empty shell, two designs of its scripts, and a JSON API."""

import contextlib
import json
import threading
from collections import deque
from dataclasses import asdict, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any, Self
from urllib.parse import parse_qs, urlsplit

from yosoi_browser.demo.catalog import (
    ARTICLES,
    CATEGORIES,
    PATHS,
    PRODUCTS,
    SALE_PRICES,
    Article,
    CatalogProduct,
)
from yosoi_browser.errors import InputError

RELATED_PRODUCTS = 3
REQUESTS_KEPT = 10_000
CONTENT_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css"}


class Shop:
    """Serves the shop on loopback while its `with` block lasts. Port 0 takes any free one."""

    def __init__(self, port: int = 0) -> None:
        self.redesigned = self.is_on_sale = False
        self.requests: deque[str] = deque(maxlen=REQUESTS_KEPT)
        self._port = port

    def __enter__(self) -> Self:
        try:
            self._server = _Server(self, self._port)
        except OSError as error:
            raise InputError(
                f"cannot serve on port {self._port} ({error.strerror}); choose another --port"
            ) from None
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.stopped = True
        self._server.shutdown()
        self._server.server_close()

    def redesign(self, redesigned: bool = True) -> None:
        """From now on, serve the same products at the same URLs in different markup."""
        self.redesigned = redesigned

    def start_sale(self) -> None:
        """From now on a few products cost less, so that two crawls differ in their records."""
        self.is_on_sale = True

    @property
    def products(self) -> list[CatalogProduct]:
        """At today's prices."""
        prices = SALE_PRICES if self.is_on_sale else {}
        return [replace(it, price=prices.get(it.id, it.price)) for it in PRODUCTS]


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, shop: Shop, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.shop = shop
        self.stopped = False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def version_string(self) -> str:
        return "larkspur"

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # a browser hangs up when it likes
            super().handle()

    def do_GET(self) -> None:
        if self.server.stopped:  # a connection that was kept alive outlasts the listener
            raise ConnectionError
        shop, parts = self.server.shop, urlsplit(self.path)
        shop.requests.append(self.path)
        design = "second" if shop.redesigned else "first"
        assets = {
            "/static/router.js": "router.js",
            "/static/views.js": f"{design}.js",
            "/static/base.css": "base.css",
            "/static/design.css": f"{design}.css",
        }
        if parts.path in assets:
            self._send_file(200, assets[parts.path])
        elif parts.path == "/robots.txt":
            self._send(200, "text/plain", b"User-agent: *\nAllow: /\n")
        elif parts.path.startswith("/api/"):
            answer = _api(parts.path.split("/")[2:], parse_qs(parts.query), shop.products)
            body = json.dumps({"error": "not found"} if answer is None else answer).encode()
            self._send(404 if answer is None else 200, "application/json", body)
        else:
            self._send_file(200 if parts.path in PATHS else 404, "shell.html")

    do_HEAD = do_GET

    def _send_file(self, status: int, name: str) -> None:
        body = files("yosoi_browser.demo").joinpath("site", name).read_bytes()
        self._send(status, CONTENT_TYPES[name.rpartition(".")[2]], body)

    def _send(self, status: int, content_type: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{content_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-cache")  # or a redesign would go unseen
        if content_type == "text/html":
            self.send_header("Set-Cookie", "currency=USD; Path=/; SameSite=Lax")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """`Shop.requests` is the log."""


def _api(route: list[str], query: dict[str, list[str]], stock: list[CatalogProduct]) -> object:
    products = {str(product.id): product for product in stock}
    articles = {article.slug: article for article in ARTICLES}
    match route:
        case ["shop"]:
            return {"categories": CATEGORIES}
        case ["basket"]:
            return {"items": []}
        case ["products"]:
            wanted = query.get("category", CATEGORIES)
            return [_json(product) for product in stock if product.category in wanted] or None
        case ["products", key] if key in products:
            return _json(products[key])
        case ["products", key, "related"] if key in products:
            shelf = [other for other in stock if other.category == products[key].category]
            after = shelf.index(products[key]) + 1
            return [_json(other) for other in (shelf * 2)[after : after + RELATED_PRODUCTS]]
        case ["articles"]:
            return [{"title": article.title, "path": article.path} for article in ARTICLES]
        case ["articles", key] if key in articles:
            return _json(articles[key])
        case ["about"]:
            return {"founded": 2009, "free_delivery_over": 50}
    return None


def _json(item: CatalogProduct | Article) -> dict[str, Any]:
    return {**asdict(item), "path": item.path}
