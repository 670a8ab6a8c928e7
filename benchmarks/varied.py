"""Synthetic palms that vary as widely as skins, cameras and visits do, and are harder to match."""

import cv2
import numpy as np

from benchmarks.marks import smooth, to_grey
from palmary_models.synthetic.skin import SKIN_SIZE, lines, smooth_noise

Y, X = np.mgrid[:128, :128].astype(np.float32) - 63.5


def _between(random, low, high):
    """Return a factor: halving is as likely as doubling."""
    return np.exp(random.uniform(np.log(low), np.log(high)))


def _mottling(random, slope):
    octaves = sum(smooth_noise(random, n, SKIN_SIZE) * n**-slope for n in (12, 20, 32, 52, 84, 136))
    return octaves / octaves.std()


def _streaks(random, spacing):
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


def _grooves(random, spacing):
    """Streaks whose dark lines are narrower than the skin between them."""
    grooves = np.logaddexp(0, 1.5 * _streaks(random, spacing))
    return (grooves - grooves.mean()) / grooves.std()


def _moved(place, random, amount):
    """Return the complex coordinates (128, 128) shifted, turned, scaled and stretched."""
    turn = np.exp(amount * complex(*random.normal(0, (0.015, 0.025))))
    stretch = smooth_noise(random, 4, 128) + 1j * smooth_noise(random, 4, 128)
    shift = 2.5 * complex(*random.normal(size=2))
    return place * turn + amount * (shift + _between(random, 0.4, 1.3) * stretch)


def _veins(random):
    """Vessels that wind and branch: where a smooth field changes its sign, here and there."""
    field = smooth_noise(random, random.integers(4, 8), SKIN_SIZE)
    field += 0.12 * smooth_noise(random, 14, SKIN_SIZE)
    near = smooth(np.abs(field) < np.hypot(*np.gradient(field)), random.uniform(1.5, 4))
    near *= np.maximum(0.6 + 0.5 * smooth_noise(random, 7, SKIN_SIZE), 0)
    vessels = near + random.uniform(1, 5) * smooth(near, random.uniform(3, 8))
    return vessels / (vessels.std() + 1e-6)


class VariedPalm:
    """Depths are in units of the palm's usual relief."""

    def __init__(self, number):
        self.random = random = np.random.default_rng([number, 4])
        # From blue, which shows the surface, to infrared, which shows what is under it.
        is_deep = random.random() < 0.4
        self.depth = depth = random.uniform(0.5, 1) if is_deep else random.uniform(0, 0.4)
        creases = lines(number)[1] * _between(random, 14, 55) * (1.2 - depth)
        creases += smooth(creases, random.uniform(2, 5)) * random.uniform(0, 2) * (1 - depth)
        self.creases = creases * np.exp(0.3 * smooth_noise(random, 8, SKIN_SIZE))
        self.ridged = _between(random, 0.4, 1)
        self.ridges = _streaks(random, random.uniform(4, 10)) * self.ridged * (1.1 - 0.5 * depth)
        self.mottling = _mottling(random, random.uniform(0.4, 1.3) + depth / 2) * (
            0.9 - 0.6 * depth
        )
        folds = _grooves(random, random.uniform(12, 24) + 10 * depth) * random.uniform(0.3, 1.4)
        mounds = _streaks(random, random.uniform(30, 50)) * random.uniform(0.3, 1.2) * (1 + depth)
        veins = _veins(random) * random.uniform(0.7, 3) * depth**2
        self.skin = self.mottling + mounds - folds * (1.2 - 0.6 * depth) - veins
        self.light = random.normal(0, 0.5 + 1.5 * depth, 2)
        self.contrast, self.blur = _between(random, 0.012, 0.08), random.uniform(0.25, 0.7)
        self.upright = np.exp(1j * random.uniform(0, 2 * np.pi))
        self.pegged = random.random() < 0.3

    def visit(self, shots):
        """Return (128, 128) images that share the day's skin and light."""
        random = self.random
        open_ = np.exp(random.normal(0, 0.25) + 0.3 * smooth_noise(random, 5, SKIN_SIZE))
        # Pressed hard on a glass, the creases fade and the skin blanches in patches.
        pressed = random.uniform(0.4, 0.9) * (random.random() < 0.08)
        relief = self.ridges * _between(random, 0.6, 1.4) - self.creases * open_ * (1 - pressed)
        light = self.light + random.normal(0, 0.5, 2)
        skin = self.skin + relief + np.tensordot(light, np.gradient(relief), 1)
        skin += pressed * (0.7 * self.mottling + 0.5 * _mottling(random, 1.3))
        # Blood comes and goes, and the finest ridges show differently each time.
        skin += _mottling(random, random.uniform(0, 1)) * _between(random, 0.1, 0.45)
        skin += _streaks(random, random.uniform(3, 8)) * self.ridged * _between(random, 0.2, 1)
        # A hand that is curled or pressed has other folds, in places.
        where = np.exp(0.6 * smooth_noise(random, 3, SKIN_SIZE))
        curl = min(random.exponential(0.25), 1.5)
        skin -= curl * where * _grooves(random, random.uniform(10, 30))
        # The hand comes down once, and hardly stirs between shots unless it is held in the air.
        loose = _between(random, 0.05, 1) if self.pegged else _between(random, 0.6, 2.2)
        place = _moved((X + 1j * Y) * self.upright, random, loose)
        restless = _between(random, 0.02, 1)
        return [self._shot(skin, _moved(place, random, restless)) for _ in range(shots)]

    def _shot(self, skin, place):
        random = self.random
        x, y = (np.float32(part + SKIN_SIZE / 2) for part in (place.real, place.imag))
        seen = cv2.remap(np.float32(skin), x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
        seen = smooth(seen, self.blur * _between(random, 0.8, 1.5))
        seen += 2.5 * smooth_noise(random, 3, 128) + 0.3 * smooth_noise(random, 6, 128)
        seen += random.normal(0, _between(random, 0.12, 0.6) * (1 + self.depth / 2), seen.shape)
        return to_grey(random.uniform(90, 160) * np.exp(self.contrast * seen))
