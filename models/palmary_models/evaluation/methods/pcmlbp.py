"""PCMLBP (El-Tarhouni et al. 2017): PCLBP histograms at five radii.

The paper can be read in several ways, and the fields choose between them.
"""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from palmary_models.arrays import Floats, Grey
from palmary_models.evaluation.methods.random_lda import RandomLda
from palmary_models.features.pclbp import BINS, THRESHOLDS, pclbp

RADII = (1, 3, 5, 7, 9)
ALL_AXES = 1 - 1e-9  # every principal axis whose eigenvalue is not null


@dataclass(frozen=True)
class Pcmlbp(RandomLda):
    energy: float = ALL_AXES  # as in the paper's section 3.1; its section 2.4 says 0.99
    # The pixels nearest to the circle, points on it, or the corners and sides of its square.
    neighbours: Literal["nearest", "interpolated", "square"] = "square"
    border: Literal["skip", "zeros"] = "zeros"  # equation 5 sums over every pixel
    root: bool = False

    def describe(self, roi: Grey) -> Floats:
        features = np.concatenate([self._histogram(roi, radius) for radius in RADII])
        return np.sqrt(features) if self.root else features

    def _histogram(self, roi: Grey, radius: int) -> Floats:
        if self.border == "zeros":
            roi = np.pad(roi, radius)
        if self.neighbours == "interpolated":
            return interpolated_pclbp(roi, radius)
        return pclbp(roi, radius, diagonal=radius if self.neighbours == "square" else None)


def interpolated_pclbp(image: Grey, radius: int) -> Floats:
    """Return `pclbp` with neighbours that lie on the circle, between pixels."""
    height, width = image.shape
    levels = image.astype(np.float32)
    centre = levels[radius:-radius, radius:-radius]
    thresholds = np.array(THRESHOLDS, np.float32)[:, None, None]
    codes = np.zeros((len(THRESHOLDS), *centre.shape), np.uint8)
    for bit in range(8):
        right, up = (round(radius * f(bit * np.pi / 4), 6) for f in (np.cos, np.sin))
        middle = ((width - 1) / 2 + right, (height - 1) / 2 - up)
        difference = cv2.getRectSubPix(levels, centre.shape[::-1], middle) - centre
        # The allowance keeps a rounding error from breaking an exact tie.
        codes += (difference >= thresholds - 1e-3).view(np.uint8) * np.uint8(1 << bit)
    return (np.bincount(codes.ravel(), minlength=BINS) / codes.size).astype(np.float32)
