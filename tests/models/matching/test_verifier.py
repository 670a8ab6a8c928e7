"""The verifier's kernels against plain numpy."""

import cv2
import numpy as np
import pytest
from scipy.ndimage import uniform_filter

from palmary_models.features.imprint import COARSE_UNIT, SHAPE, imprint
from palmary_models.features.template import extract
from palmary_models.matching import alignment
from palmary_models.matching.probe import Crop, View
from palmary_models.matching.verifier import FARTHEST, MARGIN, best_fit, words_at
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


def cosine(a, b):
    return (a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum())


def grid(blocks):
    """Return 16 blocks of 64 points as one 32 x 32 map."""
    return np.reshape(blocks, (4, 4, 8, 8)).swapaxes(1, 2).reshape(32, 32)


class Comparison:
    """A stored palm and a probe, with the probe's maps cut out where the blocks fit."""

    def __init__(self, other, shot, down, right):
        self.imprint = palms.palm(1).templates[Band.WHITE][0].imprint
        self.stored = np.frombuffer(self.imprint, np.uint8).reshape(SHAPE)
        self.crop = Crop(Band.WHITE, palms.roi(other, shot))
        self.view = View(self.crop.upright, down, right)
        self.canvas = self.crop.upright.canvas
        self.words = words_at(self.canvas.code, down, right)
        aligned = alignment.align(self.stored[0].view(np.uint64), self.words)
        self.surface, self.bits, self.shifts = aligned
        self.levels = grid(self.stored[1].view(np.int8) / COARSE_UNIT)

    def laid(self, layer):
        window = np.pad(layer, MARGIN)[FARTHEST + self.view.down :, FARTHEST + self.view.right :]
        return grid([patch(window, *at) for at in enumerate(self.shifts)])


CASES = [(1, 9, 0, 0), (1, 9, 2, -3), (2, 9, 0, 0), (1, 0, 0, 0), (1, 8, -12, 9)]


@pytest.mark.parametrize("case", CASES)
def test_the_fit_is_as_defined(case):
    c = Comparison(*case)
    y, x = np.divmod(np.arange(256), 16)
    peak = c.surface.argmin()
    far = c.surface[np.maximum(abs(y - y[peak]), abs(x - x[peak])) >= 6] / 8192
    distance, coarse = c.bits.mean() / 512, cosine(c.levels, c.laid(c.view.pose.layers.coarse))
    strength = (far.mean() - distance) / np.sqrt((far.var() + 0.008**2) / 2) + 2.5 * coarse

    _, _, *found = best_fit(c.stored, c.canvas, *c.view[1:], c.words)
    expected = [strength, distance, far.min(), far.mean(), far.std(), coarse]
    assert found == pytest.approx(expected, rel=0.01, abs=1e-3)
    assert c.crop.compare([c.imprint], c.view) == pytest.approx(found[:1])
    assert c.crop.pair(c.imprint, c.view).traits[:6] == pytest.approx(found)


@pytest.mark.parametrize("case", CASES)
def test_motion_is_as_defined(case):
    c = Comparison(*case)
    rest = plain_costs(c.stored[0], c.canvas.code[FARTHEST:, FARTHEST:]) / 8192
    slopes = np.array([rest[:, 135] - rest[:, 137], rest[:, 120] - rest[:, 152]])
    motions = np.array([np.ones(16), *(np.array(np.divmod(np.arange(16), 4)) - 1.5) / 1.25**0.5])
    pull, gain = np.linalg.norm(slopes @ motions.T), rest[:, 136].sum() - c.bits.mean() / 512
    expected = np.clip(max((pull - 0.04) / 0.06, (gain - 0.04) / 0.03), 0, 1)
    assert c.crop.pair(c.imprint, c.view).traits.moved == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("warp", "skews", "bends"),
    [
        (lambda z: z * (1.02 + 0.04j) + 1.3, False, False),
        (lambda z: z + 0.025 * z.conj(), True, False),
        (lambda z: z + 0.0005 * abs(z) ** 2, False, True),
    ],
)
def test_stretch_tells_a_rigid_move_from_a_skew_and_a_bend(warp, skews, bends):
    y, x = np.indices((128, 128)) - 63.5
    place = np.complex64(warp(x + 1j * y) + 63.5 * (1 + 1j))
    skew, bend = np.median(
        [
            Crop(Band.WHITE, cv2.remap(roi, place.real.copy(), place.imag.copy(), cv2.INTER_CUBIC))
            .pair(extract(roi).imprint)
            .traits[7:9]
            for roi in map(palms.roi, range(5))
        ],
        axis=0,
    )
    assert (skew > 1, bend > 1) == (skews, bends)


@pytest.mark.parametrize("case", CASES)
def test_traits_are_as_defined(case):
    c = Comparison(*case)
    layers = c.view.pose.layers
    skin = 1.0 * ((c.laid(layers.loudness) > 0) & (c.levels != 0))
    a, b = c.levels * skin, c.laid(layers.coarse) * skin
    r = np.array([c.laid(response) * skin for response in c.view.pose.responses])
    bits = np.unpackbits(grid(c.stored[0])[None], axis=0, bitorder="little")
    signs = np.where(bits == (r < 0), skin, -skin)
    lines, shared, energy, total = signs.mean(axis=0), a * b, (a * a + b * b) / 2, a + b

    def mean(values, weights=skin):
        return np.average(values, weights=weights)

    def around(values, side=3):
        return uniform_filter(values, side, mode="constant")

    def relative(values):
        return values / mean(np.sqrt(abs(values))) ** 2

    def ratio(weights):
        return mean(shared, weights) / mean(energy, weights)

    loudness, bulk = relative(c.laid(layers.loudness) * skin), relative(around(abs(b)))
    each = (signs * abs(r)).sum(axis=(1, 2))
    dark, bright = r.clip(max=0) ** 4, r.clip(min=0) ** 4
    expected = {
        "overlap": skin.mean(),
        "unevenness": mean(loudness),
        "lines": mean(lines),
        "faint": mean(lines, skin / (1 + loudness**4)),
        "grain": mean(lines, (loudness - bulk).clip(min=0)),
        "creases": mean(signs, dark),
        "ridges": mean(signs, bright),
        "squareness": (each[0] + each[4]) / (abs(each).sum() + 1),
        "hollows": ratio(total.clip(max=0) ** 2),
        "valleys": ratio(r.min(axis=0).clip(max=0) ** 2),
        "loud": ratio((loudness - 1).clip(min=0)),
        "level": ratio(1 / (1 + bulk**4)),
        "energy": np.log(mean(total**2)),
        "breadth": (around(total) ** 2).sum() / (total**2).sum(),
        "density": mean(abs(total)) / mean(total**2) ** 0.5,
        "size": np.log(mean(abs(r).mean(axis=0))),
        "boldness": np.log(mean(dark.mean(axis=0)) / mean(abs(r).mean(axis=0)) ** 4),
        "darkness": np.log(dark.sum() / bright.sum()),
        "dots": (r.mean(axis=0) ** 2).mean() / (r**2).mean(),
    }
    for scale, part, whole in (("line", lines, skin), ("coarse", shared, energy)):
        for area, side in (("spots", 3), ("regions", 7)):
            local = around(part, side) / (around(whole, side) + 1e-3)
            expected[f"{scale}_{area}"] = mean((local - mean(local)) ** 2) ** 0.5
            expected[f"{scale}_{area}_lack"] = mean((0.3 - local).clip(min=0))
    found = c.crop.pair(c.imprint, c.view).traits._asdict()
    assert dict(list(found.items())[10:]) == pytest.approx(expected, rel=0.01, abs=2e-3)
