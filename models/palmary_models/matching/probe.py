"""A request's images, prepared for searching. Nothing is computed until it is needed, or twice."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from palmary_models.arrays import Bytes, Floats, Grey, Mask
from palmary_models.compiled import kernel
from palmary_models.features.imprint import SHAPE
from palmary_models.features.line_energy import line_energy
from palmary_models.features.lines import line_code, line_responses
from palmary_models.features.relief import Relief, relief
from palmary_models.features.template import Template, assemble
from palmary_models.features.texture import texture
from palmary_models.imaging.quality import Quality, assess
from palmary_models.imaging.reading import PalmImage
from palmary_models.lazy import lazy
from palmary_models.matching.guard import Pair
from palmary_models.matching.motion import motion
from palmary_models.matching.overlay import overlay
from palmary_models.matching.stretch import stretch
from palmary_models.matching.traits import traits
from palmary_models.matching.verifier import MARGIN, Canvas, best_fit, padded, strengths, words_at
from palmary_models.terms import Band

# Pooling grids are moved by these many pixels of the relief, each way. A ROI has twice as many.
NEAR_OFFSETS = (-3, 0, 3)
FAR_OFFSETS = (-15, -10, -5, 0, 5, 10, 15)
FAR_POSITIONS = tuple(product(FAR_OFFSETS, FAR_OFFSETS))
FAR_DEGREES = (0, -11, 11, -22, 22)
FAR_SCALES = (1, 0.86, 1.17)


class Pose:
    """A crop's relief, turned and scaled in one way."""

    def __init__(self, layers: Relief) -> None:
        self.layers = layers
        self.responses = line_responses(layers.fine)

    @lazy
    def canvas(self) -> Canvas:
        return Canvas(line_code(self.responses, MARGIN), padded(self.layers.coarse))

    def views(self, offsets: tuple[int, ...]) -> Floats:
        return line_energy(self.responses, self.layers.coarse, offsets)


class View(NamedTuple):
    """Where the verifier looks."""

    pose: Pose
    down: int = 0
    right: int = 0


class Crop:
    """One ROI of one image."""

    def __init__(
        self, band: Band, roi: Grey, quality: Quality | None = None, upright: Pose | None = None
    ) -> None:
        self.band = band
        self.roi = roi
        self._quality = quality
        self._upright = upright

    @lazy
    def quality(self) -> Quality:
        return self._quality or assess(self.roi)

    @lazy
    def upright(self) -> Pose:
        return self._upright or Pose(relief(self.roi))

    @lazy
    def template(self) -> Template:
        return assemble(self.roi, self.quality, self.upright.layers, self.upright.responses)

    def without(self, area: Mask) -> "Crop":
        """Return the crop with no relief in an area (64, 64)."""
        layers = Relief._make(layer * ~area for layer in self.upright.layers)
        return Crop(self.band, self.roi, self.quality, Pose(layers))

    def compare(self, imprints: Iterable[bytes], view: View | None = None) -> Floats:
        """Return how strongly each imprint agrees with a view."""
        pose, down, right = view or View(self.upright)
        return strengths(_array(b"".join(imprints)), pose.canvas, down, right)

    def pair(self, imprint: bytes, view: View | None = None) -> Pair:
        """Return what the guard needs to know of an imprint's agreement with a view."""
        pose, down, right = view or View(self.upright)
        maps = pose.canvas, pose.layers, pose.responses
        return _pair(_array(imprint)[0], *maps, down, right, self.upright.canvas.code)

    def near_views(self) -> tuple[Floats, Floats]:
        """Return the two descriptors, each in nine views."""
        offsets = tuple(2 * offset for offset in NEAR_OFFSETS)
        return texture(self.roi, offsets), self.upright.views(NEAR_OFFSETS)

    def far_poses(self) -> list[Pose]:
        _, *others = product(FAR_DEGREES, FAR_SCALES)
        return [self.upright, *(Pose(self.upright.layers.warped(*other)) for other in others)]


class Probe:
    """The images of one request. An image has several crops where its palm was hard to place."""

    def __init__(self, images: Sequence[PalmImage]) -> None:
        self.images = list(map(_crops, images))

    @property
    def crops(self) -> list[Crop]:
        return [crop for crops in self.images for crop in crops]

    def templates(self) -> list[Template]:
        """Return what enrolment stores: the template of each image's best crop."""
        return [crops[0].template for crops in self.images]


def _crops(image: PalmImage) -> list[Crop]:
    best, *others = (roi.core for roi in image.crops)
    return [Crop(image.band, best, image.quality), *(Crop(image.band, roi) for roi in others)]


def _array(imprints: bytes) -> Bytes:
    return np.frombuffer(imprints, np.uint8).reshape(-1, *SHAPE)


@kernel
def _pair(
    imprint: Bytes,
    canvas: Canvas,
    layers: Relief,
    responses: Floats,
    down: int,
    right: int,
    upright: Bytes,
) -> Pair:
    """`upright` is the code of the crop as it came, whatever pose the other maps show."""
    stored, words = imprint[0].view(np.uint64), words_at(canvas.code, down, right)
    fit = best_fit(imprint, canvas, down, right, words)
    moved = motion(stored, words_at(upright, 0, 0), fit.distance)
    both = overlay(imprint, layers, responses, fit.corners)
    return Pair(traits(fit, (moved, *stretch(stored, words, fit.shifts)), both), both)
