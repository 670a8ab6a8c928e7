"""Finds where each block of a stored line code fits a probe's code best.

Lengths are in pixels of the 64 x 64 relief. A block's 16 x 16 shifts are numbered row by row. An
offset that leaves them wraps round to an unrelated shift, which is what chance looks like.
"""

import numpy as np
from numpy.typing import NDArray

from palmary_models.arrays import Bytes, Indices, Words
from palmary_models.compiled import kernel, popcount
from palmary_models.features.imprint import BLOCK_SIDE, BLOCKS
from palmary_models.features.relief import SIDE

Costs = NDArray[np.int16]

REACH = 8
WINDOW = 2 * REACH
SHIFTS = WINDOW * WINDOW
BLOCK_BITS = 8 * BLOCK_SIDE**2
BITS = BLOCKS * BLOCK_BITS
# Skin stretches, so a block may slip one pixel from where the pose puts it, for this many bits.
SLIP_PENALTY = 6
POSE_DEGREES = (0, -4.5, 4.5, -9, 9)
POSE_SCALES = (1, 0.92, 1.08)


def _pose_offsets() -> Indices:
    """Return (15, 16): how far each block moves under each small turn and change of scale."""
    centres = np.array([complex(x, y) for y in range(-24, 25, 16) for x in range(-24, 25, 16)])
    poses = np.outer(np.exp(1j * np.radians(POSE_DEGREES)), POSE_SCALES)
    moves = np.round(np.outer(poses - 1, centres))
    return np.asarray((moves.imag * WINDOW + moves.real) % SHIFTS, np.int64)


_POSES = _pose_offsets()
_SLIPS = np.array([dy * WINDOW + dx for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx])
# A block's costs are kept with this many of them repeated at either end, so that slips can wrap.
_LAP = 32


@kernel
def code_words(code: Bytes) -> Words:
    """Lay a code's top left 80 x 80 out as (4, 80 * 16), for comparing many shifts at once.

    There is one word for each column of blocks, row and shift: the 8 points of a block's row.
    """
    words = np.empty((4, SIDE + WINDOW, WINDOW), np.uint64)
    for y in range(SIDE + WINDOW):
        for column in range(4):
            row, out = code[y, 16 * column :], words[column, y]
            for shift in range(WINDOW):
                word = np.uint64(0)
                for point in range(BLOCK_SIDE):
                    word |= np.uint64(row[shift + 2 * point]) << np.uint64(8 * point)
                out[shift] = word
    return words.reshape(4, -1)


@kernel
def block_words(words: Words, block: int) -> Words:
    return words[block % 4, block // 4 * SHIFTS :]


@kernel
def differing_bits(stored: Words, words: Words, shift: int) -> int:
    """Compare one stored block (8,) with the probe's `block_words` at one shift."""
    bits = 0
    for row in range(BLOCK_SIDE):
        bits += popcount(words[shift + 2 * WINDOW * row] ^ stored[row])
    return bits


@kernel
def align(stored: Words, words: Words) -> tuple[Costs, Costs, Indices]:
    """Align a stored code (16, 8) with a probe's `code_words`.

    Returns the differing bits (256,) at each shift of the whole under its best pose, then the
    differing bits (16,) and the shift (16,) of each block at the best of all.
    """
    costs = _block_costs(stored, words)
    slipped = _with_slips(costs)
    surface, pose = _best_poses(slipped)
    peak = np.argmin(surface)
    bits, shifts = np.empty(BLOCKS, np.int16), np.empty(BLOCKS, np.int64)
    for block in range(BLOCKS):
        posed = shifts[block] = (peak + _POSES[pose, block]) % SHIFTS
        bits[block] = slipped[block, posed]
        if bits[block] < costs[block, _LAP + posed]:
            for slip in _SLIPS:
                if costs[block, _LAP + posed + slip] + SLIP_PENALTY == bits[block]:
                    shifts[block] = (posed + slip) % SHIFTS
    return surface, bits, shifts


@kernel
def _block_costs(stored: Words, words: Words) -> Costs:
    costs = np.empty((BLOCKS, SHIFTS + 2 * _LAP), np.int16)
    for block in range(BLOCKS):
        mine, theirs, row = stored[block], block_words(words, block), costs[block]
        for shift in range(SHIFTS):
            row[_LAP + shift] = differing_bits(mine, theirs, shift)
        for i in range(_LAP):
            row[i] = row[SHIFTS + i]
            row[_LAP + SHIFTS + i] = row[_LAP + i]
    return costs


@kernel
def _with_slips(costs: Costs) -> Costs:
    """Return (16, 2 * 256): each block's cheapest way to each shift, twice over for wrapping."""
    slipped = np.empty((BLOCKS, 2 * SHIFTS), np.int16)
    for block in range(BLOCKS):
        cost, out = costs[block], slipped[block]
        for shift in range(SHIFTS):
            nearby = np.int16(BITS)
            for slip in range(len(_SLIPS)):
                nearby = min(nearby, cost[np.uint64(_LAP + shift + _SLIPS[slip])])
            cheapest = min(cost[_LAP + shift], np.int16(nearby + SLIP_PENALTY))
            out[shift] = out[SHIFTS + shift] = cheapest
    return slipped


@kernel
def _best_poses(slipped: Costs) -> tuple[Costs, int]:
    surface = np.full(SHIFTS, BITS, np.int16)
    total = np.empty(SHIFTS, np.int16)
    best_pose, best = 0, np.int16(BITS)
    for pose in range(len(_POSES)):
        offsets = _POSES[pose]
        total[:] = 0
        for block in range(0, BLOCKS, 4):
            a, b = slipped[block, offsets[block] :], slipped[block + 1, offsets[block + 1] :]
            c, d = (
                slipped[block + 2, offsets[block + 2] :],
                slipped[block + 3, offsets[block + 3] :],
            )
            for shift in range(SHIFTS):
                total[shift] += a[shift] + b[shift] + c[shift] + d[shift]
        lowest = np.int16(BITS)
        for shift in range(SHIFTS):
            surface[shift] = min(surface[shift], total[shift])
            lowest = min(lowest, total[shift])
        if lowest < best:
            best_pose, best = pose, lowest
    return surface, best_pose
