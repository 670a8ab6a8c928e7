"""Whether the hand moved between two images. It seldom lands in the same place; a mark does."""

import numpy as np

from palmary_models.arrays import Words
from palmary_models.compiled import kernel
from palmary_models.features.imprint import BLOCKS
from palmary_models.matching.alignment import BITS, REACH, WINDOW, block_words, differing_bits

_REST = REACH * WINDOW + REACH


@kernel
def motion(stored: Words, resting: Words, distance: float) -> float:
    """Return 0 if the codes fit best as they came, and 1 if they plainly do not.

    `resting` are the words of the probe as it came, and `distance` is that of the best fit. A move
    too small to better the fit still shows as a slope along some shift, turn or stretch.
    """
    bits, slopes = 0, np.zeros((2, 3))
    for block in range(BLOCKS):
        mine, theirs = stored[block], block_words(resting, block)
        bits += differing_bits(mine, theirs, _REST)
        for axis, step in enumerate((1, WINDOW)):
            slope = differing_bits(mine, theirs, _REST - step)
            slope -= differing_bits(mine, theirs, _REST + step)
            slopes[axis, 0] += slope
            slopes[axis, 1] += slope * (block % 4 - 1.5) / np.sqrt(1.25)
            slopes[axis, 2] += slope * (block // 4 - 1.5) / np.sqrt(1.25)
    gain, pull = bits / BITS - distance, np.sqrt((slopes**2).sum()) / BITS
    return float(min(max((pull - 0.04) / 0.06, (gain - 0.04) / 0.03, 0.0), 1.0))
