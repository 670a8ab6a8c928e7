"""Line energy: where a palm's dark lines run and in which direction, pooled on a grid."""

from functools import cache

import numpy as np

from palmary_models.arrays import Floats, Indices
from palmary_models.compiled import kernel
from palmary_models.features.lines import ORIENTATIONS
from palmary_models.features.relief import SIDE

GRID = 11
STEP = 5
SIGMA = 2.4
# The coarse relief is a ninth channel. It carries the veins, which are all that infrared shows.
COARSE_WEIGHT = 0.4
CHANNELS = ORIENTATIONS + 1
SIZE = CHANNELS * GRID * GRID


def line_energy(responses: Floats, coarse: Floats, offsets: tuple[int, ...] = (0,)) -> Floats:
    """Return (n * n, 1089): the descriptor with its grid moved by each (down, right) pair.

    Every row has about unit length, and a mean of zero in each channel.
    """
    weights, grids = _pooling(offsets)
    pooled = weights @ _pooled_down(responses, coarse, weights).T
    return _views(_centred(pooled.reshape(-1, CHANNELS)), grids)


@cache
def _pooling(offsets: tuple[int, ...]) -> tuple[Floats, Indices]:
    """Return a Gaussian (points, 64) for each point along one axis, and each grid's points (n, 11).

    A point outside the image is -1.
    """
    grids = (SIDE - 1) / 2 + STEP * (np.arange(GRID) - GRID // 2) + np.array(offsets)[:, None]
    inside = (grids > 0) & (grids < SIDE - 1)
    points = np.unique(grids[inside])
    weights = np.exp(-(((np.arange(SIDE) - points[:, None]) / SIGMA) ** 2) / 2)
    weights[weights < 0.02] = 0
    weights /= weights.sum(axis=1, keepdims=True)
    return weights.astype(np.float32), np.where(inside, np.searchsorted(points, grids), -1)


@kernel
def _pooled_down(responses: Floats, coarse: Floats, weights: Floats) -> Floats:
    """Return (points * 9, 64): the channels, pooled down their columns.

    A line channel is the dark-line response, as far as it exceeds its mean over orientations.
    """
    pooled = np.zeros((len(weights), CHANNELS * SIDE), np.float32)
    channels, mean = np.empty(CHANNELS * SIDE, np.float32), np.empty(SIDE, np.float32)
    for y in range(SIDE):
        for x in range(SIDE):
            total = np.float32(0)
            for o in range(ORIENTATIONS):
                total += min(responses[o, y, x], np.float32(0))
            mean[x] = total / np.float32(ORIENTATIONS)
            channels[ORIENTATIONS * SIDE + x] = coarse[y, x]
        for o in range(ORIENTATIONS):
            for x in range(SIDE):
                channels[o * SIDE + x] = max(mean[x] - responses[o, y, x], np.float32(0))
        for point in range(len(weights)):
            weight = weights[point, y]
            if weight > 0:
                for i in range(CHANNELS * SIDE):
                    pooled[point, i] += weight * channels[i]
    return pooled.reshape(-1, SIDE)


@kernel
def _centred(pooled: Floats) -> Floats:
    """Centre and scale (points, 9). Zero means "as usual", which is what a blank point gets."""
    lines = np.empty((len(pooled), ORIENTATIONS), np.float32)
    totals = np.zeros(len(pooled), np.float32)
    for point in range(len(pooled)):
        for o in range(ORIENTATIONS):
            lines[point, o] = np.sqrt(pooled[point, o])
            totals[point] += lines[point, o]
    seen = np.flatnonzero(totals > totals.mean() / 3)
    means = np.zeros(ORIENTATIONS, np.float32)
    line_squares = coarse_squares = np.float32(0)
    for at in seen:
        for o in range(ORIENTATIONS):
            means[o] += lines[at, o] / np.float32(len(seen))
            line_squares += lines[at, o] ** 2
        coarse_squares += pooled[at, ORIENTATIONS] ** 2
    line_squares -= len(seen) * (means**2).sum()
    share = len(seen) / GRID**2
    line_unit = np.float32(np.sqrt(share / (abs(line_squares) + 1e-6)))
    coarse_unit = np.float32(COARSE_WEIGHT * np.sqrt(share / (coarse_squares + 1e-6)))
    values = np.zeros_like(pooled)
    for at in seen:
        for o in range(ORIENTATIONS):
            values[at, o] = (lines[at, o] - means[o]) * line_unit
        values[at, ORIENTATIONS] = pooled[at, ORIENTATIONS] * coarse_unit
    return values


@kernel
def _views(values: Floats, grids: Indices) -> Floats:
    """Cut each pair of grids out of the values (points across * points down, 9)."""
    points = grids.max() + 1
    views = np.zeros((len(grids) ** 2, GRID, GRID, CHANNELS), np.float32)
    for view in range(len(views)):
        rows, columns = grids[view // len(grids)], grids[view % len(grids)]
        for y in range(GRID):
            for x in range(GRID):
                if rows[y] >= 0 and columns[x] >= 0:
                    point = np.uint64(columns[x] * points + rows[y])
                    for channel in range(CHANNELS):
                        views[view, y, x, channel] = values[point, channel]
    return views.reshape(-1, SIZE)
