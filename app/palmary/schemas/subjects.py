"""Subjects and their samples."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from palmary.schemas.admin import AuditEntry
from palmary.schemas.fields import Metadata, Moment, PageSize, Strict, SubjectId, Text
from palmary_models.terms import Band, Hand


class Sample(BaseModel):
    """One stored image."""

    id: str
    hand: Hand
    band: Band
    capture: str = Field(description="Shared by the images that were taken together.")
    created_at: datetime
    enrolled_by: str = Field(description="The id of the enrolling key.")
    device: str | None


class PalmSummary(BaseModel):
    """One hand, and how many samples it has in each band."""

    hand: Hand
    bands: dict[Band, int]


class SubjectSummary(BaseModel):
    """A person."""

    subject: str
    pseudonym: str = Field(description="The random id that logs and the audit trail use.")
    metadata: dict[str, Any]
    created_at: datetime
    expires_at: datetime | None
    palms: list[PalmSummary]


class Subject(SubjectSummary):
    """A person, with their samples, oldest first."""

    samples: list[Sample]


class SubjectQuery(Strict):
    """Which subjects to list."""

    q: str = Field(default="", max_length=128, description="A part of the id, in any case.")
    device: Text | None = Field(default=None, description="Has a sample from this device.")
    cursor: str | None = Field(
        default=None, pattern=r"^[0-9]{1,18}$", description="The last page's `next_cursor`."
    )
    limit: PageSize = 50


class SubjectPage(BaseModel):
    """Subjects in the order of their first enrolment. The last page has no `next_cursor`."""

    items: list[SubjectSummary]
    next_cursor: str | None


class SubjectEdit(Strict):
    """What to change. An omitted field stays; null clears `metadata` or `expires_at`."""

    subject: SubjectId | None = Field(default=None, description="A new id.")
    metadata: Metadata | None = None
    expires_at: Moment | None = None


class MergeRequest(Strict):
    """Two ids of one person."""

    source: SubjectId = Field(description="Gives up its samples, and ceases to exist.")
    target: SubjectId = Field(description="Keeps its id and its expiry.")


class ExportedSample(Sample):
    """A sample with its contents."""

    image: str = Field(description="The palm, as a base64 PNG.")
    template: str = Field(description="The features taken from it, in base64.")
    extractor: int = Field(description="The version of the extractor that took them.")


class Export(SubjectSummary):
    """All that is held about one person."""

    gallery: str
    samples: list[ExportedSample]
    audit: list[AuditEntry]
