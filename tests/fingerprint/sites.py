"""Invented sites. Each function gives `(label, capture)` pairs; a label names the true template."""

import random
import string

import yosoi_browser as ys

MENU = "".join(f'<li class="to-{a}"><a class="as-{a}">x</a></li>' for a in string.ascii_lowercase)
BLOCKS = (
    "<h2>a</h2><p>b <em>c</em></p>",
    "<ul><li>a<ul><li><code>b</code></li></ul></li></ul>",
    '<div class="highlight"><pre><span class="kw">a</span><span class="s">b</span></pre></div>',
    "<table><thead><tr><th>a</th></tr></thead><tbody><tr><td><b>b</b></td></tr></tbody></table>",
    "<blockquote><p>a</p></blockquote>",
    '<div class="callout"><div class="callout-title">a</div><div class="callout-text"></div></div>',
    '<figure class="wide"><img class="photo"><figcaption class="credit">a</figcaption></figure>',
    '<div class="tabs"><button class="tab">a</button><div class="pane"><ol><li></ol></div></div>',
    '<dl class="api"><dt class="signature"><span class="name">a</span></dt><dd>b</dd></dl>',
)


def parts(name, count):
    inner = "".join(f'<div class="{name}-{letter}">x</div>' for letter in "abcdefghijkl"[:count])
    return f'<section class="{name}">{inner}</section>'


def page(path, content, host="site.test", **evidence):
    html = (
        f'<html><body><header class="top"><nav><ul>{MENU}</ul></nav></header><main>{content}</main>'
        '<footer class="foot"><form><input name="q"><button>go</button></form></footer></body>'
    )
    return ys.PageCapture(url=f"https://{host}{path}", html=html, **evidence)


def words(count, seed=0, letters=string.ascii_lowercase):
    generator = random.Random(seed)
    return ["".join(generator.choices(letters, k=5)) for _ in range(count)]


def prose(generator):
    return "<p>a</p>" + "".join(generator.sample(BLOCKS, generator.randint(0, len(BLOCKS))))


def shop(count=12):
    """Products with much or little to show, beside lists that may be empty."""
    for number in range(count):
        extras = parts("reviews", 5) * (number % 2) + parts("gallery", 4) * (number % 3 == 0)
        stock = parts("sold-out", 2) if number % 4 == 0 else parts("buy", 3)
        yield "product", page(f"/product/{number}", parts("product", 8) + extras + stock)
    for rows, name in enumerate(words(5)):
        found = parts("card", 3) * rows or '<p class="empty">none</p>'
        yield "list", page(f"/category/{name}", parts("filters", 6) + found)
    yield "about", page("/about", parts("about", 4))


def tickers():
    """Alphabetic ids, in endpoints too, and views of one item that look nearly alike."""
    for symbol in words(6, letters=string.ascii_uppercase):
        for view in ("", "/news", "/options"):
            content = parts("quote", 12) + parts(view[1:] or "chart", 3)
            calls = [f"https://site.test/api/quotes/{symbol}{view}"]
            yield view, page(f"/quote/{symbol}{view}", content, endpoints=calls)


def manual():
    """Free prose at every depth, beside indexes and a blog."""
    generator = random.Random(1)
    for index, name in enumerate(words(30)):
        folder = ("", "/guide", "/reference", "/guide/advanced")[index % 4]
        yield "doc", page(f"{folder}/{name}.html", f'<article class="doc">{prose(generator)}')
    for name in words(6, seed=2):
        content = f'{parts("byline", 5)}<div class="post-text">{prose(generator)}</div>'
        yield "post", page(f"/blog/{name}", content)
    for letter in "ABCD":
        yield "index", page(f"/index-{letter}.html", parts("terms", 4))


def one_route():
    """URLs that say nothing."""
    for number in range(18):
        kind = ("event", "person", "place")[number % 3]
        yield kind, page(f"/node/{number}", parts(kind, 6) + parts("comments", 2) * (number > 9))


def by_parameter():
    for kind in ("topic", "forum", "member"):
        for number in range(4):
            yield kind, page(f"/index.php?{kind}={number}", parts(kind, 6))


def hash_routes():
    for number in range(5):
        yield "run", page(f"/#/runs/{number}", parts("panel", 6) + parts("run", 6))
        yield "model", page(f"/#/models/{number}", parts("panel", 6) + parts("model", 6))


def categories_in_the_path():
    """One template under several first words, each with a class of its own."""
    for section in ("kitchen", "garden", "toys"):
        for number in range(4):
            content = f'<div class="item of-{section}">{parts("product", 8)}</div>'
            yield "product", page(f"/{section}/{number}", content)


SITES = (shop, tickers, manual, one_route, by_parameter, hash_routes, categories_in_the_path)
