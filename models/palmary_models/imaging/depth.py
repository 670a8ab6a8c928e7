"""From samples of any depth to 8 bits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from palmary_models.arrays import Bytes

_STRAY_SHARE = 0.001  # Hot and dead pixels, which must not set the range.
_LEAST_SPAN = 1 / 16  # Of full scale. Rounding a thinner range to 8 bits would erase the lines.


def to_8_bits(samples: NDArray[Any]) -> Bytes:
    """Scale by the image's own range, since files do not say how many of their bits are in use.

    Black stays black and full scale is the next power of two, so a scanner's 10 or 12 bits in a
    16-bit file, or floats up to 1 or 255, look as they would in an 8-bit file.
    """
    if samples.dtype == np.uint8:
        return samples
    values = np.clip(np.nan_to_num(samples, posinf=0, neginf=0), -1e30, 1e30).astype(np.float32)
    low, high = map(float, np.quantile(values, [_STRAY_SHARE, 1 - _STRAY_SHARE]))
    if low == high:
        return np.zeros(values.shape, np.uint8)
    black, white = 0.0, 2.0 ** np.ceil(np.log2(max(high, -low)))
    if white >= 256 or samples.dtype.kind != "f":
        white = max(white - 1, high)
    if low < 0 or high - low < _LEAST_SPAN * white:
        black, white = low - (high - low) / 4, high + (high - low) / 4
    return np.asarray(np.clip(np.rint((values - black) / (white - black) * 255), 0, 255), np.uint8)
