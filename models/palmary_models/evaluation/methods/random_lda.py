"""The classifier of El-Tarhouni et al.: their equation 10, summed over random-sampling LDAs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from palmary_models.arrays import Floats, Matrix
from palmary_models.evaluation.methods.interface import Scorer
from palmary_models.matching.ensemble import Recipe, fit_ensemble
from palmary_models.matching.scatter import Scatter


class Classes:
    """Equations 11 to 13: the means, the pooled covariance and the priors of the palms."""

    def __init__(self, palms: Sequence[Floats]) -> None:
        self.scatter = Scatter(palms[0].shape[1])
        for samples in palms:
            self.scatter.add(samples)
        # Reading the sums settles them, after which threads may share them.
        _ = self.scatter.within, self.scatter.between
        self.centre = self.scatter.mean
        means = [samples.mean(axis=0, dtype=np.float64) for samples in palms]
        self.means = np.array(means) - self.centre
        self.priors = np.array([len(samples) for samples in palms]) / self.scatter.samples

    def discriminant(self, recipe: Recipe, comparable: bool = True) -> Scorer:
        """Return equation 10 under the sum rule.

        The equation drops a term that is the same for all palms. Ranking does not miss it, but
        only with it are two probes' scores `comparable`, as a threshold needs.
        """
        form = fit_ensemble(self.scatter, recipe)
        weights = self.means @ form
        offsets = recipe.members * np.log(self.priors) - (weights * self.means).sum(axis=1) / 2

        def score(probes: Floats) -> Matrix:
            centred = probes - self.centre
            scores: Matrix = centred @ weights.T + offsets
            if comparable:
                scores -= (centred @ form * centred).sum(axis=1, keepdims=True) / 2
            return scores

        return score


@dataclass(frozen=True)
class RandomLda(Recipe):
    """The service's ensemble, with the paper's decision rule. A subclass adds a descriptor."""

    def __post_init__(self) -> None:
        if min(self.members, self.features) < 1 or min(self.seed, self.shrinkage) < 0:
            raise ValueError("members and features start at 1, and seed and shrinkage at 0")
        if not 0 < self.energy <= 1:
            raise ValueError("energy must be from 0 to 1")

    def enrol(self, palms: Sequence[Floats]) -> Scorer:
        return Classes(palms).discriminant(self)
