"""What kind of thing a probe and an imprint agree on."""

from typing import NamedTuple

import numpy as np

from palmary_models.arrays import Floats
from palmary_models.compiled import kernel
from palmary_models.features.lines import ORIENTATIONS
from palmary_models.matching.overlay import GRID, POINTS, Overlay
from palmary_models.matching.verifier import Fit

# Agreement under this is lacking.
WEAK = 0.3

_ZERO, _TINY, _HALF, _ONE = map(np.float32, (0, 1e-3, 0.5, 1))
_APART = np.abs(np.subtract.outer(np.arange(GRID), np.arange(GRID)))
_SPOT, _REGION = (((side > 2 * _APART) / side).astype(np.float32) for side in (3, 7))


class Traits(NamedTuple):
    """An agreement is 0 by chance and 1 when it is perfect."""

    # As in the verifier's fit, and then the hand's `motion` and the skin's `stretch`:
    strength: float
    distance: float
    rival: float
    usual: float
    spread: float
    coarse: float
    moved: float
    skew: float
    bend: float
    scatter: float
    # The share of the imprint that meets skin, and how unevenly loud the probe is there:
    overlap: float
    unevenness: float
    # The agreement of the line codes:
    lines: float
    faint: float  # where the relief is fainter than usual
    grain: float  # where it is louder at the fine scale than at the coarse
    creases: float  # on the darkest lines
    ridges: float  # on the brightest
    squareness: float  # the share of it that lies in level and upright lines
    # The agreement of the coarse reliefs, in shape and in size:
    hollows: float  # where they are dark
    valleys: float  # under the darkest lines
    loud: float  # under loud fine relief
    level: float  # where the probe's is low
    # The spread of either agreement over spots and over regions, and how much it lacks in them:
    line_spots: float
    line_spots_lack: float
    line_regions: float
    line_regions_lack: float
    coarse_spots: float
    coarse_spots_lack: float
    coarse_regions: float
    coarse_regions_lack: float
    # The sum of the coarse reliefs, which is mostly what they share:
    energy: float  # as a logarithm
    breadth: float  # the share of that in broad shapes
    density: float  # 1 if it is equally high everywhere
    # The probe's line responses:
    size: float  # the logarithm of their mean size
    boldness: float  # the logarithm of how far the darkest stand out from the rest
    darkness: float  # and from the brightest
    dots: float  # the share of their energy that has no direction


@kernel
def traits(fit: Fit, movement: tuple[float, float, float, float], both: Overlay) -> Traits:
    skin, a, b = both.skin, both.stored, both.coarse
    lines, depth = np.zeros(POINTS, np.float32), np.zeros(POINTS, np.float32)
    for o in range(ORIENTATIONS):
        for at in range(POINTS):
            lines[at] += both.agreement[o, at] / np.float32(ORIENTATIONS)
            depth[at] = max(depth[at], -both.responses[o, at])
    loudness, bulk = _relative(both.loudness, skin), _relative(_around(np.abs(b), _SPOT), skin)
    shared, energy, total = a * b, (a * a + b * b) * _HALF, a + b
    return Traits(
        *(fit.strength, fit.distance, fit.rival, fit.usual, fit.spread, fit.coarse),
        *movement,
        *(float(skin @ skin / POINTS), _mean(loudness, skin)),
        *_line_agreement(both, lines, loudness, bulk),
        *_coarse_agreement(shared, energy, total, depth, loudness, bulk),
        *_evenness(lines, skin, skin, _SPOT),
        *_evenness(lines, skin, skin, _REGION),
        *_evenness(shared, energy, skin, _SPOT),
        *_evenness(shared, energy, skin, _REGION),
        *_shapes(total, skin),
        *_look(both),
    )


@kernel
def _line_agreement(
    both: Overlay, lines: Floats, loudness: Floats, bulk: Floats
) -> tuple[float, ...]:
    signs, responses = both.agreement.ravel(), both.responses.ravel()
    each = np.zeros(ORIENTATIONS, np.float32)
    for o in range(ORIENTATIONS):
        each[o] = both.agreement[o] @ np.abs(both.responses[o])
    return (
        _mean(lines, both.skin),
        _mean(lines, both.skin / (_ONE + loudness**4)),
        _mean(lines, np.maximum(loudness - bulk, _ZERO)),
        _mean(signs, np.minimum(responses, _ZERO) ** 4),
        _mean(signs, np.maximum(responses, _ZERO) ** 4),
        float((each[0] + each[ORIENTATIONS // 2]) / (np.abs(each).sum() + 1)),
    )


@kernel
def _coarse_agreement(
    shared: Floats, energy: Floats, total: Floats, depth: Floats, loudness: Floats, bulk: Floats
) -> tuple[float, ...]:
    return (
        _ratio(shared, energy, np.minimum(total, _ZERO) ** 2),
        _ratio(shared, energy, depth * depth),
        _ratio(shared, energy, np.maximum(loudness - _ONE, _ZERO)),
        _ratio(shared, energy, _ONE / (_ONE + bulk**4)),
    )


@kernel
def _evenness(part: Floats, whole: Floats, skin: Floats, box: Floats) -> tuple[float, ...]:
    local = _around(part, box) / (_around(whole, box) + _TINY)
    variance = _mean(local * local, skin) - _mean(local, skin) ** 2
    return float(np.sqrt(abs(variance))), _mean(np.maximum(np.float32(WEAK) - local, _ZERO), skin)


@kernel
def _shapes(relief: Floats, skin: Floats) -> tuple[float, ...]:
    energy, area, broad = relief @ relief + _TINY, skin @ skin + 1, _around(relief, _SPOT)
    return (
        float(np.log(energy / area)),
        float(broad @ broad / energy),
        float(np.abs(relief) @ skin / np.sqrt(energy * area)),
    )


@kernel
def _look(both: Overlay) -> tuple[float, ...]:
    size = dark = bright = energy = _TINY
    totals = np.zeros(POINTS, np.float32)
    for o in range(ORIENTATIONS):
        for at in range(POINTS):
            response = both.responses[o, at]
            size, energy = size + abs(response), energy + response**2
            dark, bright = dark + min(response, _ZERO) ** 4, bright + max(response, _ZERO) ** 4
            totals[at] += response
    count = ORIENTATIONS * (both.skin @ both.skin) + 1
    return (
        float(np.log(size / count)),
        float(np.log(dark / count) - 4 * np.log(size / count)),
        float(np.log(dark / bright)),
        float(totals @ totals / (ORIENTATIONS * energy)),
    )


@kernel
def _relative(values: Floats, skin: Floats) -> Floats:
    """Return the values in units of a typical one, which a few loud ones hardly move."""
    return values / np.float32(_mean(np.sqrt(values), skin) ** 2 + _TINY)


@kernel
def _around(values: Floats, box: Floats) -> Floats:
    """Return the mean over a square around each point."""
    return (box @ values.reshape(GRID, GRID) @ box).ravel()


@kernel
def _ratio(part: Floats, whole: Floats, weights: Floats) -> float:
    return float(part @ weights / (whole @ weights + _TINY))


@kernel
def _mean(values: Floats, weights: Floats) -> float:
    total = weight = _ZERO
    for at in range(len(values)):
        total, weight = total + values[at] * weights[at], weight + weights[at]
    return float(total / (weight + _TINY))
