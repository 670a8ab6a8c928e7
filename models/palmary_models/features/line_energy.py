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
    across = _channels(responses, coarse).reshape(-1, SIDE) @ weights.T
    return _views(weights @ across.reshape(CHANNELS, SIDE, -1), grids)


@cache
def _pooling(offsets: tuple[int, ...]) -> tuple[Floats, Indices]:
    """Return a Gaussian (points, 64) for each point along one axis, and each grid's points (n, 11).

    A point outside the image is -1.
    """
    grids = (SIDE - 1) / 2 + STEP * (np.arange(GRID) - GRID // 2) + np.array(offsets)[:, None]
    inside = (grids > 0) & (grids < SIDE - 1)
    points = np.unique(grids[inside])
    weights = np.exp(-(((np.arange(SIDE) - points[:, None]) / SIGMA) ** 2) / 2)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights.astype(np.float32), np.where(inside, np.searchsorted(points, grids), -1)


@kernel
def _channels(responses: Floats, coarse: Floats) -> Floats:
    """Return (9, 4096): the dark-line response above its mean over orientations, and `coarse`."""
    lines = responses.reshape(ORIENTATIONS, -1)
    mean = np.zeros(SIDE * SIDE, np.float32)
    for o in range(ORIENTATIONS):
        for i in range(SIDE * SIDE):
            mean[i] += min(lines[o, i], np.float32(0)) / np.float32(ORIENTATIONS)
    channels = np.empty((CHANNELS, SIDE * SIDE), np.float32)
    for o in range(ORIENTATIONS):
        for i in range(SIDE * SIDE):
            channels[o, i] = max(mean[i] - lines[o, i], np.float32(0))
    channels[ORIENTATIONS] = coarse.ravel()
    return channels


@kernel
def _views(pooled: Floats, grids: Indices) -> Floats:
    """Cut each pair of grids out of the pooled channels (9, points, points)."""
    points = pooled.shape[1]
    values = _centred(pooled.reshape(CHANNELS, -1))
    views = np.zeros((len(grids) ** 2, GRID * GRID, CHANNELS), np.float32)
    for view in range(len(views)):
        rows, columns = grids[view // len(grids)], grids[view % len(grids)]
        for y in range(GRID):
            for x in range(GRID):
                if rows[y] >= 0 and columns[x] >= 0:
                    point, cell = values[rows[y] * points + columns[x]], views[view, y * GRID + x]
                    for channel in range(CHANNELS):
                        cell[channel] = point[channel]
    return views.reshape(-1, SIZE)


@kernel
def _centred(pooled: Floats) -> Floats:
    """Return (points, 9), in which zero means "as usual": what a point with no lines at all gets."""
    lines = np.sqrt(pooled[:ORIENTATIONS])
    total = lines.sum(axis=0)
    seen = (total > total.mean() / 3).astype(np.float32)
    count = max(seen.sum(), np.float32(1))
    for o in range(ORIENTATIONS):
        lines[o] = (lines[o] - (lines[o] * seen).sum() / count) * seen
    coarse = pooled[ORIENTATIONS] * seen
    share, tiny = count / np.float32(GRID * GRID), np.float32(1e-9)
    values = np.empty((pooled.shape[1], CHANNELS), np.float32)
    values[:, :ORIENTATIONS] = lines.T * np.sqrt(share / ((lines * lines).sum() + tiny))
    values[:, ORIENTATIONS] = coarse * COARSE_WEIGHT * np.sqrt(share / ((coarse**2).sum() + tiny))
    return values
