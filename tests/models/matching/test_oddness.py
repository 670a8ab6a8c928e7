"""How odd a pair looks among other palms."""

import numpy as np
import pytest

from benchmarks import marks
from palmary_models.features.look import MEASURES, STEPS, look
from palmary_models.imaging.quality import assess
from palmary_models.matching.oddness import ODDEST, PRIOR_PALMS, oddness
from tests.models.matching.palms import roi

NOISE = marks.fixed_noise(np.random.default_rng(0))


def of(number, change=None):
    return look(assess(roi(number, change=change)))


def crowd(change=None):
    return [of(number, change) for number in range(10, 30)]


def test_only_a_mark_on_both_sides_is_odd():
    clean, marked = of(1), of(2, NOISE)
    assert 2.5 < oddness(of(3, NOISE), marked, crowd()) < ODDEST
    assert oddness(of(3, NOISE), clean + marked + clean, crowd()) > 2.5
    for pair in ((clean, of(3)), (clean, marked), (marked, clean)):
        assert oddness(*pair, crowd()) < -1


def test_a_look_that_others_have_too_is_not_odd():
    for others in (crowd(NOISE), crowd()[:16] + crowd(NOISE)[16:]):
        assert oddness(of(1, NOISE), of(2, NOISE), others) < 0


def test_a_darker_skin_is_not_odd():
    def darker(image):
        return image / 2

    assert oddness(of(1, darker), of(2, darker), crowd()) < -1


def test_nothing_is_odd_without_looks_to_go_by():
    marked = of(1, NOISE)
    assert oddness(marked, b"", crowd()) == oddness(marked, marked, [b"", b""]) == 0


@pytest.mark.parametrize(("count", "away"), [(1, 28), (2, 24), (25, 14)])
def test_it_is_as_defined_in_any_order(count, away):
    random = np.random.default_rng(count)
    others = random.integers(-12, 12, (count, MEASURES)).astype("<i2")
    far = random.integers(away - 3, away + 3, MEASURES).astype("<i2")
    centred = others - others.mean(axis=0)
    scatter = centred.T @ centred + PRIOR_PALMS * STEPS**2 * np.eye(MEASURES)
    spread = scatter / (count + PRIOR_PALMS)
    apart = far - others.mean(axis=0)
    distance = apart @ np.linalg.inv(spread * (1 + 1 / count)) @ apart / MEASURES
    expected = (4 * np.log(distance) - 1.5) * count / (count + 2)

    looks = [row.tobytes() for row in others]
    found = oddness(far.tobytes(), far.tobytes(), looks)
    assert found == pytest.approx(expected)
    assert found == oddness(far.tobytes(), far.tobytes(), looks[::-1])
