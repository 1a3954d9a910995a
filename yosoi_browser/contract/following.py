"""`Follow()`: the part of a record that is read on the page that its row links to."""

from dataclasses import dataclass
from typing import Any, ClassVar

import pydantic

from yosoi_browser.contract.annotations import shape_of
from yosoi_browser.contract.base import Contract
from yosoi_browser.errors import InputError

FOLLOW_KEY = "yosoi_follow"
LINK_NAMES = ("url", "link", "href")


def Follow(link: str | None = None, *, description: str | None = None) -> Any:
    """Declare a nested contract that a crawl reads on each row's own page.

    `link` names the field that is the link, or whose text is linked. Without it the link is found.
    """
    return pydantic.Field(None, description=description, json_schema_extra={FOLLOW_KEY: link})


@dataclass(frozen=True)
class Details:
    """A record in two parts, each with the contract of its page."""

    whole: type[Contract]
    of_rows: type[Contract]
    of_pages: type[Contract]
    under: str | None = None
    """The field that holds the details. Without one they stand beside the row's fields."""
    follow: str | None = None

    def __post_init__(self) -> None:
        fields = self.of_rows.model_fields
        if self.follow and self.follow not in fields:
            raise InputError(
                f"--follow {self.follow} is not a field; choose from {', '.join(fields)}"
            )
        if not (self.of_rows.root or self.follow):
            raise InputError("details are read for a list's rows; add --root auto, or --follow")
        if self.of_pages.root:
            raise InputError(f"{self.of_pages.__name__} has a root; put its rows in a list field")

    @property
    def link_field(self) -> str | None:
        specs = self.of_rows.field_specs()
        links = (it.name for it in specs if it.yosoi_type == "url" and not it.is_list)
        return self.follow or next((name for name in links if name in LINK_NAMES), None)

    @classmethod
    def declared_in(cls, whole: type[Contract]) -> "Details | None":
        followed = followed_fields(whole)
        if not followed:
            return None
        [(name, link), *more] = followed.items()
        shape, page = shape_of(whole.model_fields[name].annotation), whole.nested_contracts()
        if more or shape.is_list or name not in page:
            raise InputError(
                f"{whole.__name__} may follow one link into one contract;"
                f" write it like `{name}: Detail = ys.Follow()`"
            )
        body = {"__annotations__": {name: ClassVar[None]}, name: None, "__doc__": whole.__doc__}
        try:
            rows = type(whole.__name__, (whole,), body | {"__module__": whole.__module__})
        except pydantic.PydanticUserError:
            raise InputError(
                f"a validator of {whole.__name__} names {name}; move it to {page[name].__name__}"
            ) from None
        return cls(whole, rows, page[name], name, link)

    @classmethod
    def beside(cls, rows: type[Contract], page: type[Contract], follow: str | None) -> "Details":
        for name in rows.model_fields.keys() & page.model_fields.keys():
            raise InputError(f"{name} is both a --field and a --detail; give one another name")
        added: dict[str, Any] = {
            name: (it.annotation, it) for name, it in page.model_fields.items()
        }
        whole = pydantic.create_model(rows.__name__, __base__=rows, **added)
        return cls(whole, rows, page, follow=follow)


def followed_fields(contract: type[Contract]) -> dict[str, Any]:
    extras = ((name, info.json_schema_extra) for name, info in contract.model_fields.items())
    return {
        name: it[FOLLOW_KEY] for name, it in extras if isinstance(it, dict) and FOLLOW_KEY in it
    }


def refuse_following(contract: type[Contract]) -> None:
    """For a contract that is to be read on one page."""
    contract.field_specs()  # which refuses one that contains itself
    for name in followed_fields(contract):
        raise InputError(
            f"{contract.__name__}.{name} is on another page, which only a crawl follows, and only"
            " from its own contract; use crawl"
        )
    for nested in contract.nested_contracts().values():
        refuse_following(nested)
