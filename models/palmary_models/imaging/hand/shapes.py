"""The large blobs of a silhouette, and the valleys in their outlines."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from palmary_models.arrays import Floats, Grey
from palmary_models.imaging.hand.pose import Points

_BLOBS = 2
_LEAST_RADIUS = 9  # Pixels. Fingers on a smaller palm cannot be told apart.
_ARM = 0.3  # How far along the outline a bend is measured, in radii.
_LEAST_BEND = np.radians(50)
_MOST_VALLEYS = 24
_MOST_HOLES = 12


class Valley(NamedTuple):
    """A concave bend: its tip, the unit direction in which it opens, and the outline around it."""

    tip: complex
    opening: complex
    bend: float
    outline: Points


@dataclass(frozen=True, eq=False)
class Shape:
    """One blob. `depth` is each pixel's distance from the background, 0 outside the blob."""

    depth: Floats
    centre: complex  # Of the largest circle that fits inside.
    radius: float
    reach: float  # The share of the frame's edge that the blob covers.
    valleys: list[Valley]


def shapes(silhouette: Grey) -> Iterator[Shape]:
    """Yield the blobs that are large enough to be a hand, the largest first."""
    outlines, hierarchy = cv2.findContours(silhouette, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    areas = {i: cv2.contourArea(line) for i, line in enumerate(outlines) if len(line) >= 12}
    by_area = sorted(areas, key=areas.__getitem__, reverse=True)
    for blob in [i for i in by_area if hierarchy[0, i, 3] < 0][:_BLOBS]:
        if areas[blob] < max(4 * _LEAST_RADIUS**2, areas[by_area[0]] / 6):
            return
        # A gap closed by a peg, a ring or touching fingertips is a hole, with a valley of its own.
        holes = [i for i in by_area if hierarchy[0, i, 3] == blob][:_MOST_HOLES]
        solid = [outlines[blob], *(outlines[i] for i in holes if areas[i] > areas[blob] / 150)]
        mask = np.zeros_like(silhouette)
        cv2.fillPoly(mask, solid, 1)
        reach = float(np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean())
        mask[[0, -1]] = mask[:, [0, -1]] = 0
        depth = np.asarray(cv2.distanceTransform(mask, cv2.DIST_L2, 3), np.float32)
        _, radius, _, centre = cv2.minMaxLoc(depth)
        if radius >= _LEAST_RADIUS:
            found = [v for i in (blob, *holes) for v in _valleys(outlines[i], radius)]
            found.sort(key=lambda valley: -valley.bend)
            yield Shape(depth, complex(*centre), radius, reach, found[:_MOST_VALLEYS])


def _valleys(outline: cv2.typing.MatLike, radius: float) -> Iterator[Valley]:
    count = len(outline)
    arm = min(round(_ARM * radius), count // 4)
    if arm < max(3, _ARM * radius / 4):
        return
    points = outline[:, 0, 0] + 1j * outline[:, 0, 1]
    ring = np.concatenate([points[-3 * arm :], points, points[: 3 * arm]])
    # Smoothed, so that the notch of a crease in a finger's side is not a bend.
    path = np.convolve(ring, np.full(arm // 2 | 1, 1 / (arm // 2 | 1)), "same")
    back, ahead = path[: -2 * arm] - path[arm:-arm], path[2 * arm :] - path[arm:-arm]
    # OpenCV walks every outline with the blob on its left, so a valley is a turn to the right.
    bends = np.angle(-ahead * back.conj())
    highest = cv2.dilate(bends[None], np.ones((1, 2 * arm + 1), np.uint8))[0]
    last = -count
    for at in np.flatnonzero((bends == highest) & (bends > _LEAST_BEND)).tolist():
        if 2 * arm <= at < count + 2 * arm and at - last > arm:
            last = at
            opening = complex(back[at] + ahead[at])
            around = points.take(range(at - 4 * arm, at + 1), mode="wrap")
            yield Valley(complex(ring[at + arm]), opening / abs(opening), float(bends[at]), around)
