"""Encrypt stored values again, under the newest data key."""

from typing import Any

from sqlalchemy import Table, select, tuple_, update

from palmary.storage.records import canonical
from palmary.storage.tables import metadata, models, subjects, watermark
from palmary.storage.transactions import Writing
from palmary.storage.vault import Vault

SEALED_TABLES = [t for t in metadata.sorted_tables if any(c.info.get("sealed") for c in t.c)]


def set_keyring(tx: Writing, vault: Vault) -> None:
    """Store a vault's data keys, under its secret key."""
    tx.connection.execute(update(watermark).values(keyring=vault.lock()))
    tx.erased = True


def reseal(tx: Writing, table: Table, after: tuple[Any, ...] | None) -> tuple[Any, ...] | None:
    """Do some rows that follow the primary key `after`. Return the last one's, or None if done."""
    primary = list(table.primary_key)
    query = select(table).order_by(*primary).limit(4 if table is models else 200)
    if after:
        query = query.where(tuple_(*primary) > after)
    place = None
    for row in tx.connection.execute(query).mappings().all():
        place = tuple(row[column] for column in primary)
        plain = {c: tx.vault.open(row[c], c, *place) for c in table.c if c.info.get("sealed")}
        values = {c.name: tx.vault.seal(value, c, *place) for c, value in plain.items()}
        if table is subjects:
            values["lookup"] = tx.vault.lookups(canonical(plain[subjects.c.name].decode()))[0]
        same = [column == row[column] for column in primary]
        tx.connection.execute(update(table).where(*same), values)
    return place
