"""Write the database, as it stands at one moment, to a backup."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from palmary.problems import OperatorError
from palmary.services.batching import batches
from palmary.storage import archive, audit, galleries, keys, models, samples, subjects, tombstones
from palmary.storage.archive import Header, Part
from palmary.storage.database import Database
from palmary.storage.records import AuditRecord, now
from palmary.storage.transactions import Reading
from palmary_models.features.template import EXTRACTOR_VERSION

_SUBJECTS_A_PART = 16
_ROWS_A_PART = 5000


def back_up(database: Database, path: Path) -> datetime:
    """Write a backup under the secret key, and return the time that it shows."""
    # Taken first, so that everything up to this time is sure to be in the backup.
    moment = now()
    try:
        with database.read() as tx:
            header = Header(created_at=moment, extractor=EXTRACTOR_VERSION, last_key=tx.last_key)
            archive.write(path, tx.vault.secret, header, _parts(tx))
    except OSError as error:
        raise OperatorError(f"Cannot write {path}: {error.strerror}.") from None
    return moment


def _parts(tx: Reading) -> Iterator[Part]:
    for ids in batches(sorted(tombstones.load(tx)), _ROWS_A_PART):
        yield Part(tombstones=list(ids))
    every_gallery = galleries.load(tx)
    yield Part(galleries=every_gallery, keys=keys.load(tx))
    for gallery in every_gallery:
        for some in batches(subjects.page(tx, gallery.key), _SUBJECTS_A_PART):
            yield Part(subjects=subjects.load(tx, some), samples=samples.load_full(tx, some))
        yield Part(models=models.load(tx, gallery.key))
    entries: list[AuditRecord] = []
    while entries := audit.page(tx, _ROWS_A_PART, entries[-1].id if entries else None):
        yield Part(audit=entries)
