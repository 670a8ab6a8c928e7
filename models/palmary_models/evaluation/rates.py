"""Error rates with confidence bounds, and how they trade against each other."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from palmary_models.arrays import Indices, Mask, Matrix

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Rate:
    """A share of errors. Each bound holds on its own with 95% confidence."""

    errors: int
    trials: int
    rate: float
    lower: float
    upper: float


def rate(failed: Mask, palms: Indices) -> Rate:
    """Return Clopper and Pearson's exact bounds on the share of the trials that `failed`.

    `palms` tells whose trial each was. Errors that gather on a few palms say less than as many
    scattered ones, so the count is first divided by the variance that gathering adds.
    """
    errors, trials = int(failed.sum()), len(failed)
    share = errors / trials
    gathering = 1.0
    if 0 < errors < trials:
        excess = np.bincount(palms, failed) - share * np.bincount(palms)
        gathering = max(1.0, (excess**2).sum() / (errors * (1 - share)))
    bad, good = errors / gathering, (trials - errors) / gathering
    lower = float(betaincinv(bad, good + 1, 1 - CONFIDENCE)) if bad else 0.0
    upper = float(betaincinv(bad + 1, good, CONFIDENCE)) if good else 1.0
    return Rate(errors, trials, share, lower, upper)


class Tradeoff(NamedTuple):
    """The DET curve, by rising threshold. A score passes if it reaches the threshold."""

    thresholds: Matrix
    false_accepts: Matrix
    false_rejects: Matrix

    @property
    def equal_error(self) -> float:
        """The rate at which the two errors cross, between the two thresholds nearest to it."""
        gap = self.false_rejects - self.false_accepts
        return float(np.interp(0.0, gap, self.false_rejects))

    def corners(self, most: int = 200) -> list[tuple[float, float]]:
        """Return (false accepts, false rejects) at the thresholds that no other one beats.

        A long curve is thinned evenly on the logarithmic scale on which it is read.
        """
        accepts, rejects = self.false_accepts, self.false_rejects
        kept = np.flatnonzero((np.diff(accepts, prepend=2) < 0) & (np.diff(rejects, append=2) > 0))
        if len(kept) > most:
            steps = np.geomspace(1, len(kept), most // 2).round().astype(int)
            kept = kept[np.union1d(steps - 1, len(kept) - steps)]
        return list(zip(accepts[kept].tolist(), rejects[kept].tolist(), strict=True))


def tradeoff(genuine: Matrix, impostor: Matrix) -> Tradeoff:
    """A score of -inf passes no threshold."""
    scores = np.concatenate([genuine, impostor])
    thresholds = np.append(np.unique(scores[np.isfinite(scores)]), np.inf)
    accepted = len(impostor) - np.searchsorted(np.sort(impostor), thresholds)
    rejected = np.searchsorted(np.sort(genuine), thresholds)
    return Tradeoff(thresholds, accepted / len(impostor), rejected / len(genuine))


def threshold_for(impostor: Matrix, share: float) -> float:
    """Return the lowest threshold that at most `share` of the impostors reach."""
    allowed = min(int(share * len(impostor) + 1e-9), len(impostor) - 1)
    return float(np.nextafter(np.sort(impostor)[-1 - allowed], np.inf))
