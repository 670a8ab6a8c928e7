"""Queries on samples and their images."""

from collections.abc import Collection, Sequence
from dataclasses import fields
from typing import Any

from sqlalchemy import Row, bindparam, delete, func, insert, select, update

from palmary.schemas import Hand
from palmary.storage import templates, tombstones
from palmary.storage.records import FullSample, SampleRecord
from palmary.storage.tables import images, samples
from palmary.storage.tables import templates as template_table
from palmary.storage.transactions import Reading, Writing
from palmary_models.terms import Band

_FIELDS = [field.name for field in fields(SampleRecord)]
_OF_SUBJECTS = (
    select(samples).where(samples.c.subject.in_(bindparam("subjects"))).order_by(samples.c.key)
)
_WITH_CONTENTS = (
    _OF_SUBJECTS.add_columns(images.c.png, template_table.c.extractor, template_table.c.data)
    .select_from(samples.join(images).join(template_table))
    .order_by(template_table.c.extractor.desc())
)
_PLACE = samples.c.subject, samples.c.hand, samples.c.band
_COUNTS = (
    select(*_PLACE, func.count())
    .where(samples.c.subject.in_(bindparam("subjects")))
    .group_by(*_PLACE)
    .order_by(func.min(samples.c.key))
)

Counts = dict[Hand, dict[Band, int]]


def find(tx: Reading, id: str) -> SampleRecord | None:
    """Return the sample with this id."""
    row = tx.connection.execute(select(samples).where(samples.c.id == id)).first()
    return SampleRecord(**_values(row)) if row else None


def load(tx: Reading, subjects: Collection[int]) -> list[SampleRecord]:
    """Return the samples of these subjects, oldest first."""
    rows = tx.connection.execute(_OF_SUBJECTS, {"subjects": list(subjects)})
    return [SampleRecord(**_values(row)) for row in rows]


def load_full(tx: Reading, subjects: Collection[int]) -> list[FullSample]:
    """Return them with their images and the templates that are in use."""
    rows = tx.connection.execute(_WITH_CONTENTS, {"subjects": list(subjects)})
    return [
        FullSample(
            **_values(row),
            image=tx.vault.open(row.png, images.c.png, row.key),
            template=tx.vault.open(row.data, template_table.c.data, row.key, row.extractor),
            extractor=row.extractor,
        )
        for row in {row.key: row for row in rows}.values()
    ]


def count(tx: Reading, subjects: Collection[int]) -> dict[int, Counts]:
    """Count each subject's samples by hand and band, in the order of their first enrolment."""
    counts: dict[int, Counts] = {subject: {} for subject in subjects}
    for subject, hand, band, number in tx.connection.execute(_COUNTS, {"subjects": list(subjects)}):
        counts[subject].setdefault(Hand(hand), {})[Band(band)] = number
    return counts


def add(tx: Writing, gallery: int, records: Sequence[FullSample]) -> None:
    """Store samples of a gallery's subjects, any number at once."""
    if not records:
        return
    keyed = [(tx.new_key(), record) for record in records]
    rows = [{"key": key, **{name: getattr(r, name) for name in _FIELDS}} for key, r in keyed]
    tx.connection.execute(insert(samples), rows)
    rows = [{"sample": key, "png": tx.vault.seal(r.image, images.c.png, key)} for key, r in keyed]
    tx.connection.execute(insert(images), rows)
    templates.add(tx, [(key, record.extractor, record.template) for key, record in keyed])
    tx.changes.add(gallery, (record.subject for record in records))


def move(tx: Writing, gallery: int, palm: SampleRecord, subject: int, new_palm: int) -> None:
    """Give all samples of `palm`'s palm to another subject."""
    same = (samples.c.subject == palm.subject) & (samples.c.palm == palm.palm)
    tx.connection.execute(update(samples).where(same).values(subject=subject, palm=new_palm))
    tx.changes.add(gallery, [palm.subject, subject])


def erase(tx: Writing, gallery: int, records: Sequence[SampleRecord]) -> None:
    """Delete samples with their images and templates."""
    if not records:
        return
    ids = [record.id for record in records]
    tx.connection.execute(delete(samples).where(samples.c.id.in_(ids)))
    tombstones.add(tx, ids)
    tx.changes.add(gallery, (record.subject for record in records))
    tx.erased = True


def _values(row: Row[Any]) -> dict[str, Any]:
    values = {name: getattr(row, name) for name in _FIELDS}
    return values | {"hand": Hand(row.hand), "band": Band(row.band)}
