"""How strongly each point of the fine relief looks like a line, in eight orientations."""

import zlib

import numpy as np

from palmary_models.arrays import Bytes, Floats
from palmary_models.compiled import kernel
from palmary_models.features.relief import SIDE

ORIENTATIONS = 8
REACH = 5
SIGMA_ACROSS = 1.4
SIGMA_ALONG = 3.0
WAVELENGTH = 5.4
# Responses to ordinary skin are near 1. Below this, their signs are not evidence.
FAINT = 0.05

_WIDTH = 2 * REACH + 1
_TAPS = _WIDTH**2 // 2 + 1
_RUN = 16  # So many taps at a time stay in registers.
# Unlike the newer generators, this one promises the same stream in every release of numpy.
_NOISE = np.frombuffer(np.random.RandomState(0).bytes(1 << 17), np.uint8)


def gabor_kernels() -> Floats:
    """Return (8, 11, 11): even Gabor kernels of zero mean and unit length."""
    y, x = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1]
    angle = np.pi * np.arange(ORIENTATIONS)[:, None, None] / ORIENTATIONS
    across, along = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    bell = np.exp(-((across / SIGMA_ACROSS) ** 2 + (along / SIGMA_ALONG) ** 2) / 2)
    wave = np.cos(2 * np.pi * across / WAVELENGTH)
    kernels = bell * (wave - np.average(wave, (1, 2), bell, keepdims=True))
    return np.asarray(kernels / np.linalg.norm(kernels, axis=(1, 2), keepdims=True), np.float32)


# An even kernel weighs opposite pixels alike, so half of it serves on their sums.
_HALF_KERNELS = np.zeros((ORIENTATIONS, _TAPS + -_TAPS % _RUN), np.float32)
_HALF_KERNELS[:, :_TAPS] = gabor_kernels().reshape(ORIENTATIONS, -1)[:, :_TAPS]
_HALF_KERNELS[:, _TAPS - 1] /= 2


@kernel
def line_responses(fine: Floats) -> Floats:
    """Return (8, 64, 64). A dark line gives a negative response."""
    padded = np.zeros((SIDE + 2 * REACH, SIDE + 2 * REACH), np.float32)
    padded[REACH:-REACH, REACH:-REACH] = fine
    responses = np.zeros((ORIENTATIONS, SIDE, SIDE), np.float32)
    sums = np.zeros(_HALF_KERNELS.shape[1] * SIDE, np.float32)
    for y in range(SIDE):
        for tap in range(_TAPS):
            dy, dx = divmod(tap, _WIDTH)
            near, far = padded[y + dy, dx:], padded[y + 2 * REACH - dy, 2 * REACH - dx :]
            row = sums[tap * SIDE :]
            for x in range(SIDE):
                row[x] = near[x] + far[x]
        for o in range(ORIENTATIONS):
            for first in range(0, _TAPS, _RUN):
                row, weights, run = responses[o, y], _HALF_KERNELS[o, first:], sums[first * SIDE :]
                for x in range(SIDE):
                    total = row[x]
                    for tap in range(_RUN):
                        total += weights[tap] * run[tap * SIDE + x]
                    row[x] = total
    return responses


def line_code(responses: Floats, margin: int = 0) -> Bytes:
    """Return the eight signs of each pixel as one byte, inside a margin.

    The margin and the pixels with no response hold random bits, which agree with anything by
    chance alone. They are drawn from the image, so that they repeat for it and for no other.
    """
    start, side = zlib.crc32(responses[0].data) & 0xFFFF, SIDE + 2 * margin
    code = _NOISE[start : start + side * side].reshape(side, side).copy()
    _write_signs(responses, code, margin)
    return code


@kernel
def _write_signs(responses: Floats, code: Bytes, margin: int) -> None:
    for y in range(SIDE):
        row = code[y + margin, margin:]
        for x in range(SIDE):
            signs, strongest = 0, np.float32(0)
            for o in range(ORIENTATIONS):
                signs |= (responses[o, y, x] < 0) << o
                strongest = max(strongest, abs(responses[o, y, x]))
            row[x] = signs if strongest > FAINT else row[x]
