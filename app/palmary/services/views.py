"""Stored records as the API shows them."""

from palmary import schemas
from palmary.storage.records import AuditRecord, SampleRecord, SubjectRecord
from palmary.storage.samples import Counts


def sample(record: SampleRecord) -> schemas.Sample:
    """Show a sample, without its contents."""
    return schemas.Sample.model_validate(record, from_attributes=True)


def summary(record: SubjectRecord, counts: Counts) -> schemas.SubjectSummary:
    """Show a subject, and how many samples they have."""
    return schemas.SubjectSummary(
        subject=record.name,
        pseudonym=record.id,
        metadata=record.metadata,
        created_at=record.created_at,
        expires_at=record.expires_at,
        palms=[schemas.PalmSummary(hand=hand, bands=bands) for hand, bands in counts.items()],
    )


def audit_entry(record: AuditRecord) -> schemas.AuditEntry:
    """Show an entry of the audit trail."""
    return schemas.AuditEntry(**vars(record))
