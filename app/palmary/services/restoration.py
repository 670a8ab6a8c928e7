"""Put a backup in the place of a database's contents, but not what has since been erased."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from palmary.problems import OperatorError
from palmary.schemas import DEFAULT_GALLERY
from palmary.services.installation import Installation
from palmary.storage import audit, galleries, keys, models, samples, subjects, tombstones
from palmary.storage.archive import Archive, Part
from palmary.storage.records import OPERATOR, AuditRecord, FullSample, KeyRecord, SubjectRecord, now
from palmary.storage.transactions import Writing
from palmary_models.features.template import EXTRACTOR_VERSION


@dataclass
class Report:
    """What a restore did."""

    backed_up_at: datetime
    subjects: int = 0
    erased_galleries: int = 0
    erased_subjects: int = 0
    erased_samples: int = 0
    revoked_keys: int = 0


def restore(installation: Installation, path: Path, secret: str | None, replacing: bool) -> Report:
    """Check the whole backup, and then restore it in one transaction."""
    secrets = [secret] if secret else installation.secret_keys()
    try:
        with path.open("rb") as file:
            backup = Archive(file, secrets, EXTRACTOR_VERSION)
            for _ in backup.parts():
                pass
            with closing(installation.open()) as database, database.write() as tx:
                return _Restore(tx, backup).run(replacing)
    except OSError as error:
        raise OperatorError(f"Cannot read {path}: {error.strerror}.") from None


def store(tx: Writing, people: Sequence[SubjectRecord], images: Sequence[FullSample]) -> None:
    """Store new subjects with their extracted samples, in bulk and without enrolment's checks."""
    subjects.add(tx, people)
    gallery_of = {subject.key: subject.gallery for subject in people}
    by_gallery = defaultdict(list)
    for sample in images:
        by_gallery[gallery_of[sample.subject]].append(sample)
    for gallery, its_samples in by_gallery.items():
        samples.add(tx, gallery, its_samples)
        models.want_training(tx, gallery, (sample.band for sample in its_samples))


class _Restore:
    def __init__(self, tx: Writing, backup: Archive) -> None:
        self._tx = tx
        self._backup = backup
        self._gone = tombstones.load(tx)
        self._present = subjects.pseudonyms(tx)
        self._galleries: dict[int, str] = {}
        self._report = Report(backup.header.created_at)

    def run(self, replacing: bool) -> Report:
        tx = self._tx
        if not replacing and (self._present or keys.load(tx) or len(galleries.load(tx)) > 1):
            raise OperatorError(
                "The database holds data. Give --replace to put the backup in its place. "
                "Nothing was changed."
            )
        galleries.clear(tx)
        keys.clear(tx)
        # Subjects and palms keep their keys, by which matching orders them.
        tx.last_key = max(tx.last_key, self._backup.header.last_key)
        for part in self._backup.parts():
            self._apply(part)
        details = {"backed_up_at": self._report.backed_up_at.isoformat()}
        audit.add(tx, AuditRecord(actor=OPERATOR, action="backup.restored", details=details))
        tx.forget_history()
        return self._report

    def _apply(self, part: Part) -> None:
        tx = self._tx
        tombstones.add(tx, set(part.tombstones) - self._gone)
        for gallery in part.galleries:
            if gallery.id not in self._gone:
                galleries.add(tx, gallery)
                self._galleries[gallery.key] = gallery.name
                continue
            self._report.erased_galleries += 1
            if gallery.name == DEFAULT_GALLERY:
                galleries.create(tx, gallery.name, gallery.fpir)
        for key in part.keys:
            keys.add(tx, self._as_it_stands(key))
        self._store_survivors(part)
        for model in part.models:
            if model.gallery in self._galleries:
                # It serves until a training, since it may have learnt from what is now erased.
                models.save(tx, model, covered=0)
                models.want_training(tx, model.gallery, [model.band])
        audit.add_missing(tx, part.audit)

    def _as_it_stands(self, key: KeyRecord) -> KeyRecord:
        if key.id in self._gone and not key.revoked_at:
            self._report.revoked_keys += 1
            key = replace(key, revoked_at=now())
        if key.galleries:
            names = {DEFAULT_GALLERY, *self._galleries.values()}
            key = replace(key, galleries=[name for name in key.galleries if name in names])
        return key

    def _store_survivors(self, part: Part) -> None:
        kept = [sample for sample in part.samples if sample.id not in self._gone]
        # One who was merged into another, who was then erased, has lost every sample.
        emptied = {sample.subject for sample in part.samples} - {sample.subject for sample in kept}
        people = [
            subject
            for subject in part.subjects
            if subject.gallery in self._galleries
            and subject.id not in self._gone
            and (subject.key not in emptied or subject.id in self._present)
        ]
        surviving = {subject.key for subject in people}
        kept = [sample for sample in kept if sample.subject in surviving]
        store(self._tx, people, kept)
        self._report.subjects += len(people)
        self._report.erased_subjects += len(part.subjects) - len(people)
        self._report.erased_samples += len(part.samples) - len(kept)
