"""Finds a camera's marks on a probe, as the places where it agrees with several people at once."""

from collections.abc import Sequence

import cv2
import numpy as np

from palmary_models.arrays import Bytes, Mask
from palmary_models.features import imprint
from palmary_models.features.relief import SIDE

# Different palms differ in about half of their bits. A mark makes it fewer than this share.
MARKED_DISTANCE = 0.3


def blemishes(own: bytes, others: Sequence[bytes]) -> Mask:
    """Return (64, 64): where the imprint `own` agrees with most `others`, with nothing moved."""
    codes: Bytes = np.frombuffer(b"".join([own, *others]), np.uint8).reshape(-1, *imprint.SHAPE)[
        :, 0
    ]
    distance = np.bitwise_count(codes[1:] ^ codes[0]).mean(axis=0, dtype=np.float32) / 8
    points = distance.reshape(4, 4, 8, 8).swapaxes(1, 2).reshape(SIDE // 2, SIDE // 2)
    return np.asarray(cv2.blur(cv2.resize(points, (SIDE, SIDE)), (3, 3)) < MARKED_DISTANCE)
