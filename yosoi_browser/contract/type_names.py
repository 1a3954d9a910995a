"""The types that `--field NAME:TYPE` takes and that `inspect` offers."""

from yosoi_browser.contract.spec import Kind

TYPES: dict[str, tuple[str | None, Kind]] = {
    "text": (None, "str"),
    "int": (None, "int"),
    "float": (None, "float"),
    "bool": (None, "bool"),
    "title": ("title", "str"),
    "author": ("author", "str"),
    "body": ("body_text", "str"),
    "markdown": ("markdown", "str"),
    "price": ("price", "float"),
    "rating": ("rating", "float"),
    "date": ("datetime", "str"),
    "url": ("url", "str"),
}
"""Each name's field type and kind."""
