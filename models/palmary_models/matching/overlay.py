"""A probe laid over an imprint, point for point, where they fit best."""

from typing import NamedTuple

import numpy as np

from palmary_models.arrays import Bytes, Floats, Indices
from palmary_models.compiled import kernel
from palmary_models.features.imprint import BLOCK_SIDE, BLOCKS, COARSE_UNIT
from palmary_models.features.lines import ORIENTATIONS
from palmary_models.features.relief import SIDE, Relief
from palmary_models.matching.verifier import CANVAS, MARGIN

GRID = 4 * BLOCK_SIDE
POINTS = GRID * GRID


class Overlay(NamedTuple):
    """Maps of the imprint's 32 x 32 points, flattened. All are 0 where either image has no skin."""

    skin: Floats  # 1 where both have
    stored: Floats  # the imprint's coarse relief
    coarse: Floats  # the probe's
    loudness: Floats  # the probe's
    responses: Floats  # (8, 1024), the probe's
    agreement: Floats  # (8, 1024): 1 where the imprint has the sign of the response, or else -1


@kernel
def overlay(imprint: Bytes, layers: Relief, responses: Floats, corners: Indices) -> Overlay:
    """Lay a probe's relief and line responses over an imprint whose blocks begin at `corners`."""
    maps = np.zeros((4 + 2 * ORIENTATIONS, POINTS), np.float32)
    skin, stored, coarse, loudness = maps[0], maps[1], maps[2], maps[3]
    pixels, codes = np.zeros(POINTS, np.uint64), np.zeros(POINTS, np.uint8)
    for block in range(BLOCKS):
        top, left = divmod(corners[block], CANVAS)
        levels = imprint[1, block].view(np.int8)
        for point in range(BLOCK_SIDE**2):
            row, column = divmod(point, BLOCK_SIDE)
            y, x = top + 2 * row - MARGIN, left + 2 * column - MARGIN
            if 0 <= y < SIDE and 0 <= x < SIDE and layers.loudness[y, x] and levels[point]:
                at = (block // 4 * BLOCK_SIDE + row) * GRID + block % 4 * BLOCK_SIDE + column
                skin[at], stored[at] = 1, levels[point] / COARSE_UNIT
                coarse[at], loudness[at] = layers.coarse[y, x], layers.loudness[y, x]
                pixels[at], codes[at] = y * SIDE + x, imprint[0, block, point]
    lines, agreement = maps[4:-ORIENTATIONS], maps[-ORIENTATIONS:]
    for o in range(ORIENTATIONS):
        source, line, agrees = responses[o].ravel(), lines[o], agreement[o]
        for at in range(POINTS):
            line[at] = skin[at] * source[pixels[at]]
        for at in range(POINTS):
            agrees[at] = skin[at] if (codes[at] >> o & 1) == (line[at] < 0) else -skin[at]
    return Overlay(skin, stored, coarse, loudness, lines, agreement)
