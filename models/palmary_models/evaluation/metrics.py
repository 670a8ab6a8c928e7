"""The figures of ISO/IEC 19795-1 for a trial. No refusal is left out: each counts as a miss."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from palmary_models.arrays import Indices, Mask, Matrix
from palmary_models.evaluation.rates import Rate, Tradeoff, rate, threshold_for, tradeoff
from palmary_models.evaluation.trial import AMBIGUOUS, NOBODY, Claims, Trial

USUAL_TARGETS = (0.001, 0.01)


@dataclass(frozen=True)
class Point:
    """The two errors at one threshold: FNIR and FPIR of searches, FRR and FAR of claims."""

    target: float  # the false accepts asked for
    threshold: float
    false_rejects: Rate
    false_accepts: Rate | None


@dataclass(frozen=True, eq=False)
class Scores:
    """Genuine and impostor scores, each with the palm that the probe showed."""

    genuine: Matrix
    genuine_palms: Indices
    impostor: Matrix
    impostor_palms: Indices

    @cached_property
    def tradeoff(self) -> Tradeoff:
        return tradeoff(self.genuine, self.impostor)

    def best(self, target: float) -> Point:
        """What a threshold chosen with hindsight does."""
        threshold = threshold_for(self.impostor, target)
        return self.point(target, threshold, self.genuine < threshold, self.impostor >= threshold)

    def point(self, target: float, threshold: float, rejected: Mask, accepted: Mask) -> Point:
        false_accepts = rate(accepted, self.impostor_palms) if len(accepted) else None
        return Point(target, threshold, rate(rejected, self.genuine_palms), false_accepts)


@dataclass(frozen=True)
class Operation:
    """How searches, or claims, fare under thresholds."""

    scores: Scores
    default: Point | None  # None for a method that has no threshold of its own
    best: list[Point]  # for the target asked for, then for the usual ones
    eer: float | None  # None, and `best` is empty, if there is no impostor's score


@dataclass(frozen=True)
class Metrics:
    rank1_errors: Rate
    cmc: list[float]
    failures_to_enrol: Rate
    failures_to_acquire: Rate
    misses: dict[str, int]  # enrolled palms' probes that did not get their name, by cause
    open_set: bool  # if not, each probe's best wrong palm stands in for a stranger in `best`
    identification: Operation
    verification: Operation | None


def measure(trial: Trial, fpir: float) -> Metrics:
    truth, mated = trial.split.truth, trial.mated
    gallery = np.arange(trial.split.enrolled)
    found = np.cumsum(trial.own[mated], axis=1)[:, : len(gallery)]
    return Metrics(
        rank1_errors=rate(found[:, 0] == 0, truth[mated]),
        cmc=found.mean(axis=0).tolist(),
        failures_to_enrol=rate(np.isin(gallery, list(trial.unenrolled)), gallery),
        failures_to_acquire=rate(np.isin(np.arange(len(truth)), list(trial.refused)), truth),
        misses=_misses(trial),
        open_set=not mated.all(),
        identification=_identification(trial, fpir),
        verification=_verification(trial, trial.claims, fpir) if trial.claims else None,
    )


def _identification(trial: Trial, fpir: float) -> Operation:
    truth, mated, named = trial.split.truth, trial.mated, trial.searches.named
    genuine = np.where(trial.own[:, 0], trial.searches.scores[:, 0], -np.inf)
    impostors = mated if mated.all() else ~mated
    scores = Scores(genuine[mated], truth[mated], trial.rivals[1][impostors], truth[impostors])
    default = None
    if trial.threshold is not None:
        default = scores.point(fpir, trial.threshold, (named != truth)[mated], named[~mated] >= 0)
    return _operation(scores, default, fpir)


def _verification(trial: Trial, claims: Claims, fpir: float) -> Operation:
    palms = trial.split.truth[claims.probe]
    true = claims.palm == palms
    scores = Scores(claims.score[true], palms[true], claims.score[~true], palms[~true])
    default = None
    if trial.claim_threshold is not None:
        accepted = claims.accepted
        default = scores.point(fpir, trial.claim_threshold, ~accepted[true], accepted[~true])
    return _operation(scores, default, fpir)


def _operation(scores: Scores, default: Point | None, fpir: float) -> Operation:
    if not np.isfinite(scores.impostor).any():
        return Operation(scores, default, [], None)
    best = [scores.best(target) for target in dict.fromkeys((fpir, *USUAL_TARGETS))]
    return Operation(scores, default, best, scores.tradeoff.equal_error)


def _misses(trial: Trial) -> dict[str, int]:
    searches, truth = trial.searches, trial.split.truth
    named = searches.ranked[:, 0] if trial.threshold is None else searches.named
    causes: Counter[str] = Counter()
    for probe in np.flatnonzero(trial.mated & (named != truth)).tolist():
        if searches.named[probe] >= 0:
            causes["wrong name"] += 1
        elif truth[probe] in trial.unenrolled:
            causes["palm not enrolled"] += 1
        elif probe in trial.refused:
            causes["image refused"] += 1
        else:
            answers = {NOBODY: "no match", AMBIGUOUS: "ambiguous"}
            causes[answers.get(named[probe], "wrong name")] += 1
    return dict(causes.most_common())
