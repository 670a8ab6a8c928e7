"""Whether a ROI holds enough palm to judge, and what to do if not.

The limits are on ratios, so they hold for any camera. Each lies outside what the public data
sets reach: docs/images.md has the margins.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import cv2
import numpy as np

from palmary_models.arrays import Grey
from palmary_models.imaging import measures

HOW_TO_POSE = "Show one open palm, fingers apart, large in the frame, on a plain background."
DOUBTFUL_OUTLINE = 0.5

_SCALES = 4
_LEAST_CELLS = 16
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Purpose(StrEnum):
    """What an image is for. A poor enrolment spoils every later search, so it is held to more."""

    ENROL = "enrol"
    IDENTIFY = "identify"


class Refusal(NamedTuple):
    """A stable slug, and a sentence for the person at the camera."""

    reason: str
    advice: str


_ADVICE = {
    "blank": "The image is blank. Check the exposure, and that a palm is in view.",
    "overexposed": "The palm is overexposed. Dim the light or shorten the exposure; avoid glare.",
    "too_dark": "The palm is too dark. Add light or lengthen the exposure.",
    "compressed": "The image is so compressed that mostly blocks remain. Raise its JPEG quality.",
    "too_little_palm": "Too little of the palm shows. Centre it and keep it uncovered.",
    "not_a_palm": "The image does not look like a palm, or marks cover it. "
    "Show the inside of an open hand, through clean glass.",
    "unclear_hand": f"The hand's outline is unclear. {HOW_TO_POSE}",
    "blurred": "The palm is too blurred. Hold the hand still, focus, and clean the glass.",
    "noisy": "Noise drowns any lines of a palm. Show a palm, in more light or with less gain.",
}


@dataclass(frozen=True)
class Quality:
    """Measures of one ROI. Those after the first three leave flat and clipped areas out."""

    coverage: float  # The share that is neither flat nor clipped.
    shadow: float  # The share clipped to black.
    glare: float  # The share clipped to white.
    brightness: float  # The mean grey level.
    contrast: float  # Curvature at the scale of wrinkles, in grey levels.
    sharpness: float  # Curvature at the scale of wrinkles, over that of creases.
    noise: float  # Curvature of single pixels, over that of folds.
    blockiness: float  # Steps on JPEG's grid, over those between; 1 if uncompressed.
    lines: float  # 0 for noise of any smoothness, 1 for lines alone.
    edges: float  # The same among single pixels, where skin is grainy and objects are crisp.
    shading: float  # The spread of broad light and shade, over the curvature of creases.
    parallelism: float  # 1 for stripes.
    squareness: float  # 1 for a grid.
    patchiness: float  # The rough parts' curvature over the smooth parts'; skin is even.
    plainness: float  # The share in one narrow band of tones, as of paper.
    outline: float  # How surely a hand was seen around the ROI, from 0 (a ready ROI) to 1.

    def refusals(self, purpose: Purpose) -> list[Refusal]:
        """List what is wrong, the likeliest cause first; nothing if the ROI will do."""
        return [Refusal(reason, _ADVICE[reason]) for reason in self._faults(purpose)]

    def _faults(self, purpose: Purpose) -> list[str]:
        def limit(identify: float, enrol: float) -> float:
            return enrol if purpose is Purpose.ENROL else identify

        if self.contrast < 0.02:
            return ["blank"]
        # Too little light or too little palm makes the other measures meaningless.
        blocky = self.blockiness > limit(5, 3.5)
        if self.glare > limit(0.55, 0.35):
            return ["overexposed"]
        if self.brightness < limit(12, 24):
            return ["too_dark"]
        if self.coverage < limit(0.3, 0.4) and not blocky:
            return ["too_little_palm"]
        # A palm with hardly a line still has the hollows and mounds of a hand.
        featureless = max(self.lines, self.edges) < limit(0.1, 0.125) or (
            self.lines + self.edges / 2 < 0.24 and self.shading < 1
        )
        # Within a sure outline it is a palm, however faint or oddly lit, and worth a search.
        is_hand = self.outline >= 1
        featureless &= not is_hand or purpose is Purpose.ENROL
        noisy = self.noise > limit(14, 8) or (featureless and self.noise > 2.5)
        blurred = self.sharpness < limit(0.39, 0.47)
        drawn = (
            self.parallelism > 0.66
            or self.squareness > max(0.36, self.parallelism + 0.05)
            or (self.edges > 0.7 and self.contrast > 0.17 * self.brightness)
            or (self.edges > 0.78 and self.plainness > 0.29 and self.shading < 2)
            or self.patchiness > limit(4.1, 3.7)
            or self.plainness > limit(0.38, 0.34)
            or not (is_hand or limit(0.45, 0.55) < self.shading < limit(17, 14))
        )
        faults = {
            "unclear_hand": purpose is Purpose.ENROL and 0 < self.outline <= DOUBTFUL_OUTLINE,
            "not_a_palm": drawn or (featureless and not (noisy or blurred)),
            "compressed": blocky,
            "blurred": blurred,
            "noisy": noisy,
        }
        return [reason for reason, holds in faults.items() if holds]


def assess(roi: Grey, outline: float = 0.0) -> Quality:
    """Measure a (128, 128) ROI."""
    kinds = measures.classify_cells(roi)
    shares = np.bincount(kinds.ravel(), minlength=4) / kinds.size
    # Cells next to a blank area hold its edge, which is stronger than any line of a palm.
    cells = cv2.erode((kinds == measures.SKIN).view(np.uint8), _NEIGHBOURS).view(np.bool_)
    if np.count_nonzero(cells) < _LEAST_CELLS:
        cells[:] = True
    images = [roi.astype(np.float32)]
    while len(images) < _SCALES:
        images.append(np.asarray(cv2.pyrDown(images[-1]), np.float32))
    parts = [measures.derivatives(image) for image in images]
    weights = [measures.pixel_weights(cells, len(image)) for image in images]
    pixels, wrinkles, creases, folds = map(measures.curvature, parts, weights)
    brightness, spread = measures.tones(images[-1], weights[-1])
    parallelism, squareness = measures.regularity(parts[1], weights[1])
    return Quality(
        coverage=float(shares[measures.SKIN]),
        shadow=float(shares[measures.DARK]),
        glare=float(shares[measures.BRIGHT]),
        brightness=brightness,
        contrast=wrinkles.strength,
        sharpness=wrinkles.strength / creases.strength,
        noise=pixels.strength / folds.strength,
        blockiness=measures.blockiness(roi),
        lines=max(wrinkles.lines, creases.lines),
        edges=pixels.lines,
        shading=spread / creases.strength,
        parallelism=parallelism,
        squareness=squareness,
        patchiness=measures.patchiness(parts[1][0], cells),
        plainness=measures.plainness(images[1], weights[1]),
        outline=outline,
    )
