"""From a picture of a hand to the poses that its palm may have."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import cv2
import numpy as np

from palmary_models.arrays import Bytes, Grey
from palmary_models.imaging.hand.edges import Edges
from palmary_models.imaging.hand.geometry import Fit, fits
from palmary_models.imaging.hand.pose import Pose
from palmary_models.imaging.hand.shapes import shapes
from palmary_models.imaging.hand.silhouettes import cues, silhouettes
from palmary_models.imaging.roi import resize

MOST_CROPS = 3
_WORKING_PIXELS = 160_000
_SAME_POSE = 0.1  # Spans.
_NEAR_POSE = 0.25  # Matching still bridges this.
_MOST_VOTES = 6  # Each is a silhouette's likeness to a hand, from 0 to 1.
_SURE = 2.4  # Votes that end the search,
_FIRM = 1.5  # that an enrolment needs,
_LEAD = 0.3  # by which it must lead any other pose,
_ENOUGH = 0.6  # and that make a pose worth trying.
_RIVAL = 0.4  # A pose with this share of the best one's votes is tried too.


@dataclass(frozen=True, eq=False)
class Sighting:
    """A pose in the pixels of `hand`, a mask of 0 and 255 that may be smaller than the image."""

    pose: Pose
    hand: Grey
    votes: float

    @property
    def sureness(self) -> float:
        """From 0 to 1."""
        return min(self.votes / _SURE, 1.0)

    @property
    def is_sure(self) -> bool:
        """Whether several silhouettes show a well-formed hand in this pose."""
        return self.votes >= _SURE

    def within(self, pixels: Bytes) -> Pose:
        """Return the pose in the pixels of the full image."""
        return self.pose.scaled(pixels.shape[1] / self.hand.shape[1])


def locate(pixels: Bytes) -> list[Sighting]:
    """Return the likely poses, the best first: usually one, and none if no hand shows."""
    groups: list[list[Fit]] = []
    small = _shrink(pixels)
    edges = Edges(small)
    for silhouette in chain.from_iterable(map(silhouettes, cues(small))):
        for shape in shapes(silhouette):
            for fit in fits(shape, edges):
                _file(fit, groups)
        if any(_votes(group) >= _SURE for group in groups):
            break
    groups.sort(key=_votes, reverse=True)
    least = max(_ENOUGH, _RIVAL * _votes(groups[0])) if groups else 0
    return [_merge(group) for group in groups[:MOST_CROPS] if _votes(group) >= least]


def is_settled(sightings: Sequence[Sighting]) -> bool:
    """Tell whether the best pose is firm enough to enrol: well supported, with no close rival."""
    best = sightings[0]
    rivals = [s.votes for s in sightings[1:] if best.pose.distance(s.pose) > _NEAR_POSE]
    return best.votes >= _FIRM and best.votes - max(rivals, default=0) >= _LEAD


def with_lent(own: list[Sighting], others: Iterable[list[Sighting]]) -> list[Sighting]:
    """Add another image's sure pose to those of an image that has none of its own."""
    if own and own[0].is_sure:
        return own
    sure = (found[0] for found in others if found and found[0].is_sure and is_settled(found))
    lent = next(sure, None)
    if lent is None:
        return own
    rest = [s for s in own if lent.pose.distance(s.pose) > _SAME_POSE]
    return [lent, *rest][:MOST_CROPS]


def _shrink(pixels: Bytes) -> Bytes:
    height, width = pixels.shape[:2]
    scale = (_WORKING_PIXELS / (height * width)) ** 0.5
    if scale >= 1:
        return pixels
    # Averaging to a size that does not divide the image takes several times as long as this.
    while pixels.shape[1] >= 2 * width * scale:
        pixels = resize(pixels, pixels.shape[1] // 2, pixels.shape[0] // 2)
    return np.asarray(cv2.resize(pixels, (round(width * scale), round(height * scale))), np.uint8)


def _file(fit: Fit, groups: list[list[Fit]]) -> None:
    """Put a fit with those of the same pose. A shape has one vote in each group."""
    group = next((g for g in groups if g[0].pose.distance(fit.pose) < _SAME_POSE), None)
    if group is None:
        groups.append([fit])
    elif group[-1].shape is not fit.shape:
        group.append(fit)


def _votes(group: list[Fit]) -> float:
    """Only the best few count, so that many poor silhouettes never outvote some good ones."""
    return sum(sorted(fit.likeness for fit in group)[-_MOST_VOTES:])


def _merge(group: list[Fit]) -> Sighting:
    """Average the poses, and call hand what at least half of the votes do."""
    weights = np.array([fit.likeness for fit in group])
    weights /= weights.sum()
    left, right = weights @ np.array([(fit.pose.left, fit.pose.right) for fit in group])
    share = sum(
        np.float32(w) * (fit.shape.depth > 0) for w, fit in zip(weights, group, strict=True)
    )
    return Sighting(
        Pose(left, right), np.where(share >= 0.49, np.uint8(255), np.uint8(0)), _votes(group)
    )
