"""Synthetic palms of streaks and folds, which vary more widely than real ones."""

import numpy as np

from benchmarks.guard.surfaces import Hand, between, grooves, mottling, patchy, streaks, veins
from benchmarks.marks import smooth, to_grey
from palmary_models.synthetic.skin import lines, smooth_noise


class StreakedPalm:
    """Depths are in units of the palm's usual relief."""

    def __init__(self, number):
        self.random = random = np.random.default_rng([number, 4])
        # From blue, which shows the surface, to infrared, which shows what is under it.
        is_deep = random.random() < 0.4
        self.depth = depth = random.uniform(0.5, 1) if is_deep else random.uniform(0, 0.4)
        creases = lines(number)[1] * between(random, 14, 55) * (1.2 - depth)
        creases += smooth(creases, random.uniform(2, 5)) * random.uniform(0, 2) * (1 - depth)
        self.creases = creases * patchy(random, 0.3, 8)
        self.ridged = between(random, 0.4, 1)
        self.ridges = streaks(random, random.uniform(4, 10)) * self.ridged * (1.1 - 0.5 * depth)
        self.mottling = mottling(random, random.uniform(0.4, 1.3) + depth / 2) * (0.9 - 0.6 * depth)
        folds = grooves(random, random.uniform(12, 24) + 10 * depth) * random.uniform(0.3, 1.4)
        mounds = streaks(random, random.uniform(30, 50)) * random.uniform(0.3, 1.2) * (1 + depth)
        vessels = veins(random) * random.uniform(0.7, 3) * depth**2
        self.skin = self.mottling + mounds - folds * (1.2 - 0.6 * depth) - vessels
        self.light = random.normal(0, 0.5 + 1.5 * depth, 2)
        self.contrast, self.blur = between(random, 0.012, 0.08), random.uniform(0.25, 0.7)
        self.hand = Hand(random, np.exp(2j * np.pi * random.random()), random.random() < 0.3)

    def visit(self, shots):
        """Return (128, 128) images that share the day's skin and light."""
        random = self.random
        open_ = np.exp(random.normal(0, 0.25)) * patchy(random, 0.3, 5)
        # Pressed hard on a glass, the creases fade and the skin blanches in patches.
        pressed = random.uniform(0.4, 0.9) * (random.random() < 0.08)
        relief = self.ridges * between(random, 0.6, 1.4) - self.creases * open_ * (1 - pressed)
        light = self.light + random.normal(0, 0.5, 2)
        skin = self.skin + relief + np.tensordot(light, np.gradient(relief), 1)
        skin += pressed * (0.7 * self.mottling + 0.5 * mottling(random, 1.3))
        # Blood comes and goes, and the finest ridges show differently each time.
        skin += mottling(random, random.uniform(0, 1)) * between(random, 0.1, 0.45)
        skin += streaks(random, random.uniform(3, 8)) * self.ridged * between(random, 0.2, 1)
        # A hand that is curled or pressed has other folds, in places.
        curl = min(random.exponential(0.25), 1.5) * patchy(random, 0.6, 3)
        skin -= curl * grooves(random, random.uniform(10, 30))
        return [self._shot(view) for view in self.hand.views(skin, shots)]

    def _shot(self, view):
        random = self.random
        seen = smooth(view, self.blur * between(random, 0.8, 1.5))
        seen += 2.5 * smooth_noise(random, 3, 128) + 0.3 * smooth_noise(random, 6, 128)
        seen += random.normal(0, between(random, 0.12, 0.6) * (1 + self.depth / 2), seen.shape)
        return to_grey(random.uniform(90, 160) * np.exp(self.contrast * seen))
