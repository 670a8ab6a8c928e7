"""PCLBP+PHOG (El-Tarhouni et al. 2017): one PCLBP histogram, and the PHOG of the Canny edges."""

from dataclasses import dataclass

import cv2
import numpy as np

from palmary_models.arrays import Floats, Grey, Mask
from palmary_models.evaluation.methods.random_lda import RandomLda
from palmary_models.features.pclbp import pclbp
from palmary_models.features.phog import phog


@dataclass(frozen=True)
class PclbpPhog(RandomLda):
    def describe(self, roi: Grey) -> Floats:
        return np.concatenate([pclbp(roi, radius=6), phog(roi, canny_edges(roi))])


def canny_edges(roi: Grey) -> Mask:
    """The paper gives no settings. Here 70% of the pixels lie under the high threshold."""
    # OpenCV's Canny takes whole gradients, so grey levels are scaled up to keep their fractions.
    smooth = cv2.GaussianBlur(roi.astype(np.float32) * 16, (0, 0), 2**0.5)
    dx, dy = (cv2.Sobel(smooth, cv2.CV_32F, *order).round() for order in ((1, 0), (0, 1)))
    high = float(np.quantile(cv2.magnitude(dx, dy), 0.7))
    edges = cv2.Canny(dx.astype(np.int16), dy.astype(np.int16), 0.4 * high, high, L2gradient=True)
    return np.asarray(edges, np.bool_)
