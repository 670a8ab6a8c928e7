"""Guesses at which pixels are hand.

No one rule parts skin from every background, so many are offered, the likeliest first, and the
shape of each result decides.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from palmary_models.arrays import Bytes, Grey
from palmary_models.imaging.roi import to_grey

# Thresholds, as shares of the way from the background's level to the hand's.
_LEVELS = (0.5, 0.36, 0.64, 0.24, 0.14, 0.78)
_LEAST_CONTRAST = 8


def cues(pixels: Bytes) -> Iterator[Grey]:
    """Yield images in which a hand may be brighter than what is around it."""
    grey = to_grey(pixels)
    coloured = pixels.ndim == 3 and _has_colour(pixels)
    if coloured:
        yield _mix(pixels, 1.5, -1.5, 0)  # Skin is redder than grey things, shadows included.
    backlit = np.median(_rim(grey)) > np.quantile(grey[::4, ::4], 0.9) - _LEAST_CONTRAST
    yield 255 - grey if backlit else grey
    if coloured:
        yield _mix(pixels, 1.5, -3, 1.5)  # And pinker than wood.
        yield _unlike_background(pixels)
    even = _evenly_lit(grey)
    yield even
    yield _with_deeper_furrows(even)
    yield _bridged(even)
    if not coloured:
        yield _unlike_background(grey)
    yield grey if backlit else 255 - grey


def silhouettes(cue: Grey) -> Iterator[Grey]:
    """Yield masks of 0 and 1: the cue cut at several levels."""
    smooth = cv2.GaussianBlur(cue, (3, 3), 0)
    sample = np.ascontiguousarray(smooth[::3, ::3])
    middle, _ = cv2.threshold(sample, 0, 1, cv2.THRESH_OTSU)
    dark, bright = sample[sample <= middle], sample[sample > middle]
    if not dark.size or not bright.size:
        return
    background, hand = np.quantile(dark, 0.25), np.median(bright)
    if hand - background >= _LEAST_CONTRAST:
        for level in _LEVELS:
            yield (smooth > int(background + level * (hand - background))).view(np.uint8)


def _has_colour(pixels: Bytes) -> bool:
    return bool(np.ptp(pixels[::8, ::8], axis=2).max() > _LEAST_CONTRAST)


def _mix(pixels: Bytes, red: float, green: float, blue: float) -> Grey:
    """Return a weighted sum of the channels, with anything colder than grey as 0."""
    return np.asarray(cv2.transform(pixels, np.array([[red, green, blue]])), np.uint8)


def _rim(pixels: Bytes) -> Bytes:
    """Return a line of pixels from all around the image, a little inside the frame."""
    inset = min(pixels.shape[:2]) // 16
    sides = pixels[inset], pixels[-inset - 1], pixels[:, inset], pixels[:, -inset - 1]
    return np.concatenate(sides)


def _unlike_background(pixels: Bytes) -> Grey:
    """Return the distance from the commonest colour near the frame."""
    channels = np.atleast_3d(pixels).astype(np.float32)
    rim = _rim(np.atleast_3d(pixels))
    lit = rim[rim.any(axis=1)]  # Pure black is the fill of a turned image.
    distance = np.linalg.norm(channels - np.median(lit if len(lit) else rim, axis=0), axis=2)
    return np.asarray(np.minimum(distance * channels.any(axis=2), 80) * 3, np.uint8)


def _evenly_lit(grey: Grey) -> Grey:
    """Return each pixel as a share of the brightest nearby, which lifts fingers out of shade."""
    reach = max(grey.shape) // 10
    nearby = cv2.dilate(cv2.blur(grey, (5, 5)), np.ones((reach, reach), np.uint8))
    light = np.maximum(cv2.blur(nearby, (reach, reach)), max(4, int(nearby.max()) // 10))
    return np.asarray(cv2.divide(grey, light, scale=240), np.uint8)


def _with_deeper_furrows(grey: Grey) -> Grey:
    """Deepen thin dark lines, so that fingers held together come apart."""
    smooth = cv2.GaussianBlur(grey, (0, 0), 1.0)
    furrows = cv2.morphologyEx(smooth, cv2.MORPH_BLACKHAT, np.ones((9, 9), np.uint8))
    return np.asarray(cv2.addWeighted(smooth, 1, furrows, -3, 0), np.uint8)


def _bridged(grey: Grey) -> Grey:
    """Fill thin dark lines, so that a ring or a shadow does not cut a finger off."""
    width = max(grey.shape) // 40 | 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))
    return np.asarray(cv2.morphologyEx(grey, cv2.MORPH_CLOSE, disc), np.uint8)
