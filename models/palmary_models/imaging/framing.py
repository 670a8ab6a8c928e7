"""Whether an image is a ready ROI or a whole hand, which `input=auto` leaves to us."""

from dataclasses import dataclass

import numpy as np

from palmary_models.arrays import Bytes, Grey
from palmary_models.imaging.hand.edges import outline_strength
from palmary_models.imaging.hand.locator import Sighting, locate
from palmary_models.imaging.lazy import lazy
from palmary_models.imaging.quality import Purpose, Quality, assess
from palmary_models.imaging.roi import ROI_SIZE, Roi, resize, to_grey
from palmary_models.terms import Input

# The longer side over the shorter, for an image said to be a ROI and for one that may be.
MAX_ROI_ASPECT = 1.5
_SMALL_ROI_ASPECT = 1.34
_LARGE_ROI_ASPECT = 1.2  # Cameras' frames start at 11:9.
_TOO_SMALL_FOR_A_HAND = 160  # Pixels a side.
_LEAST_BACKGROUND = 0.12
_LEAST_SPAN = 40  # Pixels between the outer valleys.
_PATCHY = 3.0
# A hand's outline is seldom fainter than the first, and a ROI's lines seldom reach the second.
_FAINT_OUTLINE = 5.0
_CLEAR_OUTLINE = 8.5
_STARK_OUTLINE = 11.0  # A thumbnail is so seldom a hand that it takes this to look.


@dataclass
class Frame:
    """A decoded image, with each way of looking at it worked out only if asked for."""

    pixels: Bytes

    @lazy
    def grey(self) -> Grey:
        return to_grey(self.pixels)

    @lazy
    def whole(self) -> Roi:
        """The image as a ready ROI."""
        return Roi(resize(self.grey, ROI_SIZE, ROI_SIZE))

    @lazy
    def quality(self) -> Quality:
        """That of `whole`."""
        return assess(self.whole.core)

    @property
    def aspect(self) -> float:
        return float(max(self.pixels.shape[:2]) / min(self.pixels.shape[:2]))

    def sightings(self, input: Input) -> list[Sighting]:
        """Return where a palm lies within the image: nowhere, if the image is a ready ROI."""
        if input is Input.ROI:
            return []
        if input is Input.AUTO and self.may_be_roi and not self._may_be_hand():
            return []
        return [s for s in locate(self.pixels) if s.within(self.pixels).span >= _LEAST_SPAN]

    @lazy
    def may_be_roi(self) -> bool:
        """Whether to take the image for a ROI, good or bad, when no hand is seen in it."""
        if self._is_small():
            return self.aspect <= _SMALL_ROI_ASPECT
        return (
            self.aspect <= _LARGE_ROI_ASPECT
            and self.quality.coverage > 0.7
            and self._outline() < _CLEAR_OUTLINE
        )

    def _may_be_hand(self) -> bool:
        """Try ever dearer tests on an image that may be a ROI. Most ROIs leave at the first."""
        if self._is_small():
            if self.quality.patchiness < _PATCHY or self._outline() < _STARK_OUTLINE:
                return False
        elif self.quality.refusals(Purpose.ENROL):
            return True  # No good as a ROI, so a full search can only help.
        elif outline_strength(self.whole.core, skip_clipped=False) < _FAINT_OUTLINE:
            return False
        glimpses = locate(self.pixels, at_a_glance=True)
        if not glimpses:
            return False
        best = glimpses[0]
        share = best.within(self.pixels).span / len(self.pixels)
        if not self._is_small():
            return share > 0.125
        # Specks of dirt can pass for finger gaps, but seldom of a large hand with a background.
        return best.is_sure and share > 0.45 and bool(np.mean(best.hand == 0) > _LEAST_BACKGROUND)

    def _outline(self) -> float:
        return outline_strength(self.whole.core, skip_clipped=True)

    def _is_small(self) -> bool:
        return bool(max(self.pixels.shape[:2]) <= _TOO_SMALL_FOR_A_HAND)
