"""Whether a probe and a palm both look unlike the gallery, as two images under one mark do."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from palmary_models.arrays import Matrix
from palmary_models.compiled import kernel
from palmary_models.features.look import MEASURES, STEPS

# The usual spreads count as so many palms, beside those at hand.
PRIOR_PALMS = 4
ORDINARY, PER_LOG_DISTANCE = -1.5, 4.0
# A clean image from another camera is odd too, so there is a limit that most genuine pairs clear.
ODDEST = 4.0
# With so many others to go by, oddness counts half.
FEW = 2


def oddness(probe: bytes, palm: bytes, others: Sequence[bytes]) -> float:
    """Return how much their looks add to the log odds that a probe and a palm share a mark.

    That is negative if the probe, or every sample of the palm, looks as the others do. The
    arguments are looks, and the palm's are end to end.
    """
    crowd = _array(b"".join(others))
    if not (palm and len(crowd)):
        return 0.0
    mine, *theirs = _distances(_array(probe + palm), crowd).tolist()
    odds = ORDINARY + PER_LOG_DISTANCE * math.log(max(min(mine, max(theirs)), 1))
    return min(odds, ODDEST) * len(crowd) / (len(crowd) + FEW)


def _array(looks: bytes) -> NDArray[np.int16]:
    return np.frombuffer(looks, "<i2").reshape(-1, MEASURES)


@kernel
def _distances(looks: NDArray[np.int16], crowd: NDArray[np.int16]) -> Matrix:
    """Return each look's squared Mahalanobis distance from the crowd, per measure."""
    # Sums of whole numbers are exact, so the crowd's order cannot matter.
    count, values = len(crowd), crowd.astype(np.float64)
    total = values.sum(axis=0)
    scatter = values.T @ values - np.outer(total, total) / count
    scatter += PRIOR_PALMS * STEPS**2 * np.eye(MEASURES)
    spread = scatter * ((1 + 1 / count) / (count + PRIOR_PALMS))
    apart = (looks - total / count).T
    return np.asarray((apart * np.linalg.solve(spread, apart)).sum(axis=0) / MEASURES)
