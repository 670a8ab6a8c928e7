"""The lasting pattern of one synthetic palm: creases, wrinkles, grain and veins."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from palmary_models.arrays import Floats, Matrix
from palmary_models.terms import Band

SKIN_SIZE = 176  # A ROI and room for it to move.

# The heart, head and life lines as start, bend and end, in shares of the skin, fingers up.
_CREASES = np.array(
    [
        [[0.0, 0.36], [0.45, 0.38], [0.75, 0.12]],
        [[1.0, 0.38], [0.55, 0.42], [0.22, 0.72]],
        [[1.0, 0.46], [0.52, 0.58], [0.52, 1.00]],
    ]
)
_STEPS = np.linspace(0, 1, 12)[:, None]
_BEZIER = np.hstack([(1 - _STEPS) ** 2, 2 * _STEPS * (1 - _STEPS), _STEPS**2])
_SUBPIXEL_BITS = 4

# How strongly the surface and the veins show: longer waves go deeper.
_DEPTHS = {
    Band.BLUE: (1.15, 0.0),
    Band.GREEN: (1.05, 0.0),
    Band.WHITE: (1.0, 0.0),
    Band.RED: (0.8, 0.4),
    Band.NIR: (0.55, 1.0),
}


def skin(palm: int, band: Band) -> Floats:
    """Return the share of light, around 1, that each point gives back: (176, 176), fingers up."""
    surface, veins = _DEPTHS[band]
    pattern = 1 + surface * _surface(palm)
    return pattern + veins * _veins(palm) if veins else pattern


def smooth_noise(random: Generator, cells: int, size: int) -> Floats:
    """Return (size, size) noise of about unit spread that changes `cells` times across."""
    coarse = random.standard_normal((cells, cells), np.float32)
    return np.asarray(cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC), np.float32)


def is_left(palm: int) -> bool:
    """Tell whether the palm is a left one, whose thumb is on the left with the fingers up."""
    return _creases(palm)[2]


def _creases(palm: int) -> tuple[Generator, Matrix, bool]:
    random = np.random.default_rng([palm, 0])
    creases = _CREASES + random.normal(0, 0.05, (3, 1, 2)) + random.normal(0, 0.04, (3, 3, 2))
    return random, creases, random.random() < 0.5


def lines(palm: int) -> tuple[Generator, Floats]:
    """Return the palm's generator, and the share of light (176, 176) that its lines take away."""
    random, creases, left = _creases(palm)
    if left:
        creases[..., 0] = 1 - creases[..., 0]
    depth = 0.2 * _draw(random, creases * SKIN_SIZE, width=2, blur=1.1)
    depth += 0.13 * _draw(random, _strokes(random, 130, length=30), width=1, blur=0.75)
    return random, depth


@lru_cache(maxsize=16)
def _surface(palm: int) -> Floats:
    random, depth = lines(palm)
    octaves = ((6, 0.03), (18, 0.014), (44, 0.011), (88, 0.008))
    for cells, strength in octaves:
        depth += strength * smooth_noise(random, cells, SKIN_SIZE)
    return -depth


@lru_cache(maxsize=16)
def _veins(palm: int) -> Floats:
    random = np.random.default_rng([palm, 1])
    return -0.16 * _draw(random, _strokes(random, 22, length=90), width=3, blur=2.0)


def _strokes(random: Generator, count: int, length: float) -> Matrix:
    """Return (count, 3, 2) control points of slightly bent strokes, scattered over the skin."""
    middles = random.uniform(0, SKIN_SIZE, (count, 2))
    angles = random.uniform(0, np.pi, count)
    reach = random.uniform(0.2, 0.8, (count, 1)) * length
    halves = reach * np.column_stack([np.cos(angles), np.sin(angles)])
    bends = random.normal(0, 0.25, (count, 2)) * reach
    return np.stack([middles - halves, middles + bends, middles + halves], axis=1)


def _draw(random: Generator, controls: Matrix, width: int, blur: float) -> Floats:
    """Draw curves of uneven depth, from 0 to about 1, through (n, 3, 2) control points."""
    curves = _BEZIER @ controls + random.normal(0, 0.25 * width, (len(controls), len(_STEPS), 2))
    points = (curves * 2**_SUBPIXEL_BITS).astype(np.int32)
    canvas = np.zeros((SKIN_SIZE, SKIN_SIZE), np.uint8)
    for group, depth in enumerate((140, 200, 255)):
        cv2.polylines(canvas, list(points[group::3]), False, depth, width, shift=_SUBPIXEL_BITS)
    return np.asarray(cv2.GaussianBlur(canvas / np.float32(255), (0, 0), blur), np.float32)
