"""The options of the commands that say what has changed."""

from typing import Annotated

from typer import Option

Strict = Annotated[
    bool,
    Option(
        "--strict",
        help="Exit with 1 if a page has a new error, failed request, lost key or garbled text, or"
        " has lost a control, a landmark, a security header or a call.",
    ),
]
SignedInPictures = Annotated[
    bool, Option("--signed-in-pictures", help="Let the report picture the pages of an account.")
]
Ignore = Annotated[
    list[str] | None,
    Option(
        metavar="PATTERN",
        help="Excuse a change whose words contain this; * is anything. Repeat it.",
    ),
]
