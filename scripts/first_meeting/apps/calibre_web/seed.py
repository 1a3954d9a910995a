"""Make a library, and open it to guests. Runs in Calibre-Web's environment."""

import json
import sqlite3
import sys
from datetime import datetime, timedelta
from pathlib import Path

import calibreweb
from sqlalchemy import Float, create_engine
from sqlalchemy.orm import Session

sys.path.insert(0, calibreweb.__path__[0])  # as its own entry point does

from cps import constants, db

FIRST_ADDED = datetime(2024, 9, 1)
BOOKS_PER_PAGE = 10
GUESTS_MENU = (
    constants.SIDEBAR_RECENT
    | constants.SIDEBAR_CATEGORY
    | constants.SIDEBAR_SERIES
    | constants.SIDEBAR_AUTHOR
    | constants.SIDEBAR_PUBLISHER
)


def shared(session: Session, model: type, *arguments: object, **identity: object) -> object:
    """The row with that identity, which is made from `arguments` if it is new."""
    return session.query(model).filter_by(**identity).first() or model(*arguments)


def add_book(session: Session, item: dict, number: int) -> None:
    title, author, publisher = item["title"], item["author"], item["publisher"]
    added = FIRST_ADDED + timedelta(days=number)
    published = datetime.fromisoformat(item["published"])
    volume = item.get("volume", 1)
    book = db.Books(title, title, author, added, published, volume, added, title, None, [], [])
    book.id = number
    session.add_all([book, db.Comments(f"<p>{item['description']}</p>", number)])
    book.authors.append(shared(session, db.Authors, author, author, name=author))
    book.publishers.append(shared(session, db.Publishers, publisher, publisher, name=publisher))
    book.languages.append(shared(session, db.Languages, "eng", lang_code="eng"))
    for tag in item["tags"]:
        book.tags.append(shared(session, db.Tags, tag, name=tag))
    if series := item.get("series"):
        book.series.append(shared(session, db.Series, series, series, name=series))
    if stars := item.get("rating"):
        book.ratings.append(shared(session, db.Ratings, 2 * stars, rating=2 * stars))


def main() -> None:
    content = json.loads(Path("content.json").read_text("utf-8"))
    engine = create_engine("sqlite:///metadata.db")
    engine = engine.execution_options(schema_translate_map={"calibre": None})
    db.Books.__table__.c.series_index.type = Float()  # as in a library that Calibre made
    db.Base.metadata.create_all(engine)
    with Session(engine) as session, session.begin():
        session.add(db.Library_Id(uuid="reading-room"))
        for number, item in enumerate(content["books"], 1):
            add_book(session, item, number)
    with sqlite3.connect("app.db") as settings:
        settings.execute(
            "update settings set config_anonbrowse=1, config_calibre_dir=?,"
            " config_calibre_web_title=?, config_books_per_page=?",
            (str(Path.cwd()), content["title"], BOOKS_PER_PAGE),
        )
        settings.execute("update user set sidebar_view=? where name='Guest'", (GUESTS_MENU,))


main()
