"""List, show, edit and export subjects."""

from base64 import b64encode
from dataclasses import replace

from palmary import schemas
from palmary.problems import Fault, ServiceError
from palmary.services import erasure, views
from palmary.services.batching import batches
from palmary.services.caller import Caller
from palmary.storage import audit, samples, subjects
from palmary.storage.records import SubjectRecord
from palmary.storage.transactions import Reading


def page(caller: Caller, query: schemas.SubjectQuery) -> schemas.SubjectPage:
    """List subjects in the order of their first enrolment."""
    with caller.read() as tx:
        keys = _find_keys(caller, tx, query, query.limit + 1)
        shown = keys[: query.limit]
        counts = samples.count(tx, shown)
        items = [views.summary(each, counts[each.key]) for each in subjects.load(tx, shown)]
    cursor = str(shown[-1]) if len(keys) > len(shown) else None
    return schemas.SubjectPage(items=items, next_cursor=cursor)


def show(caller: Caller, name: str) -> schemas.Subject:
    """Show one subject."""
    with caller.read() as tx:
        return describe(tx, require(caller, tx, name))


def edit(caller: Caller, name: str, edits: schemas.SubjectEdit) -> schemas.Subject:
    """Rename a subject, or set their metadata or expiry."""
    with caller.write() as tx:
        subject = require(caller, tx, name)
        if edits.subject:
            holder = erasure.find_or_clear(caller, tx, subject.gallery, edits.subject)
            if holder and holder.key != subject.key:
                advice = "If the two are one person, merge them."
                raise ServiceError(Fault.NAME_TAKEN, f"Another subject has this id. {advice}")
            subject = replace(subject, name=edits.subject)
        if "metadata" in edits.model_fields_set:
            subject = replace(subject, metadata=edits.metadata or {})
        if "expires_at" in edits.model_fields_set:
            subject = replace(subject, expires_at=edits.expires_at)
        subjects.save(tx, subject)
        caller.audit(tx, "subject.edited", subject.id, fields=sorted(edits.model_fields_set))
        return describe(tx, subject)


def export(caller: Caller, name: str) -> schemas.Export:
    """Gather all that is held about a subject, and record that it was handed out."""
    with caller.write() as tx:
        subject = require(caller, tx, name)
        caller.audit(tx, "subject.exported", subject.id)
        summary, held = _summary(tx, subject), samples.load_full(tx, [subject.key])
        trail = audit.page(tx, pseudonym=subject.id)
    return schemas.Export(
        **vars(summary),
        gallery=caller.gallery_name,
        audit=list(map(views.audit_entry, trail)),
        samples=[
            schemas.ExportedSample(
                **vars(views.sample(sample)),
                image=b64encode(sample.image).decode(),
                template=b64encode(sample.template).decode(),
                extractor=sample.extractor,
            )
            for sample in held
        ],
    )


def require(caller: Caller, tx: Reading, name: str, which: str = "this id") -> SubjectRecord:
    """Return the subject of this name in the caller's gallery, or refuse the request."""
    subject = subjects.find(tx, caller.gallery(tx).key, name)
    if subject is None or subject.expired:
        raise erasure.no_subject(which)
    return subject


def describe(tx: Reading, subject: SubjectRecord) -> schemas.Subject:
    """Show a subject, and list their samples."""
    held = list(map(views.sample, samples.load(tx, [subject.key])))
    return schemas.Subject(**vars(_summary(tx, subject)), samples=held)


def _summary(tx: Reading, subject: SubjectRecord) -> schemas.SubjectSummary:
    return views.summary(subject, samples.count(tx, [subject.key])[subject.key])


def _find_keys(caller: Caller, tx: Reading, query: schemas.SubjectQuery, count: int) -> list[int]:
    gallery, after = caller.gallery(tx).key, int(query.cursor or 0)
    if not query.q:
        return subjects.page(tx, gallery, after, count, query.device)
    # The database holds names encrypted, so only memory can be searched for a part of one.
    keys: list[int] = []
    for batch in batches([key for key in caller.roster().members.matching(query.q) if key > after]):
        keys += subjects.page(tx, gallery, device=query.device, among=batch)
        if len(keys) >= count:
            break
    return keys
