"""Turns a comparison's measures into evidence, and doubts what a camera's mark could explain.

A mark on both images matches itself. It differs from a palm in being local, loud, repetitive, of
one scale, or exactly where it was; each guard looks for some of that. The constants were set on
the real palms and marks of benchmarks/accuracy.py.
"""

import numpy as np

from palmary_models.arrays import Bytes, Floats, Mask
from palmary_models.compiled import kernel
from palmary_models.matching.verifier import Canvas, Measures, measure, words_at

# The distances of two different palms: at their best alignment, and without its best blocks.
CHANCE = 0.44
CHANCE_TRIMMED = 0.45
# Steadies the spread that one comparison sees.
USUAL_SPREAD = 0.008
COARSE_WEIGHT = 2.5
USUAL_SKIN = 0.95


@kernel
def compare(
    imprints: Bytes, canvas: Canvas, down: int, right: int, upright: Bytes
) -> tuple[Floats, Mask]:
    """Return the strength (n,) of each imprint's agreement, and whether (n,) it is trusted.

    `upright` is the code of the probe as it came, whatever pose the canvas shows.
    """
    words, resting = words_at(canvas.code, down, right), words_at(upright, 0, 0)
    strengths, trusted = np.empty(len(imprints), np.float32), np.empty(len(imprints), np.bool_)
    for n in range(len(imprints)):
        measures = measure(imprints[n], canvas, down, right, words, resting)
        strengths[n], trusted[n] = strength(measures), is_trusted(measures, canvas.skin)
    return strengths, trusted


@kernel
def strength(m: Measures) -> float:
    """Return how far the best alignment stands out from the others. Strangers reach about 3."""
    spread = np.sqrt((m.spread**2 + USUAL_SPREAD**2) / 2)
    return float((m.usual - m.distance) / spread + COARSE_WEIGHT * m.coarse)


@kernel
def is_trusted(m: Measures, skin: float) -> bool:
    """Tell whether the agreement is of the kind that a palm gives, and a mark does not."""
    agreement = max(CHANCE - m.distance, 0.02)
    # How much of it is left when a part is set aside. A palm keeps nearly all.
    beyond_best_blocks = (CHANCE_TRIMMED - m.trimmed) / agreement
    beyond_loud_parts = (CHANCE - m.quiet) / agreement
    beyond_rival = (m.rival - m.distance) / agreement
    coarse = (2 * m.coarse_trimmed + m.coarse_quiet) / 3
    # A hand seldom lands in exactly the same place twice, and a mark always does.
    gain = m.at_rest - m.distance
    moved = min(max((m.pull - 0.04) / 0.06, (gain - 0.04) / 0.03, 0.0), 1.0)
    # Blank areas hint at marks, but where the hand has plainly moved they only thin the evidence.
    blank = max(USUAL_SKIN - skin, 0.0)
    cleanness = 16 * skin + 26 * blank * (gain > 0.07 or m.pull > 0.09)

    widespread = beyond_best_blocks > 0.3 and beyond_loud_parts + 0.6 * beyond_rival > 1
    # Bands agree at many shifts. So do two copies of one image, a little.
    peaked = m.spread < 0.017 or m.distance < 0.1
    # The more the fine scale agrees, and the more of that is in loud parts, the more is asked.
    asked = max(2.1 * agreement + 0.03, 4.5 * (m.quiet - m.distance) + 0.18)
    at_both_scales = coarse > min(asked, 0.65)
    # The less the hand moved, the cleaner the image and the fuller the agreement must be.
    beyond_stillness = 19 * moved + 13 * beyond_rival + 28 * coarse + cleanness > 50.5
    return widespread and peaked and at_both_scales and beyond_stillness
