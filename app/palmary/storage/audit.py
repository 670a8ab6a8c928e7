"""Queries on the audit trail."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from sqlalchemy import false, insert, or_, select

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
    gallery: str | None = None,
    pseudonym: str | None = None,
    within: Mapping[str, datetime] | None = None,
) -> list[AuditRecord]:
    """Return entries, newest first. `within` admits only some galleries, each from a time on."""
    query = select(audit).order_by(audit.c.id.desc()).limit(limit)
    if before:
        query = query.where(audit.c.id < before)
    if gallery:
        query = query.where(audit.c.gallery == gallery)
    if within is not None:
        spans = ((audit.c.gallery == name) & (audit.c.at >= at) for name, at in within.items())
        query = query.where(or_(false(), *spans))
    if pseudonym:
        query = query.where(audit.c.pseudonym == pseudonym)
    return [AuditRecord(**row._asdict()) for row in tx.connection.execute(query)]


def add_missing(tx: Writing, entries: Sequence[AuditRecord]) -> None:
    """Append those of the entries that the trail lacks."""
    ids = [entry.id for entry in entries]
    known = set(tx.connection.scalars(select(audit.c.id).where(audit.c.id.in_(ids))))
    add(tx, *(entry for entry in entries if entry.id not in known))
