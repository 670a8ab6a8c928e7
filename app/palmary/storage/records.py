"""What is stored, as plain values. Backups hold these, so a new field needs a default."""

import secrets
import unicodedata
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from ulid import ULID

from palmary.schemas import Hand, Scope
from palmary_models.terms import Band

OPERATOR = "operator"  # the actor of the commands that open the database themselves


def now() -> datetime:
    """Return the time in UTC."""
    return datetime.now(UTC)


def new_id() -> str:
    """Return a unique id. Later ids sort after earlier ones."""
    return str(ULID())


def canonical(name: str) -> str:
    """Return one form for the ways of typing an accent, so that they all name one subject."""
    return unicodedata.normalize("NFC", name)


@dataclass(frozen=True, kw_only=True)
class GalleryRecord:
    """A gallery. `generation` counts the times that its templates were extracted anew."""

    key: int
    name: str
    fpir: float
    id: str = field(default_factory=new_id)
    created_at: datetime = field(default_factory=now)
    generation: int = 0


@dataclass(frozen=True, kw_only=True)
class KeyRecord:
    """An API key. `galleries` is None for a key that may use them all."""

    digest: bytes = field(repr=False)
    name: str
    scopes: list[Scope]
    galleries: list[str] | None = None
    rate_limit: int | None = None
    id: str = field(default_factory=new_id)
    created_at: datetime = field(default_factory=now)
    revoked_at: datetime | None = None

    def has(self, *scopes: Scope) -> bool:
        """Tell whether the key has any of these scopes, as an admin's always does."""
        return Scope.ADMIN in self.scopes or any(scope in self.scopes for scope in scopes)


@dataclass(frozen=True, kw_only=True)
class SubjectRecord:
    """A person. `name` is the caller's id for them and `id` is their pseudonym."""

    key: int
    gallery: int
    name: str = field(repr=False)
    metadata: dict[str, Any] = field(default_factory=dict, repr=False)
    expires_at: datetime | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    created_at: datetime = field(default_factory=now)

    @property
    def expired(self) -> bool:
        """Whether the subject only awaits erasure."""
        return self.expires_at is not None and self.expires_at <= now()


@dataclass(frozen=True, kw_only=True)
class SampleRecord:
    """One image. The samples of one subject and hand share a `palm` key."""

    subject: int
    palm: int
    hand: Hand
    band: Band
    enrolled_by: str
    device: str | None = None
    capture: str = field(default_factory=new_id)
    id: str = field(default_factory=new_id)
    created_at: datetime = field(default_factory=now)


@dataclass(frozen=True, kw_only=True)
class FullSample(SampleRecord):
    """A sample with its ROI as PNG, its template, and the version of the template's extractor."""

    image: bytes = field(repr=False)
    template: bytes = field(repr=False)
    extractor: int


@dataclass(frozen=True, kw_only=True)
class ModelRecord:
    """The model of one band. `data` is empty if there were too few palms to learn from."""

    gallery: int
    band: Band
    version: int
    palms: int
    samples: int
    trained_at: datetime
    data: bytes = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class AuditRecord:
    """One entry of the audit trail."""

    actor: str
    action: str
    gallery: str | None = None
    pseudonym: str | None = None
    details: dict[str, Any] = field(default_factory=dict)
    id: str = field(default_factory=new_id)
    at: datetime = field(default_factory=now)
