"""The types of single fields, with their checks."""

import binascii
import json
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    WithJsonSchema,
)
from pydantic_core import from_json

from palmary import limits


class Scope(StrEnum):
    """What a key may do. `admin` includes the others."""

    ENROL = "enrol"
    IDENTIFY = "identify"
    VERIFY = "verify"
    MANAGE = "manage"
    METRICS = "metrics"
    ADMIN = "admin"


class Strict(BaseModel):
    """What a caller sends. A misspelt field is an error, lest a default be taken in silence."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)


@dataclass(frozen=True)
class Upload:
    """The bytes of an image file, and its name where it has one."""

    data: bytes = field(repr=False)
    name: str | None = None


def _upload(value: object) -> Upload:
    if isinstance(value, Upload):
        return value
    if not isinstance(value, str):
        raise ValueError("Give each image as base64 text or as a data URL")
    text = value.partition(",")[2] if value.startswith("data:") else value
    try:
        # Encoders differ in line breaks, padding and alphabet.
        bare = text.encode("ascii").translate(None, b" \t\r\n=")
        return Upload(b64decode(bare + b"=" * (-len(bare) % 4), altchars=b"-_", validate=True))
    except (binascii.Error, UnicodeEncodeError):
        raise ValueError("This is not base64 text or a base64 data URL") from None


def _uploads(value: object) -> list[Upload]:
    if value is None:
        return []
    return [_upload(item) for item in (value if isinstance(value, list) else [value])]


def _base64(uploads: list[Upload]) -> list[str]:
    return [b64encode(upload.data).decode() for upload in uploads]


def _printable(text: str) -> str:
    if any(char < " " or "\x7f" <= char <= "\x9f" for char in text):
        raise ValueError("Control characters, such as a line break or a tab, are not allowed")
    return text


def _addressable(text: str) -> str:
    if text in {".", ".."}:
        raise ValueError("'.' and '..' cannot be ids, because URLs give them another meaning")
    return text


def _from_text(value: object) -> object:
    """A form field can only hold an object as JSON text."""
    return from_json(value) if isinstance(value, str) else value


def _depth(value: object) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0


def within_limits(metadata: dict[str, Any]) -> dict[str, Any]:
    """Return the metadata, or raise `ValueError` if it is too large or too deep."""
    text = json.dumps(metadata, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    if len(text.encode()) > limits.METADATA_BYTES:
        raise ValueError(f"Metadata may take {limits.METADATA_BYTES >> 10} KB as JSON")
    if _depth(metadata) > limits.METADATA_DEPTH:
        raise ValueError(f"Metadata may be nested {limits.METADATA_DEPTH} deep")
    return metadata


def _utc(moment: datetime) -> datetime:
    # A number of seconds from now would read as a date in 1970, and erase the subject.
    if moment.year < 2000:
        raise ValueError("Give a date and time, such as 2031-01-31T12:00:00Z")
    return min(moment, datetime.max.replace(tzinfo=UTC)).astimezone(UTC)


_BASE64 = {"type": "string", "contentEncoding": "base64"}

Images = Annotated[
    list[Upload],
    PlainValidator(_uploads),
    PlainSerializer(_base64, when_used="json"),
    WithJsonSchema({"anyOf": [_BASE64, {"type": "array", "items": _BASE64}]}),
    Field(default_factory=list),
]
Text = Annotated[
    str, Field(min_length=1, max_length=limits.TEXT_CHARACTERS), AfterValidator(_printable)
]
SubjectId = Annotated[Text, AfterValidator(_addressable)]
GalleryName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]
Metadata = Annotated[dict[str, Any], BeforeValidator(_from_text), AfterValidator(within_limits)]
Moment = Annotated[AwareDatetime, AfterValidator(_utc)]
Fpir = Annotated[float, Field(ge=1e-15, lt=1)]
PageSize = Annotated[int, Field(ge=1, le=limits.PAGE)]
