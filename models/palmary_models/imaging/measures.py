"""Statistics that tell skin from everything else, whatever the camera's brightness and contrast.

They rest on curvature, the second derivatives of brightness, at four scales. Its `bulge` is the
Laplacian and its `twist` is how much the two principal curvatures differ.
"""

from typing import NamedTuple

import numpy as np

from palmary_models.arrays import Floats, Grey, Mask
from palmary_models.compiled import kernel

CELLS = 16  # A side. Each cell is 8 pixels of the ROI.
_BLACK, _WHITE = 2, 253
_CLIPPED_PIXELS = 12  # Of a cell's 64; a few are ordinary in a contrast-stretched image.
_TINY = np.float32(1e-6)

SKIN, FLAT, DARK, BRIGHT = range(4)


class Curvature(NamedTuple):
    """Averages over the chosen cells at one scale."""

    strength: float  # The size of the bulge, in grey levels.
    lines: float  # How closely twist follows bulge: 1 along lines, and 0 in any Gaussian noise.


@kernel
def classify_cells(roi: Grey) -> Grey:
    """Return (16, 16): whether each cell is `SKIN`, `FLAT`, or clipped `DARK` or `BRIGHT`."""
    width = roi.shape[1]
    side = width // CELLS
    kinds = np.empty((CELLS, CELLS), np.uint8)
    columns = np.empty((4, width), np.uint8)
    low, high, dark, bright = columns[0], columns[1], columns[2], columns[3]
    for row in range(CELLS):
        low[:], high[:], dark[:], bright[:] = 255, 0, 0, 0
        for y in range(row * side, (row + 1) * side):
            for x in range(width):
                value = roi[y, x]
                low[x], high[x] = min(low[x], value), max(high[x], value)
                dark[x] += value <= _BLACK
                bright[x] += value >= _WHITE
        for cell in range(CELLS):
            least, most, darks, brights = 255, 0, 0, 0
            for x in range(cell * side, (cell + 1) * side):
                least, most = min(least, low[x]), max(most, high[x])
                darks, brights = darks + dark[x], brights + bright[x]
            if darks + brights >= _CLIPPED_PIXELS:
                kinds[row, cell] = DARK if darks > brights else BRIGHT
            else:
                kinds[row, cell] = FLAT if most == least else SKIN
    return kinds


@kernel
def derivatives(image: Floats) -> Floats:
    """Return (3, n, n): the bulge and the twist's two parts, zero on the rim."""
    size = len(image)
    out = np.zeros((3, size, size), np.float32)
    for y in range(1, size - 1):
        above, here, below = image[y - 1], image[y], image[y + 1]
        bulge, plus, cross = out[0, y, 1:], out[1, y, 1:], out[2, y, 1:]
        for x in range(size - 2):
            across, down = here[x] + here[x + 2], above[x + 1] + below[x + 1]
            falling, rising = above[x] + below[x + 2], above[x + 2] + below[x]
            around = np.float32(4) * (across + down) + falling + rising
            bulge[x] = (around - np.float32(20) * here[x + 1]) * np.float32(1 / 6)
            plus[x] = across - down
            cross[x] = (falling - rising) * np.float32(0.5)
    return out


@kernel
def pixel_weights(cells: Mask, size: int) -> Floats:
    """Return (size, size): 1 in the chosen cells, and 0 elsewhere and on the rim."""
    side = size // CELLS
    weights = np.zeros((size, size), np.float32)
    rim = 2 if side > 1 else 1  # Shrinking bends a ramp of light where it meets the frame.
    weights[rim:-rim, rim:-rim] = 1
    for row in range(CELLS):
        for cell in range(CELLS):
            if not cells[row, cell]:
                weights[row * side : (row + 1) * side, cell * side : (cell + 1) * side] = 0
    return weights


@kernel
def curvature(parts: Floats, weights: Floats) -> Curvature:
    """Summarise `derivatives` under `pixel_weights`."""
    bulges, plus, cross, chosen = (
        parts[0].ravel(),
        parts[1].ravel(),
        parts[2].ravel(),
        weights.ravel(),
    )
    count = b = t = bb = tt = bt = _TINY
    for i in range(len(chosen)):
        bulge = chosen[i] * abs(bulges[i])
        twist = chosen[i] * np.sqrt(plus[i] * plus[i] + cross[i] * cross[i])
        count, b, t = count + chosen[i], b + bulge, t + twist
        bb, tt, bt = bb + bulge * bulge, tt + twist * twist, bt + bulge * twist
    spreads = max((bb - b * b / count) * (tt - t * t / count), _TINY)
    return Curvature(float(b / count + _TINY), float((bt - b * t / count) / np.sqrt(spreads)))


@kernel
def regularity(parts: Floats, weights: Floats) -> tuple[float, float]:
    """Return how far, from 0 to 1, lines run parallel to those nearby, and along two axes."""
    size = len(weights)
    side = size // 8
    sums = np.zeros((5, size), np.float32)
    count, cosines, sines, along, between = sums[0], sums[1], sums[2], sums[3], sums[4]
    parallel = _TINY
    for y in range(size):
        for x in range(size):
            bulge, plus, cross = parts[0, y, x], parts[1, y, x], parts[2, y, x]
            # The twist, signed by the bulge, points along twice the line's angle.
            unit = (
                weights[y, x] * bulge / (abs(bulge) * np.sqrt(plus * plus + cross * cross) + _TINY)
            )
            cos, sin = plus * unit, cross * unit
            count[x] += weights[y, x]
            cosines[x] += cos
            sines[x] += sin
            along[x] += cos * cos - sin * sin
            between[x] += np.float32(2) * cos * sin
        if y % side == side - 1:
            for x in range(0, size, side):
                parallel += np.hypot(cosines[x : x + side].sum(), sines[x : x + side].sum())
            cosines[:], sines[:] = 0, 0
    total = count.sum() + 1
    return float(parallel / total), float(np.hypot(along.sum(), between.sum()) / total)


@kernel
def patchiness(bulges: Floats, cells: Mask) -> float:
    """Return how many times rougher the rough cells are than the smooth ones."""
    side = len(bulges) // CELLS
    roughness = np.zeros((CELLS, CELLS), np.float32)
    for y in range(len(bulges)):
        for cell in range(CELLS):
            for x in range(cell * side, (cell + 1) * side):
                roughness[y // side, cell] += abs(bulges[y, x])
    ranked = np.sort(roughness.ravel()[cells.ravel()])
    return float(ranked[len(ranked) * 3 // 4] / (ranked[len(ranked) // 5] + 1))


@kernel
def tones(image: Floats, weights: Floats) -> tuple[float, float]:
    """Return the mean and the spread of brightness."""
    values, chosen = image.ravel(), weights.ravel()
    count, total, squares = 1e-6, 0.0, 0.0
    for i in range(len(values)):
        count += chosen[i]
        total += chosen[i] * values[i]
        squares += chosen[i] * values[i] * values[i]
    return total / count, float(np.sqrt(max(squares / count - (total / count) ** 2, 0.0)))


@kernel
def plainness(image: Floats, weights: Floats) -> float:
    """Return the share of pixels in the commonest twelfth of the range of tones, as on paper."""
    counts = np.zeros(256, np.float32)
    for y in range(len(weights)):
        for x in range(len(weights)):
            counts[int(image[y, x])] += weights[y, x]
    below = np.cumsum(counts)
    span = np.searchsorted(below, 0.98 * below[-1]) - np.searchsorted(below, 0.02 * below[-1])
    band = span // 12 + 1
    return float((below[band:] - below[:-band]).max() / (below[-1] + 1))


@kernel
def blockiness(roi: Grey) -> float:
    """Return how many times larger the steps on JPEG's 8-pixel grid are than those between."""
    size = len(roi)
    across, down = np.zeros(size, np.int32), np.zeros(size, np.int32)
    for y in range(size - 1):
        here, below, total = roi[y], roi[y + 1], 0
        for x in range(size - 1):
            across[x] += _step(here[x + 1], here[x])
            total += _step(below[x], here[x])
        down[y] = total
    steps = across + down
    on_grid = steps[7:-1:8].sum()
    lines = size // 8 - 1
    return float(on_grid / lines / ((steps.sum() - on_grid) / (size - 1 - lines) + 1))


@kernel
def _step(one: int, other: int) -> int:
    """Capped, so that one border on the grid does not count as many blocks."""
    return min(int(max(one, other) - min(one, other)), 16)
