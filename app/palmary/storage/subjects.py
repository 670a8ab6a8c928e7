"""Queries on subjects. Their names and metadata are encrypted."""

import json
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, bindparam, delete, func, insert, or_, select, update

from palmary.storage.records import SubjectRecord, canonical, now
from palmary.storage.tables import samples, subjects
from palmary.storage.transactions import Reading, Writing

_BY_NAME = select(subjects).where(
    subjects.c.lookup.in_(bindparam("lookups")), subjects.c.gallery == bindparam("gallery")
)
_BY_KEY = select(subjects).where(subjects.c.key.in_(bindparam("keys"))).order_by(subjects.c.key)


def current() -> ColumnElement[bool]:
    """Return the condition that a subject has not expired."""
    return or_(subjects.c.expires_at.is_(None), subjects.c.expires_at > now())


def find(tx: Reading, gallery: int, name: str) -> SubjectRecord | None:
    """Return the subject of this name, expired or not."""
    values = {"gallery": gallery, "lookups": tx.vault.lookups(canonical(name))}
    row = tx.connection.execute(_BY_NAME, values).first()
    return _record(tx, row) if row else None


def load(tx: Reading, keys: Collection[int]) -> list[SubjectRecord]:
    """Return those of these subjects that exist, expired or not, oldest first."""
    return [_record(tx, row) for row in tx.connection.execute(_BY_KEY, {"keys": list(keys)})]


def page(
    tx: Reading,
    gallery: int,
    after: int = 0,
    limit: int | None = None,
    device: str | None = None,
    among: Collection[int] | None = None,
) -> list[int]:
    """Return the keys of subjects that have not expired, in order."""
    query = select(subjects.c.key).where(subjects.c.gallery == gallery, current())
    key = subjects.c.key
    if device:
        # Walking the device's own index keeps a rare device as quick as a common one.
        key = samples.c.subject
        query = query.with_only_columns(key).distinct().select_from(samples.join(subjects))
        query = query.where(samples.c.device == device)
    if among is not None:
        query = query.where(key.in_(among))
    return list(tx.connection.scalars(query.where(key > after).order_by(key).limit(limit)))


def expired(tx: Reading, moment: datetime) -> dict[int, list[int]]:
    """Return the keys of the subjects that had expired by then, by gallery."""
    found: dict[int, list[int]] = {}
    query = select(subjects.c.gallery, subjects.c.key).where(subjects.c.expires_at <= moment)
    for gallery, key in tx.connection.execute(query):
        found.setdefault(gallery, []).append(key)
    return found


def next_expiry(tx: Reading, moment: datetime) -> datetime | None:
    """Return the first expiry after `moment`."""
    first = select(func.min(subjects.c.expires_at)).where(subjects.c.expires_at > moment)
    upcoming: datetime | None = tx.connection.scalar(first)
    return upcoming


def pseudonyms(tx: Reading) -> set[str]:
    """Return the id of every subject."""
    return set(tx.connection.scalars(select(subjects.c.id)))


def add(tx: Writing, records: Sequence[SubjectRecord]) -> None:
    """Store new subjects, any number at once."""
    if records:
        tx.connection.execute(insert(subjects), [_row(tx, record) for record in records])
    for record in records:
        tx.changes.add(record.gallery, [record.key])


def save(tx: Writing, record: SubjectRecord) -> None:
    """Store changes to a subject."""
    row = _row(tx, record)
    tx.connection.execute(update(subjects).where(subjects.c.key == row.pop("key")), row)
    tx.changes.add(record.gallery, [record.key])


def remove(tx: Writing, record: SubjectRecord) -> None:
    """Delete a subject, and every row that refers to them."""
    tx.connection.execute(delete(subjects).where(subjects.c.key == record.key))
    tx.changes.add(record.gallery, [record.key])
    tx.erased = True


def _row(tx: Reading, record: SubjectRecord) -> dict[str, Any]:
    metadata = json.dumps(record.metadata, ensure_ascii=False).encode()
    return vars(record) | {
        "lookup": tx.vault.lookups(canonical(record.name))[0],
        "name": tx.vault.seal(record.name.encode(), subjects.c.name, record.key),
        "metadata": tx.vault.seal(metadata, subjects.c.metadata, record.key),
    }


def _record(tx: Reading, row: Row[Any]) -> SubjectRecord:
    return SubjectRecord(
        key=row.key,
        id=row.id,
        gallery=row.gallery,
        created_at=row.created_at,
        expires_at=row.expires_at,
        name=tx.vault.open(row.name, subjects.c.name, row.key).decode(),
        metadata=json.loads(tx.vault.open(row.metadata, subjects.c.metadata, row.key).decode()),
    )
