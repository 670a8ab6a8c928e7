"""Synthetic palms that are built as real ones are, and the cameras that take them."""

import cv2
import numpy as np

from benchmarks import marks
from benchmarks.guard import drawing, surfaces
from benchmarks.guard.surfaces import Hand, between, field, patchy, scattered
from benchmarks.marks import smooth, to_grey
from palmary_models.synthetic.skin import SKIN_SIZE


class Camera:
    """How strongly each layer of the skin shows, and what becomes of the image."""

    def __init__(self, number):
        random = np.random.default_rng([number, 5])
        # From blue, which shows the surface, to infrared, which shows what is under it.
        is_deep = random.random() < 0.35
        self.depth = depth = random.uniform(0.5, 1) if is_deep else random.uniform(0, 0.3)
        self.lines = between(random, 3.5, 14) * (1.2 - depth)
        self.blotches = between(random, 0.45, 1.2) * (1 - 0.5 * depth)
        self.veins = random.uniform(0.6, 1.8) * depth**2
        self.ridges, self.period = between(random, 0.15, 0.9), random.uniform(2.2, 3.8)
        self.light = scattered(random) * between(random, 0.3, 1.2) * (1 + 2 * depth)
        self.wander, self.shade = between(random, 0.1, 0.8), between(random, 0.7, 8)
        self.upright = 1j ** random.integers(4) * np.exp(random.normal(0, 0.1) * 1j)
        self.upright *= between(random, 0.85, 1.12)
        self.pegged = random.random() < 0.3
        self._contrast = between(random, 0.008, 0.07) * (1 - 0.4 * depth)
        self._level = random.uniform(70, 180)
        self._blur, self._noise = between(random, 0.35, 1.1), between(random, 0.15, 0.8)
        self._jpeg = int(random.uniform(65, 92)) * (random.random() < 0.2 + 0.5 * depth)
        self._stretches = random.random() < 0.4

    def shoot(self, view, random):
        seen = smooth(view, self._blur * between(random, 0.8, 1.4))
        seen += self._noise * random.standard_normal(seen.shape, np.float32) - seen.mean()
        image = to_grey(self._level * between(random, 0.85, 1.15) * np.exp(self._contrast * seen))
        image = marks.compress(self._jpeg)(image) if self._jpeg else image
        return cv2.normalize(image, None, 0, 255, cv2.NORM_MINMAX) if self._stretches else image


def _blotches(random, size):
    spots = smooth(random.standard_normal((SKIN_SIZE, SKIN_SIZE), np.float32), size)
    spots -= random.random() * smooth(spots, 2.5 * size)
    spots /= spots.std()
    return (spots + random.normal(0, 0.12) * spots**2) * patchy(random, random.uniform(0, 0.4), 5)


class CreasedPalm:
    def __init__(self, number, camera):
        self.random = random = np.random.default_rng([number, 6])
        self.camera, self.hand = camera, Hand(random, camera.upright, camera.pegged)

        main, branches = (camera.lines * each for each in drawing.creases(random))
        self.gain = between(random, 0.6, 1.6)
        self.valleys, self.hollows = smooth(main, random.uniform(1.8, 4)), smooth(main, 7)
        self.creases = 1.3 * smooth(main, random.uniform(0.5, 1.3)) + 0.6 * smooth(branches, 0.55)
        self.creases *= patchy(random, 0.25, 30) * patchy(random, 0.25, 9)
        self.creases += self.valleys * random.uniform(0, 2)
        self.wrinkles = self._wrinkles(between(random, 70, 450), random.uniform(0.4, 0.9))
        self.wrinkles *= patchy(random, 0.3, 24) * patchy(random, 0.25, 7)
        self.wrinkles *= between(random, 0.25, 0.7)
        # In infrared a line may be darker than the skin in one place and lighter in the next.
        self.pigment = 1 + random.uniform(0.2, 0.8) * camera.depth * field(random, 5)

        self.ridges = drawing.ridges(random, camera.period * between(random, 0.85, 1.2))
        self.ridges *= camera.ridges * between(random, 0.6, 1.5)
        self.ridges += surfaces.streaks(random, random.uniform(5, 10)) * between(random, 0.15, 0.6)
        self.grain = random.uniform(1.1, 2.8)
        self.blotches = surfaces.mottling(random, random.uniform(0.3, 1.2)) * random.uniform(0.2, 1)
        self.blotches += _blotches(random, self.grain)
        self.blotches *= camera.blotches * between(random, 0.6, 1.5)
        self.flesh = _blotches(random, random.uniform(3, 6)) * random.uniform(0.2, 1)
        self.flesh *= 0.5 + camera.depth
        self.flesh -= surfaces.veins(random) * camera.veins * between(random, 0.6, 1.5)
        self.flesh -= surfaces.grooves(random, random.uniform(14, 30)) * random.uniform(0, 0.6)
        self.shade = field(random, 3) + 0.35 * field(random, 6)

    def visit(self, shots):
        """Return (128, 128) images that share the day's skin and light."""
        random, camera = self.random, self.camera
        # Pressed hard on a glass, the creases fade, the skin blanches and other folds rise.
        pressed = random.uniform(0.3, 0.8) * (random.random() < 0.04 + 0.08 * camera.depth)
        skin = self._lines(pressed) + self.flesh * random.lognormal(0, 0.15)
        skin += self.ridges * between(random, 0.5, 1.5) * patchy(random, 0.4, 4)
        skin += self.blotches * random.lognormal(0.4 * pressed, 0.2)
        blood = _blotches(random, self.grain * between(random, 0.7, 1.5))
        skin += blood * camera.blotches * (between(random, 0.1, 0.65) + 0.5 * pressed)
        skin += field(random, 14) * between(random, 0.05, 0.6)
        if pressed:
            skin -= (
                pressed * patchy(random, 0.7, 3) * surfaces.grooves(random, random.uniform(8, 30))
            )
        skin += camera.shade * (self.shade + 0.4 * field(random, 3) + 0.16 * field(random, 6))
        return [camera.shoot(view, random) for view in self.hand.views(skin, shots)]

    def _lines(self, pressed):
        """Return the darkness of the lines, and the light and shade on their slopes."""
        random, camera = self.random, self.camera
        open_ = random.lognormal(0, 0.22) * patchy(random, 0.25, 5)
        lines = self.creases * open_ * (1 - pressed)
        lines += self.wrinkles * random.lognormal(0, 0.25) * patchy(random, 0.3, 5)
        passing = self._wrinkles(1 + random.exponential(15), random.uniform(0.6, 2))
        lines += passing * random.uniform(0, 0.5)
        relief = lines * (0.4 + 0.5 * camera.depth) / (1.15 - camera.depth)
        relief += open_ * self.valleys * random.exponential(3)
        relief += open_ * self.hollows * random.exponential(25)
        light, (down, right) = camera.light + camera.wander * scattered(random), np.gradient(relief)
        return self.gain * ((light.real * right + light.imag * down) / 2 - lines * self.pigment)

    def _wrinkles(self, count, width):
        return self.camera.lines * smooth(drawing.wrinkles(self.random, int(count)), width)
