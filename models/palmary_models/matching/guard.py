"""Doubts an agreement that a camera's mark could explain.

A mark on both images matches itself. But two strangers under one mark still differ in their
creases, what they share is unlike a palm and does not stretch, and both look odd in the gallery.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from palmary_models.matching import networks
from palmary_models.matching.overlay import Overlay
from palmary_models.matching.traits import Traits
from palmary_models.terms import DEFAULT_FPIR

# An agreement of less strength is within a stranger's luck, with or without a mark.
GUARDED_STRENGTH = 5.5
# A glance that gives this margin settles the matter, however odd the pair looks.
CERTAIN = 6.5
# Beyond these margins, oddness included, there is no scrutiny.
HOPELESS, SURE = -3.0, 4.0
# Nor is there under this strength, which gets no name by default.
SCRUTINISED_STRENGTH = 6.5
# Each sample of a palm gives a marked stranger another try, and its owner too.
MARGIN_PER_LOG_SAMPLES = 0.4
COUNTED_SAMPLES = 4
# The guard also stops most strangers who are merely lucky, whom a looser `fpir` is to let through.
LENIENCY = 2.0


class Pair(NamedTuple):
    """What the guard sees of a probe and an imprint."""

    traits: Traits
    overlay: Overlay


def margin(pair: Pair, oddness: Callable[[], float] = lambda: 0) -> float:
    """Return how safely an agreement passes for one palm's."""
    seen, traits = pair.traits, np.array(pair.traits, np.float32)
    # Real palms differ from synthetic ones most in these two traits.
    prior = 45 * (seen.rival - seen.dots) - 3
    odds = float(networks.glance()(traits))
    if prior + odds < CERTAIN:
        prior -= oddness()
    if HOPELESS < prior + odds < SURE and seen.strength > SCRUTINISED_STRENGTH:
        odds = (odds + float(networks.scrutiny()(networks.planes(pair.overlay), traits))) / 2
    return prior + odds


def needed_margin(samples: int, fpir: float) -> float:
    """Return the margin from which an agreement with one of a palm's samples is trusted."""
    looser = min(max(math.log10(fpir / DEFAULT_FPIR), 0), 1)
    return MARGIN_PER_LOG_SAMPLES * math.log(min(samples, COUNTED_SAMPLES)) - LENIENCY * looser
