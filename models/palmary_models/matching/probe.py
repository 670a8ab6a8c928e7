"""A request's images, prepared for searching. Nothing is computed until it is needed, or twice."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from palmary_models.arrays import Floats, Grey, Mask
from palmary_models.features import imprint
from palmary_models.features.line_energy import line_energy
from palmary_models.features.lines import line_code, line_responses
from palmary_models.features.relief import Relief, relief
from palmary_models.features.template import Template, assemble
from palmary_models.features.texture import texture
from palmary_models.imaging.reading import PalmImage
from palmary_models.matching.guards import compare
from palmary_models.matching.verifier import MARGIN, Canvas, canvas_maps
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
        self._canvas: Canvas | None = None

    @property
    def canvas(self) -> Canvas:
        if self._canvas is None:
            maps = canvas_maps(self.layers.coarse, self.layers.loudness)
            self._canvas = Canvas(line_code(self.responses, MARGIN), *maps)
        return self._canvas

    def views(self, offsets: tuple[int, ...]) -> Floats:
        return line_energy(self.responses, self.layers.coarse, offsets)


class View(NamedTuple):
    """Where the verifier looks."""

    pose: Pose
    down: int = 0
    right: int = 0


class Crop:
    """One ROI of one image."""

    def __init__(self, band: Band, roi: Grey, upright: Pose | None = None) -> None:
        self.band = band
        self.roi = roi
        # Not cached_property: in Python 3.11 that holds one lock for all instances.
        self._upright = upright
        self._template: Template | None = None

    @property
    def upright(self) -> Pose:
        if self._upright is None:
            self._upright = Pose(relief(self.roi))
        return self._upright

    @property
    def template(self) -> Template:
        if self._template is None:
            self._template = assemble(self.roi, self.upright.layers, self.upright.responses)
        return self._template

    def without(self, area: Mask) -> "Crop":
        """Return the crop with no relief in an area (64, 64)."""
        return Crop(self.band, self.roi, Pose(Relief._make(m * ~area for m in self.upright.layers)))

    def compare(self, imprints: Iterable[bytes], view: View | None = None) -> tuple[Floats, Mask]:
        """Return how strongly each imprint agrees with a view, and whether that is trusted."""
        pose, down, right = view or View(self.upright)
        stored = np.frombuffer(b"".join(imprints), np.uint8).reshape(-1, *imprint.SHAPE)
        return compare(stored, pose.canvas, down, right, self.upright.canvas.code)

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
        self.images = [[Crop(image.band, roi.core) for roi in image.crops] for image in images]

    @property
    def crops(self) -> list[Crop]:
        return [crop for crops in self.images for crop in crops]

    def templates(self) -> list[Template]:
        """Return what enrolment stores: the template of each image's best crop."""
        return [crops[0].template for crops in self.images]
