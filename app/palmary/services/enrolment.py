"""Enrol the images of one palm: all of them or none."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from palmary import limits, schemas
from palmary.problems import Fault, ServiceError
from palmary.schemas import Hand, Scope
from palmary.services import captures, erasure, views
from palmary.services.caller import Caller, require_scope
from palmary.services.captures import Shot
from palmary.services.retries import Retry
from palmary.services.roster import parse_palms
from palmary.storage import models, samples, subjects, templates
from palmary.storage.records import FullSample, SubjectRecord, new_id
from palmary.storage.transactions import Reading, Writing
from palmary_models.features.template import EXTRACTOR_VERSION, Template
from palmary_models.imaging.quality import Purpose
from palmary_models.matching.enrolment import owners, strays
from palmary_models.matching.probe import Probe
from palmary_models.terms import Band


def enrol(
    caller: Caller, request: schemas.EnrolRequest, idempotency_key: str | None = None
) -> schemas.Enrolment:
    """Read a request's images and enrol them."""
    if request.allow_duplicate or request.replace:
        require_scope(caller.key, "'allow_duplicate' or 'replace'", Scope.MANAGE)
    retry = Retry(caller, request, idempotency_key) if idempotency_key else None
    return enrol_shots(caller, request, captures.read(request, Purpose.ENROL), retry)


def enrol_shots(
    caller: Caller, request: schemas.EnrolOptions, shots: Sequence[Shot], retry: Retry | None = None
) -> schemas.Enrolment:
    """Enrol images that have been read, under the request's subject and options."""
    probe = Probe([shot.image for shot in shots])
    contents = [
        (shot.image.crops[0].to_png(), template.to_bytes())
        for shot, template in zip(shots, probe.templates(), strict=True)
    ]
    # The checks run under the write lock, so two enrolments of one palm cannot both pass them.
    with caller.write() as tx:
        gallery = caller.gallery(tx).key
        if retry and (earlier := retry.earlier_reply(tx)):
            return earlier
        subject = _subject(caller, tx, gallery, request)
        held = [s for s in samples.load(tx, [subject.key]) if s.hand == request.hand]
        if request.replace:
            erasure.drop_samples(tx, gallery, held)
        enrolled = enrolled_templates(tx, subject.key, request.hand) if held else {}
        check_room(enrolled, (shot.image.band for shot in shots))
        if not request.allow_duplicate:
            _check_unclaimed(caller, probe, subject, request.hand)
        _check_one_palm(probe, shots, enrolled)

        palm = held[0].palm if held else tx.new_key()
        capture_ids = {shot.capture: new_id() for shot in shots}
        added = [
            FullSample(
                subject=subject.key,
                palm=palm,
                hand=request.hand,
                band=shot.image.band,
                capture=capture_ids[shot.capture],
                enrolled_by=caller.key.id,
                device=request.device,
                image=image,
                template=template,
                extractor=EXTRACTOR_VERSION,
            )
            for shot, (image, template) in zip(shots, contents, strict=True)
        ]
        samples.add(tx, gallery, added)
        models.want_training(tx, gallery, (sample.band for sample in added))
        options = request.model_dump(include={"hand", "replace", "allow_duplicate"})
        caller.audit(tx, "palm.enrolled", subject.id, samples=[s.id for s in added], **options)
        reply = schemas.Enrolment(
            subject=subject.name, hand=request.hand, samples=list(map(views.sample, added))
        )
        if retry:
            retry.keep(tx, subject.key, reply)
    return reply


def enrolled_templates(tx: Reading, subject: int, hand: Hand) -> dict[Band, Sequence[Template]]:
    """Return the templates of one palm; none if the subject has not enrolled that hand."""
    palms = parse_palms(palm for palm in templates.load(tx, [subject]) if palm.hand == hand)
    return dict(palms[0].templates) if palms else {}


def check_room(enrolled: dict[Band, Sequence[Template]], added: Iterable[Band]) -> None:
    """Refuse samples that would take a palm over its limit."""
    for band, count in Counter(added).items():
        if (total := count + len(enrolled.get(band, ()))) > limits.SAMPLES:
            raise ServiceError(
                Fault.TOO_MANY_SAMPLES,
                f"A palm may have {limits.SAMPLES} samples in the band '{band}', and this would "
                f"make {total}. Erase some first.",
            )


def _subject(
    caller: Caller, tx: Writing, gallery: int, request: schemas.EnrolOptions
) -> SubjectRecord:
    """Find or make the request's subject, and set what the request says of them."""
    edits = {
        name: value
        for name in ("metadata", "expires_at")
        if (value := getattr(request, name)) is not None
    }
    subject = erasure.find_or_clear(caller, tx, gallery, request.subject)
    if subject is None:
        subject = SubjectRecord(key=tx.new_key(), gallery=gallery, name=request.subject, **edits)
        subjects.add(tx, [subject])
    elif edits:
        subject = replace(subject, **edits)
        subjects.save(tx, subject)
    return subject


def _check_unclaimed(caller: Caller, probe: Probe, subject: SubjectRecord, hand: Hand) -> None:
    """Refuse a palm that another subject has, or that this one has as another hand."""
    caller.replica.refresh()
    roster = caller.roster()
    names, hands = [], []
    for found in owners(roster.gallery, probe):
        if not (member := roster.members.get(found.subject)):
            continue
        if found.subject != subject.key:
            names.append(member.name)
        else:
            hands += [p.hand for p in member.palms if p.key == found.palm and p.hand != hand]
    if names and not caller.key.has(Scope.MANAGE):
        raise ServiceError(Fault.DUPLICATE_PALM, "This palm is enrolled under another subject.")
    if names:
        raise ServiceError(
            Fault.DUPLICATE_PALM,
            f"This palm is enrolled under the subject '{names[0]}'. Enrol it there, or allow "
            "the duplicate (allow_duplicate, or --allow-duplicate in a command).",
            subjects=list(dict.fromkeys(names)),
        )
    if hands:
        raise ServiceError(
            Fault.DUPLICATE_PALM,
            f"This subject has this palm already, as the hand '{hands[0]}'. To add images to it, "
            f"give that hand. To make it '{hand}', erase its samples first.",
        )


def _check_one_palm(
    probe: Probe, shots: Sequence[Shot], enrolled: dict[Band, Sequence[Template]]
) -> None:
    others = "those enrolled under this subject and hand" if enrolled else "the other images"
    text = f"It does not show the same palm as {others}."
    faults = [
        captures.blame(shot.image.band, shot.capture, shot.file, "different_palm", text)
        for shot in (shots[index] for index in strays(probe, enrolled))
    ]
    if faults:
        advice = "Enrol each hand by itself, as left or right (hand, or --hand in a command)."
        detail = f"{captures.describe(faults[0])}: {text} {advice}"
        raise ServiceError(Fault.DIFFERENT_PALMS, detail, errors=faults)
