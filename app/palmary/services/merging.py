"""Find subjects who share a palm, and join two subjects into one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from palmary import schemas
from palmary.problems import Fault, ServiceError
from palmary.schemas import Hand
from palmary.schemas.fields import within_limits
from palmary.services import captures, directory
from palmary.services.caller import Caller
from palmary.services.enrolment import check_room, enrolled_templates
from palmary.storage import models, replies, samples, subjects
from palmary.storage.records import FullSample, SubjectRecord
from palmary.storage.transactions import Writing
from palmary_models.matching.enrolment import owners, strays


class Duplicate(NamedTuple):
    """One palm under two subjects, the earlier enrolled first."""

    subject: str
    hand: Hand
    other_subject: str
    other_hand: Hand
    score: float


def merge(caller: Caller, request: schemas.MergeRequest) -> schemas.Subject:
    """Move the source's samples to the target, whose metadata wins where both have an entry."""
    with caller.write() as tx:
        source = directory.require(caller, tx, request.source, "the id in 'source'")
        target = directory.require(caller, tx, request.target, "the id in 'target'")
        if source.key == target.key:
            raise ServiceError(Fault.INVALID_REQUEST, "'source' and 'target' are the same subject.")
        target = _with_metadata_of(source, target)
        for palm in _by_palm(samples.load_full(tx, [source.key])):
            _move_palm(tx, palm, target)
        subjects.save(tx, target)
        replies.move(tx, source.key, target.key)
        subjects.remove(tx, source)
        caller.audit(tx, "subject.merged", target.id, source=source.id)
        return directory.describe(tx, target)


def duplicates(
    caller: Caller, track: Callable[[Sequence[int]], Iterable[int]] = iter
) -> list[Duplicate]:
    """Search the gallery for each of its own palms. `track` wraps the loop, to show progress."""
    roster = caller.roster()
    labels = {p.key: (m.name, p.hand) for m in roster.members.values() for p in m.palms}
    scores: defaultdict[tuple[int, int], float] = defaultdict(float)
    for subject in track(sorted(roster.members)):
        with caller.read() as tx:
            held = [sample for sample in samples.load_full(tx, [subject]) if sample.palm in labels]
        for palm in _by_palm(held):
            probe = captures.stored_probe(palm)
            for found in owners(roster.gallery, probe, thorough=True):
                if found.subject != subject:
                    pair = min(palm[0].palm, found.palm), max(palm[0].palm, found.palm)
                    scores[pair] = max(scores[pair], float(found.score))
    return [Duplicate(*labels[a], *labels[b], round(s, 2)) for (a, b), s in sorted(scores.items())]


def _with_metadata_of(source: SubjectRecord, target: SubjectRecord) -> SubjectRecord:
    try:
        return replace(target, metadata=within_limits(source.metadata | target.metadata))
    except ValueError as error:
        detail = f"{error}, and the two subjects' together is more. Shorten one's first."
        raise ServiceError(Fault.INVALID_REQUEST, detail) from None


def _by_palm(records: Iterable[FullSample]) -> Iterable[list[FullSample]]:
    palms = defaultdict(list)
    for record in records:
        palms[record.palm].append(record)
    return palms.values()


def _move_palm(tx: Writing, palm: list[FullSample], target: SubjectRecord) -> None:
    hand = palm[0].hand
    enrolled = enrolled_templates(tx, target.key, hand)
    check_room(enrolled, (sample.band for sample in palm))
    if enrolled and strays(captures.stored_probe(palm), enrolled):
        raise ServiceError(
            Fault.DIFFERENT_PALMS,
            f"Both subjects have the hand '{hand}', and the two are not the same palm.",
        )
    # A palm's key never passes to another subject, so replicas can update subjects in any order.
    joined = next((s.palm for s in samples.load(tx, [target.key]) if s.hand == hand), None)
    samples.move(tx, target.gallery, palm[0], target.key, joined or tx.new_key())
    models.want_training(tx, target.gallery, (sample.band for sample in palm))
