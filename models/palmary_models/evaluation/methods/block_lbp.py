"""Block LBP (Ahmed 2015, section 3.3): a histogram of uniform patterns for each block."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from palmary_models.arrays import Floats, Grey
from palmary_models.evaluation.methods.interface import Scorer, nearest_neighbour

BINS = 59
_CLOCKWISE = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))

# A code is uniform if it changes at most twice around the circle. The others share the last bin.
_CODES = np.arange(256, dtype=np.uint8)
_UNIFORM = np.bitwise_count(_CODES ^ (_CODES << 1 | _CODES >> 7)) <= 2
_BIN_OF_CODE = np.where(_UNIFORM, np.cumsum(_UNIFORM) - 1, BINS - 1)


@dataclass(frozen=True)
class BlockLbp:
    blocks: int = 8  # along each side

    def __post_init__(self) -> None:
        if not 1 <= self.blocks <= 32:
            raise ValueError("blocks must be from 1 to 32")

    def describe(self, roi: Grey) -> Floats:
        centre = roi[1:-1, 1:-1]
        side = len(centre)
        codes = np.zeros_like(centre)
        for bit, (y, x) in enumerate(_CLOCKWISE):
            codes += (roi[y : y + side, x : x + side] >= centre) * np.uint8(1 << bit)
        strip = np.arange(side) * self.blocks // side
        bins = (strip[:, None] * self.blocks + strip) * BINS + _BIN_OF_CODE[codes]
        return np.bincount(bins.ravel(), minlength=self.blocks**2 * BINS).astype(np.float32)

    def enrol(self, palms: Sequence[Floats]) -> Scorer:
        return nearest_neighbour(palms)
