"""What a method has to do to be evaluated."""

from collections.abc import Callable, Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from palmary_models.arrays import Floats, Grey, Matrix

# From the features of probes (probes, d) to scores (probes, palms); higher is more alike.
Scorer = Callable[[Floats], Matrix]


@runtime_checkable
class Method(Protocol):
    """A dataclass's fields are its parameters, which `--set` changes."""

    def describe(self, roi: Grey) -> Floats:
        """Return the features (d,) of a 128 x 128 ROI."""

    def enrol(self, palms: Sequence[Floats]) -> Scorer:
        """Train on the features (samples, d) of each palm, and return what scores probes."""


def nearest_neighbour(palms: Sequence[Floats]) -> Scorer:
    """Score a palm by minus the Euclidean distance to its nearest sample."""
    samples = np.concatenate(palms, dtype=np.float64)
    lengths = np.einsum("ij,ij->i", samples, samples)
    starts = np.cumsum([0, *map(len, palms[:-1])])

    def score(probes: Floats) -> Matrix:
        points = probes.astype(np.float64)
        squares = np.minimum.reduceat(lengths - 2 * points @ samples.T, starts, axis=1)
        squares += np.einsum("ij,ij->i", points, points)[:, None]
        scores: Matrix = -np.sqrt(np.maximum(squares, 0))
        return scores

    return score
