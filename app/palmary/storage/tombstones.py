"""Queries on the ids of what was erased or revoked."""

from collections.abc import Iterable

from sqlalchemy import insert, select

from palmary.storage.tables import tombstones
from palmary.storage.transactions import Reading, Writing


def add(tx: Writing, ids: Iterable[str]) -> None:
    """Note that these must never come back."""
    if rows := [{"id": id} for id in ids]:
        tx.connection.execute(insert(tombstones), rows)


def load(tx: Reading) -> set[str]:
    """Return them all."""
    return set(tx.connection.scalars(select(tombstones.c.id)))
