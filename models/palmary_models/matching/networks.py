"""The guard's two networks. Each gives the log odds that a pair is one palm, and not one mark.

benchmarks/guard trains them, on synthetic palms alone.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from palmary_models.arrays import Floats
from palmary_models.matching.overlay import GRID, Overlay

GLANCE_FILE = files(__package__) / "glance.npz"
SCRUTINY_FILE = files(__package__) / "scrutiny.npz"
# Each convolution's filters, side and stride.
CONVOLUTIONS = ((32, 2, 2), (32, 3, 1), (64, 3, 2), (64, 3, 1), (64, 1, 1))


class Perceptron(NamedTuple):
    """One hidden layer of rectified units."""

    inward: Floats  # (inputs, units)
    biases: Floats  # (units,)
    outward: Floats  # (units,)
    offset: Floats  # ()

    def __call__(self, inputs: Floats) -> Floats:
        return np.maximum(inputs @ self.inward + self.biases, 0) @ self.outward + self.offset


class Convolution(NamedTuple):
    """Rectified filters over maps (height, width, planes), with zeros beyond the edges."""

    filters: Floats  # (side, side, planes, filters)
    biases: Floats
    stride: int

    def __call__(self, maps: Floats) -> Floats:
        side, _, planes, count = self.filters.shape
        rim, size = (side - 1) // 2, len(maps)
        padded = np.zeros((size + 2 * rim, size + 2 * rim, planes), np.float32)
        padded[rim : rim + size, rim : rim + size] = maps
        windows = sliding_window_view(padded, (side, side, planes))[:: self.stride, :: self.stride]
        sums = windows.reshape(-1, side * side * planes) @ self.filters.reshape(-1, count)
        found: Floats = np.maximum(sums + self.biases, 0)
        return found.reshape(*windows.shape[:2], count)


class Scrutiny(NamedTuple):
    """Looks over the `planes` of a pair, and weighs what it finds together with their traits."""

    convolutions: tuple[Convolution, ...]
    head: Perceptron

    def __call__(self, maps: Floats, traits: Floats) -> Floats:
        for convolution in self.convolutions:
            maps = convolution(maps)
        return self.head(np.concatenate([maps.mean(axis=(0, 1)), traits]))


def planes(both: Overlay) -> Floats:
    """Return (32, 32, 22): two planes for each of the lines' orientations, and then six more."""
    responses, a, b = both.responses / 2, both.stored, both.coarse
    others = a, b, a * b, np.abs(a - b), np.log1p(both.loudness), both.skin
    return np.vstack([responses, responses * both.agreement, *others]).T.reshape(GRID, GRID, -1)


@cache
def glance() -> Perceptron:
    """Return the network that reads a pair's traits alone."""
    with GLANCE_FILE.open("rb") as file, np.load(file) as arrays:
        return Perceptron(*arrays.values())


@cache
def scrutiny() -> Scrutiny:
    with SCRUTINY_FILE.open("rb") as file, np.load(file) as arrays:
        stored = iter(arrays.values())
        layers = [Convolution(next(stored), next(stored), stride) for *_, stride in CONVOLUTIONS]
        return Scrutiny(tuple(layers), Perceptron(*stored))
