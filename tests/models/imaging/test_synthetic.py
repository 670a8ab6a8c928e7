from itertools import combinations
from pathlib import Path

import cv2
import numpy as np

from palmary_models.imaging.decoding import decode
from palmary_models.synthetic.palms import synthetic_roi
from palmary_models.terms import Band


def likeness(one, other):
    """The correlation of fine detail, at the best shift."""
    a, b = (np.float32(roi) - cv2.GaussianBlur(np.float32(roi), (0, 0), 3) for roi in (one, other))
    return cv2.matchTemplate(a, b[12:-12, 12:-12], cv2.TM_CCOEFF_NORMED).max()


def test_the_same_arguments_draw_the_same_image():
    assert (synthetic_roi(7, 2, Band.NIR) == synthetic_roi(7, 2, Band.NIR)).all()


def test_shots_of_a_palm_are_more_alike_than_any_two_palms():
    shots = [likeness(synthetic_roi(palm), synthetic_roi(palm, 1)) for palm in range(20)]
    palms = [likeness(*pair) for pair in combinations(map(synthetic_roi, range(20)), 2)]
    assert max(palms) < min(shots) <= max(shots) < 0.95


def test_the_bands_of_a_shot_share_a_pose():
    blue, red = (np.float32(synthetic_roi(1, 3, band)) for band in (Band.BLUE, Band.RED))
    shift, _ = cv2.phaseCorrelate(blue, red)
    assert np.hypot(*shift) < 0.3


def test_the_examples_are_the_generators():
    example = decode((Path(__file__).parents[3] / "examples/palm-1-b.png").read_bytes())
    assert np.abs(example.astype(int) - synthetic_roi(1, 1)).mean() < 0.5
