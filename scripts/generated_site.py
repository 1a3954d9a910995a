"""A client-rendered shop for the speed benchmark: each page is an empty shell that fetches three
pieces of JSON and builds about 1,000 elements. A page under /tabbed/ gets all three from one call,
and then adds its default tab and filter to its address.

    python scripts/generated_site.py PORT [NODE_MODULES]

Given a node_modules folder with react and react-dom 18, the pages render through React.
"""

import json
import random
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PAGES = 120
TABBED_PAGES = 600
WORDS = "oak tin reed clay wool flax moss slate birch amber linen cedar".split()  # noqa: SIM905
REACT_FILES = ("react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js")
SHELL = """<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Shop</title>
<link rel="stylesheet" href="/site.css"></head><body><div id="root"></div>
<script src="/app.js"></script></body></html>"""
STYLE = """body{font-family:sans-serif;margin:0}nav a{margin:4px}.price{font-weight:bold}
.cards{display:grid;grid-template-columns:repeat(4,1fr)}.card,.review{border:1px solid #ccc}"""
APPLICATION = """
const plain = (tag, properties, ...children) => {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties ?? {}))
    element.setAttribute(name === "className" ? "class" : name, value);
  element.append(...children);
  return element;
};
const h = window.React ? React.createElement : plain;
const mount = document.getElementById("root");
const root = window.React ? ReactDOM.createRoot(mount) : {render: e => mount.replaceChildren(e)};
const get = path => fetch(path).then(response => response.json());
const id = location.pathname.split("/").pop();
root.render(h("p", {className: "loading"}, "Loading..."));
const isTabbed = location.pathname.startsWith("/tabbed/");
const parts = ["product", "reviews", "related"];
(isTabbed
  ? get(`/api/all/${id}`).then(all => parts.map(part => all[part]))
  : Promise.all(parts.map(part => get(`/api/${part}/${id}`)))
).then(
  ([product, reviews, related]) => root.render(h("div", {className: "page"},
    h("header", null, h("nav", null, ...related.slice(0, 8).map(
      item => h("a", {href: `/product/${item.id}`}, item.name)))),
    h("main", {"data-testid": "product", "data-component": "page", "data-sku": id},
      h("h1", null, product.name),
      h("span", {className: "price", id: "price"}, product.price),
      h("button", {type: "button"}, "Add to basket"),
      h("p", {id: "letters"}, `${reviews.reduce((sum, it) => sum + it.text.length, 0)} letters`),
      h("table", null, h("tbody", null, ...product.facts.map(
        ([name, value]) => h("tr", null, h("th", null, name), h("td", null, value))))),
      h("section", null, h("h2", null, "Reviews"), ...reviews.map(review =>
        h("article", {className: "review"},
          h("div", {className: "by"}, h("b", null, review.author), h("span", null, review.stars)),
          h("p", null, review.text),
          h("ul", null, ...review.tags.map(tag => h("li", null, h("span", null, tag))))))),
      h("section", {className: "cards"}, ...related.map(item =>
        h("div", {className: "card"},
          h("img", {src: `/picture/${item.id}.svg`, alt: item.name, width: 80, height: 80}),
          h("a", {href: `/product/${item.id}`}, item.name),
          h("span", {className: "cost"}, item.price))))),
    h("footer", null, h("p", null, "A generated shop"))))
).then(() => {
  if (isTabbed && !location.search)
    history.replaceState(null, "", "?tab=overview&reviews=all");
});
"""


def price_of(number: int) -> str:
    return f"${10 + number * 7}.{number % 100:02}"


def data_of(part: str, number: int) -> object:
    chance = random.Random(f"{part}{number}")

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS, k=count))

    if part == "all":
        return {name: data_of(name, number) for name in ("product", "reviews", "related")}
    if part == "product":
        facts = [[words(1), words(2)] for _ in range(30)]
        return {"name": f"{words(2)} {number}", "price": price_of(number), "facts": facts}
    if part == "reviews":
        return [
            {"author": words(1), "stars": "4 of 5", "text": words(25), "tags": words(3).split()}
            for _ in range(62)
        ]
    others = [(number + step) % PAGES for step in range(1, 37)]
    return [{"id": other, "name": words(2), "price": price_of(other)} for other in others]


def serve(port: int, node_modules: Path | None) -> None:
    library = [(node_modules / name).read_text() for name in REACT_FILES] if node_modules else []
    files = {
        "app.js": ("text/javascript", "\n;".join([*library, APPLICATION])),
        "site.css": ("text/css", STYLE),
        "picture": ("image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg"/>'),
        "product": ("text/html", SHELL),
        "tabbed": ("text/html", SHELL),
    }

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            first, *rest = self.path[1:].split("/")
            kind, body = files.get(first, ("text/plain", ""))
            if first == "api":
                kind, body = "application/json", json.dumps(data_of(rest[0], int(rest[1])))
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body.encode())))
            lasting = first not in ("api", "product", "tabbed")
            self.send_header("Cache-Control", "max-age=3600" if lasting else "no-cache")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_: object) -> None:
            pass

    ThreadingHTTPServer.request_queue_size = 128
    server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    serve(int(sys.argv[1]), Path(sys.argv[2]) if len(sys.argv) > 2 else None)
