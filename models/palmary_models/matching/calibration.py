"""From the strength of an agreement to a score: -10 log10 of the chance that a stranger has it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

# The strength of a stranger who is nominated, on clean images.
USUAL_LEVEL = 3.5
USUAL_SPREAD = 0.7
# A probe's own comparisons are believed as far as they outnumber these.
PRIOR_WEIGHT = 8
FEWEST_OTHERS = 8
# The tail of z is heavier than a normal one, and its logarithm nearly a straight line.
SCORE_AT_ZERO = 8.5
SCORE_PER_Z = 6.6
# Only small galleries ask for less than this z, and there the wider search often finds it.
COMMON_Z, COMMON_DISCOUNT = 3.5, 1.8
# The tail is thinner where the measurements end. Another camera's may not be, so that gain is
# given back before the default threshold is reached.
THIN_FROM_Z, THINNEST_Z, THIN_TO_Z = 5.5, 6.5, 8.5
THINNING = 4.2
# In a larger gallery a stranger's palm must first be nominated. This is the most that earns.
COMPARED_PALMS = 30
NOMINATION_CREDIT = 5.0
# Samples of one palm are alike, so n of them give a stranger fewer than n chances.
SAMPLE_INDEPENDENCE = 0.7
BAND_CORRELATION = 0.7


class Cohort(NamedTuple):
    """How strongly one crop agrees with other people's palms."""

    level: float
    spread: float

    @classmethod
    def of(cls, strengths: Sequence[float]) -> "Cohort":
        """Estimate it from the crop's nominees, of which a few may be its own palm.

        So few comparisons may show that a crop is easy to mistake, but never that it is hard.
        """
        others = sorted(strengths)[:-1]
        if len(others) < FEWEST_OTHERS:
            return USUAL
        low, middle, high = (others[len(others) * sixths // 6] for sixths in (1, 3, 5))
        weight = len(others) / (len(others) + PRIOR_WEIGHT)
        return cls(
            USUAL_LEVEL + weight * max(middle - USUAL_LEVEL, 0),
            USUAL_SPREAD + weight / 2 * max((high - low) / 2 - USUAL_SPREAD, 0),
        )

    def z(self, strength: float) -> float:
        return (strength - self.level) / self.spread

    def strength(self, z: float) -> float:
        return self.level + z * self.spread


USUAL = Cohort(USUAL_LEVEL, USUAL_SPREAD)


def score(z: float, samples: int, crops: int = 1, among: int = 1) -> float:
    """Score the best z between a palm's samples and a request's crops in one band.

    `among` is the number of palms from which this one was nominated.
    """
    end = THIN_FROM_Z if z < THINNEST_Z else THIN_TO_Z
    tail = SCORE_AT_ZERO + SCORE_PER_Z * z + THINNING * max((z - end) / (THINNEST_Z - end), 0)
    tail -= COMMON_DISCOUNT * max(COMMON_Z - z, 0)
    nomination = min(max(5 * math.log10(among / COMPARED_PALMS), 0), NOMINATION_CREDIT)
    return tail + nomination - 10 * math.log10(samples**SAMPLE_INDEPENDENCE * crops)


def fuse(scores: Sequence[float]) -> float:
    """Score a palm from its scores in one or more bands.

    Bands that agree add up, as far as they are independent. One convincing band is enough, once
    it has paid for being the best of several.
    """
    n = len(scores)
    together = sum(scores) / math.sqrt(n + n * (n - 1) * BAND_CORRELATION)
    return max(together, max(scores) - 10 * math.log10(n))


def bounded(tail_score: float) -> float:
    """Bend the straight line so that the chance it stands for never exceeds 1."""
    return max(tail_score, 0) + 10 * math.log10(1 + 10 ** (-abs(tail_score) / 10))


def threshold(fpir: float, palms: int) -> float:
    """Return the score that any of `palms` strangers' palms reaches with the chance `fpir`."""
    return -10 * math.log10(-math.expm1(math.log1p(-fpir) / max(palms, 1)))
