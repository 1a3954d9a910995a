"""A shop whose product pages differ as real ones do, with the true values of each."""

import yosoi_browser as ys
from tests.pipeline.pages import SHOP, page

KINDS = ("kettle", "toaster", "whisk", "apron", "ladle", "grater", "sieve")
COLOURS = ("Blue", "Steel", "Copper", "Linen", "Oak", "Glass", "Amber", "Slate")


class Review(ys.Contract):
    title: str = ys.Title()
    body: str = ys.BodyText()


class Product(ys.Contract):
    title: str = ys.Title()
    price: float = ys.Price()
    rating: float | None = ys.Rating()


class Reviewed(ys.Contract):
    title: str = ys.Title()
    price: float = ys.Price()
    reviews: list[Review]


def truth(n):
    reviews = [
        {"title": f"{COLOURS[k]} days with it", "body": f"We used it {n + k} times, and it lasts."}
        for k in range(n % 4)
    ]
    return {
        "title": f"{COLOURS[n % 8]} {KINDS[n % 7]} {n}",
        "price": 10.5 + n,
        "rating": 1.0 + n % 5 if reviews else None,
        "reviews": reviews,
    }


def expected(numbers, contract=Product):
    return [{name: truth(n).get(name) for name in contract.model_fields} for n in numbers]


def _offer(n):
    price, rating = truth(n)["price"], truth(n)["rating"]
    stars = f'<p class="rating">{rating} out of 5</p>' if rating else ""
    return f'{stars}<p class="price">${price:.2f}</p>'


def card(n):
    link = f'<a href="/product/{n}">'
    picture = f'{link}<img src="/{n}.png" alt=""></a>'
    return f"<li><div>{picture}<h3>{link}{truth(n)['title']}</a></h3>{_offer(n)}</div></li>"


def product(n, facts="", offer=None):
    """A card of a rated product follows, under no telling name."""
    reviews = "".join(
        f"<article class=review><h3>{it['title']}</h3><p>{it['body']}</p>"
        "<p><small>This review has no votes.</small></p></article>"
        for it in truth(n)["reviews"]
    )
    return page(
        f"/product/{n}",
        f"""<div class="sheet"><h1>{truth(n)["title"]}</h1>{offer or _offer(n)}
        <button>Add to basket</button></div>
        <table><tr><th>Weight</th><td>{n + 1} kg</td></tr>{facts}</table>
        <section id="reviews">{reviews or "<p>Nobody has written one yet.</p>"}</section>
        <ul>{card(4 * n + 1001)}</ul>""",
    )


def category(name, numbers, *links):
    more = "".join(f'<a href="{link}">More</a>' for link in links)
    cards = "".join(map(card, numbers))
    return page(f"/category/{name}", f"<h1>All {name}</h1><ol class=grid>{cards}</ol>{more}")


def site_of(*pages):
    """For a crawl without a browser."""
    return {capture.url: capture.html for capture in pages}.get


def at(path):
    return SHOP + path
