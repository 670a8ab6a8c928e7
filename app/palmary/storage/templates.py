"""Queries on templates."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Select, bindparam, delete, exists, insert, select

from palmary.storage.tables import images, samples, subjects, templates
from palmary.storage.transactions import Reading, Writing
from palmary_models.terms import Band

_OF_SUBJECTS = (
    select(*samples.c["key", "subject", "palm", "hand", "band"], *templates.c["extractor", "data"])
    .select_from(samples.join(templates))
    .where(samples.c.subject.in_(bindparam("subjects")))
)
_OF_BAND = _OF_SUBJECTS.where(samples.c.band == bindparam("band"))


class StoredPalm(NamedTuple):
    """A palm's templates by band, oldest first."""

    key: int
    subject: int
    hand: str
    templates: dict[str, list[bytes]]


def load(
    tx: Reading, keys: Collection[int], band: Band | None = None, newest: bool = False
) -> list[StoredPalm]:
    """Return the palms of these subjects, in all bands or in one.

    Of a sample that has two templates this takes the one in use, or else the `newest`.
    """
    values = {"subjects": list(keys), "band": band}
    rows = tx.connection.execute(_OF_BAND if band else _OF_SUBJECTS, values).all()
    # Sorted here, so that the database does not have to shuffle the templates themselves.
    ordered = sorted(rows, key=lambda row: (row[0], row[5] if newest else -row[5]))
    chosen = {row[0]: row for row in ordered}
    palms: dict[int, StoredPalm] = {}
    column = templates.c.data
    for sample, subject, palm, hand, its_band, extractor, sealed in chosen.values():
        if palm not in palms:
            palms[palm] = StoredPalm(palm, subject, hand, {})
        template = tx.vault.open(sealed, column, sample, extractor)
        palms[palm].templates.setdefault(its_band, []).append(template)
    return list(palms.values())


def holders(tx: Reading, gallery: int, band: Band) -> list[int]:
    """Return the keys of the subjects who have a sample in this band, in order."""
    has_band = exists().where(samples.c.subject == subjects.c.key, samples.c.band == band)
    query = select(subjects.c.key).where(subjects.c.gallery == gallery, has_band)
    return list(tx.connection.scalars(query.order_by(subjects.c.key)))


def add(tx: Writing, entries: Sequence[tuple[int, int, bytes]]) -> None:
    """Store templates, each given as its sample's key, its extractor's version and its bytes."""
    rows = [
        {"sample": key, "extractor": by, "data": tx.vault.seal(data, templates.c.data, key, by)}
        for key, by, data in entries
    ]
    if rows:
        tx.connection.execute(insert(templates), rows)


def outdated_gallery(tx: Reading, extractor: int) -> int | None:
    """Return a gallery that has a template of an earlier extractor."""
    old = select(templates.c.sample).where(templates.c.extractor < extractor)
    sample = tx.connection.scalar(old.order_by(templates.c.extractor).limit(1))
    if sample is None:
        return None
    owner = select(subjects.c.gallery).join(samples).where(samples.c.key == sample)
    gallery: int | None = tx.connection.scalar(owner)
    return gallery


def lacking(
    tx: Reading, gallery: int, extractor: int, among: Collection[int] | None = None
) -> list[int]:
    """Return the keys of a gallery's samples that have no template of this extractor yet."""
    done = exists().where(templates.c.sample == samples.c.key, templates.c.extractor >= extractor)
    query = _samples_of(gallery).where(~done)
    if among is not None:
        query = query.where(samples.c.key.in_(among))
    return list(tx.connection.scalars(query))


def sources(tx: Reading, keys: Collection[int]) -> dict[int, bytes]:
    """Return the PNGs from which these samples' templates are extracted."""
    rows = tx.connection.execute(select(images).where(images.c.sample.in_(keys)))
    return {key: tx.vault.open(png, images.c.png, key) for key, png in rows}


def drop_outdated(tx: Writing, gallery: int, extractor: int) -> None:
    """Delete a gallery's templates of earlier extractors."""
    old = (templates.c.extractor < extractor) & templates.c.sample.in_(_samples_of(gallery))
    tx.connection.execute(delete(templates).where(old))


def _samples_of(gallery: int) -> Select[int]:
    return select(samples.c.key).join(subjects).where(subjects.c.gallery == gallery)
