"""PCA (Ahmed 2015, section 3.1): the nearest neighbour among eigenpalms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from palmary_models.arrays import Floats, Grey
from palmary_models.evaluation.methods.interface import Scorer, nearest_neighbour
from palmary_models.matching.ensemble import principal_axes


@dataclass(frozen=True)
class Pca:
    energy: float = 0.99  # the thesis does not say how many eigenvectors it keeps

    def __post_init__(self) -> None:
        if not 0 < self.energy <= 1:
            raise ValueError("energy must be from 0 to 1")

    def describe(self, roi: Grey) -> Floats:
        return roi.ravel().astype(np.float32)

    def enrol(self, palms: Sequence[Floats]) -> Scorer:
        centred = np.concatenate(palms)
        mean = centred.mean(axis=0)
        centred -= mean
        # There are fewer images than pixels, so the images' inner products give the axes sooner.
        mixtures = principal_axes((centred @ centred.T).astype(np.float64), self.energy)
        axes = centred.T @ mixtures.astype(np.float32)
        axes /= np.maximum(np.linalg.norm(axes, axis=0), 1e-9)
        ends = np.cumsum([len(samples) for samples in palms[:-1]], dtype=int)
        score = nearest_neighbour(np.split(centred @ axes, ends))
        return lambda probes: score((probes - mean) @ axes)
