"""The majority vote (Ahmed 2015, section 4.6) of PCA and the best Haar and LBP variants."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from palmary_models.arrays import Floats, Grey, Matrix
from palmary_models.evaluation.methods.block_lbp import BlockLbp
from palmary_models.evaluation.methods.haar import Haar
from palmary_models.evaluation.methods.interface import Method, Scorer
from palmary_models.evaluation.methods.pca import Pca
from palmary_models.imaging.roi import ROI_SIZE

VOTERS: tuple[Method, ...] = (Pca(), Haar("CA+CCA+CCCA"), BlockLbp(8))


@dataclass(frozen=True)
class Vote:
    """The thesis names no winner when all three disagree. Here it is LBP, the strongest."""

    def describe(self, roi: Grey) -> Floats:
        return np.concatenate([voter.describe(roi) for voter in VOTERS])

    def enrol(self, palms: Sequence[Floats]) -> Scorer:
        blank = np.zeros((ROI_SIZE, ROI_SIZE), np.uint8)
        ends = np.cumsum([len(voter.describe(blank)) for voter in VOTERS])
        parts = list(map(slice, [0, *ends], ends))
        scorers = [
            voter.enrol([samples[:, part] for samples in palms])
            for voter, part in zip(VOTERS, parts, strict=True)
        ]

        def score(probes: Floats) -> Matrix:
            ballots = [each(probes[:, part]) for each, part in zip(scorers, parts, strict=True)]
            # LBP's distance, squeezed to less than one vote, orders the palms that tie.
            scores: Matrix = 1 / (2 - ballots[-1])
            for ballot in ballots:
                scores[np.arange(len(probes)), ballot.argmax(axis=1)] += 1
            return scores

        return score
