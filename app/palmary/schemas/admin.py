"""Keys, galleries, models and the audit trail."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from palmary.schemas.fields import Fpir, GalleryName, PageSize, Scope, Strict, Text
from palmary_models.terms import DEFAULT_FPIR, Band

DEFAULT_GALLERY = "default"


class KeyRequest(Strict):
    """A key to be made."""

    name: Text = Field(default="unnamed", description="What it is for.", examples=["front door"])
    scopes: list[Scope] = Field(min_length=1, max_length=100)
    galleries: list[GalleryName] | None = Field(
        default=None, min_length=1, description="The galleries that it may use; null for all."
    )
    rate_limit: int | None = Field(
        default=None, ge=1, le=10**9, description="Requests a minute, on each replica."
    )


class Key(BaseModel):
    """A key, without its secret."""

    id: str
    name: str
    scopes: list[Scope]
    galleries: list[str] | None
    rate_limit: int | None
    created_at: datetime
    revoked_at: datetime | None


class NewKey(Key):
    """A key with its secret, which is shown this once."""

    key: str


class KeyList(BaseModel):
    """Keys, oldest first."""

    items: list[Key]


class GalleryEdit(Strict):
    """A gallery's settings."""

    fpir: Fpir = Field(description="The accepted chance that a search gives a stranger a name.")


class GalleryRequest(Strict):
    """A gallery to be made."""

    name: GalleryName = Field(examples=["staff"])
    fpir: Fpir = DEFAULT_FPIR


class Gallery(BaseModel):
    """A separate set of subjects."""

    name: str
    fpir: float
    created_at: datetime
    subjects: int
    palms: int
    bands: list[Band]


class GalleryList(BaseModel):
    """Galleries, oldest first."""

    items: list[Gallery]


class RetrainQuery(Strict):
    """Whether to wait for the training."""

    wait: bool = Field(default=False, description="Answer once the new models are in use.")


class BandModel(BaseModel):
    """The model of one band. Searches work in every state."""

    state: Literal["ready", "pending", "training", "failed"]
    version: int = Field(description="Counts the trainings; 0 before the first.")
    palms: int = Field(description="How many palms it was trained on.")
    samples: int
    trained_at: datetime | None
    error: str | None = Field(description="Why the last training failed.")


class Models(BaseModel):
    """A gallery's models."""

    gallery: str
    extractor: int
    bands: dict[Band, BandModel]


class AuditQuery(Strict):
    """Which entries to list."""

    pseudonym: Text | None = Field(default=None, description="Only those about this subject.")
    cursor: Text | None = Field(default=None, description="The last page's `next_cursor`.")
    limit: PageSize = 50


class AuditEntry(BaseModel):
    """Who did what. A subject appears under their pseudonym only."""

    id: str
    at: datetime
    actor: str = Field(description="A key's id, `admin`, `operator` or `expiry`.")
    action: str = Field(examples=["subject.erased"])
    gallery: str | None
    pseudonym: str | None
    details: dict[str, Any]


class AuditPage(BaseModel):
    """Entries, newest first."""

    items: list[AuditEntry]
    next_cursor: str | None
