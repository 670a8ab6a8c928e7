"""Cutting the ROI out of a picture of a hand."""

import cv2
import numpy as np

from palmary_models.arrays import Grey
from palmary_models.imaging.hand.locator import Sighting
from palmary_models.imaging.hand.pose import Pose
from palmary_models.imaging.roi import ROI_SIZE, Roi, resize

MARGIN = 16  # The photo is not kept, so a later extractor can look no further than this.
_SIZE = ROI_SIZE + 2 * MARGIN
_RIM = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))  # The skin's shaded edge.
_CREASE = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))


def crop(grey: Grey, sighting: Sighting) -> Roi:
    """Return the palm, fingers up, with whatever is not hand painted black for matching to skip."""
    pose = sighting.within(grey)
    # Warping does not average, so a large palm is cut at its own size and then shrunk.
    size = _SIZE * max(1, round(pose.span / ROI_SIZE + 0.25))
    pixels = resize(_warp(grey, pose, size, cv2.BORDER_REPLICATE), _SIZE, _SIZE)
    hand = _warp(sighting.hand, sighting.pose, _SIZE, cv2.BORDER_CONSTANT)
    closed = cv2.morphologyEx(hand, cv2.MORPH_CLOSE, _CREASE) // 128
    # Background comes in from the sides. A hole within the palm is a highlight or a deep fold.
    outlines, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    skin = cv2.erode(cv2.drawContours(closed, outlines, -1, 1, cv2.FILLED), _RIM) > 0
    return Roi(pixels * skin)


def _warp(image: Grey, pose: Pose, size: int, border: int) -> Grey:
    window = pose.window(size, _SIZE / ROI_SIZE)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warped = cv2.warpAffine(image, window, (size, size), flags=flags, borderMode=border)
    return np.asarray(warped, np.uint8)
