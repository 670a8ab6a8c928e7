"""Which two valleys of a shape lie outside the middle and ring fingers.

Everything here is a proportion of the human hand, in the palm coordinates of `Pose`. Only the
roots of the fingers are looked at, since scanners cut the rest off.
"""

import cmath
import math
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np

from palmary_models.arrays import Floats
from palmary_models.imaging.hand.edges import Edges, pixels_at
from palmary_models.imaging.hand.pose import Points, Pose
from palmary_models.imaging.hand.shapes import Shape, Valley


def _grid(across: tuple[float, float], down: tuple[float, float], steps: int) -> Points:
    return (np.linspace(*across, steps) + 1j * np.linspace(*down, steps)[:, None]).ravel()


_PALM = _grid((-0.45, 0.45), (0.15, 1.0), 7)
_INSIDE = _grid((-0.7, 0.7), (-0.7, 0.7), 7)  # In radii, around a shape's centre.
_AROUND_PALM = _grid((-0.8, 0.8), (0.4, 1.5), 9)
_FINGER_ROOTS = np.linspace(-0.4 - 0.2j, 0.4 - 0.2j, 9, dtype=np.complex128)
_UNDER_VALLEYS = np.add.outer([-0.47, 0.47], _grid((-0.1, 0.1), (0.12, 0.4), 7).reshape(7, 7))
_STEP = 0.05
_OUTWARDS = np.linspace([0.2j, 0.2j], [-2 + 0.2j, 2 + 0.2j], 41, axis=1, dtype=np.complex128)
_FLOOR = 0.07  # A valley's place is the middle of the outline this near to its lowest point.
_WALL = 0.25  # How far up a valley's wall its lean is measured.
_SHARP = np.radians(100)
_LEAST_STEEPNESS = 2.5
_LEAST_LIKENESS = 0.03


class Usual(NamedTuple):
    """The range of a proportion, and how much each `slack` beyond it counts against a pose.

    `most` caps the count where a rig, a peg or the frame can put a true hand far out of range.
    """

    low: float
    high: float
    slack: float
    most: float = np.inf

    def misfit(self, value: float) -> float:
        """Return 0 within the range, and the squared excess in slacks outside it."""
        return min((max(self.low - value, 0, value - self.high) / self.slack) ** 2, self.most)


_SKIN_IN_ROI = Usual(0.95, 1, 0.1)
_PALM_RADIUS = Usual(0.6, 1.08, 0.1)
_BLOB_RADIUS = Usual(0.6, 1.2, 0.15, most=2)
_FRAME_COVERED = Usual(0, 0.6, 0.08)
_HALF_WIDTH = Usual(0.7, 1.1, 0.12, most=3)
_HALF_FINGER = Usual(0, 0.3, 0.08, most=2)
_MIDDLE_ACROSS = Usual(-0.2, 0.2, 0.06)  # A stop between the fingers shows as its two corners.
_MIDDLE_DOWN = Usual(-0.22, 0.06, 0.05)
_INNER_LEAN = Usual(-15, 40, 20)  # Degrees from upright, away from the valley's middle.
_OUTER_LEAN = Usual(-10, 65, 20)
_OPENING = Usual(-20, 95, 25)
_STEEPNESS = Usual(4.5, np.inf, 0.9)  # A crease or a patch of shade reaches 2 or 3.
_FURROW = Usual(0, 2.3, 0.5, most=4)  # Fingers held together go on below their outline.
_NO_MIDDLE_VALLEY = 1.5
_NOT_NEIGHBOURS = 2.0
_NOT_OUTERMOST = 2.5
_NOT_DEEPEST = 2.0


class Fit(NamedTuple):
    """A pose, and how like a hand the shape is under it: 1 at best."""

    pose: Pose
    likeness: float
    shape: Shape


def fits(shape: Shape, edges: Edges) -> list[Fit]:
    """Return each pair of valleys that could be the outer two, the likeliest first."""
    found = sorted(_pairs(shape, edges), key=lambda fit: -fit.likeness)
    # A shape holds one hand, so a good pose explains the valleys of the poorer ones away.
    return [fit._replace(likeness=fit.likeness**2 / found[0].likeness) for fit in found]


def _pairs(shape: Shape, edges: Edges) -> Iterator[Fit]:
    skin = shape.centre + shape.radius * _INSIDE
    steep = [v for v in shape.valleys if edges.steepness(v.outline, skin) > _LEAST_STEEPNESS]
    for left, right in permutations(steep, 2):
        across = right.tip - left.tip
        if not 0.6 < abs(across) / shape.radius < 2.0:
            continue
        up = -1j * across / abs(across)
        # A notch in a wall can pull a valley's tip aside, so only the pair must open upwards.
        if ((left.opening + right.opening) / up).real < 0.5:
            continue
        pose = _tangent(left, right)
        if pose.span < shape.radius / 2:
            continue
        misfit = 0.0
        for part in _misfits(shape, edges, pose, left, right):
            misfit += part
            if (likeness := math.exp(-misfit / 2)) < _LEAST_LIKENESS:
                break
        else:
            yield Fit(pose, likeness, shape)


def _tangent(left: Valley, right: Valley) -> Pose:
    """Rest a line on the floors of both valleys."""
    tips = Pose(left.tip, right.tip)
    return Pose(_floor(left, tips), _floor(right, tips))


def _floor(valley: Valley, pose: Pose) -> complex:
    quarter = len(valley.outline) // 4
    points = pose.to_palm(valley.outline[quarter:-quarter])
    lowest = points.imag.max()
    near = points.real[points.imag > lowest - _FLOOR]
    return pose.origin + pose.across * complex((near.min() + near.max()) / 2, lowest)


def _misfits(
    shape: Shape, edges: Edges, pose: Pose, left: Valley, right: Valley
) -> Iterator[float]:
    """Yield what speaks against the pose, a piece at a time so that a bad one is left early."""
    yield _PALM_RADIUS.misfit(float(_depths(shape, pose, _AROUND_PALM).max()))
    # Seen from outside, fingertips are valleys in the background. A hand that small ends in view.
    if pose.span < 0.42 * min(shape.depth.shape):
        yield _FRAME_COVERED.misfit(shape.reach)
    yield _BLOB_RADIUS.misfit(shape.radius / pose.span)
    palm = pose.to_image(_PALM)
    steepness = min(edges.steepness(valley.outline, palm) for valley in (left, right))
    yield _STEEPNESS.misfit(steepness)
    # On smooth skin a mere fold stands out, but unlike a furrow it is faint beside the outline.
    furrow = edges.furrow(pose.to_image(_UNDER_VALLEYS), palm)
    yield _FURROW.misfit(furrow / max(1, steepness / 12))
    yield _SKIN_IN_ROI.misfit(float(np.mean(_depths(shape, pose, _PALM) > 0)))
    for valley, side in ((left, -1), (right, 1)):
        leans = [side * lean for lean in _leans(pose.to_palm(valley.outline) - side / 2)]
        inner, outer = -min(leans), max(leans)
        yield _INNER_LEAN.misfit(inner) + _OUTER_LEAN.misfit(outer) + _OPENING.misfit(inner + outer)
    for skin in _depths(shape, pose, _OUTWARDS) > 0:
        yield _HALF_WIDTH.misfit(_STEP * int(len(skin) if skin.all() else skin.argmin()))
    yield _HALF_FINGER.misfit(float(_depths(shape, pose, _FINGER_ROOTS).max()))
    others = [
        ((valley.tip - pose.origin) / pose.across, valley.bend)
        for valley in shape.valleys
        if (valley.opening / pose.across).imag < 0
    ]
    sharp = [place for place, bend in others if bend > _SHARP]
    yield min((_middle_misfit(place) for place, _ in others), default=_NO_MIDDLE_VALLEY)
    if _has_two_gaps_between(sharp):
        yield _NOT_NEIGHBOURS
    if any(map(_is_next_gap, sharp)):
        yield _NOT_OUTERMOST
    if any(map(_is_under_floor, sharp)):
        yield _NOT_DEEPEST


def _middle_misfit(place: complex) -> float:
    misfit = _MIDDLE_ACROSS.misfit(place.real) + _MIDDLE_DOWN.misfit(place.imag)
    return min(misfit, _NO_MIDDLE_VALLEY)


def _has_two_gaps_between(places: list[complex]) -> bool:
    """Tell whether three fingers stand between the pair, one of which is then the thumb's."""
    between = [place for place in places if abs(place.real) < 0.38 and -0.7 < place.imag < 0.05]
    return any(
        abs(high.real - low.real) > 0.15 and high.imag < -0.27 and low.imag > high.imag
        for high, low in permutations(between, 2)
    )


def _is_next_gap(place: complex) -> bool:
    """Tell whether a valley lies beside the pair, and nearer or higher than the thumb's can."""
    beyond = complex(abs(place.real) - 0.5, place.imag)
    level = 0.2 < beyond.real < 1.2 and -0.3 < beyond.imag < 0.35
    return level or (beyond.real > 0.1 and beyond.imag > 0 and 0.2 < abs(beyond) < 0.5)


def _is_under_floor(place: complex) -> bool:
    """Tell whether a gap goes on below one of the pair, which is then a peg or a ring."""
    return abs(abs(place.real) - 0.5) < 0.15 and 0.06 < place.imag < 0.45


def _leans(outline: Points) -> Iterator[float]:
    """Yield the angles, clockwise from upright, of both walls of a valley whose floor is at 0."""
    reach = np.minimum(np.abs(outline), _WALL)
    floor = int(reach.argmin())
    for wall in (slice(floor, None, -1), slice(floor, None)):
        yield math.degrees(cmath.phase(outline[wall][reach[wall].argmax()] * 1j))


def _depths(shape: Shape, pose: Pose, points: Points) -> Floats:
    """Return how many spans inside the shape each point is. The frame's edge is outside it."""
    depths = shape.depth[pixels_at(pose.to_image(points), shape.depth)]
    return depths / np.float32(pose.span)
