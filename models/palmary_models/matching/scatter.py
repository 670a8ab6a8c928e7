"""Running sums from which discriminant analysis is trained, in memory that does not grow."""

import numpy as np

from palmary_models.arrays import Floats, Matrix

_BATCH = 512


class Scatter:
    """The mean and the within-palm and between-palm covariances of all that was added."""

    def __init__(self, dimensions: int) -> None:
        self.palms = 0
        self.samples = 0
        self._sum = np.zeros(dimensions)
        self._deviations = _Gram(dimensions)
        self._means = _Gram(dimensions)

    def add(self, samples: Floats | Matrix) -> None:
        """Count the samples (n, d) of one palm."""
        mean = samples.mean(axis=0, dtype=np.float64)
        self.palms += 1
        self.samples += len(samples)
        self._sum += len(samples) * mean
        self._means.add(np.sqrt(len(samples)) * mean[None])
        if len(samples) > 1:
            self._deviations.add(samples - mean)

    @property
    def mean(self) -> Matrix:
        return self._sum / self.samples

    @property
    def within(self) -> Matrix:
        """The pooled covariance (d, d) of samples around their palm's mean."""
        return self._deviations.total() / self.samples

    @property
    def between(self) -> Matrix:
        """The covariance (d, d) of the palms' means, each weighted by its samples."""
        return self._means.total() / self.samples - np.outer(self.mean, self.mean)


class _Gram:
    """The sum of rows' outer products. Rows wait in batches, which BLAS sums far faster."""

    def __init__(self, dimensions: int) -> None:
        self._total = np.zeros((dimensions, dimensions))
        self._waiting: list[Matrix] = []

    def add(self, rows: Matrix) -> None:
        self._waiting.append(rows)
        if len(self._waiting) == _BATCH:
            self.total()

    def total(self) -> Matrix:
        if self._waiting:
            rows = np.concatenate(self._waiting)
            self._total += rows.T @ rows
            self._waiting.clear()
        return self._total
