"""Signs of a hand that show in a thumbnail, for a hundredth of the cost of locating one.

A ROI's creases and a scanner's dirt can be as dark as any background, but they are thin. Wiping
out whatever is thin leaves a hand's outline as steep as it was.
"""

import cv2
import numpy as np

from palmary_models.arrays import Bytes, Floats, Grey
from palmary_models.imaging.hand.edges import slopes
from palmary_models.imaging.roi import resize

_SIZE = 64
_THIN = np.ones((3, 3), np.uint8)
_MIDDLE = np.s_[24:40, 24:40]
# The offset keeps the grain of a ROI that was stretched down to black from looking steep.
_LOGARITHMS = np.log(np.arange(256, dtype=np.float32) + 16)
_REDNESS = np.array([[1, -1, 0, 128]], np.float32)
# Slopes that are lost in rounding, of logarithms and of redness.
_LEAST_SLOPE, _LEAST_COLOUR_SLOPE = 0.001, 0.75
_ANY_OUTLINE, _LONG_OUTLINE = 0.985, 0.96  # Quantiles of the slopes.
_BESIDE_CLIPPED = np.ones((7, 7), np.uint8)
_MOST_OF_FRAME, _MOST_OF_HULL = 0.86, 0.98
_LEAST_PALM_RADIUS = 12


class Thumbnail:
    """A whole image, given as its own pixels and as (128, 128) grey ones.

    An outline is how many times steeper the edges of broad areas are than the usual slope.
    """

    def __init__(self, pixels: Bytes, grey: Grey) -> None:
        self._pixels = pixels
        self._broad = _without_thin(resize(grey, _SIZE, _SIZE))
        self._slopes = slopes(cv2.LUT(self._broad, _LOGARITHMS))
        self._usual = _quantile(slopes(cv2.LUT(grey, _LOGARITHMS)), 0.5) + _LEAST_SLOPE
        self.outline = _quantile(self._slopes, _ANY_OUTLINE) / self._usual

    @property
    def long_outline(self) -> float:
        """Without short edges, and without those of the pure black or white that pads a ROI."""
        unclipped = cv2.erode(cv2.inRange(self._broad, np.array(3), np.array(252)), _BESIDE_CLIPPED)
        return _quantile(self._slopes * (unclipped > 0), _LONG_OUTLINE) / self._usual

    @property
    def colour_outline(self) -> float:
        """In redness, which parts skin from a background that is just as bright."""
        if self._pixels.ndim == 2:
            return 0.0
        redness = cv2.transform(cv2.resize(self._pixels, (_SIZE, _SIZE)), _REDNESS)
        usual = _quantile(slopes(redness), 0.5) + _LEAST_COLOUR_SLOPE
        return _quantile(slopes(_without_thin(redness)), _ANY_OUTLINE) / usual

    @property
    def darkness(self) -> float:
        """The share in deep shade, into which a hand under a spot lamp fades with no outline."""
        return np.count_nonzero(self._broad < self._broad.max() // 6) / _SIZE**2

    @property
    def is_hand_shaped(self) -> bool:
        """Whether the middle shape has a background, gaps as of fingers, and room for a palm."""
        _, bright = cv2.threshold(self._broad, 0, 1, cv2.THRESH_OTSU)
        mask = bright if bright[_MIDDLE].mean() > 0.5 else 1 - bright
        outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        shape = max(outlines, key=cv2.contourArea)
        area, hull = cv2.contourArea(shape), cv2.contourArea(cv2.convexHull(shape))
        if area > min(_MOST_OF_FRAME * _SIZE**2, _MOST_OF_HULL * hull):
            return False
        mask[[0, -1]] = mask[:, [0, -1]] = 0
        return bool(cv2.distanceTransform(mask, cv2.DIST_L2, 3).max() > _LEAST_PALM_RADIUS)


def _without_thin(plane: cv2.typing.MatLike) -> cv2.typing.MatLike:
    return cv2.morphologyEx(cv2.morphologyEx(plane, cv2.MORPH_CLOSE, _THIN), cv2.MORPH_OPEN, _THIN)


def _quantile(values: Floats, share: float) -> float:
    """`np.quantile` takes longer than all the rest together."""
    return float(np.sort(values, axis=None)[int(share * values.size)])
