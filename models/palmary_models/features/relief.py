"""A ROI's relief: its lines at two scales, free of lighting and with loud marks turned down.

Each layer is what a median filter removes. A median keeps edges, so borders, shadows and glare
leave little in a layer, and a flat or saturated area leaves nothing.
"""

from typing import NamedTuple

import cv2
import numpy as np

from palmary_models.arrays import Floats, Grey, Mask
from palmary_models.compiled import kernel

SIDE = 64
# Relief this many times the image's typical one counts most; stronger relief counts less again.
FINE_LIMIT = 5.0
COARSE_LIMIT = 3.0
# In grey levels. Below it an area is flat.
FLAT = 0.05
# Skin does not change its brightness by this many times its own roughness within five pixels.
STEP = 13

_SQUARE = np.ones((5, 5), np.uint8)


class Relief(NamedTuple):
    """Three (64, 64) maps. All are zero where the image says nothing."""

    fine: Floats  # wrinkles and the edges of creases
    coarse: Floats  # creases, folds and veins
    loudness: Floats  # the local size of the fine relief before it was limited

    def warped(self, degrees: float, scale: float) -> "Relief":
        warp = cv2.getRotationMatrix2D(((SIDE - 1) / 2,) * 2, degrees, scale)
        return Relief._make(cv2.warpAffine(layer, warp, layer.shape) for layer in self)


def relief(roi: Grey) -> Relief:
    """Return the relief of a (128, 128) ROI."""
    half = _halved(cv2.medianBlur(roi, 3).astype(np.float32))
    blank = _blank(half)
    half -= _lighting(half, blank)
    ground = _median(half, 5)
    fine = half - _mean(ground, 5)
    quarter = _halved(ground)
    coarse = quarter - _mean(_median(quarter, 3), 3)
    # A step, such as a shadow's edge, is no part of the palm.
    roughness = _mean(np.abs(half - ground), 7) + 2 * FLAT
    skin = ~blank & (_range(ground) < STEP * roughness)
    fine *= skin
    coarse *= skin[::2, ::2]
    return Relief(
        _limited(fine, FINE_LIMIT),
        np.asarray(cv2.resize(_limited(coarse, COARSE_LIMIT), (SIDE, SIDE))),
        _mean(np.abs(fine), 5) * skin,
    )


def _blank(half: Floats) -> Mask:
    """Return True in and around flat areas."""
    flat = _range(half) < FLAT
    if not flat.any():
        return flat
    return np.asarray(cv2.dilate(flat.view(np.uint8), _SQUARE, iterations=2), np.bool_)


@kernel
def _lighting(half: Floats, blank: Mask) -> Floats:
    """Return the quadratic surface that fits the image best where it is not blank."""
    gram, moments = np.eye(6) * 1e-3, np.zeros(6)
    for y in range(2, SIDE, 4):
        for x in range(2, SIDE, 4):
            if not blank[y, x]:
                terms = _terms(y, x)
                for i in range(6):
                    moments[i] += terms[i] * half[y, x]
                    for j in range(6):
                        gram[i, j] += terms[i] * terms[j]
    a, b, c, d, e, f = np.linalg.solve(gram, moments).astype(np.float32)
    surface = np.empty_like(half)
    for y in range(SIDE):
        for x in range(SIDE):
            _, u, v, uu, uv, vv = _terms(y, x)
            surface[y, x] = a + b * u + c * v + d * uu + e * uv + f * vv
    return surface


@kernel
def _terms(y: int, x: int) -> tuple[np.float32, ...]:
    u, v = np.float32(x) * np.float32(2 / SIDE) - np.float32(1), np.float32(2 * y / SIDE - 1)
    return np.float32(1), u, v, u * u, u * v, v * v


def _halved(image: Floats) -> Floats:
    return np.asarray(cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


def _median(image: Floats, side: int) -> Floats:
    return np.asarray(cv2.medianBlur(image, side))


def _mean(image: Floats, side: int) -> Floats:
    return np.asarray(cv2.blur(image, (side, side)))


def _range(image: Floats) -> Floats:
    return np.asarray(cv2.morphologyEx(image, cv2.MORPH_GRADIENT, _SQUARE))


@kernel
def _limited(layer: Floats, limit: float) -> Floats:
    """Return the layer in units of its typical size, bent back towards zero past the limit."""
    sizes = np.abs(layer[1::2, 1::2]).ravel()
    sizes = sizes[sizes > 0]
    # A geometric mean is as little moved by loud marks as a median, and needs no sorting.
    typical = np.exp(np.log(sizes + np.float32(FLAT)).mean()) if len(sizes) else 1.0
    unit, limited = np.float32(1 / typical), np.empty_like(layer)
    bend = np.float32(1 / limit**2)
    for y in range(len(layer)):
        for x in range(layer.shape[1]):
            value = layer[y, x] * unit
            limited[y, x] = value / (np.float32(1) + bend * value * value)
    return limited
