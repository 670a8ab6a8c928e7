"""Haar wavelets (Ahmed 2015, section 4.4): the nearest neighbour among chosen sub-bands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pywt

from palmary_models.arrays import Floats, Grey
from palmary_models.evaluation.methods.interface import Scorer, nearest_neighbour


@dataclass(frozen=True)
class Haar:
    # One C a level, then the approximation or the horizontal, vertical or diagonal detail.
    subbands: str = "CA"
    distance: Literal["euclidean", "hamming"] = "euclidean"

    def __post_init__(self) -> None:
        if not all(re.fullmatch("C{1,3}[AHVD]", name) for name in self.subbands.split("+")):
            raise ValueError("subbands must be names from CA to CCCD, as in CA+CCA+CCCH")

    def describe(self, roi: Grey) -> Floats:
        names = self.subbands.split("+")
        subbands, approximation = {}, roi.astype(np.float32)
        for level in range(1, max(map(len, names))):
            approximation, details = pywt.dwt2(approximation, "haar")
            for kind, subband in zip("AHVD", (approximation, *details), strict=True):
                subbands["C" * level + kind] = subband.ravel()
        features = np.concatenate([_unit_range(subbands[name]) for name in names])
        return (features > 0.5).astype(np.float32) if self.distance == "hamming" else features

    def enrol(self, palms: Sequence[Floats]) -> Scorer:
        score = nearest_neighbour(palms)
        # Between bits, the squared Euclidean distance is the Hamming distance.
        return (lambda probes: -(score(probes) ** 2)) if self.distance == "hamming" else score


def _unit_range(subband: Floats) -> Floats:
    """The thesis normalises without saying how. Of the usual ways, this one gives its pattern."""
    scaled: Floats = (subband - subband.min()) / max(np.ptp(subband), np.float32(1e-6))
    return scaled
