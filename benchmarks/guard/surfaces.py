"""Random textures and movements, from which the guard's synthetic palms are made.

Textures are (176, 176), with a spread of about 1. Points are complex numbers.
"""

import cv2
import numpy as np

from benchmarks.marks import smooth
from palmary_models.synthetic.skin import SKIN_SIZE, smooth_noise

# The ROI's pixels, around its middle.
PLACE = np.add.outer(1j * np.arange(128), np.arange(128)) - 63.5 * (1 + 1j)


def between(random, low, high):
    """Return a factor: halving is as likely as doubling."""
    return np.exp(random.uniform(np.log(low), np.log(high)))


def scattered(random, *shape):
    """Return points around 0, with a spread of 1 each way."""
    return random.normal(size=shape) + 1j * random.normal(size=shape)


def field(random, cells):
    return smooth_noise(random, cells, SKIN_SIZE)


def patchy(random, amount, cells):
    """Return a factor around 1 that changes from place to place."""
    return np.exp(amount * field(random, cells))


def mottling(random, slope):
    octaves = sum(field(random, cells) * cells**-slope for cells in (12, 20, 32, 52, 84, 136))
    return octaves / octaves.std()


def streaks(random, spacing):
    """Lines that run side by side, in directions that change across the palm."""
    size = round(SKIN_SIZE * 6 / spacing)
    grain, total, weights = smooth_noise(random, size * 3 // 4, size), 0, 0
    for angle in random.uniform(0, np.pi, 4):
        streak = cv2.getGaborKernel((25, 25), 1.2, angle, 6, 0.15, 0)
        where = np.exp(1.2 * smooth_noise(random, 3, size))
        total += where * cv2.filter2D(grain, -1, streak - streak.mean())
        weights += where
    total /= weights
    return cv2.resize(total / (total.std() + 1e-6), (SKIN_SIZE,) * 2, interpolation=cv2.INTER_CUBIC)


def grooves(random, spacing):
    """Streaks whose dark lines are narrower than the skin between them."""
    lines = np.logaddexp(0, 1.5 * streaks(random, spacing))
    return (lines - lines.mean()) / lines.std()


def veins(random):
    """Vessels that wind and branch: where a smooth field changes its sign, here and there."""
    level = field(random, random.integers(4, 8)) + 0.12 * field(random, 14)
    near = smooth(np.abs(level) < np.hypot(*np.gradient(level)), random.uniform(1.5, 4))
    near *= np.maximum(0.6 + 0.5 * field(random, 7), 0)
    vessels = near + random.uniform(1, 5) * smooth(near, random.uniform(3, 8))
    return vessels / (vessels.std() + 1e-6)


class Hand:
    """How one hand lands under the camera."""

    def __init__(self, random, upright, pegged):
        self.random, self.upright, self.pegged = random, upright, pegged
        # A few never stretch, so that the guard does not come to rely on it.
        self.supple = random.random() > 0.06

    def views(self, skin, shots):
        """Yield (128, 128) crops. The hand comes down once, and may hardly stir between them."""
        loose = between(self.random, *((0.05, 1) if self.pegged else (0.6, 2.2)))
        landing = self._moved(PLACE * self.upright, loose, loose**0.3)
        restless = between(self.random, 0.02, 1)
        for _ in range(shots):
            place = self._moved(landing, restless, restless) + SKIN_SIZE / 2 * (1 + 1j)
            x, y = np.float32(place.real), np.float32(place.imag)
            yield cv2.remap(np.float32(skin), x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)

    def _moved(self, place, amount, stretching):
        random, z = self.random, PLACE / 64
        turn = np.exp(amount * complex(*random.normal(0, (0.015, 0.025))))
        shift, skew, a, b, c = scattered(random, 5)
        stretch = 0.6 * skew * z.conj() + 0.25 * (a * z**2 + b * abs(z) ** 2 + c * z.conj() ** 2)
        stretch += 0.13 * (smooth_noise(random, 4, 128) + 1j * smooth_noise(random, 4, 128))
        stretching *= self.supple * between(random, 0.4, 1.6)
        return place * turn + 2.5 * amount * shift + stretching * stretch
