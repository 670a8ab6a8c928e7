"""Names one subject, nobody, or nobody because two fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from palmary_models.terms import Band, Outcome

# A second subject who passes by less than this, and by less than a third of the first one's
# margin, is a stranger's luck under a loose threshold. Any other makes the answer ambiguous.
LUCKY_MARGIN = 15.0
CLEAR_LEAD = 3.0


@dataclass(frozen=True)
class BandScore:
    score: float
    ensemble: float  # the mean of the two ensembles' cosines


@dataclass(frozen=True)
class Candidate:
    palm: int
    subject: int
    score: float
    bands: Mapping[Band, BandScore]


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    match: Candidate | None
    threshold: float
    candidates: Sequence[Candidate]


def decide(candidates: Sequence[Candidate], threshold: float) -> Decision:
    """Decide among candidates, given best first."""
    if not candidates or candidates[0].score < threshold:
        return Decision(Outcome.NO_MATCH, None, threshold, candidates)
    best = candidates[0]
    rival = next((c.score for c in candidates if c.subject != best.subject), None)
    if rival is not None and rival - threshold >= min(
        LUCKY_MARGIN, (best.score - threshold) / CLEAR_LEAD
    ):
        return Decision(Outcome.AMBIGUOUS, None, threshold, candidates)
    return Decision(Outcome.MATCH, best, threshold, candidates)
