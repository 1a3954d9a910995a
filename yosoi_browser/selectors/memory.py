"""What is kept about a field's place, so as to know it again. It never holds a value."""

from typing import Any

import pydantic
from pydantic_core import PydanticUseDefault


class Memory(pydantic.BaseModel):
    """An empty one is false."""

    model_config = pydantic.ConfigDict(frozen=True)

    concept: str | None = None
    taught: bool = False
    """Whether an example, a model or a person chose the place."""
    unstated: bool = False
    """Whether the example differed from what the page's structured data states."""
    tag: str = ""
    attribute: str = ""
    names: str = ""
    """The words in the element's class, id and test attributes."""
    around: str = ""
    """The same of its ancestors."""
    label: str = ""
    after: str = ""
    """A checksum of the text before it, which may or may not be a label."""
    words: str | None = None
    """Checksums of the words beside a number. None if they were not noted."""
    keys: tuple[str, ...] = ()
    """What structured data calls it."""
    regions: tuple[str, ...] = ()
    shape: dict[str, int] = {}
    from_headline: int | None = None
    seen: str = ""
    """A checksum of the page's URL with the value, to know the very same page again."""
    setting: str = ""
    """Checksums of the elements around it."""
    rivals: str = ""
    """Checksums of the places that are most like it, and held other values beside it."""

    @pydantic.field_validator("*", mode="wrap")
    @classmethod
    def _unless_spoilt(cls, value: Any, validate: pydantic.ValidatorFunctionWrapHandler) -> Any:
        """People edit the cache, and the rest of a memory is still of use."""
        try:
            return validate(value)
        except pydantic.ValidationError:
            raise PydanticUseDefault from None

    def __bool__(self) -> bool:
        return bool(self.model_fields_set)

    @pydantic.model_serializer(mode="wrap")
    def _without_defaults(self, dump: pydantic.SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = type(self).model_fields
        kept = dump(self).items()
        return {name: value for name, value in kept if getattr(self, name) != fields[name].default}

    def changed(self, **changes: Any) -> "Memory":
        return self.model_copy(update=changes)


NO_MEMORY = Memory()
