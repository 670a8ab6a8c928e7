"""Turns a comparison's measures into evidence, and doubts what a camera's mark could explain.

A mark on both images matches itself. It differs from a palm in being local, loud, repetitive, of
one scale, or exactly where it was; each guard looks for some of that. The constants were set on
the real palms and marks of benchmarks/accuracy.py.
"""

import numpy as np

from palmary_models.arrays import Bytes, Floats, Mask, Words
from palmary_models.compiled import kernel
from palmary_models.matching.verifier import Canvas, Measures, measure, words_at

# The distances of two different palms: at their best alignment, and without its best blocks.
CHANCE = 0.44
CHANCE_TRIMMED = 0.45
# Steadies the spread that one comparison sees.
USUAL_SPREAD = 0.008
COARSE_WEIGHT = 2.5


@kernel
def compare(
    imprints: Bytes, canvas: Canvas, down: int, right: int, resting: Words
) -> tuple[Floats, Mask]:
    """Return the strength (n,) of each imprint's agreement, and whether (n,) it is trusted."""
    words = words_at(canvas.code, down, right)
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
    # How much of the agreement is left when a part of it is set aside. A palm keeps nearly all.
    agreement = max(CHANCE - m.distance, 0.02)
    sharp = (m.rival - m.distance) / agreement
    quiet = (CHANCE - m.quiet) / agreement
    spread_out = (CHANCE_TRIMMED - m.trimmed) / agreement
    coarse = (2 * m.coarse_trimmed + m.coarse_quiet) / 3
    # A hand seldom lands in exactly the same place twice, and a mark always does.
    moved = min(max((m.pull - 0.04) / 0.06, (m.at_rest - m.distance - 0.04) / 0.03, 0.0), 1.0)
    return (
        spread_out > 0.3
        and 0.7 * sharp + quiet > 1.1
        # A palm shows at both scales: the more the fine one agrees, the more the coarse one must.
        and coarse > 1.75 * agreement + 0.11
        # The less the hand moved, the cleaner the image and the fuller the agreement must be.
        and 19 * moved + 13 * sharp + 28 * coarse + 16 * skin > 50.5
    )
