"""Run the service's own recognition on a split, with the answers that its API would give."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from palmary_models.arrays import Indices
from palmary_models.evaluation.captures import read
from palmary_models.evaluation.protocol import Split
from palmary_models.evaluation.service_enrolment import enrol
from palmary_models.evaluation.trial import (
    AMBIGUOUS,
    NOBODY,
    RANKS,
    Claims,
    Refusal,
    Searches,
    Trial,
    gallery_of,
)
from palmary_models.evaluation.workers import Workers
from palmary_models.imaging.quality import Purpose
from palmary_models.matching.calibration import threshold
from palmary_models.matching.gallery import Gallery
from palmary_models.matching.probe import Probe
from palmary_models.matching.search import identify, verify
from palmary_models.terms import Input, Outcome


class _Answer(NamedTuple):
    claims: Claims | None
    refusal: Refusal | None = None
    named: int = NOBODY
    ranked: Sequence[int] = ()
    scores: Sequence[float] = ()


def run_service(split: Split, input: Input, fpir: float, workers: Workers) -> Trial:
    gallery, unenrolled = enrol(split, input, workers)
    service = _Service(split, input, fpir, gallery, gallery_of(split, unenrolled))
    answers = workers.map("Searching", service.answer, range(len(split.probes)))
    searches = Searches.blank(len(answers))
    for index, answer in enumerate(answers):
        searches.named[index] = answer.named
        searches.ranked[index, : len(answer.ranked)] = answer.ranked
        searches.scores[index, : len(answer.scores)] = answer.scores
    return Trial(
        split,
        unenrolled,
        {index: answer.refusal for index, answer in enumerate(answers) if answer.refusal},
        searches,
        Claims.joined([answer.claims for answer in answers if answer.claims]),
        threshold(fpir, len(gallery)),
        threshold(fpir, 1),
    )


@dataclass(frozen=True, eq=False)
class _Service:
    split: Split
    input: Input
    fpir: float
    gallery: Gallery
    enrolled: Indices

    def answer(self, index: int) -> _Answer:
        split, claims = self.split, None
        if split.protocol.impostors:
            claims = Claims.blank(index, split.claims(index, self.enrolled))
        images = read(split.probes[index], self.input, Purpose.IDENTIFY)
        if isinstance(images, Refusal):
            return _Answer(claims, images)
        probe = Probe(images)
        if claims:
            self._verify(probe, claims)

        # Two candidates give the own palm and its rival. Only a miss is worth the cost of more.
        decision = identify(self.gallery, probe, self.fpir, top=2)
        candidates, own = decision.candidates, split.truth[index]
        if own in self.gallery.subjects and all(each.palm != own for each in candidates):
            seen = {each.palm for each in candidates}
            more = identify(self.gallery, probe, self.fpir, top=RANKS).candidates
            candidates = [*candidates, *(each for each in more if each.palm not in seen)]
        unnamed = AMBIGUOUS if decision.outcome is Outcome.AMBIGUOUS else NOBODY
        return _Answer(
            claims,
            named=decision.match.palm if decision.match else unnamed,
            ranked=[each.palm for each in candidates[:RANKS]],
            scores=[each.score for each in candidates[:RANKS]],
        )

    def _verify(self, probe: Probe, claims: Claims) -> None:
        for index, palm in enumerate(claims.palm.tolist()):
            if palm in self.gallery.subjects:
                decision = verify(self.gallery, probe, [palm], self.fpir)
                claims.accepted[index] = decision.outcome is Outcome.MATCH
                if decision.candidates:
                    claims.score[index] = decision.candidates[0].score
