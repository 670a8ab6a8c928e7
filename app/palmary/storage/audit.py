"""Queries on the audit trail."""

from collections.abc import Collection, Sequence

from sqlalchemy import insert, select

from palmary.storage.records import AuditRecord
from palmary.storage.tables import audit
from palmary.storage.transactions import Reading, Writing


def add(tx: Writing, *entries: AuditRecord) -> None:
    """Append entries."""
    if entries:
        tx.connection.execute(insert(audit), [vars(entry) for entry in entries])


def page(
    tx: Reading,
    limit: int | None = None,
    before: str | None = None,
    galleries: Collection[str] | None = None,
    pseudonym: str | None = None,
) -> list[AuditRecord]:
    """Return entries, newest first."""
    query = select(audit).order_by(audit.c.id.desc()).limit(limit)
    if before:
        query = query.where(audit.c.id < before)
    if galleries is not None:
        query = query.where(audit.c.gallery.in_(galleries))
    if pseudonym:
        query = query.where(audit.c.pseudonym == pseudonym)
    return [AuditRecord(**row._asdict()) for row in tx.connection.execute(query)]


def add_missing(tx: Writing, entries: Sequence[AuditRecord]) -> None:
    """Append those of the entries that the trail lacks."""
    ids = [entry.id for entry in entries]
    known = set(tx.connection.scalars(select(audit.c.id).where(audit.c.id.in_(ids))))
    add(tx, *(entry for entry in entries if entry.id not in known))
