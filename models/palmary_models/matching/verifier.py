"""The verifier: compares stored imprints with a probe, and measures how and where they agree."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from palmary_models.arrays import Bytes, Floats, Indices, Words
from palmary_models.compiled import kernel, popcount
from palmary_models.features.imprint import BLOCK_SIDE, BLOCKS
from palmary_models.features.relief import SIDE
from palmary_models.matching.alignment import (
    BITS,
    BLOCK_BITS,
    REACH,
    SHIFTS,
    WINDOW,
    Costs,
    align,
    block_words,
    code_words,
    differing_bits,
)

# How far from the middle of a probe a comparison may be centred.
FARTHEST = 16
MARGIN = FARTHEST + REACH
CANVAS = SIDE + 2 * MARGIN
DROPPED_BLOCKS = 4
RIVAL_DISTANCE = 6

_POINTS = 2 * np.add.outer(CANVAS * np.arange(8), np.arange(8)).astype(np.uint64).ravel()


class Canvas(NamedTuple):
    """A probe in one pose. The maps are (112, 112), with a margin that says nothing."""

    code: Bytes
    coarse: Floats
    quiet: Bytes  # 255 where there is skin, and its relief is fainter than usual
    skin: float  # the share of the probe that is neither flat nor a step


class Measures(NamedTuple):
    """What one comparison found. Distances are shares of the line code's bits that differ."""

    distance: float  # at the best alignment
    trimmed: float  # there, without the best blocks
    quiet: float  # there, on the fainter half of the relief
    rival: float  # at the best alignment that is well away from it
    usual: float  # the mean over those alignments
    spread: float  # and their standard deviation
    coarse: float  # the correlation of the coarse reliefs
    coarse_trimmed: float  # without the best blocks
    coarse_quiet: float  # on the fainter half
    at_rest: float  # the distance with the images laid on each other as they came
    pull: float  # how steeply that distance falls towards some shift, turn or stretch


@kernel
def canvas_maps(coarse: Floats, loudness: Floats) -> tuple[Floats, Bytes, float]:
    """Return a canvas's `coarse`, `quiet` and `skin`."""
    some = loudness[2::4, 2::4].ravel()
    some = some[some > 0]
    usual = np.median(some) if len(some) else 0.0
    padded, quiet = np.zeros((CANVAS, CANVAS), np.float32), np.zeros((CANVAS, CANVAS), np.uint8)
    for y in range(SIDE):
        for x in range(SIDE):
            padded[MARGIN + y, MARGIN + x] = coarse[y, x]
            quiet[MARGIN + y, MARGIN + x] = 255 * ((loudness[y, x] > 0) & (loudness[y, x] < usual))
    return padded, quiet, np.count_nonzero(loudness) / loudness.size


@kernel
def words_at(code: Bytes, down: int, right: int) -> Words:
    return code_words(code[FARTHEST + down :, FARTHEST + right :])


@kernel
def measure(
    imprint: Bytes, canvas: Canvas, down: int, right: int, words: Words, resting: Words
) -> Measures:
    """Compare one imprint with a canvas around the position (down, right).

    `words` are the canvas's `words_at` that position, and `resting` those of the probe as it came.
    """
    stored = imprint[0].view(np.uint64)
    surface, bits, shifts = align(stored, words)
    corners = np.empty(BLOCKS, np.int64)
    for block in range(BLOCKS):
        top = FARTHEST + down + block // 4 * 16 + shifts[block] // WINDOW
        corners[block] = top * CANVAS + FARTHEST + right + block % 4 * 16 + shifts[block] % WINDOW
    rival, usual, spread = _elsewhere(surface)
    coarse, coarse_trimmed, coarse_quiet = _coarse(imprint[1].view(np.int8), canvas, corners)
    at_rest, pull = _at_rest(stored, resting)
    return Measures(
        bits.sum() / BITS,
        -_without_best(-bits.astype(np.float32)) / BLOCK_BITS,
        _quiet_distance(imprint[0], canvas, corners),
        rival,
        usual,
        spread,
        coarse,
        coarse_trimmed,
        coarse_quiet,
        at_rest,
        pull,
    )


@kernel
def _without_best(agreement: Floats) -> float:
    """Return the mean of the blocks' values (16,) without the highest, which it overwrites."""
    total = agreement.sum()
    for _ in range(DROPPED_BLOCKS):
        best = np.argmax(agreement)
        total -= agreement[best]
        agreement[best] = -BITS
    return float(total / (BLOCKS - DROPPED_BLOCKS))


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
def _quiet_distance(stored: Bytes, canvas: Canvas, corners: Indices) -> float:
    # One byte's worth of chance keeps a probe with no quiet points at one half.
    differing, counted = 4, 8
    for block in range(BLOCKS):
        code, quiet = canvas.code.ravel()[corners[block] :], canvas.quiet.ravel()[corners[block] :]
        for point in range(BLOCK_SIDE**2):
            at = _POINTS[point]
            differing += popcount(np.uint64((stored[block, point] ^ code[at]) & quiet[at]))
            counted += quiet[at] & 8
    return differing / counted


@kernel
def _coarse(
    stored: NDArray[np.int8], canvas: Canvas, corners: Indices
) -> tuple[float, float, float]:
    """Return the correlation of the coarse reliefs: whole, trimmed, and on the quiet points."""
    each = np.empty(BLOCKS, np.float32)
    whole, faint = np.zeros(3, np.float32), np.zeros(3, np.float32)
    for block in range(BLOCKS):
        probe, quiet = (
            canvas.coarse.ravel()[corners[block] :],
            canvas.quiet.ravel()[corners[block] :],
        )
        ab = aa = bb = quiet_ab = quiet_aa = quiet_bb = np.float32(0)
        for point in range(BLOCK_SIDE**2):
            a, b = np.float32(stored[block, point]), probe[_POINTS[point]]
            q = np.float32(quiet[_POINTS[point]] & 1)
            ab, aa, bb = ab + a * b, aa + a * a, bb + b * b
            quiet_ab, quiet_aa, quiet_bb = (
                quiet_ab + q * a * b,
                quiet_aa + q * a * a,
                quiet_bb + q * b * b,
            )
        each[block] = _correlation(ab, aa, bb)
        whole[0], whole[1], whole[2] = whole[0] + ab, whole[1] + aa, whole[2] + bb
        faint[0], faint[1], faint[2] = faint[0] + quiet_ab, faint[1] + quiet_aa, faint[2] + quiet_bb
    return (
        _correlation(whole[0], whole[1], whole[2]),
        _without_best(each),
        _correlation(faint[0], faint[1], faint[2]),
    )


@kernel
def _correlation(ab: np.float32, aa: np.float32, bb: np.float32) -> float:
    # The constants leave next to nothing of a correlation between next to empty blocks.
    return float(ab / np.sqrt((aa + 256.0) * (bb + 0.06)))


@kernel
def _at_rest(stored: Words, words: Words) -> tuple[float, float]:
    """Return the distance with nothing moved, and its slope along the six affine motions."""
    rest, bits = REACH * WINDOW + REACH, 0
    slopes = np.zeros((2, 3))
    for block in range(BLOCKS):
        mine, theirs = stored[block], block_words(words, block)
        bits += differing_bits(mine, theirs, rest)
        for axis, step in enumerate((1, WINDOW)):
            slope = differing_bits(mine, theirs, rest - step) - differing_bits(
                mine, theirs, rest + step
            )
            slopes[axis, 0] += slope
            slopes[axis, 1] += slope * (block % 4 - 1.5) / np.sqrt(1.25)
            slopes[axis, 2] += slope * (block // 4 - 1.5) / np.sqrt(1.25)
    return bits / BITS, np.sqrt((slopes**2).sum()) / BITS
