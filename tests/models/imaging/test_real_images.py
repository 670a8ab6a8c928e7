"""The figures of docs/images.md. Run with PALM_DATA set, and with -s to see them."""

from collections import Counter

import numpy as np
import pytest

from palmary_models.imaging.decoding import decode
from palmary_models.imaging.errors import ImageError
from palmary_models.imaging.quality import Purpose, assess
from palmary_models.imaging.roi import ROI_SIZE, resize, to_grey
from palmary_models.terms import Input
from tests.models.imaging import scenes, things
from tests.models.imaging.forms import FORMS
from tests.models.imaging.real import COEP, POLYU, as_file, needs_palms, open_set, read, rows

pytestmark = needs_palms

# Changed probes are every n-th, which still takes one from each enrolled palm.
STEP = {POLYU: 5, COEP: 1}
ANY_CAMERA = [
    scenes.turned,
    scenes.scaled,
    scenes.gamma,
    scenes.contrast,
    scenes.sharpened,
    scenes.noisy,
    scenes.all_at_once,
]
BACKGROUNDS = [scenes.on_white, scenes.on_grey, scenes.on_wood]
OTHER_RIGS = [
    scenes.unevenly_lit,
    scenes.overexposed,
    scenes.in_ambient_light,
    scenes.with_rig,
    scenes.with_pegs,
    scenes.through_a_window,
    scenes.another_scanner,
]
OTHER_PHOTOS = [
    scenes.colourless,
    scenes.colourless_on_white,
    scenes.on_any_colour,
    scenes.with_sleeve_and_ring,
]


@pytest.mark.parametrize(("name", "refused"), [("tongji", 0), ("polyu-ms", 0), ("iitd", 0.02)])
def test_ready_rois_are_taken_for_rois_and_accepted(name, refused):
    images = [read(row["path"].read_bytes(), None)[0] for row in rows(name)]
    hands = sum(image.source is Input.HAND for image in images)
    faults = {p.value: sum(bool(image.quality.refusals(p)) for image in images) for p in Purpose}
    print(f"\n{name}: {len(images)} images, {hands} taken for hands, refused {faults}")
    assert hands <= 0.001 * len(images)
    assert max(faults.values()) <= refused * len(images)


@pytest.mark.parametrize(("spoil", "side"), [(things.stretched, 256), (things.dirty, 128)])
def test_stretched_and_dirty_rois_are_taken_for_rois(spoil, side):
    random = np.random.default_rng(0)
    sources = Counter()
    for row in rows("tongji")[::15] + rows("polyu-ms")[::61] + rows("iitd")[::6]:
        roi = spoil(resize(to_grey(decode(row["path"].read_bytes())), ROI_SIZE, ROI_SIZE), random)
        try:
            sources[read(as_file(resize(roi, side, side)), None)[0].source.value] += 1
        except ImageError as error:
            sources[error.reason] += 1
    print(f"\n{spoil.__name__}: {sources}")
    assert sources["roi"] >= 0.99 * sources.total()


@pytest.mark.parametrize("spoil", [things.blanked, things.moved])
def test_partly_blank_and_loosely_cropped_palms_may_be_enrolled(spoil):
    random = np.random.default_rng(0)
    refused = Counter()
    for row in rows("tongji")[::3] + rows("polyu-ms")[::23]:
        roi = spoil(decode(row["path"].read_bytes()), random)
        refused[bool(assess(roi).refusals(Purpose.ENROL))] += 1
    print(f"\n{spoil.__name__}: {refused[True]} of {refused.total()} refused")
    assert refused[True] <= 0.002 * refused.total()


@pytest.mark.parametrize("name", [POLYU, COEP])
def test_whole_hands_are_found_and_strangers_are_not(name):
    trial = open_set(name)
    genuine, strangers = trial.outcomes(trial.genuine), trial.outcomes(trial.strangers)
    print(f"\n{name}: {genuine}, strangers {strangers}, not enrolled {trial.refused_enrolments}")
    assert genuine["found"] >= 0.99 * genuine.total()
    assert strangers["wrong name"] <= 0.001 * strangers.total()


@pytest.mark.parametrize(
    ("name", "change", "least"),
    [
        *((name, change, 0.97) for name in (POLYU, COEP) for change in ANY_CAMERA),
        *((COEP, change, 0.97) for change in BACKGROUNDS),
        *((name, change, 0.95) for name in (POLYU, COEP) for change in OTHER_RIGS),
        *((COEP, change, 0.95) for change in OTHER_PHOTOS),
        # These two are known weaknesses; the floors only keep them from growing.
        (COEP, scenes.fingers_together, 0.8),
        (COEP, scenes.on_clutter, 0.7),
    ],
)
def test_changed_hands_are_found_and_strangers_are_not(name, change, least):
    trial = open_set(name)
    # The made-up rigs and rooms are slow to paint on a large photo.
    shrink = 2 if name == COEP and change not in ANY_CAMERA + BACKGROUNDS else 1
    genuine = trial.outcomes(trial.genuine[:: STEP[name]], change, shrink)
    strangers = trial.outcomes(trial.strangers[:: 3 * STEP[name]], change, shrink)
    print(f"\n{name} {change.__name__}: {genuine}, strangers {strangers}")
    assert genuine["found"] >= least * genuine.total()
    assert genuine["wrong name"] + strangers["wrong name"] == 0


@pytest.mark.parametrize("name", [POLYU, COEP])
def test_a_real_hand_and_its_crop_get_the_same_decision_in_every_form(name):
    trial = open_set(name)
    for key, path in (trial.genuine[0], trial.strangers[0]):
        hand = to_grey(decode(path.read_bytes()))
        roi = read(path.read_bytes(), None)[0].crops[0].core
        images = hand, roi, resize(roi, ROI_SIZE // 2, ROI_SIZE // 2), resize(roi, 600, 560)
        outcomes = Counter(trial.outcome(key, form(i)) for form in FORMS.values() for i in images)
        assert set(outcomes) == {"no name" if key is None else "found"}
