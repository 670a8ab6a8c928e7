"""Replies that any call may give: a problem, or a sign of life."""

from typing import Literal

from pydantic import BaseModel, Field

from palmary_models.terms import Band


class FieldError(BaseModel):
    """What is wrong with one field or, for an image, with one of the field's files."""

    field: str
    message: str
    reason: str | None = None
    file: str | None = None
    index: int | None = Field(default=None, description="The file's place in its field, from 0.")


class Problem(BaseModel):
    """An error, as RFC 9457 defines it. Programs go by `type`; `detail` is for people."""

    type: str
    title: str
    status: int
    detail: str
    errors: list[FieldError] | None = None
    subjects: list[str] | None = Field(
        default=None, description="Who has the palm already; given to a key with `manage`."
    )
    bands: list[Band] | None = Field(default=None, description="The bands that are enrolled.")
    retry_after: int | None = Field(default=None, description="Seconds to wait before a retry.")


class Health(BaseModel):
    """The service is up."""

    status: Literal["ok"] = "ok"
    version: str
