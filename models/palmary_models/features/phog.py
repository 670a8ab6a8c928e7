"""The pyramid histogram of oriented gradients: 8 orientations on 1, 4, 16 and 64 cells."""

import cv2
import numpy as np

from palmary_models.arrays import Floats, Grey, Indices, Mask
from palmary_models.compiled import kernel

ORIENTATIONS = 8
CELLS = 8
BINS = ORIENTATIONS * (1 + 4 + 16 + 64)


def phog(image: Grey, edges: Mask | None = None) -> Floats:
    """Return the pyramid (680,) of all pixels or of `edges`, coarsest first. It sums to 1."""
    pyramid: Floats = phog_views(image, np.zeros(1, np.int64), edges)[0]
    return pyramid


def phog_views(image: Grey, offsets: Indices, edges: Mask | None = None) -> Floats:
    """Return (n * n, 680): the pyramid, its cells moved by each (down, right) pair of offsets."""
    dx, dy = cv2.spatialGradient(image)
    if edges is not None:
        dx, dy = dx * edges, dy * edges
    return _pyramids(np.asarray(dx), np.asarray(dy), offsets)


@kernel
def _pyramids(dx: np.ndarray, dy: np.ndarray, offsets: Indices) -> Floats:
    # The cell borders of all views cut the image into tiles, and every cell is a box of tiles.
    tile_row, rows = _cuts(dx.shape[0], offsets)
    tile_column, columns = _cuts(dx.shape[1], offsets)
    tiles = _summed_tiles(dx, dy, tile_row, tile_column)
    views = np.empty((len(offsets) ** 2, BINS), np.float32)
    for view in range(len(views)):
        ys, xs = rows[view // len(offsets)], columns[view % len(offsets)]
        pyramid, at = views[view], 0
        for side in (8, 4, 2, 1):
            for y in range(0, CELLS, side):
                for x in range(0, CELLS, side):
                    top, bottom, left, right = ys[y], ys[y + side], xs[x], xs[x + side]
                    for o in range(ORIENTATIONS):
                        below = tiles[bottom, right, o] - tiles[bottom, left, o]
                        above = tiles[top, right, o] - tiles[top, left, o]
                        pyramid[at + o] = max(below - above, 0.0)
                    at += ORIENTATIONS
        pyramid /= max(pyramid.sum(), np.float32(1))
    return views


@kernel
def _cuts(length: int, offsets: Indices) -> tuple[Indices, Indices]:
    """Return each pixel's tile (length,), from 1, and the tiles (n, 9) before each cell border."""
    borders = np.empty((len(offsets), CELLS + 1), np.int64)
    starts = np.zeros(length + 1, np.int64)
    starts[0] = 1
    for view in range(len(offsets)):
        for cell in range(CELLS + 1):
            borders[view, cell] = min(max(cell * length // CELLS + offsets[view], 0), length)
            starts[borders[view, cell]] = 1
    tile = np.cumsum(starts)
    return tile[:length], tile[borders.ravel()].reshape(borders.shape) - 1


@kernel
def _summed_tiles(dx: np.ndarray, dy: np.ndarray, rows: Indices, columns: Indices) -> np.ndarray:
    """Return the summed-area table (tile rows + 1, tile columns + 1, 8) of gradient magnitude."""
    height, width = dx.shape
    tiles = np.zeros((rows[-1] + 1, columns[-1] + 1, ORIENTATIONS))
    magnitude, slot = np.empty(width, np.float32), np.empty(width, np.uint32)
    for y in range(height):
        for x in range(width):
            u, v = np.float32(dx[y, x]), np.float32(dy[y, x])
            magnitude[x] = np.sqrt(u * u + v * v)
            # The octant of atan2(v, u), found by turning the gradient into the first quadrant.
            half = (v < 0) | ((v == 0) & (u < 0))
            u, v = (-u, -v) if half else (u, v)
            quarter = u <= 0
            u, v = (v, -u) if quarter else (u, v)
            slot[x] = columns[x] * ORIENTATIONS + 4 * half + 2 * quarter + (v >= u)
        row = tiles[rows[y]].ravel()
        for x in range(width):
            row[slot[x]] += magnitude[x]
    for y in range(1, len(tiles)):
        row, above = tiles[y].ravel(), tiles[y - 1].ravel()
        for i in range(len(row) - ORIENTATIONS):
            row[i + ORIENTATIONS] += row[i]
        row += above
    return tiles
