import dataclasses

import cv2
import numpy as np
import pytest

from palmary_models.imaging import measures
from palmary_models.imaging.quality import Purpose, assess
from palmary_models.synthetic.palms import synthetic_roi
from palmary_models.terms import Band
from tests.models.imaging import things

PALM = synthetic_roi(1)
CELLS = np.random.default_rng(0).random((16, 16)) < 0.7


def reasons(roi, purpose):
    return [refusal.reason for refusal in assess(roi).refusals(purpose)]


@pytest.mark.parametrize("band", Band)
def test_good_palms_may_be_enrolled(band):
    assert not any(reasons(synthetic_roi(palm, 0, band), Purpose.ENROL) for palm in range(40))


@pytest.mark.parametrize("spoil", [things.blanked, things.moved])
def test_a_partly_blank_or_loosely_cropped_palm_may_be_enrolled(spoil):
    random = np.random.default_rng(0)
    assert not any(reasons(spoil(synthetic_roi(p), random), Purpose.ENROL) for p in range(100))


@pytest.mark.parametrize("thing", things.NO_PALMS)
def test_what_is_no_palm_is_nearly_always_refused(thing):
    random = np.random.default_rng(0)
    images = [thing(random) for _ in range(100)]
    assert sum(not reasons(image, Purpose.ENROL) for image in images) <= 5
    assert sum(not reasons(image, Purpose.IDENTIFY) for image in images) <= 8


@pytest.mark.parametrize("purpose", Purpose)
@pytest.mark.parametrize(
    ("reason", "roi"),
    [
        ("blank", np.zeros_like(PALM)),
        ("blank", np.full_like(PALM, 130)),
        ("blurred", things.blurred(PALM, 4)),
        ("too_dark", PALM // 20),
        ("overexposed", things.grey(PALM * (262 / np.median(PALM)))),
        ("too_little_palm", things.grey(PALM * (things.X < 30))),
        ("noisy", things.with_noise(PALM, 45, np.random.default_rng(0))),
        ("compressed", things.compressed(PALM, 10)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_first_reason_is_the_one_to_act_on(reason, roi, purpose):
    assert reasons(roi, purpose)[0] == reason


def test_enrolment_is_stricter_and_never_more_lenient():
    series = [things.blurred(PALM, sigma) for sigma in np.arange(1, 4, 0.25)]
    series += [PALM // divisor for divisor in range(2, 20)]
    verdicts = {tuple(bool(reasons(roi, purpose)) for purpose in Purpose) for roi in series}
    assert verdicts == {(False, False), (True, False), (True, True)}


def test_measures_are_finite_floats_for_any_image():
    random = np.random.default_rng(0)
    images = [np.full_like(PALM, level) for level in (0, 128, 255)]
    for image in images + [thing(random) for thing in things.NO_PALMS for _ in range(10)]:
        for value in dataclasses.astuple(assess(image)):
            assert type(value) is float
            assert np.isfinite(value)


def test_curvature_agrees_with_plain_filters():
    image = PALM.astype(np.float32)
    bulge = cv2.filter2D(image, -1, np.array([[1, 4, 1], [4, -20, 4], [1, 4, 1]]) / 6)
    plus = cv2.filter2D(image, -1, np.array([[0, -1, 0], [1, 0, 1], [0, -1, 0.0]]))
    cross = cv2.filter2D(image, -1, np.array([[1, 0, -1], [0, 0, 0], [-1, 0, 1]]) / 2)
    chosen = np.pad(np.kron(CELLS, np.ones((8, 8), bool))[2:-2, 2:-2], 2)
    size, twist = np.abs(bulge)[chosen], np.hypot(plus, cross)[chosen]

    found = measures.curvature(measures.derivatives(image), measures.pixel_weights(CELLS, 128))
    assert found == pytest.approx((size.mean(), np.corrcoef(size, twist)[0, 1]), abs=1e-3)


def blocks(image, count):
    """Return (count, count, pixels)."""
    side = len(image) // count
    return image.reshape(count, side, count, side).swapaxes(1, 2).reshape(count, count, -1)


def test_the_kinds_of_cells_agree_with_plain_numpy():
    roi = things.grey((PALM - PALM.mean()) * 12 + 128)
    roi[:20] = 90
    cells = blocks(roi, 16)
    dark, bright = (cells <= 2).sum(axis=2), (cells >= 253).sum(axis=2)
    clipped = np.where(dark > bright, measures.DARK, measures.BRIGHT)
    unclipped = np.where(np.ptp(cells, axis=2), measures.SKIN, measures.FLAT)
    expected = np.where(dark + bright >= 12, clipped, unclipped)
    assert len(np.unique(expected)) == 4
    assert (measures.classify_cells(roi) == expected).all()


def test_regularity_and_patchiness_agree_with_plain_numpy():
    parts = measures.derivatives(PALM.astype(np.float32))
    weights = measures.pixel_weights(CELLS, 128)
    bulge, twist = parts[0], parts[1] + 1j * parts[2]
    ways = weights * np.sign(bulge) * np.sign(twist)
    expected = np.abs(blocks(ways, 8).sum(axis=2)).sum(), abs((ways**2).sum())
    assert measures.regularity(parts, weights) == pytest.approx(expected / weights.sum(), abs=1e-3)

    smooth, rough = np.quantile(blocks(np.abs(bulge), 16).sum(axis=2)[CELLS], [0.2, 0.75])
    assert measures.patchiness(bulge, CELLS) == pytest.approx(rough / smooth, rel=0.02)


def test_tones_and_plainness_agree_with_plain_numpy():
    image, weights = PALM.astype(np.float32), measures.pixel_weights(CELLS, 128)
    chosen = PALM[weights > 0]
    assert measures.tones(image, weights) == pytest.approx((chosen.mean(), chosen.std()), rel=1e-4)

    band = np.ones(int(np.ptp(np.quantile(chosen, [0.02, 0.98]))) // 12 + 1)
    commonest = np.convolve(np.bincount(chosen), band).max() / len(chosen)
    assert measures.plainness(image, weights) == pytest.approx(commonest, rel=1e-3)


def test_blockiness_agrees_with_plain_numpy():
    roi = things.compressed(PALM, 30).astype(int)
    down, across = (np.abs(np.diff(roi, axis=axis)).clip(max=16) for axis in (0, 1))
    steps = across[:-1].sum(axis=0) + down[:, :-1].sum(axis=1)
    on_grid = np.arange(127) % 8 == 7
    expected = steps[on_grid].mean() / (steps[~on_grid].mean() + 1)
    assert measures.blockiness(roi.astype(np.uint8)) == pytest.approx(expected)
