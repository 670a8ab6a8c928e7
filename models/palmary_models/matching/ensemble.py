"""Random-sampling LDA: members that each see some features, fused by the sum rule."""

from dataclasses import dataclass

import numpy as np

from palmary_models.arrays import Matrix
from palmary_models.matching.scatter import Scatter


@dataclass(frozen=True)
class Recipe:
    """How an ensemble is made. The defaults are those of El-Tarhouni et al."""

    members: int = 10
    features: int = 250
    energy: float = 0.99
    shrinkage: float = 0.0
    seed: int = 0


def fit_ensemble(scatter: Scatter, recipe: Recipe) -> Matrix:
    """Return Q (d, d), the sum of the members' quadratic forms.

    Under the sum rule, sample x scores `x @ Q @ m - m @ Q @ m / 2` for a palm of mean m.
    """
    within = scatter.within
    total = within + scatter.between
    random = np.random.default_rng(recipe.seed)
    form = np.zeros_like(within)
    for _ in range(recipe.members):
        chosen = random.permutation(len(within))[: recipe.features]
        square = np.ix_(chosen, chosen)
        member = fit_member(within[square], total[square], recipe)
        form[square] += member @ member.T
    return form


def fit_member(within: Matrix, total: Matrix, recipe: Recipe) -> Matrix:
    """Return W (d, k): PCA, then the scaling under which LDA is the nearest mean."""
    axes = principal_axes(total, recipe.energy)
    return axes @ whitening(axes.T @ within @ axes, recipe.shrinkage)


def principal_axes(covariance: Matrix, energy: float) -> Matrix:
    """Return the fewest eigenvectors (d, k) that hold more than `energy` of the variance."""
    values, vectors = np.linalg.eigh(covariance)
    held = np.cumsum(values[::-1])
    return vectors[:, ::-1][:, : np.searchsorted(held, energy * held[-1], side="right") + 1]


def whitening(scatter: Matrix, shrinkage: float) -> Matrix:
    """Return W (d, d) such that W.T @ scatter @ W is close to the identity."""
    values, vectors = np.linalg.eigh(scatter)
    # With fewer samples than features some eigenvalues are zero, and with one sample a palm, all.
    floor = max(1e-6 * values[-1], 1e-20)
    scaled: Matrix = vectors / np.sqrt(np.maximum(values + shrinkage * values.mean(), floor))
    return scaled
