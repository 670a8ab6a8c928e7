"""Bold lines on an even ground, as a flatbed scanner or strong image processing gives them."""

import cv2
import numpy as np

from benchmarks.guard import drawing
from benchmarks.guard.surfaces import Hand, between, field
from benchmarks.marks import smooth, to_grey
from palmary_models.synthetic.skin import SKIN_SIZE, smooth_noise


class PlainPalm:
    """Palms with one `style` are drawn alike. Depths are in grey levels."""

    def __init__(self, number, style):
        self.random = random = np.random.default_rng([number, 8])
        chosen = np.random.default_rng([style, 9])
        main, _ = drawing.creases(random)
        main = cv2.dilate(main, np.ones((chosen.integers(1, 4),) * 2))
        main = smooth(main ** chosen.uniform(0.1, 1), chosen.uniform(0.5, 1.6))
        wrinkles = drawing.wrinkles(random, int(between(chosen, 3, 200))) ** chosen.uniform(0.3, 1)
        wrinkles = smooth(wrinkles, chosen.uniform(0.4, 1.2)) * chosen.uniform(0.2, 0.8)
        grain = smooth(random.normal(size=(SKIN_SIZE,) * 2), between(chosen, 0.7, 3))
        grain = grain / grain.std() + chosen.exponential(0.6) * field(
            random, chosen.integers(6, 24)
        )
        depth = between(chosen, 20, 80)
        self.skin = depth * (between(chosen, 0.02, 0.17) * grain - main / main.max() - wrinkles)
        self.level, self.noise = chosen.uniform(115, 190), between(chosen, 0.7, 5)
        self.shade = chosen.exponential(3)
        self.hand = Hand(random, 1j ** chosen.integers(4), pegged=chosen.random() < 0.3)
        self.hand.supple = chosen.random() < 0.4

    def visit(self, shots):
        return [self._shot(view) for view in self.hand.views(self.skin, shots)]

    def _shot(self, view):
        light = self.level + self.shade * smooth_noise(self.random, 3, 128)
        seen = (light + view) * between(self.random, 0.88, 1.12)
        return to_grey(self.random.normal(seen, self.noise))
