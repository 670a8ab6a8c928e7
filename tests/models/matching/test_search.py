from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest

from benchmarks import marks
from palmary_models.features.template import extract
from palmary_models.matching import calibration, inquiry
from palmary_models.matching.blemishes import blemishes
from palmary_models.matching.decision import Candidate, decide
from palmary_models.matching.enrolment import owners, strays
from palmary_models.matching.gallery import Gallery
from palmary_models.matching.probe import Probe
from palmary_models.matching.search import identify, verify
from palmary_models.terms import Band, Outcome
from tests.models.matching.palms import SIZE, gallery, image, model, palm, probe, roi

RED, NIR, WHITE = Band.RED, Band.NIR, Band.WHITE


def named(*arguments, **options):
    match = identify(*arguments, **options).match
    return match and match.subject


@pytest.mark.parametrize("size", [0, 1, 2, SIZE])
def test_enrolled_palms_are_named_and_strangers_are_not(size):
    enrolled = gallery([palm(n) for n in range(size)])
    assert [named(enrolled, probe(n)) for n in range(size)] == list(range(size))
    assert {identify(enrolled, probe(n)).outcome for n in range(900, 920)} == {Outcome.NO_MATCH}


def test_the_very_image_that_was_enrolled_is_named():
    assert [named(gallery(), probe(n, shot=0)) for n in range(10)] == list(range(10))


def test_palms_are_found_before_any_training():
    enrolled = Gallery()
    enrolled.put([palm(n) for n in range(SIZE)])
    assert [named(enrolled, probe(n)) for n in range(SIZE)] == list(range(SIZE))


def test_the_answer_does_not_depend_on_the_order_of_enrolment():
    shuffled = gallery([palm(n) for n in (*range(SIZE, SIZE + 9), *reversed(range(SIZE)))])
    shuffled.remove(range(SIZE, SIZE + 9))
    for number in (3, 900):
        assert identify(shuffled, probe(number), top=5) == identify(gallery(), probe(number), top=5)


def test_a_removed_palm_is_unknown_and_a_replaced_one_is_the_new_one():
    enrolled = gallery()
    enrolled.remove([1, 12345])
    enrolled.put([palm(900)._replace(key=2, subject=2)])
    assert [named(enrolled, probe(n)) for n in (1, 2, 900)] == [None, None, 2]


def test_adopting_a_model_is_the_same_as_starting_with_it():
    enrolled = Gallery()
    enrolled.put([palm(n) for n in range(SIZE)])
    sketches = model().sketch([palm(n).templates[WHITE] for n in range(1, SIZE + 1)])
    enrolled.adopt(WHITE, model(), np.arange(1, SIZE + 1), sketches, changed=[palm(0)])
    for number in (0, 5, SIZE):
        assert identify(enrolled, probe(number), top=3) == identify(gallery(), probe(number), top=3)


def test_searches_stay_right_while_others_come_and_go():
    enrolled, visitors = gallery(), [palm(n) for n in range(100, 105)]

    def churn():
        for _ in range(100):
            enrolled.put([*visitors, palm(7)])
            enrolled.remove(visitor.key for visitor in visitors)

    with ThreadPoolExecutor(3) as pool:
        writer = pool.submit(churn)
        assert set(pool.map(lambda shot: named(enrolled, probe(7, shot)), range(5, 45))) == {7}
        writer.result()


@pytest.mark.parametrize("top", [1, 5, 50, 100])
def test_candidates_are_as_many_as_asked_and_best_first(top):
    candidates = identify(gallery(), probe(4), top=top).candidates
    scores = [candidate.score for candidate in candidates]
    assert (len(scores), candidates[0].palm) == (min(top, SIZE), 4)
    assert scores == sorted(scores, reverse=True)


def test_verify_passes_only_the_claimed_subject():
    assert verify(gallery(), probe(4), [4, 5]).match.palm == 4
    refused = verify(gallery(), probe(4), [5])
    assert (refused.match, [candidate.palm for candidate in refused.candidates]) == (None, [5])


@pytest.mark.parametrize(("degrees", "scale", "pixels"), [(25, 1, 0), (0, 1.2, 0), (-15, 0.9, 28)])
def test_a_loose_crop_is_found_by_identify_and_verify(degrees, scale, pixels):
    warp = cv2.getRotationMatrix2D((63.5, 63.5), degrees, scale)
    warp[0, 2] += pixels
    for number in range(5):
        loose = probe(number, change=lambda roi: cv2.warpAffine(roi, warp, (128, 128)))
        assert named(gallery(), loose) == number
        assert verify(gallery(), loose, [number]).outcome is Outcome.MATCH


def test_any_of_an_images_crops_may_be_the_right_one():
    right, wrong = image(3), image(900)
    assert named(gallery(), Probe([replace(right, crops=wrong.crops + right.crops)])) == 3


@pytest.mark.parametrize("sharing", [1, 5])
@pytest.mark.parametrize("mark", marks.MARKS[:-1], ids=lambda mark: mark.__name__)
def test_a_mark_that_strangers_share_with_the_enrolled_names_nobody(mark, sharing):
    change = mark(np.random.default_rng(sharing))
    enrolled = gallery([palm(n, change=change if n < sharing else None) for n in range(SIZE)])
    assert [named(enrolled, probe(n, change=change)) for n in range(900, 905)] == [None] * 5


def test_a_palm_with_a_fifth_blanked_is_found():
    covers = [marks.blanked(np.random.default_rng(n)) for n in range(10)]
    enrolled = gallery([palm(n, change=cover) for n, cover in enumerate(covers)])
    assert [named(enrolled, probe(n, change=c)) for n, c in enumerate(covers)] == list(range(10))


def test_bands_are_fused_whatever_subset_each_palm_has():
    subsets = [(RED,), (NIR,), (RED, NIR), (WHITE, NIR)]
    enrolled = gallery([palm(n, bands=subsets[n % 4]) for n in range(12)])
    for n in range(12):
        match = identify(enrolled, Probe([image(n, band=band) for band in Band])).match
        assert (match.subject, set(match.bands)) == (n, set(subsets[n % 4]))


@pytest.mark.parametrize("second_band", [RED, NIR])
def test_two_enrolled_people_in_one_request_are_ambiguous(second_band):
    enrolled = gallery([palm(n, bands=(RED, NIR)) for n in range(12)])
    decision = identify(enrolled, Probe([image(1, band=RED), image(2, band=second_band)]))
    assert (decision.outcome, decision.match) == (Outcome.AMBIGUOUS, None)


def test_one_palm_under_two_subjects_is_ambiguous_but_not_under_one():
    twice = gallery([palm(1), palm(2), palm(1, 3)._replace(key=8, subject=8)])
    assert identify(twice, probe(1)).outcome is Outcome.AMBIGUOUS
    twice.put([palm(1, 3)._replace(key=8)])
    assert named(twice, probe(1)) == 1


@pytest.mark.parametrize(
    ("scores", "outcome"),
    [([49], "no_match"), ([50, 49], "match"), ([55, 53], "ambiguous"), ([200, 53], "match")],
)
def test_a_second_subject_matters_only_if_it_passes_and_is_no_fluke(scores, outcome):
    candidates = [Candidate(n, n, score, {}) for n, score in enumerate(scores)]
    assert decide(candidates, 50).outcome == outcome


@pytest.mark.parametrize(("fpir", "size"), [(1e-4, 1), (0.1, 500), (1e-6, 10**6)])
def test_the_threshold_spreads_fpir_over_the_gallery(fpir, size):
    each = 10 ** (-calibration.threshold(fpir, size) / 10)
    assert 1 - (1 - each) ** size == pytest.approx(fpir, rel=1e-3)


def test_owners_are_the_enrolled_palms_that_the_images_show():
    images = Probe([image(4, shot) for shot in (5, 6, 7)])
    assert [owner.subject for owner in owners(gallery(), images)] == [4]
    assert not owners(gallery(), probe(900))


@pytest.mark.parametrize(
    ("numbers", "enrolled", "expected"),
    [
        ([1, 1, 1], None, []),
        ([1, 2, 1], None, [1]),
        ([2, 1, 1], None, [0]),
        ([2, 1], 1, [0]),
        ([2, 2], 1, [0, 1]),
    ],
)
def test_strays_are_the_images_of_another_palm(numbers, enrolled, expected):
    images = Probe([image(number, 5 + shot) for shot, number in enumerate(numbers)])
    assert strays(images, palm(enrolled).templates if enrolled else {}) == expected


def test_a_mark_on_every_image_is_found_and_nothing_else_is():
    pattern = np.random.default_rng(0).normal(0, 30, (32, 32)).repeat(4, 0).repeat(4, 1)
    pattern[:, 48:] = 0
    own, *others = (extract(roi(n, change=pattern.__add__)).imprint for n in range(9))
    found = blemishes(own, others)
    assert found[:, :20].mean() > 0.8
    assert not found[:, 32:].any()


def test_a_large_gallery_gives_the_same_answers(monkeypatch):
    monkeypatch.setattr(inquiry, "LARGE_SHELF", 10)
    assert [named(gallery(), probe(n)) for n in (1, 2, 900)] == [1, 2, None]
