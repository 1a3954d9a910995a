"""Small saved pages of an imaginary shop, and a way to run the pipeline on them."""

import json

import anyio

import yosoi_browser as ys

SHOP = "https://www.shop.test"
GOODS = {
    1: ("Blue kettle", "24.50", "KT-1001"),
    2: ("Steel toaster", "39.00", "TS-2002"),
    3: ("Oak cutting board", "18.25", "CB-3003"),
    4: ("Cast iron pan", "52.10", "PN-4004"),
    5: ("Linen apron", "14.75", "AP-5005"),
    6: ("Copper whisk", "9.90", "WH-6006"),
}


class Item(ys.Contract):
    title: str = ys.Title()
    price: float = ys.Price()
    sku: str | None = ys.Field(default=None)


def page(path, main, *, site=SHOP, head="", **more):
    return ys.PageCapture(
        url=site + path,
        html=f"""<!doctype html><html lang="en"><head><title>Shop</title>{head}</head><body>
        <header class="top"><a class="logo" href="/">Shop</a><nav><ul>
        <li><a href="/all">All goods</a></li><li><a href="/about">About</a></li></ul></nav></header>
        <main>{main}</main><footer class="bottom"><p>For tests.</p></footer></body></html>""",
        **more,
    )


def product(number, *, sku=True, **more):
    title, price, code = GOODS[number]
    fact = f'<dt>SKU</dt><dd class="sku">{code}</dd>' if sku else ""
    return page(
        f"/product/{number}",
        f"""<article class="product"><h1 class="product-name">{title}</h1>
        <div class="buy"><span class="price">${price}</span><button>Add to cart</button></div>
        <dl class="facts"><dt>Weight</dt><dd>1 kg</dd>{fact}</dl></article>""",
        **more,
    )


def redesigned(number):
    title, price, code = GOODS[number]
    return page(
        f"/product/{number}",
        f"""<section class="pdp"><div class="hero"><h2 class="pdp-title">{title}</h2></div>
        <form class="offer"><b class="price-now">${price}</b><button>Add to cart</button></form>
        <table class="specs"><tr><th>Weight</th><td>1 kg</td></tr>
        <tr><th>SKU</th><td>{code}</td></tr></table></section>""",
    )


def about(path="/about"):
    return page(
        path,
        """<section class="story"><h1>About us</h1><p>We began in a garage and never left.</p>
        <p>There is free delivery over <strong>$50</strong> on every order.</p></section>""",
    )


def listing(*, unpriced=(), numbers=GOODS, site=SHOP):
    cards = "".join(
        f"""<article class="card"><h2><a href="/product/{n}">{GOODS[n][0]}</a></h2>
        {"" if n in unpriced else f'<span class="price">${GOODS[n][1]}</span>'}
        <p class="snippet">Our {GOODS[n][0].lower()} is made to last for years.</p></article>"""
        for n in numbers
    )
    return page("/all", f'<h1>All goods</h1><div class="grid">{cards}</div>', site=site)


def values(number):
    title, price, sku = GOODS[number]
    return {"title": title, "price": float(price), "sku": sku}


def plain(extraction):
    return [{k: v for k, v in r.items() if not k.startswith("_")} for r in extraction.records]


class State:
    """A state folder. Each call of `run` is a run of its own."""

    def __init__(self, path):
        self.path = path
        self.cache = path / "selectors" / "selectors_shop_test.json"

    def run(self, *pages, contract=Item, examples=None, force=False, **config):
        async def extract():
            settings = ys.Config(state_dir=self.path, **config)
            async with ys.Pipeline(settings, contract=contract, force=force) as pipeline:
                first = await pipeline.extract(pages[0], examples=examples)
                return [first, *[await pipeline.extract(other) for other in pages[1:]]]

        results = anyio.run(extract)
        return results if len(pages) > 1 else results[0]

    def read(self):
        return json.loads(self.cache.read_text())

    def write(self, data):
        self.cache.parent.mkdir(parents=True, exist_ok=True)
        self.cache.write_text(json.dumps(data, indent=2))

    @property
    def stats(self):
        return json.loads((self.path / "stats.json").read_text())
