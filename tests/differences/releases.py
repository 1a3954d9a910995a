"""A product page whose parts a test replaces, as a release would."""

import base64

from tests.servers import Reply

PICTURE = base64.b64decode("R0lGODlhAQABAIAAAP///wAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==")
STOCK = {
    "units": 5,
    "depot": {"town": "Leeds"},
    "offers": [{"code": "A", "until": "May"}, {"code": "B"}],
    "by_day": {"2024-05-01": 3},
}
SHELL = "<!doctype html><title>Shop</title><div id=app></div>"
PAGE = """<!doctype html><title>Stool</title><link rel=stylesheet href=/shop.css>{head}
<header><nav><a href=/>Home</a></nav></header><main><h1>{title}</h1>{price}<p id=stock></p>
<img src=/photo.gif alt=Photo width=90 height=90><form>{form}</form><p id=note></p>{more}</main>
<footer>Open every day</footer><script src=/app.js></script><script>
fetch("/api/stock/17").then(r => r.ok ? r.json() : {{units: 0}}, () => ({{units: 0}}))
  .then(it => stock.textContent = it.units + " in stock").catch(() => 0);
</script><script>{script}</script>"""
PARTS = {
    "head": "",
    "title": "Alder stool",
    "price": "<p class=price>$120.50</p>",
    "form": "<input name=count aria-label=Count><button>Add to basket</button>",
    "more": "",
    "script": "",
}


def release(routes=None, headers=None, **parts):
    return {
        "/stool": Reply(PAGE.format(**PARTS | parts), headers=headers or {}),
        "/shop.css": "h1 { color: navy } body { font-family: sans-serif }",
        "/app.js": "window.app = {}",
        "/photo.gif": Reply(PICTURE, headers={"Content-Type": "image/gif"}),
        "/api/stock/17": STOCK,
    } | (routes or {})


def with_stock(answer):
    return release({"/api/stock/17": answer})
