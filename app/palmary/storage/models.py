"""Queries on models, on which of them need training, and on who may train."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import delete, insert, select, update

from palmary.storage.records import ModelRecord, now
from palmary.storage.tables import bands, leases, models
from palmary.storage.transactions import Reading, Writing
from palmary_models.terms import Band


@dataclass(frozen=True)
class BandState:
    """How one band's training stands. The four revisions say when each thing last happened."""

    gallery: int
    band: Band
    wanted: int = 0  # its samples changed
    demanded: int = 0  # an admin asked for a training
    attempted: int = 0  # a training read the samples, whatever came of it
    covered: int = 0  # the stored model read them
    version: int = 0
    palms: int = 0
    samples: int = 0
    trained_at: datetime | None = None
    error: str | None = None


def states(tx: Reading, gallery: int | None = None) -> list[BandState]:
    """Return the bands that one gallery, or any, has ever had samples in."""
    query = select(bands) if gallery is None else select(bands).where(bands.c.gallery == gallery)
    rows = tx.connection.execute(query.order_by(bands.c.attempted))
    return [replace(BandState(**row._asdict()), band=Band(row.band)) for row in rows]


def mark(tx: Writing, gallery: int, band: Band, **values: Any) -> None:
    """Set fields of a band's state."""
    query = update(bands).where(bands.c.gallery == gallery, bands.c.band == band)
    if not tx.connection.execute(query, values).rowcount:
        tx.connection.execute(insert(bands), vars(BandState(gallery, band, **values)))


def want_training(tx: Writing, gallery: int, changed: Iterable[Band]) -> None:
    """Note that the samples of these bands have changed."""
    for band in set(changed):
        mark(tx, gallery, band, wanted=tx.revision)


def load(tx: Reading, gallery: int) -> list[ModelRecord]:
    """Return a gallery's models."""
    same = (bands.c.gallery == models.c.gallery) & (bands.c.band == models.c.band)
    query = select(models, *bands.c["version", "palms", "samples", "trained_at"]).join(bands, same)
    found = []
    for row in tx.connection.execute(query.where(models.c.gallery == gallery)):
        data = tx.vault.open(row.data, models.c.data, gallery, row.band)
        found.append(replace(ModelRecord(**row._asdict()), band=Band(row.band), data=data))
    return found


def save(tx: Writing, model: ModelRecord, covered: int) -> None:
    """Store a model that has seen revision `covered`, and delete the one before it."""
    state = dict(vars(model))
    sealed = tx.vault.seal(state.pop("data"), models.c.data, model.gallery, model.band)
    place = {"gallery": model.gallery, "band": model.band}
    tx.erased |= bool(tx.connection.execute(delete(models).filter_by(**place)).rowcount)
    tx.connection.execute(insert(models), place | {"data": sealed})
    mark(tx, **state, attempted=covered, covered=covered, error=None)


def leased_gallery(tx: Reading) -> int | None:
    """Return the gallery that some replica is training now."""
    held = select(leases.c.gallery).where(leases.c.expires_at > now())
    gallery: int | None = tx.connection.scalar(held)
    return gallery


def take_lease(tx: Writing, holder: str, gallery: int, term: timedelta) -> bool:
    """Take or renew the right to train, unless another replica has it."""
    over = (leases.c.expires_at <= now()) | (leases.c.holder == holder)
    tx.connection.execute(delete(leases).where(over))
    if tx.connection.scalar(select(leases.c.holder)):
        return False
    lease = {"holder": holder, "gallery": gallery, "expires_at": now() + term}
    tx.connection.execute(insert(leases), lease)
    return True


def release_lease(tx: Writing, holder: str) -> None:
    """Give up the right to train."""
    tx.connection.execute(delete(leases).where(leases.c.holder == holder))
