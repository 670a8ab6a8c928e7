"""What the guard's networks learn from."""

from concurrent.futures import ProcessPoolExecutor
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np

from benchmarks.accuracy import one_thread
from benchmarks.guard.pairs import pairs, synthetic_group
from palmary_models.matching.networks import planes
from palmary_models.matching.overlay import GRID

# What it costs to doubt a pair of each kind, where a stranger who passes a drifting mark costs 1.
GENUINE = {
    "clean": 6,
    "one visit": 6,
    "blanked": 2,
    "blanked elsewhere": 1,
    "processed": 2,
    "probe processed": 2,
    "probe shifted": 2,
    "itself": 2,
    "marked": 0.1,
    "probe marked": 0.3,
}
FIXED_MARK = 3  # Most marks stay where they are.
PLANE_UNIT = 32


class Examples(NamedTuple):
    traits: np.ndarray
    planes: np.ndarray  # as bytes, in steps of 1 / PLANE_UNIT
    alike: np.ndarray  # True for one palm
    costs: np.ndarray


def examples(groups):
    """Return the pairs of so many groups. The planes stay in a temporary file."""
    kinds, traits = [], []
    with ProcessPoolExecutor(initializer=one_thread) as pool, TemporaryFile() as file:
        for its_kinds, its_traits, levels in pool.map(_of_group, range(groups)):
            kinds += its_kinds
            traits += its_traits
            levels.tofile(file)
        stored = np.memmap(file, np.int8, "r").reshape(len(kinds), GRID, GRID, -1)
    costs = [GENUINE.get(kind, 1 if kind.endswith("drifting") else FIXED_MARK) for kind in kinds]
    return Examples(np.float32(traits), stored, np.isin(kinds, list(GENUINE)), np.array(costs))


def _of_group(number):
    found = list(pairs(synthetic_group(number), np.random.default_rng([number, 7])))
    levels = PLANE_UNIT * np.array([planes(pair.overlay) for _, pair in found])
    levels = np.int8(np.clip(np.rint(levels), -127, 127))
    return [kind for kind, _ in found], [pair.traits for _, pair in found], levels
