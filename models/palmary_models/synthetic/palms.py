"""Ready ROIs of synthetic palms. They exercise the code; they say nothing about accuracy."""

import cv2
import numpy as np
from numpy.random import Generator

from palmary_models.arrays import Floats, Grey
from palmary_models.imaging.roi import ROI_SIZE, encode_png
from palmary_models.synthetic.skin import SKIN_SIZE, skin, smooth_noise
from palmary_models.terms import Band

_OFFSETS = np.arange(ROI_SIZE, dtype=np.float32) - (ROI_SIZE - 1) / 2


def synthetic_roi(palm: int, shot: int = 0, band: Band = Band.WHITE) -> Grey:
    """Return a (128, 128) capture of a palm, the same for the same arguments.

    Shots differ in pose, stretch, light and noise. The bands of one shot share the pose.
    """
    x, y = _pose(np.random.default_rng([palm, 2, shot]))
    seen = cv2.remap(skin(palm, band), x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    random = np.random.default_rng([palm, 3, shot, list(Band).index(band)])
    light = random.uniform(120, 170) * (1 + 0.05 * smooth_noise(random, 3, ROI_SIZE))
    noise = 1.2 * random.standard_normal((ROI_SIZE, ROI_SIZE), np.float32)
    return np.asarray(np.clip(seen * light + noise, 0, 255), np.uint8)


def synthetic_png(palm: int, shot: int = 0, band: Band = Band.WHITE) -> bytes:
    """Return `synthetic_roi` as a file."""
    return encode_png(synthetic_roi(palm, shot, band))


def _pose(random: Generator) -> tuple[Floats, Floats]:
    """Return where on the skin each pixel of the ROI falls, as x and y."""
    turn, scale = np.radians(random.uniform(-2.5, 2.5)), random.uniform(0.98, 1.02)
    cos, sin = np.float32(scale * np.cos(turn)), np.float32(scale * np.sin(turn))
    left, top = (SKIN_SIZE / 2 + random.uniform(-3, 3, 2)).astype(np.float32)
    across, down = _OFFSETS[None, :], _OFFSETS[:, None]
    x = left + cos * across - sin * down + 0.5 * smooth_noise(random, 4, ROI_SIZE)
    y = top + sin * across + cos * down + 0.5 * smooth_noise(random, 4, ROI_SIZE)
    return x, y
