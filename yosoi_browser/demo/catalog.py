"""What the shop sells and writes, which is also what a crawl of it should find."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CatalogProduct:
    id: int
    title: str
    category: str
    brand: str
    price: float
    was: float | None
    """The struck-out price of a product on sale."""
    rating: float
    reviews_count: int
    sku: str
    description: str

    @property
    def path(self) -> str:
        return f"/product/{self.id}"


@dataclass(frozen=True)
class Article:
    slug: str
    title: str
    author: str
    published: str
    paragraphs: tuple[str, ...]

    @property
    def path(self) -> str:
        return f"/journal/{self.slug}"


CATEGORIES = ("kitchen", "table", "garden")
BRANDS = ("Alder Works", "Norrby", "Fenwick Forge", "Osprey Home", "Tolland")
SALE_PRICES = {1: 29.5, 7: 56.0}
"""By product id, what changes when the sale starts."""
_STOCK = (
    ("Blue kettle", 34.50, 42.00, "Enamelled steel that whistles softly and pours cleanly."),
    ("Linen napkins", 18.00, None, "Four stonewashed squares that soften with every wash."),
    ("Copper watering can", 58.25, None, "A long spout reaches the back of the windowsill."),
    ("Cast iron skillet", 46.90, 55.00, "Seasoned three times, and ready for its first egg."),
    ("Stoneware mug", 12.75, None, "Thick walls keep tea warm to the last page of a chapter."),
    ("Ash hand trowel", 21.40, None, "A forged blade on a handle that suits either hand."),
    ("Walnut chopping board", 64.00, None, "End grain is kind to knives and hides their marks."),
    ("Glass carafe", 27.30, 32.00, "Mouth blown, with a lip that never drips on the cloth."),
    ("Terracotta pot", 9.95, None, "Porous clay lets roots breathe and weathers handsomely."),
    ("Pepper mill", 38.60, None, "Steel burrs go from dust to gravel in a quarter turn."),
    ("Serving bowl", 44.20, None, "Wide and shallow, so that a salad is dressed evenly."),
    ("Pruning shears", 31.80, 39.50, "Bypass blades that come apart for sharpening."),
    ("Bread tin", 16.45, None, "Folded corners give a loaf crisp and even edges."),
    ("Brass candlestick", 29.00, None, "Heavy enough to stay put when someone reaches across."),
    ("Seed tray", 7.60, None, "Twenty cells of natural rubber, good for many springs."),
    ("Coffee grinder", 89.99, 104.00, "Quiet enough for early risers in small flats."),
    ("Oak coasters", 14.10, None, "Six offcuts from a furniture workshop, oiled by hand."),
    ("Canvas apron", 36.70, None, "Waxed cotton with a deep pocket for twine and labels."),
    ("Stock pot", 112.00, None, "Nine litres on a base that spreads the heat to its rim."),
    ("Butter dish", 19.85, 24.00, "Its lid has a knob that buttery fingers can hold."),
    ("Bird feeder", 23.15, None, "A steep roof keeps the seed dry and the pigeons off."),
    ("Kitchen scales", 41.35, None, "A spring and a dial, with no battery to run flat."),
    ("Dinner plate", 15.55, None, "A speckled glaze makes each one a little different."),
    ("Cedar cold frame", 1249.00, 1399.00, "Toughened glass adds a month to each end of summer."),
)
PRODUCTS = tuple(
    CatalogProduct(
        id=index + 1,
        title=title,
        category=CATEGORIES[index % len(CATEGORIES)],
        brand=BRANDS[index % len(BRANDS)],
        price=price,
        was=was,
        rating=(49 - index * 3 % 13) / 10,
        reviews_count=17 + index * 37 % 190,
        sku=f"LK-{4100 + index * 23}",
        description=description,
    )
    for index, (title, price, was, description) in enumerate(_STOCK)
)

_SIGN_OFF = "If you have found a better way, write and tell us. We try everything that is sent in."
ARTICLES = (
    Article(
        "seasoning-cast-iron",
        "How to season cast iron",
        "Mara Ellison",
        "2025-01-14",
        (
            "Seasoning is oil baked until it is no longer oil. Thin coats matter more than many.",
            "Wipe the pan as if the oil had been a mistake, then bake it face down for an hour.",
            _SIGN_OFF,
        ),
    ),
    Article(
        "descaling",
        "Descaling without the smell",
        "Tomas Reyes",
        "2025-02-03",
        (
            "Vinegar works, but you will taste it for a week. Citric acid leaves nothing behind.",
            "Boil a spoonful in half a kettle of water, wait ten minutes and rinse twice.",
        ),
    ),
    Article(
        "sowing-early",
        "Sowing before the last frost",
        "Ines Okafor",
        "2025-03-21",
        (
            "Seedlings want light more than warmth, and a windowsill gives them the opposite.",
            "A cold frame keeps them short and sturdy. Prop it open on any sunny morning.",
            "Sow half the packet and keep the rest, in case the weather has other plans.",
            _SIGN_OFF,
        ),
    ),
    Article(
        "linen-care",
        "Linen likes to be used",
        "Mara Ellison",
        "2025-04-09",
        (
            "Cloth that is saved for best wears out along its folds. Cloth in use grows softer.",
            "Wash it cool, shake it hard and let it dry flat. The iron can stay in the cupboard.",
        ),
    ),
    Article(
        "sharp-blades",
        "Ten minutes to a sharp blade",
        "Jonas Whitlock",
        "2025-05-27",
        (
            "Colour the bevel with a marker, and the stone will show you where it is touching.",
            "Stop when you can feel a burr along the whole edge, then take it off in one stroke.",
            _SIGN_OFF,
        ),
    ),
    Article(
        "laying-a-table",
        "Laying a table for eight",
        "Ines Okafor",
        "2025-06-18",
        (
            "Nothing needs to match, so long as everything is low enough to talk over.",
            "Put water at both ends and bread in the middle, and let the guests do the rest.",
        ),
    ),
)

PATHS = (
    "/",
    *(f"/category/{category}" for category in CATEGORIES),
    *(product.path for product in PRODUCTS),
    *(article.path for article in ARTICLES),
    "/about",
)
