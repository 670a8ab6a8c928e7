"""Whether the surface stretched between two images. Skin does; the glass under a mark does not."""

import numpy as np

from palmary_models.arrays import Indices, Matrix, Words
from palmary_models.compiled import kernel
from palmary_models.features.imprint import BLOCKS
from palmary_models.matching.alignment import (
    BLOCK_BITS,
    SHIFTS,
    WINDOW,
    block_words,
    differing_bits,
)

# So many of the movements shift, turn and scale the whole. The next two skew it, the rest bend it.
RIGID, SKEWED, BENT = 4, 6, 12
# Keeps the weight of a block that agrees nowhere, or equally everywhere, above zero.
_FLOOR = 0.02


def _movements() -> Matrix:
    """Return (16, 2, 12): how far down and right each kind of movement takes each block."""
    y, x = np.indices((4, 4)).reshape(2, BLOCKS) - 1.5
    one, none = np.ones(BLOCKS), np.zeros(BLOCKS)
    down = one, none, y, x, y, x, y * y, x * x, x * y, none, none, none
    right = none, one, x, -y, -x, y, none, none, none, y * y, x * x, x * y
    return np.array([down, right]).transpose(2, 0, 1).copy()


_MOVEMENTS = _movements()


@kernel
def stretch(stored: Words, words: Words, shifts: Indices) -> tuple[float, float, float]:
    """Return how much better skewing, and then bending, explain where the blocks fit best.

    Those two are logarithms of ratios of weighted sums of squares. Last comes the logarithm of the
    sum that is left. `shifts` are the blocks' in the alignment.
    """
    rows = np.empty((BLOCKS, 2, BENT + 1))
    for block in range(BLOCKS):
        mine, theirs = stored[block], block_words(words, block)
        shift, peak = _summit(mine, theirs, shifts[block])
        for axis, (step, whole) in enumerate(((WINDOW, shift // WINDOW), (1, shift % WINDOW))):
            before = _agreement(mine, theirs, shift - step)
            after = _agreement(mine, theirs, shift + step)
            # A parabola through three points gives the fraction of a pixel, and how sure that is.
            sharpness = max(2 * peak - before - after, _FLOOR)
            weight = np.sqrt(sharpness) * max(peak, _FLOOR)
            for kind in range(BENT):
                rows[block, axis, kind] = weight * _MOVEMENTS[block, axis, kind]
            fraction = min(max((after - before) / (2 * sharpness), -0.5), 0.5)
            rows[block, axis, BENT] = weight * (whole + fraction)
    table = rows.reshape(2 * BLOCKS, BENT + 1)
    # The factor's last row has what each movement explains after those before it, then the rest.
    parts = np.linalg.cholesky(table.T @ table + 1e-9 * np.eye(BENT + 1))[BENT] ** 2
    rigid, skewed, bent = parts[RIGID:].sum(), parts[SKEWED:].sum(), parts[BENT]
    return np.log(rigid / skewed), np.log(skewed / bent), np.log(bent)


@kernel
def _summit(stored: Words, words: Words, shift: int) -> tuple[int, float]:
    """Return a block's best shift next to this one, and its agreement there."""
    best, peak = shift, -1.0
    for down in (-WINDOW, 0, WINDOW):
        for right in (-1, 0, 1):
            near = (shift + down + right) % SHIFTS
            found = _agreement(stored, words, near)
            if found > peak:
                best, peak = near, found
    return best, peak


@kernel
def _agreement(stored: Words, words: Words, shift: int) -> float:
    return 1 - 2 * differing_bits(stored, words, shift % SHIFTS) / BLOCK_BITS
