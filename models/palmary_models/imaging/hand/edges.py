"""How steeply an image changes. A hand's outline is far steeper than anything on its palm."""

from collections.abc import Iterator

import cv2
import numpy as np

from palmary_models.arrays import Bytes, Floats, Indices
from palmary_models.imaging.hand.pose import Points
from palmary_models.lazy import lazy

# In logarithms an edge in the shade is as steep as one in the light. The offset quiets black.
_LOGARITHMS = np.log(np.arange(256, dtype=np.float32) + 4)
_NEARBY = np.ones((3, 3), np.uint8)
_LEAST_SLOPE = 1e-3
_PLENTY = 6


class Edges:
    """The slopes of one image's brightness and, where that is not enough, of its colour."""

    def __init__(self, pixels: Bytes) -> None:
        self._logarithms = cv2.split(cv2.LUT(pixels, _LOGARITHMS))

    def steepness(self, outline: Points, skin: Points) -> float:
        """Return how many times steeper the image is along an outline than on the skin."""
        best = 0.0
        for plane in self._planes():
            along = plane[pixels_at(outline, plane)].mean()
            best = max(best, float(along / _usual(plane, skin)))
            if best > _PLENTY:
                break
        return best

    def furrow(self, patches: Points, skin: Points) -> float:
        """Return how steep the strongest line is that runs down a patch: (n, rows, columns)."""
        rows = np.sort(self._brightness[pixels_at(patches, self._brightness)].max(axis=2))
        return float(rows[:, rows.shape[1] // 2].max() / _usual(self._brightness, skin))

    def _planes(self) -> Iterator[Floats]:
        yield self._brightness
        if len(self._logarithms) == 3:
            yield from self._colour

    @lazy
    def _brightness(self) -> Floats:
        return _steepest_nearby(self._logarithms[len(self._logarithms) // 2])

    @lazy
    def _colour(self) -> list[Floats]:
        red, green, blue = self._logarithms
        return [_steepest_nearby(red - green), _steepest_nearby(red + blue - 2 * green)]


def slopes(plane: cv2.typing.MatLike) -> Floats:
    """Return the size of the gradient at each pixel."""
    across, down = (cv2.Sobel(plane, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
    return np.asarray(cv2.magnitude(across, down), np.float32)


def pixels_at(points: Points, image: Floats) -> tuple[Indices, Indices]:
    """Return the rows and columns nearest to some points, within the image."""
    height, width = image.shape
    rows = np.minimum(np.maximum(points.imag + 0.5, 0), height - 1).astype(np.int64)
    return rows, np.minimum(np.maximum(points.real + 0.5, 0), width - 1).astype(np.int64)


def _usual(plane: Floats, skin: Points) -> float:
    return float(np.sort(plane[pixels_at(skin, plane)])[len(skin) // 2] + _LEAST_SLOPE)


def _steepest_nearby(plane: cv2.typing.MatLike) -> Floats:
    return np.asarray(cv2.dilate(slopes(cv2.GaussianBlur(plane, (5, 5), 1.2)), _NEARBY), np.float32)
