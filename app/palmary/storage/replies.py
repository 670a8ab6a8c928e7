"""Queries on the replies that are kept for retries. They go when their subject does."""

import hashlib
from datetime import timedelta

from sqlalchemy import delete, insert, select, update

from palmary.storage.records import now
from palmary.storage.subjects import current
from palmary.storage.tables import replies, subjects
from palmary.storage.transactions import Reading, Writing

KEPT_FOR = timedelta(hours=24)


def find(tx: Reading, token: str) -> bytes | None:
    """Return what was kept under this token."""
    query = select(replies).join(subjects).where(replies.c.lookup == _lookup(token), current())
    row = tx.connection.execute(query).first()
    return tx.vault.open(row.data, replies.c.data, row.key) if row else None


def add(tx: Writing, token: str, subject: int, data: bytes) -> None:
    """Keep a reply about a subject."""
    # One about a subject who has just expired may still be there.
    tx.connection.execute(delete(replies).where(replies.c.lookup == _lookup(token)))
    key = tx.new_key()
    row = {"key": key, "lookup": _lookup(token), "subject": subject, "created_at": now()}
    tx.connection.execute(insert(replies), row | {"data": tx.vault.seal(data, replies.c.data, key)})


def move(tx: Writing, source: int, target: int) -> None:
    """Hand one subject's replies to another."""
    tx.connection.execute(update(replies).filter_by(subject=source).values(subject=target))


def prune(tx: Writing) -> None:
    """Delete the replies that are too old to be asked for again."""
    tx.connection.execute(delete(replies).where(replies.c.created_at < now() - KEPT_FOR))


def _lookup(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
