"""Lists with things among or beside their rows that are no records, each with its right records."""

GOODS = [
    ("Blue kettle", 24.5, "Alder"),
    ("Steel toaster", 39.0, "Birch"),
    ("Oak cutting board", 18.25, "Cedar"),
    ("Cast iron pan", 52.1, "Alder"),
    ("Linen apron", 14.75, "Dunn"),
    ("Copper whisk", 9.9, "Birch"),
]
DAYS = [
    ("5 March 2024", "2024-03-05"),
    ("16 April 2024", "2024-04-16"),
    ("7 May 2024", "2024-05-07"),
]
GROUPS = [(0, 3), (3, 4), (4, 6)]

CARD = (
    "<div class=card><h3><a href=/p/{n}>{title}</a></h3><span class=price>${price:.2f}</span>"
    "<p class=brand>{brand}</p></div>"
)
ROW = "<tr><td>{title}<td>${price:.2f}<td>{brand}"
LINKED_ROW = "<tr><td><a href=/all/p/{n}>{title}</a><td>${price:.2f}<td>{brand}"
HEAD = "<tr><th>Title<th>Price<th>Brand"
PLAIN_HEAD = "<tr><td>Title<td>Price<td>Brand"


def goods(markup, start=0, end=None):
    rows = [*enumerate(GOODS)][start:end]
    return "".join(markup.format(n=n, title=t, price=p, brand=b) for n, (t, p, b) in rows)


def around(markup, other, at=3):
    return goods(markup, 0, at) + other + goods(markup, at)


def by_day(group, markup):
    days = zip(DAYS, GROUPS, strict=True)
    return "".join(group.format(day=day, rows=goods(markup, *span)) for (day, _), span in days)


ALL = [{"title": title, "price": price, "brand": brand} for title, price, brand in GOODS]
DATED = [
    {"title": title, "price": price, "date": date}
    for (_, date), (start, end) in zip(DAYS, GROUPS, strict=True)
    for title, price, _ in GOODS[start:end]
]
CELLS = "<div class=line><div>{title}</div><div>${price:.2f}</div><div>{brand}</div></div>"
GRID_STYLE = "<style>.line, .top {display: flex} .line > div, .top > div {width: 200px}</style>"
HANDLE = "<span class=handle></span>"
REVIEWS = {
    "Ann Lee": "It boils fast and the lid stays put. I would buy it again.",
    "Bo Chan": "The handle came loose after a week of use. Not happy at all.",
    "Cy Dunn": "Does the job, though it is a little loud in the morning.",
}
RESPONSE = "<div class=answer><b class=author>The shop</b><p class=text>We are sorry.</p></div>"

ONLY_ROWS = {
    "a head of plain cells": (f"<table>{PLAIN_HEAD}{goods(ROW)}</table>", ALL),
    "a repeated head": (f"<table>{HEAD}{around(ROW, PLAIN_HEAD)}</table>", ALL),
    "a heading across the table": (
        f"<table>{HEAD}{around(ROW, '<tr><td colspan=3>For the cook')}</table>",
        ALL,
    ),
    "a heading in the first cell": (
        f"<table>{HEAD}{around(ROW, '<tr><td><b>For the cook</b><td><td>')}</table>",
        ALL,
    ),
    "a total": (f"<table>{HEAD}{goods(ROW)}<tr><td>Summe<td>$158.50<td></table>", ALL),
    "totals of groups": (
        f"<table>{HEAD}{around(ROW, '<tr><td>So far<td>$81.75<td>')}"
        "<tr><td>The rest<td>$76.75<td><tr><td>All<td>$158.50<td></table>",
        ALL,
    ),
    "a table's foot": (
        f"<table>{HEAD}{goods(ROW)}<tfoot><tr><td>Mean<td>$26.42<td>Any</table>",
        ALL,
    ),
    "a way back": (
        f"<table>{HEAD}<tr><td><a href=/>Up one level</a><td>-<td>{goods(LINKED_ROW)}</table>",
        ALL,
    ),
    "an advertisement": (
        around(
            CARD,
            "<div class=card><h3><a href=https://ads.test/c?id=4>Win a cruise</a></h3>"
            "<small class=note>Anzeige</small></div>",
        ),
        ALL,
    ),
    "an advertisement with every field": (
        around(
            CARD,
            "<div class='card paid'><h3><a href=https://ads.test/c?id=4>Cheap cruise</a></h3>"
            "<span class=price>$99.00</span><p class=brand>Seaways</p><small>Anzeige</small></div>",
        ),
        ALL,
    ),
    "a tile for the newsletter": (
        around(
            CARD, "<div class=card><h3>Join our club</h3><form><button>Join</button></form></div>"
        ),
        ALL,
    ),
    "a second layout": (
        f"<div class=wide>{goods(CARD)}</div><div class=narrow>{goods(CARD)}</div>",
        ALL,
    ),
    "a second layout, which says less": (
        f"<div class=wide>{goods(CARD)}</div>"
        f"<div class=wide>{goods(CARD.replace('<p class=brand>{brand}</p>', ''))}</div>",
        ALL,
    ),
    "each row in two layouts": (
        goods(CARD.replace("=card", "='card wide'") + CARD.replace("=card", "='card narrow'")),
        ALL,
    ),
    "a strip of rows that the list has too": (
        f"<div class=top>{goods(CARD, 1, 3)}</div><div class=all>{goods(CARD)}</div>",
        ALL,
    ),
    "a total with tax": (
        f"<table>{HEAD}{goods(ROW)}<tr class=sum><td><b>To pay</b><td><b>$170.00</b><td></table>",
        ALL,
    ),
    "an owner's response": (
        "".join(
            f"<div class=review><b class=author>{author}</b><p class=text>{body}</p>"
            f"{RESPONSE * (author == 'Bo Chan')}</div>"
            for author, body in REVIEWS.items()
        ),
        [{"author": author, "body": body} for author, body in REVIEWS.items()],
    ),
    "posts of several paragraphs": (
        "".join(
            f"<div class=post><div class=by><a class=author href=/u>{author}</a></div>"
            f"<div class=text><p>{body}</p><p>So says {author}.</p></div></div>"
            for author, body in REVIEWS.items()
        ),
        [{"author": name, "body": f"{body}\n\nSo says {name}."} for name, body in REVIEWS.items()],
    ),
    "cards that hold a list of facts": (
        goods(
            "<div class=card><h3>{title}</h3><p class=brand>{brand}</p><div>"
            "<div class=fact><i>Weight</i> <b>{n} kg</b></div>"
            "<div class=fact><i>Price</i> <b>${price:.2f}</b></div></div></div>"
        ),
        ALL,
    ),
    "replies to replies": (
        "<ol>"
        + "".join(
            f"<li class=comment><b class=author>{author}</b><p class=text>{body}</p><ol>"
            for author, body in REVIEWS.items()
        ),
        [{"author": author, "body": body} for author, body in REVIEWS.items()],
    ),
    "a row that is sold out": (
        goods(CARD) + "<div class='card gone'><h3><a href=/p/7>Tin mug</a></h3>"
        "<em class=out>Sold out</em></div>",
        [*ALL, {"title": "Tin mug", "price": None, "brand": None}],
    ),
    "a row with empty cells": (
        f"<table>{HEAD}{goods(ROW)}<tr><td>Tin mug<td><td></table>",
        [*ALL, {"title": "Tin mug", "price": None, "brand": None}],
    ),
    "a row that is there twice": (
        f"<table>{HEAD}{goods(ROW)}{goods(ROW, 5)}</table>",
        [*ALL, ALL[5]],
    ),
    "rows of two classes, some in a wrapper": (
        "<div>"
        + goods(CARD.replace("=card", "='card plain'"), 0, 4)
        + goods(f"<div class=lifted>{CARD}</div>".replace("=card", "='card paid'"), 4)
        + "</div>",
        ALL,
    ),
    "a longer list of tags": (
        goods(CARD, 0, 3)
        + "<ul class=cloud>"
        + "".join(f"<li><a href=/t/{n}>Topic {n}</a> <span>({n})</span>" for n in range(30))
        + "</ul>",
        ALL[:3],
    ),
}
GROUPED = {
    "headings among the rows": (by_day("<h2>{day}</h2>{rows}", CARD), DATED),
    "a heading before each list": (by_day("<h2>{day}</h2><div>{rows}</div>", CARD), DATED),
    "a section for each": (
        by_day("<section><header><h2>{day}</h2></header><div>{rows}</div></section>", CARD),
        DATED,
    ),
    "heading rows": (
        f"<table>{HEAD}{by_day('<tr class=day><td colspan=3>{day}{rows}', ROW)}</table>",
        DATED,
    ),
    "heading rows with no class": (
        f"<table>{HEAD}{by_day('<tr><th colspan=3>{day}{rows}', ROW)}</table>",
        DATED,
    ),
    "a table for each": (
        by_day(f"<table><caption>{{day}}</caption>{HEAD}{{rows}}</table>", ROW),
        DATED,
    ),
    "headings that are list items": (
        "<ul>" + by_day("<li class=sep>{day}</li>{rows}", f"<li>{CARD}</li>") + "</ul>",
        DATED,
    ),
}
GRIDS = {
    "divs under a row of divs": (
        "<div><div class=top><div>Title</div><div>Price</div><div>Brand</div></div>"
        f"<div class=body>{goods(CELLS)}</div></div>",
        ALL,
    ),
    "a note under each title": (
        "<div><div class=top><div>Title</div><div>Price</div><div>Brand</div></div><div>"
        + goods(CELLS.replace("{title}", "<h3>{title}</h3><p>Made in batch {n}.</p>"))
        + "</div></div>",
        ALL,
    ),
    "a head of the rows' own class": (
        f"<div><div class=line><div>Title</div><div>Price</div><div>Brand</div></div>"
        f"{goods(CELLS)}</div>",
        ALL,
    ),
    "handles between the headings": (
        f"<div><div><div class=top><div>Title</div>{HANDLE}<div>Price</div>{HANDLE}<div>Brand</div>"
        f"</div></div><div><div>{goods(CELLS)}</div></div></div>",
        ALL,
    ),
    "roles and handles": (
        "<div role=table><div role=row class=top>"
        + HANDLE.join(f"<div role=columnheader>{it}</div>" for it in ("Title", "Price", "Brand"))
        + "</div>"
        + goods(
            CELLS.replace("<div>", f"{HANDLE}<div role=cell>").replace("class=", "role=row class=")
        )
        + "</div>",
        ALL,
    ),
    "the head in a table of its own": (
        f"<div><div><table>{HEAD}</table></div><div><table>{goods(ROW)}</table></div></div>",
        ALL,
    ),
    "rows that are buttons": (
        "<div>"
        + goods(
            "<button class=entry><span class=title>{title}</span> <b class=price>${price:.2f}</b>"
            " <span class=brand>{brand}</span></button>"
        )
        + "</div>",
        ALL,
    ),
    "cells with no rows": (
        "<div class=sheet><b>Title</b><b>Price</b><b>Brand</b>"
        + goods(
            "<div class=a>{title}</div><div class=b>${price:.2f}</div><div class=c>{brand}</div>"
        )
        + "</div>",
        ALL,
    ),
    "a table in each row's place": (
        "<table><tr><th>Title<th>Price<th>Brand<th>Title<th>Price<th>Brand"
        + "".join("<tr>" + goods(ROW[4:], n, n + 2) for n in (0, 2, 4))
        + "</table>",
        ALL,
    ),
}
