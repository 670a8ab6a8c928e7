"""The region of interest (ROI): the square of palm that recognition works on."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from palmary_models.arrays import Bytes, Grey

ROI_SIZE = 128


@dataclass(frozen=True, eq=False)
class Roi:
    """A square of `ROI_SIZE` pixels, with an equal margin on each side if cut from a hand."""

    pixels: Grey

    @property
    def core(self) -> Grey:
        """The (128, 128) middle, from which features are taken."""
        margin = (len(self.pixels) - ROI_SIZE) // 2
        middle = slice(margin, margin + ROI_SIZE)
        return np.ascontiguousarray(self.pixels[middle, middle])

    def to_png(self) -> bytes:
        """Encode without loss, margin included."""
        return encode_png(self.pixels)

    @classmethod
    def from_png(cls, data: bytes) -> Self:
        """Read back what `to_png` wrote."""
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)
        if pixels is None:
            raise ValueError("The stored ROI is not a PNG.")
        return cls(np.asarray(pixels, np.uint8))


def encode_png(pixels: Grey) -> bytes:
    """Encode a grey image."""
    return cv2.imencode(".png", pixels)[1].tobytes()


def resize(pixels: Grey, width: int, height: int) -> Grey:
    """Resample without aliasing when shrinking, and without steps when enlarging."""
    if pixels.shape[:2] == (height, width):
        return pixels
    shrinking = width * height < pixels.shape[0] * pixels.shape[1]
    method = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=method), np.uint8)


def to_grey(pixels: Bytes) -> Grey:
    """Return the luma of RGB pixels, and grey ones as they are."""
    if pixels.ndim == 2:
        return pixels
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)
