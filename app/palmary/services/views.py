"""Stored records as the API shows them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from palmary import schemas
from palmary.storage.records import AuditRecord, SampleRecord, SubjectRecord
from palmary_models.terms import Band


def sample(record: SampleRecord) -> schemas.Sample:
    """Show a sample, without its contents."""
    return schemas.Sample.model_validate(record, from_attributes=True)


def summary(record: SubjectRecord, samples: Iterable[SampleRecord]) -> schemas.SubjectSummary:
    """Show a subject, and count their samples."""
    counts: defaultdict[schemas.Hand, Counter[Band]] = defaultdict(Counter)
    for each in samples:
        counts[each.hand][each.band] += 1
    return schemas.SubjectSummary(
        subject=record.name,
        pseudonym=record.id,
        metadata=record.metadata,
        created_at=record.created_at,
        expires_at=record.expires_at,
        palms=[schemas.PalmSummary(hand=hand, bands=bands) for hand, bands in counts.items()],
    )


def subject(record: SubjectRecord, samples: Sequence[SampleRecord]) -> schemas.Subject:
    """Show a subject, and list their samples."""
    return schemas.Subject(**vars(summary(record, samples)), samples=list(map(sample, samples)))


def audit_entry(record: AuditRecord) -> schemas.AuditEntry:
    """Show an entry of the audit trail."""
    return schemas.AuditEntry(**vars(record))
