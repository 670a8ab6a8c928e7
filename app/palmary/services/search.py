"""Identify and verify."""

from collections.abc import Collection
from dataclasses import replace

from palmary import logs, schemas
from palmary.problems import Fault, ServiceError
from palmary.schemas import Scope
from palmary.services import captures
from palmary.services.caller import Caller, require_scope
from palmary.services.replica import Replica
from palmary.services.roster import Roster
from palmary.storage.records import new_id
from palmary_models.features.template import EXTRACTOR_VERSION
from palmary_models.imaging.quality import Purpose
from palmary_models.matching import search
from palmary_models.matching.decision import Candidate, Decision
from palmary_models.matching.probe import Probe
from palmary_models.terms import Band, Outcome


def identify(caller: Caller, request: schemas.IdentifyRequest) -> schemas.Decision:
    """Search the whole gallery for the palm."""
    roster = caller.roster()
    fpir = _check_options(caller, roster, request)
    probe = _probe(request, roster.gallery.bands, "The gallery")
    # At least the best, so that the log shows how near a miss was.
    decision = search.identify(roster.gallery, probe, fpir, max(request.top, 1))
    return _report(caller, roster, request, decision, fpir)


def verify(caller: Caller, request: schemas.VerifyRequest) -> schemas.Decision:
    """Compare the palm with those of one subject."""
    roster = caller.roster()
    fpir = _check_options(caller, roster, request)
    member = roster.members.named(request.subject)
    palms = [p for p in member.palms if request.hand in (None, p.hand)] if member else []
    if not member or not palms:
        what = f"{request.hand} palm" if request.hand else "palm"
        raise ServiceError(Fault.NOT_FOUND, f"No {what} is enrolled under this subject's id.")
    probe = _probe(request, {band for palm in palms for band in palm.bands}, "The subject")
    decision = search.verify(roster.gallery, probe, [palm.key for palm in palms], fpir)
    return _report(caller, roster, request, decision, fpir, claimed=member.pseudonym)


def rehearse(replica: Replica, request: schemas.IdentifyRequest) -> None:
    """Search the largest gallery in each of its bands, and tell nobody."""
    replica.refresh()
    gallery = max((roster.gallery for roster in replica.rosters.values()), key=len)
    image = captures.read(request, Purpose.IDENTIFY)[0].image
    for band in gallery.bands or [image.band]:
        search.identify(gallery, Probe([replace(image, band=band)]))


def _check_options(caller: Caller, roster: Roster, request: schemas.IdentifyRequest) -> float:
    """Refuse a `top` or an `fpir` that the key may not ask for, and return the `fpir` to use."""
    if request.top:
        require_scope(caller.key, "The field 'top'", Scope.MANAGE)
    fpir = request.fpir or roster.record.fpir
    if fpir > roster.record.fpir:
        what = f"An 'fpir' above the gallery's {roster.record.fpir:g}"
        require_scope(caller.key, what, Scope.ADMIN)
    return fpir


def _probe(request: schemas.IdentifyRequest, enrolled: Collection[Band], who: str) -> Probe:
    images = [shot.image for shot in captures.read(request, Purpose.IDENTIFY)]
    if enrolled and not any(image.band in enrolled for image in images):
        raise ServiceError(
            Fault.BAND_NOT_ENROLLED,
            f"{who} has samples only in: {', '.join(sorted(enrolled))}. "
            "Send an image in a field named for one of these bands.",
            bands=sorted(enrolled),
        )
    return Probe(images)


def _report(
    caller: Caller,
    roster: Roster,
    request: schemas.IdentifyRequest,
    decision: Decision,
    fpir: float,
    claimed: str | None = None,
) -> schemas.Decision:
    """Put names to a decision, and log it without them."""
    best = decision.match or next(iter(decision.candidates), None)
    match, pseudonym = _name(roster, decision.match) if decision.match else (None, None)
    erased_meanwhile = decision.match and not match
    reply = schemas.Decision(
        id=new_id(),
        decision=Outcome.NO_MATCH if erased_meanwhile else decision.outcome,
        match=match,
        threshold=round(decision.threshold, 2),
        candidates=[
            schemas.Candidate(**vars(named), bands=_band_scores(candidate))
            for candidate in decision.candidates[: request.top]
            if (named := _name(roster, candidate)[0])
        ],
    )
    logs.event(
        "decision",
        id=reply.id,
        request=caller.request_id,
        key=caller.key.id,
        gallery=caller.gallery_name,
        device=request.device,
        decision=reply.decision,
        pseudonym=pseudonym,
        claimed=claimed,
        score=round(float(best.score), 2) if best else None,
        threshold=reply.threshold,
        fpir=fpir,
        versions={"extractor": EXTRACTOR_VERSION, "models": roster.versions.copy()},
    )
    return reply


def _name(roster: Roster, candidate: Candidate) -> tuple[schemas.Match | None, str | None]:
    """Return a palm's label and pseudonym, or nothing if it was erased during the search."""
    if member := roster.members.get(candidate.subject):
        for palm in member.palms:
            if palm.key == candidate.palm:
                score = round(candidate.score, 2)
                match = schemas.Match(subject=member.name, hand=palm.hand, score=score)
                return match, member.pseudonym
    return None, None


def _band_scores(candidate: Candidate) -> dict[Band, schemas.BandScore]:
    return {
        band: schemas.BandScore(score=round(found.score, 2), ensemble=round(found.ensemble, 4))
        for band, found in candidate.bands.items()
    }
