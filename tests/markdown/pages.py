"""A small site of several kinds of page, in one frame."""

FRAME_WORDS = ("Pricing", "Careers", "All rights reserved", "Subscribe", "Popular")
SENTENCES = [
    "The kettle is filled from the top, and takes about four minutes to come to the boil.",
    "Scale builds up on the element where the water is hard, so rinse it once a week.",
    "A lid that rattles has usually lost its seal, which can be replaced without tools.",
    "Leave it to cool before you move it, because the handle takes up heat from the body.",
]


def framed(title, content):
    return f"""<!doctype html><html lang=en><title>{title} | Alder</title>
    <header><a href="/">Alder</a><nav><a href="/pricing">Pricing</a> <a href="/jobs">Careers</a>
    </nav></header><main>{content}</main>
    <aside><h2>Popular</h2><ul><li><a href="/a">Ten teas</a><li><a href="/b">Nine pots</a></ul>
    </aside><footer><p>Subscribe to our letter.</p><p>© Alder. All rights reserved.</p></footer>"""


def article(title, *parts):
    prose = [f"<p>{title}: {sentence}</p>" for sentence in SENTENCES]
    inside = "".join([*prose[:2], *parts, *prose[2:]])
    return framed(title, f"<article><h1>{title}</h1>{inside}</article>")
