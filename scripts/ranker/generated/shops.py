"""Shops whose items are plain but for one, which is odd in a way that may or may not matter."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ranker.cases import Case, asked, judged, spec_of
from ranker.generated.texts import NOUNS, Texts, listed, rows_of
from yosoi_browser.discovery.findings import FieldQuery
from yosoi_browser.discovery.sample import Sample
from yosoi_browser.extraction.items import Item

SHOPS = 1200
PRICE_MARKUP = [
    "<span class='price{more}'{look}>{}</span>",
    "<p class='price{more}'{look}>{}</p>",
    "<b class='product-price{more}'{look}>{}</b>",
    "<div class='amount{more}'{look}>{}</div>",
    "<strong class='cost{more}'{look}>{}</strong>",
    "<span class='css-1f4k2x{more}'{look}>{}</span>",
]
OTHER_MARKUP = [
    "<b>{}</b>",
    "<span class=x2>{}</span>",
    "<strong class=big>{}</strong>",
    "<em>{}</em>",
    "<div class=offer>{}</div>",
]
NAMED_AS_THE_PRICE = [
    "<b class=sale-price>{}</b>",
    "<span class='price special'>{}</span>",
    "<ins>{}</ins>",
    "<i class=current>{}</i>",
    "<span>Sale price: <b>{}</b></span>",
    "<p>Now {}</p>",
    "<p class=final>{}</p>",
    "<div>Our price {}</div>",
]
# What is said before or after an amount that is not the price. Most are in no list of the product.
BEFORE_ANOTHER = listed("""
Was, Save, You save, RRP, List price, Previously, Formerly, Usually, Shipping, Delivery,
Postage, Deposit, Gift wrap, Engraving, Assembly, Insurance, Extended cover, Spend, Cashback,
Voucher, Trade-in, Members pay, Rental, Refill, Handling, Recycling levy, Earn, Rebate,
Discount, Add a case for, Collection, Installation, Elsewhere, Down payment, Free delivery over,
Statt, Versand, Pfand, Livraison
""")
AFTER_ANOTHER = listed("""
/ month, a month, per week, /mo, monthly, x 12 payments, off, per kg, / 100 g, a litre, deposit,
delivery, shipping, cashback, saved, for members, with trade-in, to reserve, in store credit,
gift wrap, for assembly, a day, down, surcharge, im Monat, de remise
""")
CLASSES_OF_ANOTHER = [
    "old",
    "was",
    "shipping",
    "delivery",
    "monthly",
    "saving",
    "unit",
    "deposit",
    "compare",
    "former",
    "addon",
]
BEFORE_THE_PRICE = ["Now", "Only", "Price:", "Sale", "Just", "Our price", "Today"]
AFTER_THE_PRICE = ["each", "incl. VAT", "today", "in total", "inc. tax", "only"]
QUALIFIERS = {
    "shipping": ["Shipping", "Delivery", "Postage"],
    "member": ["Members", "Member price", "Club price"],
    "rental": ["Rental", "Rental price"],
    "trade": ["Trade", "Trade price"],
    "deposit": ["Deposit"],
    "unit": ["Unit price", "Per unit"],
}
BANNERS = [
    "Spring clearance starts today",
    "Free returns all week",
    "You might enjoy",
    "Join our club",
    "Picked for you",
]


@dataclass(frozen=True)
class Offer:
    markup: str
    prices: tuple[str | None, ...]
    """Each is as likely to be the right answer. None is no answer."""


class Shop:
    def __init__(self, seed: int) -> None:
        self.texts = texts = Texts(seed)
        self._price = texts.choice(PRICE_MARKUP)
        self._money = texts.choice(["${}", "${}", "£{}", "{} €", "{} kr"])
        self._box = texts.choice(
            ["{}", "<div class=buy>{}</div>", "<div>{}</div>", "<div class=price-box>{}</div>"]
        )
        self._said = texts.choice(["{}"] * 6 + ["Price: {}", "{} <small>incl. VAT</small>"])
        self._heading = texts.choice(["<h1>{}</h1>", "<h1 class=product-title>{}</h1>"])
        self._page_title = texts.choice(["{} | Acme", "Acme"])
        self._button = texts.choice(
            ["<button>Add to cart</button>", "<button>Add to basket</button>", ""]
        )
        self._has_cards, self._states = texts.one_in(3), texts.one_in(5)
        self.is_a_list, self.is_rendered = texts.one_in(3), texts.one_in(2)

    def usual(self, amount: str, *, more: str = "", look: str = "", text: str = "{}") -> str:
        shown = text.format(self._money.format(amount))
        return self._price.format(
            shown, more=more and f" {more}", look=look and f" data-look={look}"
        )

    def plain(self) -> Offer:
        price = self.texts.amount()
        return Offer(self._said.format(self.usual(price)), (price,))

    def _elsewhere(self, amount: str, forms: list[str]) -> str:
        return self.texts.choice(forms).format(self._money.format(amount))

    def _worded(
        self, amount: str, before: list[str], after: list[str], element: Callable[..., str]
    ) -> str:
        texts = self.texts
        is_before = texts.one_in(2)
        words = texts.choice(before if is_before else after)
        if texts.one_in(3):
            return element(amount, text=f"{words} {{}}" if is_before else f"{{}} {words}")
        if is_before:
            words = texts.choice(
                ["{}", "{}", "{}:", "<span>{}</span>", "<small>{}:</small>"]
            ).format(words.rstrip(":"))
        line = (
            f"{words} {element(amount)}"
            if is_before
            else f"{element(amount)} {texts.choice(['{}', '<small>{}</small>']).format(words)}"
        )
        return texts.choice(["{}", "<div>{}</div>", "<div class=note>{}</div>"]).format(line)

    def _another(self, element: Callable[..., str], price: str) -> str:
        """An amount that is marked, in some way, as not being the price."""
        texts = self.texts
        amount = texts.amount(2, 19) if texts.one_in(2) else f"{float(price) * 1.4:.2f}"
        way = texts.randrange(9)
        if way == 0:
            return element(amount, more=texts.choice(CLASSES_OF_ANOTHER))
        if way == 1:
            return f"<div class={texts.choice(CLASSES_OF_ANOTHER)}>{element(amount)}</div>"
        if way == 2:
            tag = texts.choice(["del", "s"])
            return f"<{tag}>{element(f'{float(price) * 1.3:.2f}')}</{tag}>"
        if way == 3 and self.is_rendered:
            return element(amount, look=texts.choice(["struck", "hidden"]))
        return self._worded(amount, BEFORE_ANOTHER, AFTER_ANOTHER, element)

    def odd(self) -> Offer:
        texts, price = self.texts, self.texts.amount()
        higher = f"{float(price) + texts.randint(5, 80):.2f}"

        def other(amount: str, *, more: str = "", look: str = "", text: str = "{}") -> str:
            shown = text.format(self._money.format(amount))
            return f"<span class='{more}' data-look='{look}'>{shown}</span>"

        def either_order(*parts: str) -> str:
            return texts.choice([" ", "", " or "]).join(parts[:: texts.choice([1, 1, -1])])

        match texts.randrange(16):
            case 0 | 1 | 2 | 3:  # the usual markup holds another amount
                real = self._elsewhere(price, [*OTHER_MARKUP, *NAMED_AS_THE_PRICE])
                return Offer(either_order(self._another(self.usual, price), real), (price,))
            case 4 | 5:
                gone = texts.choice(["", "<p>Sold out</p>", "<p>Ask in store</p>"])
                return Offer(either_order(self._another(self.usual, price), gone), (None,))
            case 6:
                return Offer(
                    either_order(self._another(self.usual, price), self.usual(price)), (price,)
                )
            case 7 | 8:
                return Offer(either_order(self.usual(price), self._another(other, price)), (price,))
            case 9:  # a sale that leaves the usual price as it was
                named = (
                    self.usual(price, more="sale")
                    if texts.one_in(3)
                    else self._elsewhere(price, NAMED_AS_THE_PRICE)
                )
                return Offer(f"{self.usual(higher)} {named}", (price,))
            case 10:
                first, second = (self._said.format(self.usual(one)) for one in (higher, price))
                wrap = texts.choice(["{}", "<p>{}</p>"])
                return Offer(
                    either_order(wrap.format(first), wrap.format(second)).replace(" or ", ""),
                    (higher, price, None),
                )
            case 11:
                return Offer(
                    self._worded(price, BEFORE_THE_PRICE, AFTER_THE_PRICE, self.usual), (price,)
                )
            case 12:
                return Offer(self._elsewhere(price, [*OTHER_MARKUP, *NAMED_AS_THE_PRICE]), (price,))
            case 13:
                return Offer(texts.choice(["<p>Sold out</p>", "", "<p>Coming soon</p>"]), (None,))
        own = self._said.format(
            self.usual(price, more=texts.choice(["", "", "sale", "red", "large"]))
        )
        around = [
            "<span class=badge>New</span> {}",
            "{} <span class=stock>In stock</span>",
            "<div class=promo-box>{}</div>",
            "<div><div>{}</div></div>",
            "{}<p>3 left</p>",
        ]
        return Offer(texts.choice(around).format(own), (price,))

    def card(self, number: int, title: str, offer: Offer, marks: str = "") -> str:
        link = f"<a href=/product/{number}>"
        picture = f"{link}<img src=/media/{number}.jpg></a>"
        box = self._box.format(offer.markup)
        return f"<li class=card{marks}>{picture}<h3>{link}{title}</a></h3>{box}</li>"

    def page(
        self, number: int, title: str, offer: Offer, *, heading: str = "", more: str = ""
    ) -> Item:
        texts = self.texts
        heading = heading or self._heading.format(title)
        picture = f"<img src=/media/{number}.jpg alt='{title}'>"
        box = self._box.format(offer.markup) + self._button
        main = f"<article>{heading}{picture}{box}{more}<p>{texts.paragraph()}</p></article>"
        if self._has_cards:
            cards = (self.card(90 + n, texts.title(), self.plain()) for n in range(1 + number % 3))
            main += f"<ul>{''.join(cards)}</ul>"
        head = ""
        if self._states and len(offer.prices) == 1 and offer.prices[0]:
            # Metadata that has not caught up with the page loses to what is shown.
            is_stale = "<del>" in offer.markup or "<s>" in offer.markup
            stated = f"{float(offer.prices[0]) * 1.3:.2f}" if is_stale else offer.prices[0]
            data = {"@type": "Product", "name": title, "offers": {"price": stated}}
            head = f"<script type=application/ld+json>{json.dumps(data)}</script>"
        named = self._page_title.format(title)
        return Item(
            texts.document(
                f"/product/{number}", main, title=named, head=head, is_rendered=self.is_rendered
            )
        )

    def listing(self, offers: list[Offer]) -> list[Item]:
        cards = (
            self.card(n, self.texts.title(), offer, " data-row") for n, offer in enumerate(offers)
        )
        main = f"<h1>All goods</h1><ul class=grid>{''.join(cards)}</ul>"
        document = self.texts.document("/category/all", main, is_rendered=self.is_rendered)
        return rows_of(document)

    def items(self, offers: list[Offer]) -> list[Item]:
        if self.is_a_list:
            return self.listing(offers)
        return [self.page(n, self.texts.title(), offer) for n, offer in enumerate(offers)]


def shop_cases() -> Iterator[Case]:
    for seed in range(SHOPS):
        shop, site = Shop(seed), f"shop {seed}"
        yield from _odd_price(shop, site)
        extras = [_odd_title, _other_prices, _odd_rating, _no_product, _stories, _plain_facts]
        extras += [_stale_data, _one_page_title, _fees, _sale_in_a_card, _by_the_unit]
        for make in extras[seed % 13 :][:1]:
            yield from make(shop, site)


def _odd_price(shop: Shop, site: str) -> Iterator[Case]:
    texts, offers = shop.texts, [shop.plain(), shop.plain(), shop.plain(), shop.odd()]
    *plain, odd = items = shop.items(offers)
    query = FieldQuery(spec_of("price", "price"))
    taught = replace(query, example=float(offers[0].prices[0] or 0))
    truths = [(odd, [price] if price else []) for price in offers[-1].prices]
    teacher = taught if texts.one_in(3) else query
    yield from judged(
        "odd items", site, teacher, plain, truths, "price", texts, others=Sample(items).others(odd)
    )
    others = Sample(items).others(odd) if shop.is_a_list or texts.one_in(2) else []
    for _, right in truths:
        yield from asked("odd items, cold", site, odd, others, query, "price", right)


def _odd_title(shop: Shop, site: str) -> Iterator[Case]:
    texts = shop.texts
    title, banner = texts.title(), texts.choice(BANNERS)
    plain = [shop.page(n, texts.title(), shop.plain()) for n in range(3)]
    own = texts.choice(
        [
            "<h2>{}</h2>",
            "<h2 class=product-name>{}</h2>",
            "<div class=title data-look=large>{}</div>",
        ]
    )
    card = shop.card(77, texts.title(), shop.plain())
    heading, more = texts.choice(
        [
            (
                f"<div class={texts.choice(['banner', 'hero', 'strip'])}><h1>{banner}</h1></div>"
                + own.format(title),
                "",
            ),
            (own.format(title), f"<aside><h1>{banner}</h1><ul>{card}</ul></aside>"),
            (own.format(title), ""),
            (f"<header class=intro><h1>{title}</h1></header>", ""),
            (f"<h1 class=long>{title}</h1><h2>{banner}</h2>", ""),
            (f"<div><span class=badge>New</span><h1>{title}</h1></div>", ""),
        ]
    )
    odd = shop.page(5, title, offer := shop.plain(), heading=heading, more=more)
    for name, kind, right in (("title", "exact", title), ("price", "price", offer.prices[0])):
        query = FieldQuery(spec_of(name, name))
        yield from judged("odd items", site, query, plain, [(odd, [str(right)])], kind, texts)


def _one_page_title(shop: Shop, site: str) -> Iterator[Case]:
    """An application may give all of its pages its own name as their <title>, or their <h1>."""
    texts = shop.texts
    name, titles = f"{texts.title()} {texts.choice(NOUNS)}".title(), [texts.title() for _ in "123"]
    brand = texts.choice(["", "<nav><ul><li>{}</li><li>Help</li></ul></nav>", "<nav>{}</nav>"])
    body = f"{shop.plain().markup}<p>{texts.paragraph()}</p>"
    query = FieldQuery(spec_of("title", "title"))

    def pages(heading: str, page_title: str) -> Iterator[Item]:
        for number, title in enumerate(titles):
            main, side = heading.format(title) + body, brand.format(name)
            yield Item(texts.document(f"/p/{number}", main, title=page_title, side=side))

    item, *others = pages("<h1>{}</h1>", name)
    for known in ([], others):
        yield from asked("odd items, cold", site, item, known, query, "exact", titles[:1])
    theirs, own = texts.choice(["", " class=title"]), texts.choice(["", " class=subject"])
    item, *others = pages(f"<h1{theirs}>{name}</h1><div><h2{own}>{{}}</h2></div>", "")
    yield from asked("odd items, cold", site, item, others, query, "exact", titles[:1])


def _stale_data(shop: Shop, site: str) -> Iterator[Case]:
    """Structured data counts, unless its price is struck out or a zero for none."""
    texts, query = shop.texts, FieldQuery(spec_of("price", "price"))
    title, old, now = texts.title(), texts.amount(401, 600), texts.amount(20, 400)
    sale = texts.choice(
        [
            "<p class=price><del>${}</del> <ins>${}</ins></p>",
            "<div><s>${}</s> <span class=price>${}</span></div>",
            "<del class=price>${}</del> <b>${}</b>",
        ]
    )

    more = texts.choice(["", f"<button>Add to cart</button><p>{texts.paragraph()}</p>"])
    page_title, writer = texts.choice([title, ""]), texts.person()

    def page(stated: str, shown: str) -> Item:
        product = {"@type": "Product", "name": title, "offers": {"price": stated}}
        data = json.dumps(product if stated else {"@type": "Article", "author": {"name": writer}})
        main = f"<h1>{title}</h1>{shown}{more}"
        head = f"<script type=application/ld+json>{data}</script>"
        return Item(texts.document("/product/1", main, title=page_title, head=head))

    truths = [(page(old, sale.format(old, now)), [now]), (page("0", "<p>Ask in store</p>"), [])]
    usual = [page(old, f"<p class=price>${old}</p>")]
    yield from judged("odd items", site, query, usual, truths, "price", texts)
    two = [f"<b class={texts.minted()}>${amount}</b>" for amount in (texts.amount(2, 19), now)]
    texts.shuffle(two)
    for item, right in (*truths, (page(now, ""), [now]), (page(now, "".join(two)), [now])):
        yield from asked("odd items, cold", site, item, [], query, "price", right)
    by_whom = FieldQuery(spec_of("author", "author"))
    yield from asked("odd items, cold", site, page("", ""), [], by_whom, "author", [writer])


def _other_prices(shop: Shop, site: str) -> Iterator[Case]:
    """A price with a qualifier in its name is that price, or else absent."""
    texts, offer = shop.texts, shop.plain()
    shown, lacked = texts.sample(sorted(QUALIFIERS), 2)
    amount, old = texts.amount(2, 19), texts.amount(401, 600)
    line = texts.choice(
        ["<p>{0}: <b>${1}</b></p>", "<p>{0} ${1}</p>", "<div class={2}-price>${1}</div>"]
    )
    markup = offer.markup + line.format(texts.choice(QUALIFIERS[shown]), amount, shown)
    has_old, has_other = texts.one_in(2), not texts.one_in(3)
    was = texts.choice(
        ["<del>${}</del>", "<s>${}</s>", "<span class=old-price>${}</span>", "<p>Was ${}</p>"]
    )
    markup = was.format(old) * has_old + (markup if has_other else offer.markup)
    items = shop.items([Offer(markup, offer.prices), shop.plain(), shop.plain()])
    others = Sample(items).others(items[0]) if shop.is_a_list else []
    truths = {
        f"{shown}_price": [amount] * has_other,
        f"{lacked}_price": [],
        "old_price": [old] * has_old,
    }
    for name, right in truths.items():
        query = FieldQuery(spec_of(name, "price"))
        yield from asked("qualified", site, items[0], others, query, "price", right)
        if right:
            yield from judged("odd items", site, query, items[:1], [(items[1], [])], "price", texts)


def _odd_rating(shop: Shop, site: str) -> Iterator[Case]:
    """An item with no rating, beside cards that have one."""
    texts = shop.texts
    form = texts.choice(["<p class=rating>{} out of 5</p>", "<div class=stars>Rated {} / 5</div>"])
    own, theirs, later = (str(texts.randint(4, 9) / 2) for _ in range(3))

    def page(number: int, rating: str) -> Item:
        offer = shop.plain()
        card = shop.card(70, texts.title(), Offer(form.format(theirs) + offer.markup, ()))
        return shop.page(
            number,
            texts.title(),
            Offer(rating + offer.markup, offer.prices),
            more=f"<ul>{card}</ul>",
        )

    query = FieldQuery(spec_of("rating", "rating"))
    renamed = page(2, f"<span class='score stars'>Rated {later} out of 5</span>")
    truths = [(page(1, ""), []), (renamed, [later])]
    yield from judged(
        "odd items", site, query, [page(0, form.format(own))], truths, "rating", texts
    )
    yield from asked("odd items, cold", site, truths[0][0], [], query, "rating", [])


def _no_product(shop: Shop, site: str) -> Iterator[Case]:
    """A category has the same markup around its prices, and no price of its own."""
    query = FieldQuery(spec_of("price", "price"))
    category = Item(
        shop.listing([shop.plain() for _ in range(shop.texts.randint(1, 5))])[0].document
    )
    plain = [shop.page(0, shop.texts.title(), shop.plain())]
    yield from judged("odd items", site, query, plain, [(category, [])], "price", shop.texts)
    yield from asked("odd items, cold", site, category, [], query, "price", [])
    picture = ["https://acme.example/media/0.jpg"]
    yield from asked(
        "odd items, cold", site, plain[0], [], FieldQuery(spec_of("image", "link")), "link", picture
    )


def _fees(shop: Shop, site: str) -> Iterator[Case]:
    """A shop's pages about itself name amounts, and none is a price."""
    texts = shop.texts
    title = texts.choice(["Delivery", "Returns", "Our fees", "Payment", "Terms", "Your basket"])
    amount = texts.choice([shop.usual("4.95"), "<b>$4.95</b>", "<span>$12.00</span>"])
    line = texts.choice(["<p>Parcels cost {}.</p>", "<p>{}</p>", "<p>We charge {} for it.</p>"])
    main = f"<h1>{title}</h1>{line.format(amount)}" + f"<p>{texts.paragraph()}</p>" * texts.one_in(
        2
    )
    path = texts.choice(["/{}", "/help/{}", "/index.php?page={}"]).format(title.split()[-1].lower())
    item, query = (
        Item(texts.document(path, main, title=title)),
        FieldQuery(spec_of("price", "price")),
    )
    if line != "<p>{}</p>" or "class" not in amount:
        yield from asked("odd items, cold", site, item, [], query, "price", [])


def _by_the_unit(shop: Shop, site: str) -> Iterator[Case]:
    """Where every item is sold by the night or the kilo, that is its price. A fee never is."""
    texts = shop.texts
    unit = texts.choice(["per 100 g", "/ night", "a month", "per person", "/ kg", "per hour"])
    is_a_fee = texts.one_in(3)
    said = (
        f"{texts.choice(['Delivery', 'Deposit', 'Postage'])} {{}}" if is_a_fee else f"{{}} {unit}"
    )
    line = texts.choice(["<p>{}</p>", "<div>{}</div>"]).format(said)
    amounts = [texts.amount(2, 90) for _ in range(4)]
    items = shop.items([Offer(line.format(shop.usual(one)), ()) for one in amounts])
    query, others = FieldQuery(spec_of("price", "price")), Sample(items).others(items[0])
    right = [] if is_a_fee else amounts[:1]
    yield from asked("odd items, cold", site, items[0], others, query, "price", right)


def _sale_in_a_card(shop: Shop, site: str) -> Iterator[Case]:
    """A neighbour's old price is not this item's."""
    texts, old = shop.texts, shop.texts.amount(401, 600)
    was = texts.choice(
        ["<del>${}</del>", "<s class=was>${}</s>", "<span class=old-price>${}</span>"]
    )
    offer = shop.plain()
    sale = Offer(f"{was.format(old)} {offer.markup}", offer.prices)
    card = f"<ul>{shop.card(70, texts.title(), sale)}</ul>"
    item = shop.page(1, texts.title(), shop.plain(), more=card)
    query, on_sale = FieldQuery(spec_of("old_price", "price")), shop.page(0, texts.title(), sale)
    yield from asked("qualified", site, item, [], query, "price", [])
    yield from judged("odd items", site, query, [on_sale], [(item, [])], "price", texts)


def _stories(shop: Shop, site: str) -> Iterator[Case]:
    """An article that mentions an amount has no price."""
    texts = shop.texts
    mentions = [
        "<p>Tickets were <b>{}</b> last year.</p>",
        "<p>A fine of {} follows.</p>",
        "<p>Orders over <strong>{}</strong> travel free.</p>",
        "<ul><li>Paint: <span>{}</span></li><li>Labour: a weekend</li></ul>",
    ]
    before, after = (
        "".join(f"<p>{texts.paragraph()}</p>" for _ in range(texts.randint(0, 6))) for _ in range(2)
    )
    title, mention = texts.title(), texts.choice(mentions).format("$" + texts.amount())
    main = f"<article><h1>{title}</h1>{before}{mention}{after}</article>"
    story = Item(texts.document(texts.choice(["/blog/plans", "/news/plans", "/plans"]), main))
    yield from asked(
        "odd items, cold", site, story, [], FieldQuery(spec_of("price", "price")), "price", []
    )


def _plain_facts(shop: Shop, site: str) -> Iterator[Case]:
    """Values with no label, which their own words give away."""
    texts = shop.texts
    rating, count = str(texts.randint(5, 9) / 2), texts.randint(11, 900)
    phone = f"({texts.randint(200, 799)}) 555-0{texts.randint(100, 199)}"
    stock, code = texts.choice([("In stock", "InStock"), ("Out of stock", "OutOfStock")])
    offer, sku = {"availability": f"https://schema.org/{code}"}, str(texts.randint(1000, 99999))
    stated = json.dumps(
        {"@type": "Product", "sku": f"9{texts.randint(10**5, 10**7)}", "offers": offer}
    )
    tags = texts.sample(NOUNS, texts.randint(2, 5))
    tagged = " ".join(f"<a href=/find/{tag}>{tag}</a>" for tag in tags)
    lines = [
        f"<div class={texts.choice(['tags', 'tag-list'])}>{tagged}</div>",
        f"<div><span>{rating}{texts.choice([' out of 5', '/5', ' stars'])}</span> "
        f"<span>{count} reviews</span></div>",
        f"<p>{texts.choice(['Ring', 'Questions? Dial', 'Our desk is on'])} {phone} "
        f"{texts.choice(['for help', ''])}</p>",
        f"<p class={texts.choice(['stock', 'note', 'availability'])}>{stock}</p>",
        f"<script type=application/ld+json>{stated}</script>",
        f"<p>{texts.choice(['Product code', 'SKU', 'Item no'])}: {sku}</p>",
    ]
    texts.shuffle(lines)
    groups = "".join(
        f"<div class=step><h4>{texts.title()}</h4>"
        f"<div><h5>Tip</h5><p>{texts.paragraph(1)}</p></div></div>"
        for _ in range(2)
    )
    more = f"{''.join(lines)}<h2>Steps</h2><div>{groups}</div>"
    item = shop.page(0, texts.title(), shop.plain(), more=more)
    truths = [
        ("rating", "rating", "rating", rating),
        ("sku", "text", "exact", sku),
        ("phone", "text", "exact", phone),
        ("availability", "text", "exact", stock),
    ]
    query = FieldQuery(spec_of("tags", "list[text]"))
    yield from asked("plain facts", site, item, [], query, "list[text]", tags)
    for name, declared, graded, right in truths:
        yield from asked(
            "plain facts", site, item, [], FieldQuery(spec_of(name, declared)), graded, [right]
        )
    yield from asked(
        "plain facts", site, item, [], FieldQuery(spec_of("steps", "list[text]")), "list[text]", []
    )
