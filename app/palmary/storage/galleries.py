"""Queries on galleries."""

from sqlalchemy import delete, insert, select, update

from palmary.storage import tombstones
from palmary.storage.records import GalleryRecord
from palmary.storage.tables import galleries
from palmary.storage.transactions import Reading, Writing
from palmary_models.terms import DEFAULT_FPIR


def load(tx: Reading) -> list[GalleryRecord]:
    """Return every gallery, oldest first."""
    rows = tx.connection.execute(select(galleries).order_by(galleries.c.key))
    return [GalleryRecord(**row._asdict()) for row in rows]


def find(tx: Reading, name: str) -> GalleryRecord | None:
    """Return the gallery of this name."""
    row = tx.connection.execute(select(galleries).where(galleries.c.name == name)).first()
    return GalleryRecord(**row._asdict()) if row else None


def create(tx: Writing, name: str, fpir: float = DEFAULT_FPIR) -> GalleryRecord:
    """Make an empty gallery."""
    gallery = GalleryRecord(key=tx.new_key(), name=name, fpir=fpir)
    add(tx, gallery)
    return gallery


def add(tx: Writing, gallery: GalleryRecord) -> None:
    """Store a gallery."""
    tx.connection.execute(insert(galleries), vars(gallery))
    tx.changes.catalogue = True


def save(tx: Writing, gallery: GalleryRecord) -> None:
    """Store changes to a gallery."""
    changed = {"fpir": gallery.fpir, "generation": gallery.generation}
    tx.connection.execute(update(galleries).where(galleries.c.key == gallery.key), changed)
    tx.changes.catalogue = True


def clear(tx: Writing) -> None:
    """Delete every gallery, to make room for those of a backup."""
    tx.connection.execute(delete(galleries))
    tx.changes.catalogue = tx.erased = True


def erase(tx: Writing, gallery: GalleryRecord) -> None:
    """Delete a gallery with its subjects and models."""
    tx.connection.execute(delete(galleries).where(galleries.c.key == gallery.key))
    tombstones.add(tx, [gallery.id])
    tx.changes.catalogue = tx.erased = True
