"""Where a palm lies in an image."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from palmary_models.arrays import Matrix

Points = NDArray[np.complex128]

# The ROI is one span wide and this many spans into the palm. A larger or deeper one takes in the
# hand's outline, which is much the same for everyone.
ROI_DEPTH = 0.62


@dataclass(frozen=True)
class Pose:
    """The two outer finger valleys, as x + iy, in order from the left with the fingers up.

    They define palm coordinates, whose unit is the span between them: the valleys are at -0.5
    and 0.5, and the imaginary axis runs towards the wrist.
    """

    left: complex
    right: complex

    @property
    def span(self) -> float:
        """The distance between the valleys, in pixels."""
        return abs(self.right - self.left)

    @property
    def origin(self) -> complex:
        """The point midway between the valleys."""
        return (self.left + self.right) / 2

    @property
    def across(self) -> complex:
        """One span along the real axis."""
        return self.right - self.left

    def to_palm(self, points: Points) -> Points:
        """Return pixels' places in palm coordinates."""
        return (points - self.origin) / self.across

    def to_image(self, points: Points) -> Points:
        """Return the pixels at some palm coordinates."""
        return self.origin + self.across * points

    def scaled(self, factor: float) -> "Pose":
        """Return the pose in the same picture at another size."""
        corner = 0.5 + 0.5j  # Pixels' centres are whole numbers, so the image starts at -0.5.
        return Pose((self.left + corner) * factor - corner, (self.right + corner) * factor - corner)

    def distance(self, other: "Pose") -> float:
        """Return how far the valleys differ, in spans."""
        return max(abs(self.left - other.left), abs(self.right - other.right)) / self.span

    def window(self, size: int, side: float) -> Matrix:
        """Return the (2, 3) map to the image from `size` pixels on `side` spans around the ROI."""
        step = self.across * side / size
        start = self.origin + self.across * 1j * ROI_DEPTH - step * (1 + 1j) * (size - 1) / 2
        return np.array([[step.real, -step.imag, start.real], [step.imag, step.real, start.imag]])
