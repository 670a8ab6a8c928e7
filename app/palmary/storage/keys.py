"""Queries on API keys."""

import hashlib
from dataclasses import replace

from sqlalchemy import delete, insert, select, update

from palmary.schemas import Scope
from palmary.storage.records import KeyRecord
from palmary.storage.tables import api_keys
from palmary.storage.transactions import Reading, Writing


def digest(secret: bytes) -> bytes:
    """Return what is stored of a key. Keys are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret).digest()


def load(tx: Reading) -> list[KeyRecord]:
    """Return every key, revoked ones too, oldest first."""
    rows = tx.connection.execute(select(api_keys).order_by(api_keys.c.id))
    return [
        replace(KeyRecord(**row._asdict()), scopes=list(map(Scope, row.scopes))) for row in rows
    ]


def add(tx: Writing, key: KeyRecord) -> None:
    """Store a key."""
    tx.connection.execute(insert(api_keys), vars(key))
    tx.changes.catalogue = True


def clear(tx: Writing) -> None:
    """Delete every key, to make room for those of a backup."""
    tx.connection.execute(delete(api_keys))
    tx.changes.catalogue = True


def save(tx: Writing, key: KeyRecord) -> None:
    """Store changes to a key."""
    changed = {"galleries": key.galleries, "revoked_at": key.revoked_at}
    tx.connection.execute(update(api_keys).where(api_keys.c.id == key.id), changed)
    tx.changes.catalogue = True
