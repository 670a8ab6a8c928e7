"""Pascal-coefficient local binary patterns (El-Tarhouni et al. 2017, equations 1 to 3)."""

import numpy as np

from palmary_models.arrays import Floats, Grey
from palmary_models.compiled import kernel

BINS = 256
# Row 3 of Pascal's triangle with alternating signs.
THRESHOLDS = (1, -3, 3, -1)


def pclbp(image: Grey, radius: int = 6, diagonal: int | None = None) -> Floats:
    """Return the histogram (256,) of each inner pixel's four codes. It sums to 1.

    The eight neighbours are the pixels nearest to the circle, anticlockwise from the right.
    `diagonal`, at most `radius`, puts the four between the axes that far along each axis instead.
    """
    return _histogram(np.ascontiguousarray(image), radius, diagonal or round(radius / 2**0.5))


@kernel
def _histogram(image: Grey, radius: int, diagonal: int) -> Floats:
    height, width = image.shape
    r, d = radius, diagonal
    steps = (
        r,
        d - d * width,
        -r * width,
        -d - d * width,
        -r,
        d * width - d,
        r * width,
        d * width + d,
    )
    # One flat run over the inner rows vectorises; the codes of the side margins are not counted.
    first, run = r * width + r, (height - 2 * r) * width - 2 * r
    pixels = image.ravel()
    centre = pixels[first:]
    codes = np.zeros((4, run), np.uint8)
    for bit in range(8):
        neighbour, weight = pixels[first + steps[bit] :], np.uint8(1 << bit)
        for level in range(4):
            code, threshold = codes[level], np.int16(THRESHOLDS[level])
            for i in range(run):
                difference = np.int16(np.int16(neighbour[i]) - np.int16(centre[i]))
                code[i] |= weight if difference >= threshold else np.uint8(0)

    counts = np.zeros((4, BINS), np.uint32)
    for start in range(0, run, width):
        for i in range(np.uint64(start), np.uint64(start + width - 2 * r)):
            for level in range(4):
                counts[level, codes[level, i]] += 1
    total = (counts[0] + counts[1] + counts[2] + counts[3]).astype(np.float32)
    histogram: Floats = total / total.sum()
    return histogram
