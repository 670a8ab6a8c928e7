"""Erase subjects and samples, on request or when their time is up."""

from collections.abc import Sequence
from dataclasses import replace

from palmary.problems import Fault, ServiceError
from palmary.services.batching import batches
from palmary.services.caller import Caller, builtin_key
from palmary.services.replica import Replica
from palmary.storage import galleries, models, samples, subjects, tombstones
from palmary.storage.records import SampleRecord, SubjectRecord, now
from palmary.storage.transactions import Writing

_EXPIRY = builtin_key("expiry")


def erase_subject(caller: Caller, name: str) -> None:
    """Erase all that is held about a subject, but for the audit trail's pseudonym."""
    with caller.write() as tx:
        subject = subjects.find(tx, caller.gallery(tx).key, name)
        if subject is None:
            raise no_subject()
        _erase(caller, tx, subject)


def erase_sample(caller: Caller, id: str) -> None:
    """Erase one image. Its subject stays, even if it was their last."""
    with caller.write() as tx:
        gallery = caller.gallery(tx).key
        sample = samples.find(tx, id)
        owner = subjects.load(tx, [sample.subject])[0] if sample else None
        if not sample or not owner or owner.gallery != gallery:
            raise ServiceError(Fault.NOT_FOUND, "The gallery has no sample with this id.")
        drop_samples(tx, gallery, [sample])
        caller.audit(tx, "sample.erased", owner.id, sample=id)


def erase_expired(replica: Replica) -> None:
    """Erase the subjects whose time is up, a few at a time so that other writers get a turn."""
    with replica.database.read() as tx:
        expired = subjects.expired(tx, now())
        names = {gallery.key: gallery.name for gallery in galleries.load(tx)} if expired else {}
    for gallery, keys in expired.items():
        caller = Caller(replica, _EXPIRY, names[gallery])
        for batch in batches(keys, 32):
            with caller.write() as tx:
                for subject in subjects.load(tx, batch):
                    if subject.expired:
                        _erase(caller, tx, subject)


def find_or_clear(caller: Caller, tx: Writing, gallery: int, name: str) -> SubjectRecord | None:
    """Return the subject of this name. One who has expired is erased, which frees the name."""
    subject = subjects.find(tx, gallery, name)
    if subject and subject.expired:
        _erase(replace(caller, key=_EXPIRY), tx, subject)
        return None
    return subject


def drop_samples(tx: Writing, gallery: int, records: Sequence[SampleRecord]) -> None:
    """Erase samples, and have the models that learnt from them replaced."""
    samples.erase(tx, gallery, records)
    models.want_training(tx, gallery, (record.band for record in records))


def no_subject(which: str = "this id") -> ServiceError:
    """Make the error for an unknown subject."""
    return ServiceError(Fault.NOT_FOUND, f"The gallery has no subject with {which}.")


def _erase(caller: Caller, tx: Writing, subject: SubjectRecord) -> None:
    drop_samples(tx, subject.gallery, samples.load(tx, [subject.key]))
    subjects.remove(tx, subject)
    tombstones.add(tx, [subject.id])
    caller.audit(tx, "subject.erased", subject.id)
