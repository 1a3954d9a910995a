"""The parts of HAR 1.2 that are read. Names that start with `_` are extensions."""

import json
from datetime import datetime
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field, field_validator, model_validator

from yosoi_browser.replay.recording import Environment

FORMAT_VERSION = 1
TEXT_FRAME, BINARY_FRAME = 1, 2


class _Lenient(BaseModel):
    """Many tools write null for what they do not know."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


class HarPair(_Lenient):
    name: str
    value: str = ""

    @field_validator("name", "value", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> str:
        return value if isinstance(value, str) else json.dumps(value)


class Content(_Lenient):
    """The body of a request or of a response."""

    size: int = 0
    mimeType: str | None = None
    text: str | None = None
    encoding: str | None = Field(
        default=None, validation_alias=AliasChoices("encoding", "_encoding")
    )
    params: list[HarPair] = []
    file: str | None = Field(default=None, alias="_file")
    ending: str | None = Field(default=None, alias="_ending")


class _HarRequest(_Lenient):
    method: str
    url: str
    headers: list[HarPair] = []
    postData: Content | None = None


class HarResponse(_Lenient):
    status: int
    statusText: str = ""
    headers: list[HarPair] = []
    content: Content = Content()
    redirectURL: str | None = None


class HarFrame(BaseModel):
    type: str
    opcode: int = TEXT_FRAME
    data: str = ""
    after: int = Field(default=0, alias="_after")


class HarEvent(BaseModel):
    eventName: str = "message"
    eventId: str = ""
    data: str = ""


class HarEntry(_Lenient):
    pageref: str | None = None
    startedDateTime: datetime | None = None
    request: _HarRequest
    response: HarResponse
    kind: str | None = Field(default=None, alias="_resourceType")
    state: Literal["streaming", "unanswered", "failed", "body_missing"] | None = Field(
        default=None, alias="_state"
    )
    frames: list[HarFrame] = Field(default=[], alias="_webSocketMessages")
    events: list[HarEvent] = Field(default=[], alias="_eventSourceMessages")


class _HarPage(BaseModel):
    id: str | None = None
    url: str | None = Field(default=None, alias="_url")
    request: dict[str, Any] | None = Field(default=None, alias="_request")
    environment: Environment | None = Field(default=None, alias="_environment")


class _Log(BaseModel):
    pages: list[_HarPage] = []
    entries: list[HarEntry]


class Har(BaseModel):
    log: _Log
