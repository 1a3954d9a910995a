"""Made-up values, and the page that they are put in."""

import random

from yosoi_browser.extraction.items import Item
from yosoi_browser.page.dom import Document
from yosoi_browser.page.elements import appearance

FIRST_NAMES = ["Ann", "Bo", "Carla", "Dev", "Edith", "Femi", "Gus", "Hana", "Ivo", "Jun"]
LAST_NAMES = ["Doe", "Roe", "Bloggs", "Mustermann", "Rossi", "Novak", "Tanaka", "Silva"]
PLACES = ["Leeds", "Porto", "Graz", "Turku", "Ghent", "North Bay", "Saint-Malo", "Brno", "Cork"]
ADJECTIVES = ["Amber", "Quiet", "Narrow", "Early", "Copper", "Round", "Hollow", "Bright", "Wild"]
NOUNS = ["lantern", "bridge", "orchard", "compass", "harbour", "ledger", "meadow", "anvil", "loom"]
SENTENCES = [
    "It was looked over twice before anyone signed it off.",
    "Most people find that the second try goes better than the first.",
    "Keep it dry, and put it back where you found it.",
    "Nobody has complained about it since the spring.",
    "The committee went over the plans again and agreed to wait.",
    "A little patience is all that it really takes.",
    "We wrote down what we saw, and have left nothing out.",
]
MONTHS = ["January", "March", "April", "June", "August", "October", "December"]
MONTH_NUMBERS = [1, 3, 4, 6, 8, 10, 12]
SIZES = {"h1": 32, "h2": 24, "h3": 19, "h4": 17, "h6": 13, "small": 12}
LOGO = "<a class=logo href=/>Acme</a>"
BOLD = ("b", "strong", "th", "h5", "h6")


class Texts(random.Random):
    def one_in(self, count: int) -> bool:
        return self.randrange(count) == 0

    def title(self) -> str:
        name = f"{self.choice(ADJECTIVES)} {self.choice(NOUNS)}"
        more = [f" {self.randint(2, 99)}", f" by the {self.choice(NOUNS)}", " - second edition", ""]
        return name + self.choice(more)

    def headline(self) -> str:
        """A name, or a line of some length."""
        line = self.choice(SENTENCES).split()[: self.randint(3, 9)]
        long = f"{self.title()}: {' '.join(line).rstrip(',.').lower()}"
        return self.choice([self.title(), long, long.replace(":", "")])

    def person(self) -> str:
        name = f"{self.choice(FIRST_NAMES)} {self.choice(LAST_NAMES)}"
        return name.lower().replace(" ", "") if self.one_in(4) else name

    def paragraph(self, most: int = 3) -> str:
        opening = f"The {self.choice(NOUNS)} is {self.choice(ADJECTIVES).lower()}."
        return " ".join([opening, *self.sample(SENTENCES, self.randint(1, most))])

    def day(self) -> tuple[str, str]:
        """As a page shows it, and in ISO form."""
        year, month, day = self.randint(2015, 2025), self.randrange(7), self.randint(13, 28)
        iso = f"{year}-{MONTH_NUMBERS[month]:02}-{day}"
        shown = [iso, f"{day} {MONTHS[month]} {year}", f"{MONTHS[month][:3]} {day}, {year}"]
        return self.choice(shown), iso

    def ago(self) -> str:
        return f"{self.randint(2, 9)} {self.choice(['minutes', 'hours', 'days', 'years'])} ago"

    def amount(self, low: int = 20, high: int = 400) -> str:
        return f"{self.randint(low, high)}.{self.choice(['00', '50', '99', '25'])}"

    def minted(self) -> str:
        return f"css-{self.randrange(16**6):06x}"

    def document(
        self,
        path: str,
        main: str,
        *,
        title: str = "",
        head: str = "",
        side: str = "",
        masthead: str = "",
        is_rendered: bool = False,
    ) -> Document:
        """With `is_rendered`, `data-look` attributes become what a browser would have noted."""
        menu = "<nav><a href=/all>Browse</a> <a href=/help>Help</a></nav>"
        header = masthead + menu if masthead else f"<header>{LOGO}{menu}</header>"
        html = (
            f"<!doctype html><html lang=en><head><title>{title or 'Acme'}</title>{head}</head>"
            f"<body>{header}<main>{main}</main>{side}"
            "<footer><p>Acme, since 1990</p></footer></body></html>"
        )
        document = Document(html, f"https://acme.example{path}")
        for number, element in enumerate(document.root.iter("*")):
            look = element.attrib.pop("data-look", "").split()
            if not is_rendered:
                continue
            for name in {"hidden", "struck"}.intersection(look):
                element.set(appearance.MARK_PREFIX + name, "none")
            if (element.text or "").strip():
                sizes = (SIZES.get(str(it.tag)) for it in (element, *element.iterancestors()))
                size = 26 if "large" in look else next(filter(None, sizes), 16)
                is_bold = size > 16 or "bold" in look or element.tag in BOLD
                element.set(appearance.TEXT, f"{size} {700 if is_bold else 400} 40 {number * 12}")
        if is_rendered:
            document.root.set(appearance.SEEN, "")
        return document


def rows_of(document: Document) -> list[Item]:
    """Those with a `data-row` attribute, which is taken off."""
    rows = document.root.xpath("//*[@data-row]")
    for row in rows:
        del row.attrib["data-row"]
    return [Item(document, row) for row in rows]


def listed(phrases: str) -> list[str]:
    return [phrase.strip() for phrase in phrases.split(",")]
