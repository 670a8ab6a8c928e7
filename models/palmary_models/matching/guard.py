"""Doubts an agreement that a camera's mark could explain.

A mark on both images matches itself. But two strangers under one mark still differ in their
creases, and what they share is unlike a palm. A small network weighs the traits that show it.
benchmarks/guard.py trains it, on synthetic palms alone, and sets the five constants in `margin`.
"""

import math
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from palmary_models.arrays import Matrix
from palmary_models.matching.traits import Traits
from palmary_models.terms import DEFAULT_FPIR

NETWORK_FILE = files(__package__) / "guard.npz"

# An agreement of less strength is within a stranger's luck, with or without a mark.
GUARDED_STRENGTH = 5.5
# Each sample of a palm gives a marked stranger another try, and its owner too.
MARGIN_PER_LOG_SAMPLES = 0.8
COUNTED_SAMPLES = 4
# The guard also stops most strangers who are merely lucky, whom a looser `fpir` is to let through.
LENIENCY = 2.0


class Network(NamedTuple):
    """One hidden layer of rectified units."""

    inward: Matrix  # (traits, units)
    biases: Matrix  # (units,)
    outward: Matrix  # (units,)

    def __call__(self, traits: Matrix) -> Matrix:
        """Return the log odds of one palm against one mark, up to a constant, for each row."""
        return np.maximum(traits @ self.inward + self.biases, 0) @ self.outward


@cache
def network() -> Network:
    with NETWORK_FILE.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        return Network(**arrays)


def margin(seen: Traits) -> float:
    """Return how safely an agreement passes for one palm's."""
    # Real palms differ from synthetic ones most in these traits.
    real = 5.2 * seen.creases + 1.1 * seen.moved + 140 * (seen.usual - seen.spread) - 65.1
    return float(network()(np.array(seen))) + real


def needed_margin(samples: int, fpir: float) -> float:
    """Return the margin from which an agreement with one of a palm's samples is trusted."""
    looser = min(max(math.log10(fpir / DEFAULT_FPIR), 0), 1)
    return MARGIN_PER_LOG_SAMPLES * math.log(min(samples, COUNTED_SAMPLES)) - LENIENCY * looser
