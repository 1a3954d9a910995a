"""Small made-up pages for cases that the labelled ones lack: short articles that mention a price,
and plain product pages with a picture."""

import random
from collections.abc import Iterator

from yosoi_browser.page.dom import Document

SENTENCE = "The committee went over the plans again and agreed to look at them in the spring. "
MENTIONS = (
    "<p>Tickets were <b>{}</b> last year.</p>",
    "<p>They paid <strong>{}</strong> for it.</p>",
    "<p>A fine of {} follows.</p>",
    "<ul><li>Paint: <span>{}</span></li><li>Labour: a weekend</li></ul>",
)
PICTURES = (
    "<img src='{}' alt='{}'>",
    "<figure><img src='{}' alt='{}'></figure>",
    "<div class='gallery'><img src='{}' alt='{}'></div>",
    "<img class='product-photo' src='{}' alt='{}'>",
)
PAGES = 16
Fields = dict[str, tuple[str, list[str]]]


def _page(path: str, title: str, main: str) -> Document:
    header = "<header><a href='/'><img class='logo' src='/logo.png'>Acme</a></header>"
    html = f"<title>{title} | Acme</title>{header}<main>{main}</main><footer>Acme</footer>"
    return Document(html, f"https://acme.example{path}")


def made_up_pages() -> Iterator[tuple[Document, Fields]]:
    """Each with the kind and the labels of its fields."""
    chance = random.Random(0)
    for number in range(PAGES):
        price = f"{chance.randint(5, 900)}{chance.choice(['', '.50'])}"
        before, after = (f"<p>{SENTENCE * 2}</p>" * chance.randint(2, 7) for _ in range(2))
        mention = chance.choice(MENTIONS).format(f"${price}")
        story = f"<article><h1>Plans</h1>{before}{mention}{after}</article>"
        path = chance.choice(["/blog/plans", "/news/plans", "/plans"])
        yield _page(path, "Plans", story), {"price": ("price", [])}

        name, address = f"Lamp {number}", f"/media/{number}.jpg"
        parts = [f"<h1>{name}</h1><b>${price}</b>", chance.choice(PICTURES).format(address, name)]
        chance.shuffle(parts)
        main = f"{''.join(parts)}<button>Add to cart</button>{after * (number % 2)}"
        fields = {
            "price": ("price", [price]),
            "image": ("link", [f"https://acme.example{address}"]),
        }
        yield _page(f"/item/{number}", name, main), fields
