"""The verifier's kernels against plain numpy."""

import numpy as np
import pytest

from palmary_models.features.imprint import COARSE_UNIT, SHAPE, imprint
from palmary_models.matching import alignment
from palmary_models.matching.probe import Crop
from palmary_models.matching.verifier import FARTHEST, measure, words_at
from palmary_models.terms import Band
from tests.models.matching import palms


def patch(canvas, block, shift):
    top, left = 16 * (block // 4) + shift // 16, 16 * (block % 4) + shift % 16
    return canvas[top : top + 16 : 2, left : left + 16 : 2].ravel()


def plain_costs(stored, code):
    patches = np.array([[patch(code, b, shift) for shift in range(256)] for b in range(16)])
    return np.bitwise_count(patches ^ stored[:, None]).sum(axis=2, dtype=int)


def plain_totals(costs):
    """Return (poses, shifts, blocks)."""
    slips = [np.roll(costs, 16 * dy + dx, 1) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]
    slipped = np.minimum(costs, np.min(slips, axis=0) + 6)
    moved = (np.arange(256)[:, None] + alignment._POSES[:, None]) % 256
    return slipped[np.arange(16), moved]


@pytest.mark.parametrize("seed", range(3))
def test_alignment_is_the_cheapest_over_poses_shifts_and_slips(seed):
    random = np.random.default_rng(seed)
    code, stored = (random.integers(0, 256, shape, np.uint8) for shape in ((80, 80), (16, 64)))
    costs = plain_costs(stored, code)
    expected = plain_totals(costs).sum(axis=2)
    surface, bits, shifts = alignment.align(stored.view(np.uint64), alignment.code_words(code))
    np.testing.assert_array_equal(surface, expected.min(axis=0))
    assert bits.sum() == expected.min()
    assert set(bits - costs[np.arange(16), shifts]) <= {0, 6}


@pytest.mark.parametrize(("down", "right"), [(0, 0), (-8, 7), (3, -5)])
def test_a_shifted_copy_is_found_where_it_lies(down, right):
    code = np.random.default_rng(0).integers(0, 256, (80, 80), np.uint8)
    copy = code[8 + down : 72 + down, 8 + right : 72 + right]
    stored = imprint(copy, np.zeros((64, 64), np.float32))[0].view(np.uint64)
    _, bits, shifts = alignment.align(stored, alignment.code_words(code))
    assert not bits.any()
    assert set(shifts) == {16 * (8 + down) + 8 + right}


@pytest.mark.parametrize(("other", "down", "right"), [(1, 0, 0), (1, 2, -3), (2, 0, 0)])
def test_measures_are_as_defined(other, down, right):
    stored = np.frombuffer(palms.palm(1).templates[Band.WHITE][0].imprint, np.uint8).reshape(SHAPE)
    canvas = Crop(Band.WHITE, palms.roi(other)).upright.canvas
    words = words_at(canvas.code, down, right)
    found = measure(stored, canvas, down, right, words, words_at(canvas.code, 0, 0))

    surface, bits, shifts = alignment.align(stored[0].view(np.uint64), words)
    window = np.s_[FARTHEST + down :, FARTHEST + right :]
    code, coarse, quiet = (
        np.array([patch(layer[window], *at) for at in enumerate(shifts)]) for layer in canvas[:3]
    )
    quiet, mine = quiet > 0, stored[1].view(np.int8) / COARSE_UNIT
    y, x = np.divmod(np.arange(256), 16)
    far = surface[np.maximum(abs(y - y[surface.argmin()]), abs(x - x[surface.argmin()])) >= 6]
    rest = plain_costs(stored[0], canvas.code[FARTHEST:, FARTHEST:])
    slopes = np.array([rest[:, 135] - rest[:, 137], rest[:, 120] - rest[:, 152]])
    motions = np.array([np.ones(16), *(np.array(np.divmod(np.arange(16), 4)) - 1.5) / 1.25**0.5])

    def cosine(a, b, axis=None):
        return (a * b).sum(axis) / np.sqrt((a * a).sum(axis) * (b * b).sum(axis))

    expected = {
        "distance": bits.mean() / 512,
        "trimmed": np.sort(bits)[4:].mean() / 512,
        "quiet": np.bitwise_count(code ^ stored[0])[quiet].mean() / 8,
        "rival": far.min() / 8192,
        "usual": far.mean() / 8192,
        "spread": far.std() / 8192,
        "coarse": cosine(mine, coarse),
        "coarse_trimmed": np.sort(cosine(mine, coarse, 1))[:12].mean(),
        "coarse_quiet": cosine(mine[quiet], coarse[quiet]),
        "at_rest": rest[:, 136].sum() / 8192,
        "pull": np.linalg.norm(slopes @ motions.T) / 8192,
    }
    assert found._asdict() == pytest.approx(expected, rel=0.01, abs=1e-3)
