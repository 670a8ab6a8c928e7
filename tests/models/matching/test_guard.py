"""What the guard doubts, on palms and marks that it was not trained on."""

from functools import partial
from itertools import product

import numpy as np
import pytest
from scipy.signal import correlate

from benchmarks import marks
from palmary_models.features.template import extract
from palmary_models.matching import guard, networks
from palmary_models.matching.oddness import oddness
from palmary_models.matching.probe import Crop
from palmary_models.matching.search import identify
from palmary_models.matching.traits import Traits
from palmary_models.terms import DEFAULT_FPIR, Band
from tests.models.matching.palms import SIZE, gallery, palm, probe, roi


def test_the_networks_read_the_traits_that_are_measured():
    assert len(networks.glance().inward) == len(Traits._fields)
    assert len(networks.scrutiny().head.inward) == networks.CONVOLUTIONS[-1][0] + len(
        Traits._fields
    )


@pytest.mark.parametrize(("side", "stride"), [(1, 1), (2, 2), (3, 1), (3, 2)])
def test_a_convolution_is_as_defined(side, stride):
    random = np.random.default_rng(side)
    maps, filters = random.normal(size=(8, 8, 3)), random.normal(size=(side, side, 3, 2))
    padded = np.pad(maps, [((side - 1) // 2,) * 2] * 2 + [(0, 0)])
    sums = np.dstack([correlate(padded, filters[..., n], "valid") for n in range(2)])
    found = networks.Convolution(filters, np.array([0.5, -1]), stride)(maps)
    assert found == pytest.approx((sums[::stride, ::stride] + (0.5, -1)).clip(min=0), abs=1e-5)


@pytest.mark.parametrize("band", [Band.WHITE, Band.NIR])
def test_one_palm_passes_in_another_shot_and_in_the_same(band):
    for number in range(20_000, 20_010):
        imprint = extract(roi(number, 0, band)).imprint
        for shot in (0, 1):
            seen = Crop(band, roi(number, shot, band)).pair(imprint)
            assert guard.margin(seen) > guard.needed_margin(100, DEFAULT_FPIR)


def test_the_wrong_names_from_drifting_marks_are_stopped(monkeypatch):
    cases = []
    for mark, draw in product((marks.dirt, marks.smudge, marks.hairs, marks.several), range(5)):
        random = np.random.default_rng(draw)
        change = partial(marks.drifting, mark(random), random)
        enrolled = gallery([palm(0, 3, change=change), *map(palm, range(1, SIZE))])
        cases += [(enrolled, probe(n, change=change)) for n in range(20_000, 20_003)]

    def named():
        return sum(identify(*case).match is not None for case in cases)

    assert not named()
    monkeypatch.setattr("palmary_models.matching.findings.margin", lambda *_: np.inf)
    assert named() > 10


def test_the_only_palm_from_another_camera_is_found():
    def other_camera(image):
        return marks.smooth(image, 1.2)

    for number in range(20_000, 20_005):
        newcomer = palm(number, change=other_camera)
        look = newcomer.templates[Band.WHITE][0].look
        assert oddness(look, look, [palm(n).templates[Band.WHITE][0].look for n in range(20)]) > 2.5
        enrolled = gallery([newcomer, *map(palm, range(SIZE))])
        assert identify(enrolled, probe(number, change=other_camera)).match.palm == number


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_image_has_a_margin_that_is_a_number(level):
    blank = Crop(Band.WHITE, np.full((128, 128), level, np.uint8))
    palm = Crop(Band.WHITE, roi(1))
    for one, other in ((blank, blank), (blank, palm), (palm, blank)):
        assert np.isfinite(guard.margin(one.pair(other.template.imprint)))
        assert one.compare([other.template.imprint]) < guard.GUARDED_STRENGTH or one is other


def test_more_samples_ask_for_more_and_only_a_looser_fpir_for_less():
    needed = guard.needed_margin
    assert needed(1, DEFAULT_FPIR) == needed(1, 1e-9) == 0
    assert needed(1, 0.1) == needed(1, 0.001) < 0 < needed(2, DEFAULT_FPIR)
    assert needed(2, DEFAULT_FPIR) < needed(3, DEFAULT_FPIR) <= needed(100, DEFAULT_FPIR)
