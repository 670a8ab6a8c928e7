"""Whether an image is a ready ROI or a whole hand, which `input=auto` leaves to us."""

from dataclasses import dataclass

from palmary_models.arrays import Bytes, Grey
from palmary_models.imaging.hand.locator import Sighting, locate
from palmary_models.imaging.hand.thumbnail import Thumbnail
from palmary_models.imaging.quality import Purpose, Quality, assess
from palmary_models.imaging.roi import ROI_SIZE, Roi, resize, to_grey
from palmary_models.lazy import lazy
from palmary_models.terms import Input

# The longer side over the shorter, for an image said to be a ROI and for one that may be.
MAX_ROI_ASPECT = 1.5
_SMALL_ROI_ASPECT = 1.34
_LARGE_ROI_ASPECT = 1.2  # Cameras' frames start at 11:9.
_SMALL_SIDE = 160  # Pixels. Nearly every image up to this size is a ROI.
_LEAST_SPAN = 40  # Pixels between the outer valleys.
_LEAST_COVERAGE, _MOST_DARKNESS = 0.7, 0.17  # Of a ROI.
_ONE_GOOD_SILHOUETTE = 1.0  # Votes.

# Of `Thumbnail`'s outlines. A hand's is seldom faint, and a ROI's folds are seldom clear.
_FAINT, _CLEAR, _STARK = 6.0, 9.0, 11.5
_CLEAR_IN_COLOUR = 3.0
_CLEAR_ALL_AROUND = 7.0
# Of `Quality`. Skin that fills the image is evenly grainy; a hand has crisp and smooth parts.
_CRISP, _VERY_CRISP = 0.5, 0.6
_UNEVEN, _PATCHY = 2.4, 3.0
_PLAIN = 0.22  # A background is of one tone.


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
        found = self._suspected if input is Input.AUTO and self._is_square else locate(self.pixels)
        return [s for s in found if s.within(self.pixels).span >= _LEAST_SPAN]

    @property
    def may_be_roi(self) -> bool:
        """Whether to take the image for a ROI, good or bad, when it has no `sightings`."""
        # A hand that is too small to be among the sightings is no ROI either.
        if not self._is_square or any(sighting.is_sure for sighting in self._suspected):
            return False
        return self._is_small or not self._has_a_background()

    @lazy
    def _suspected(self) -> list[Sighting]:
        """The hands in a square image. The weaker the sign of one, the firmer its pose must be."""
        if self._is_small:
            found = locate(self.pixels) if self._may_be_filled_by_a_hand() else []
            return found if found and found[0].is_sure else []
        if self._is_unlike_a_roi():
            return locate(self.pixels)
        is_even_skin = self.quality.edges < _CRISP and self.quality.patchiness < _UNEVEN
        faint = _CLEAR if is_even_skin else _FAINT
        found = locate(self.pixels) if self._thumbnail.outline > faint else []
        return found if found and found[0].votes >= _ONE_GOOD_SILHOUETTE else []

    def _may_be_filled_by_a_hand(self) -> bool:
        return (
            # Nearly all ROIs leave at one of the first two lines, at no cost.
            self.quality.edges > _VERY_CRISP
            and (self.quality.patchiness > _UNEVEN or self.quality.plainness > _PLAIN)
            and self._thumbnail.long_outline > _STARK
            and self._thumbnail.is_hand_shaped
        )

    def _is_unlike_a_roi(self) -> bool:
        return (
            self._has_a_background()
            or self.quality.patchiness > _PATCHY
            or self._thumbnail.darkness > _MOST_DARKNESS
            or self._thumbnail.colour_outline > _CLEAR_IN_COLOUR
            or bool(self.quality.refusals(Purpose.IDENTIFY))
        )

    def _has_a_background(self) -> bool:
        return self.quality.coverage <= _LEAST_COVERAGE or (
            self._thumbnail.outline > _CLEAR and self._thumbnail.long_outline > _CLEAR_ALL_AROUND
        )

    @lazy
    def _thumbnail(self) -> Thumbnail:
        return Thumbnail(self.pixels, self.whole.core)

    @property
    def _is_square(self) -> bool:
        return self.aspect <= (_SMALL_ROI_ASPECT if self._is_small else _LARGE_ROI_ASPECT)

    @property
    def _is_small(self) -> bool:
        return bool(max(self.pixels.shape[:2]) <= _SMALL_SIDE)
