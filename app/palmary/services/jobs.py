"""The heavy work, which runs in the worker process.

A job only reads: at its low priority it must never hold the write lock. It reads in short
transactions, so that SQLite's log can be emptied of erased rows at any time.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from palmary.services.batching import batches
from palmary.services.roster import parse_model, parse_palms
from palmary.storage import models, templates
from palmary.storage.database import Database
from palmary.storage.records import ModelRecord, now
from palmary.storage.transactions import Position
from palmary_models.arrays import Indices, Words
from palmary_models.features.template import Template, extract
from palmary_models.imaging.roi import Roi
from palmary_models.matching import model as learning
from palmary_models.terms import Band


class Sketches(NamedTuple):
    """What a model makes of a gallery's palms. Those written after `position` may be wrong."""

    model: ModelRecord
    position: Position
    keys: Indices
    words: Words


def train(database: Database, gallery: int, band: Band, newest: bool) -> ModelRecord:
    """Train a band's model. Its version is given when it is stored."""
    with database.read() as tx:
        subjects = templates.holders(tx, gallery, band)
    count = min(len(subjects), learning.TRAINING_PALMS)
    spread = [subjects[index * len(subjects) // count] for index in range(count)]
    read = _read(database, spread, band, newest)
    model = learning.train(palm for batch in read for palm in batch.values())
    return ModelRecord(
        gallery=gallery,
        band=band,
        version=0,
        palms=model.palms,
        samples=model.samples,
        trained_at=now(),
        # Small galleries all share the untrained model, and need not hold megabytes each.
        data=model.to_bytes() if model.palms >= learning.FEWEST_PALMS else b"",
    )


def sketch(database: Database, gallery: int, band: Band) -> Sketches | None:
    """Sketch every palm of a band with its stored model, if the gallery still exists."""
    with database.read() as tx:
        position, subjects = tx.position, templates.holders(tx, gallery, band)
        stored = next((model for model in models.load(tx, gallery) if model.band == band), None)
    if stored is None:
        return None
    model = parse_model(stored)
    keys: list[int] = []
    words = [model.sketch([])]
    for batch in _read(database, subjects, band):
        keys += batch
        words.append(model.sketch(list(batch.values())))
    return Sketches(stored, position, np.array(keys, np.int64), np.concatenate(words))


def extract_again(database: Database, samples: Sequence[int]) -> dict[int, bytes]:
    """Extract the templates of stored images with this release's extractor."""
    with database.read() as tx:
        pngs = templates.sources(tx, samples)
    return {key: extract(Roi.from_png(png).core).to_bytes() for key, png in pngs.items()}


def _read(
    database: Database, subjects: Sequence[int], band: Band, newest: bool = False
) -> Iterator[dict[int, Sequence[Template]]]:
    for batch in batches(subjects):
        with database.read() as tx:
            palms = templates.load(tx, batch, band, newest)
        yield {palm.key: palm.templates[band] for palm in parse_palms(palms)}
