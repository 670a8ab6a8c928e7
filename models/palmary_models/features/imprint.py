"""The imprint: the 2 KB of a sample that the verifier compares."""

import numpy as np

from palmary_models.arrays import Bytes, Floats

BLOCKS = 16
BLOCK_SIDE = 8
# Layer (line code, coarse relief), block, and the block's 8 x 8 points: one vector register.
SHAPE = (2, BLOCKS, BLOCK_SIDE**2)
SIZE = 2 * BLOCKS * BLOCK_SIDE**2
COARSE_UNIT = 64


def imprint(code: Bytes, coarse: Floats) -> Bytes:
    """Keep every second point of two (64, 64) maps, cut into blocks."""
    levels = np.rint(coarse[::2, ::2] * COARSE_UNIT).astype(np.int8).view(np.uint8)
    layers = np.stack([code[::2, ::2], levels]).reshape(2, 4, BLOCK_SIDE, 4, BLOCK_SIDE)
    return layers.swapaxes(2, 3).reshape(SHAPE)
