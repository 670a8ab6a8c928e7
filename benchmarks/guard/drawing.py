"""A palm's creases, wrinkles and ridges, drawn on (176, 176) maps. Points are complex numbers."""

import cv2
import numpy as np

from benchmarks.guard.surfaces import between, field, patchy, scattered
from palmary_models.synthetic.skin import SKIN_SIZE

# Control points of the heart, head, life and fate lines, in a ROI of side 1 with the fingers up.
_CREASES = np.array(
    [
        [-0.15 + 0.30j, 0.45 + 0.30j, 0.85 - 0.05j],
        [1.15 + 0.25j, 0.55 + 0.30j, 0.10 + 0.68j],
        [1.15 + 0.27j, 0.55 + 0.42j, 0.50 + 1.15j],
        [0.42 + 1.15j, 0.40 + 0.60j, 0.55 + 0.10j],
    ]
)
_ALONG = np.linspace(0, 1, 17)
_BEZIER = np.array([(1 - _ALONG) ** 2, 2 * _ALONG * (1 - _ALONG), _ALONG**2])
_SUBPIXEL_BITS = 4
_Y, _X = np.indices((SKIN_SIZE, SKIN_SIZE))


def creases(random):
    """Return the main lines, which fade towards their ends, and the short ones that leave them."""
    controls = _CREASES - (0.5 + 0.5j) + 0.04 * scattered(random)
    controls += 0.035 * scattered(random, 4, 1) + 0.045 * scattered(random, 4, 3)
    controls = 128 * random.uniform(0.9, 1.1) * random.choice([controls, -controls.conj()])
    curves = (controls + SKIN_SIZE / 2 * (1 + 1j)) @ _BEZIER + 0.45 * scattered(random, 4, 17)
    starts, steps = curves[:, :-1].ravel(), np.diff(curves).ravel()
    depths = random.uniform(0.5, 1, (4, 1)) * [[1], [1], [1], [random.random() ** 2]]
    depths = (depths * np.clip(2 * (random.uniform(0.85, 1.5, (4, 1)) - _ALONG[:-1]), 0, 1)).ravel()

    count = int(between(random, 15, 90))
    at = random.integers(len(starts), size=count)
    reaches = np.exp(1j * random.normal(np.angle(steps[at]), 0.35)) * random.choice([-1, 1], count)
    reaches *= random.lognormal(2.6, 0.6, count)
    branches = _strokes(random, starts[at] + scattered(random, count), reaches, 0.08)
    return (
        _draw(np.column_stack([starts, starts + steps]), depths),
        _draw(branches, depths[at] * random.uniform(0.2, 0.8, count)),
    )


def wrinkles(random, count):
    """Thin lines in seven bunches, each of which has two directions."""
    hubs = random.uniform(0, SKIN_SIZE, (7, 2)) @ (1, 1j)
    ways, fans, crossings = random.uniform((0, -0.014, 0.8), (np.pi, 0.014, 2.2), (7, 3)).T
    bunch = random.choice(7, count, p=random.dirichlet([1.5] * 7))
    offsets = 32 * scattered(random, count)
    angles = random.normal(ways[bunch] + fans[bunch] * offsets.real, 0.15)
    angles += crossings[bunch] * (random.random(count) < 0.3)
    reaches = np.exp(1j * angles) * random.lognormal(3.4, 0.55, count)
    curves = _strokes(random, hubs[bunch] + offsets - reaches / 2, reaches, 0.05)
    return _draw(curves, random.uniform(0.1, 1, count) ** 1.7)


def ridges(random, period):
    angle = random.uniform(0, np.pi)
    across = _X * np.cos(angle) + _Y * np.sin(angle)
    across += 11 * field(random, 3) + 1.5 * field(random, 7) + 0.5 * field(random, 36)
    return np.sin(np.float32(2 * np.pi / period * across)) * patchy(random, 0.5, 5)


def _strokes(random, starts, reaches, bend):
    middles = starts + reaches * (0.5 + bend * scattered(random, len(starts)))
    curves = np.column_stack([starts, middles, starts + reaches]) @ _BEZIER[:, ::2]
    return curves + 0.25 * scattered(random, *curves.shape)


def _draw(curves, depths):
    canvas = np.zeros((SKIN_SIZE, SKIN_SIZE), np.uint8)
    points = np.int32(np.stack([curves.real, curves.imag], axis=-1) * 2**_SUBPIXEL_BITS)
    for n in np.argsort(depths):
        level = int(255 * depths[n])
        cv2.polylines(canvas, [points[n]], False, level, 1, cv2.LINE_AA, _SUBPIXEL_BITS)
    return canvas / np.float32(255)
