"""The verifier: where a stored imprint fits a probe best, and how far that fit stands out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from palmary_models.arrays import Bytes, Floats, Indices, Words
from palmary_models.compiled import kernel
from palmary_models.features.imprint import BLOCK_SIDE, BLOCKS
from palmary_models.features.relief import SIDE
from palmary_models.matching.alignment import BITS, REACH, SHIFTS, WINDOW, Costs, align, code_words

# How far from the middle of a probe a comparison may be centred.
FARTHEST = 16
MARGIN = FARTHEST + REACH
CANVAS = SIDE + 2 * MARGIN
RIVAL_DISTANCE = 6
# Steadies the spread that one comparison sees.
USUAL_SPREAD = 0.008
COARSE_WEIGHT = 2.5

_POINTS = 2 * np.add.outer(CANVAS * np.arange(8), np.arange(8)).astype(np.uint64).ravel()


class Canvas(NamedTuple):
    """A probe in one pose. The maps are (112, 112), with a margin that says nothing."""

    code: Bytes
    coarse: Floats


class Fit(NamedTuple):
    """What one comparison found. Distances are shares of the line code's bits that differ."""

    shifts: Indices  # (16,): where each block fits, as `align` numbers the shifts
    corners: Indices  # and where it then begins in the flattened canvas
    strength: float  # how far the best alignment stands out; strangers reach about 3
    distance: float  # at the best alignment
    rival: float  # at the best alignment that is well away from it
    usual: float  # the mean over those alignments
    spread: float  # and their standard deviation
    coarse: float  # the correlation of the coarse reliefs


def padded(coarse: Floats) -> Floats:
    """Return a canvas's `coarse`."""
    canvas = np.zeros((CANVAS, CANVAS), np.float32)
    canvas[MARGIN:-MARGIN, MARGIN:-MARGIN] = coarse
    return canvas


@kernel
def strengths(imprints: Bytes, canvas: Canvas, down: int, right: int) -> Floats:
    """Return (n,): the strength of each imprint's best fit."""
    words, found = words_at(canvas.code, down, right), np.empty(len(imprints), np.float32)
    for n in range(len(imprints)):
        found[n] = best_fit(imprints[n], canvas, down, right, words).strength
    return found


@kernel
def words_at(code: Bytes, down: int, right: int) -> Words:
    return code_words(code[FARTHEST + down :, FARTHEST + right :])


@kernel
def best_fit(imprint: Bytes, canvas: Canvas, down: int, right: int, words: Words) -> Fit:
    """Fit an imprint around the position (down, right), given the canvas's `words_at` it."""
    surface, bits, shifts = align(imprint[0].view(np.uint64), words)
    corners = np.empty(BLOCKS, np.int64)
    for block in range(BLOCKS):
        top = FARTHEST + down + block // 4 * 16 + shifts[block] // WINDOW
        corners[block] = top * CANVAS + FARTHEST + right + block % 4 * 16 + shifts[block] % WINDOW
    rival, usual, spread = _elsewhere(surface)
    coarse = _correlation(imprint[1].view(np.int8), canvas.coarse, corners)
    distance = bits.sum() / BITS
    standing = (usual - distance) / np.sqrt((spread**2 + USUAL_SPREAD**2) / 2)
    strength = standing + COARSE_WEIGHT * coarse
    return Fit(shifts, corners, strength, distance, rival, usual, spread, coarse)


@kernel
def _elsewhere(surface: Costs) -> tuple[float, float, float]:
    """Return the least, mean and spread of the distance at shifts well away from the best."""
    peak = int(np.argmin(surface))
    lowest, count, total, squares = BITS, 0, 0, 0
    for shift in range(SHIFTS):
        dy, dx = abs(shift // WINDOW - peak // WINDOW), abs(shift % WINDOW - peak % WINDOW)
        far, bits = max(dy, dx) >= RIVAL_DISTANCE, int(surface[shift])
        lowest = min(lowest, bits if far else BITS)
        count, total, squares = count + far, total + far * bits, squares + far * bits * bits
    return lowest / BITS, total / count / BITS, np.sqrt(squares * count - total**2) / count / BITS


@kernel
def _correlation(stored: NDArray[np.int8], coarse: Floats, corners: Indices) -> float:
    ab = aa = bb = np.float32(0)
    for block in range(BLOCKS):
        probe = coarse.ravel()[corners[block] :]
        for point in range(BLOCK_SIDE**2):
            a, b = np.float32(stored[block, point]), probe[_POINTS[point]]
            ab, aa, bb = ab + a * b, aa + a * a, bb + b * b
    # The constants leave next to nothing of a correlation between next to empty images.
    return float(ab / np.sqrt((aa + 256.0) * (bb + 0.06)))
