"""PCLBP and PHOG, fused into one descriptor."""

import numpy as np

from palmary_models.arrays import Floats, Grey
from palmary_models.features import pclbp, phog

SIZE = pclbp.BINS + phog.BINS


def texture(roi: Grey, offsets: tuple[int, ...] = (0,)) -> Floats:
    """Return (n * n, 936): the descriptor with PHOG's cells moved by each (down, right) pair."""
    views = np.empty((len(offsets) ** 2, SIZE), np.float32)
    views[:, : pclbp.BINS] = pclbp.pclbp(roi)
    views[:, pclbp.BINS :] = phog.phog_views(roi, np.array(offsets))
    # The root of a count varies about as much in a full bin as in an empty one, which LDA assumes.
    return np.sqrt(views, out=views)
