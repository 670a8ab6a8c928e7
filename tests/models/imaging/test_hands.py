import cv2
import numpy as np
import pytest

from palmary_models.imaging import framing
from palmary_models.imaging.errors import ImageError
from palmary_models.imaging.hand.crop import crop
from palmary_models.imaging.hand.locator import locate
from palmary_models.imaging.quality import Purpose
from palmary_models.imaging.reading import read_capture
from palmary_models.imaging.roi import resize, to_grey
from palmary_models.matching.gallery import Gallery, Palm
from palmary_models.matching.probe import Probe
from palmary_models.matching.search import identify
from palmary_models.synthetic.hands import hand_mask, hand_pose, synthetic_hand
from palmary_models.synthetic.palms import synthetic_png, synthetic_roi
from palmary_models.terms import Band, Input
from tests.models.imaging import scenes, things
from tests.models.imaging.forms import FORMS, saved


def scene(palm):
    return scenes.Scene(synthetic_hand(palm), hand_mask(palm), hand_pose(palm))


def read(pixels, input=Input.AUTO, purpose=Purpose.ENROL):
    return read_capture({Band.WHITE: saved(pixels, "BMP")}, input, purpose)[0]


def refusal(pixels, input=Input.AUTO):
    with pytest.raises(ImageError) as caught:
        read(pixels, input)
    return caught.value


@pytest.fixture(scope="module")
def owner():
    """Identifies a file among ten palms that were enrolled from ready ROIs."""

    def probe(data):
        return Probe(read_capture({Band.WHITE: data}, Input.AUTO, Purpose.IDENTIFY))

    gallery = Gallery()
    gallery.put([Palm(p, p, {Band.WHITE: probe(synthetic_png(p)).templates()}) for p in range(10)])
    return lambda data: getattr(identify(gallery, probe(data)).match, "palm", None)


@pytest.mark.parametrize(
    "change",
    [
        scenes.unchanged,
        scenes.turned,
        scenes.all_at_once,
        scenes.colourless,
        scenes.on_white,
        scenes.colourless_on_white,
        scenes.on_grey,
        scenes.on_wood,
        scenes.on_any_colour,
        scenes.unevenly_lit,
        scenes.with_rig,
        scenes.with_pegs,
        scenes.with_sleeve_and_ring,
        scenes.fingers_together,
        scenes.through_a_window,
    ],
)
def test_the_first_pose_is_the_palms(change):
    for palm in range(4):
        changed = change(scene(palm), np.random.default_rng(palm))
        found = locate(changed.pixels)[0].within(changed.pixels)
        assert changed.pose.distance(found) < 0.1


def test_a_hand_at_any_angle_matches_its_ready_roi_and_no_other(owner):
    for palm in range(12):
        turned = scenes.turned(scene(palm), np.random.default_rng(palm))
        assert owner(saved(turned.pixels, "BMP")) == (palm if palm < 10 else None)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gets_the_same_decision(owner, form):
    assert owner(FORMS[form](synthetic_roi(3, 1))) == 3
    assert owner(FORMS[form](to_grey(synthetic_hand(3, 1)))) == 3
    assert owner(FORMS[form](synthetic_roi(33, 1))) is None


@pytest.mark.parametrize("size", [(64, 64), (150, 128), (300, 280), (2000, 2000)])
def test_a_roi_of_any_size_is_a_roi(owner, size):
    roi = resize(synthetic_roi(3, 1), *size)
    assert read(roi).source is Input.ROI
    assert owner(saved(roi, "BMP")) == 3


@pytest.mark.parametrize(("spoil", "side"), [(things.stretched, 256), (things.dirty, 128)])
def test_strong_creases_and_dirt_seldom_start_a_search_for_a_hand(monkeypatch, spoil, side):
    searches = []
    monkeypatch.setattr(framing, "locate", lambda pixels: searches.append(pixels) or [])
    random = np.random.default_rng(0)
    for palm in range(40):
        roi = resize(spoil(synthetic_roi(palm), random), side, side)
        assert read(roi, purpose=None).source is Input.ROI
    assert len(searches) <= 2


@pytest.mark.parametrize("change", [scenes.on_grey, scenes.on_wood, scenes.through_a_window])
def test_a_faint_or_tightly_framed_hand_is_not_taken_for_a_roi(change):
    for palm in range(4):
        pixels = change(scene(palm), np.random.default_rng(palm)).pixels
        side = min(pixels.shape[:2])
        assert read(pixels[:side, :side], purpose=None).source is Input.HAND


def test_a_hand_that_fades_into_the_dark_is_not_taken_for_a_roi():
    for palm in range(4):
        lit = scenes.unevenly_lit(scene(palm), np.random.default_rng(palm))
        assert read(lit.pixels[220:520, 130:430], purpose=None).source is Input.HAND


def test_a_hand_too_small_to_use_is_not_taken_for_a_roi():
    for palm in range(4):
        with pytest.raises(ImageError, match="large in the frame"):
            read(resize(synthetic_hand(palm)[120:560, 60:500], 120, 120), purpose=None)


@pytest.mark.parametrize("side", [300, 560])
def test_a_square_picture_of_a_hand_is_a_hand_with_one_crop(side):
    image = read(resize(synthetic_hand(1)[20:580], side, side))
    assert (image.source, len(image.crops)) == (Input.HAND, 1)


@pytest.mark.parametrize("shape", [(400, 400), (480, 640)])
@pytest.mark.parametrize("background", [0, 30, 255])
def test_a_photo_without_a_hand_is_never_taken_for_a_roi(shape, background):
    fist = cv2.circle(np.zeros(shape, np.uint8), (200, 200), 180, 1, -1)
    error = refusal(np.where(fist, resize(synthetic_roi(1), *shape[::-1]), np.uint8(background)))
    assert error.reason == "no_hand"
    assert "fingers apart" in str(error)


def test_an_image_that_could_be_either_asks_for_input():
    oblong = resize(synthetic_roi(1), 280, 200)
    assert "input=roi" in str(refusal(oblong))
    assert read(oblong, Input.ROI).source is Input.ROI


def test_the_stated_input_is_not_second_guessed():
    assert refusal(synthetic_roi(1), Input.HAND).reason == "no_hand"
    assert refusal(resize(synthetic_roi(1), 300, 128), Input.ROI).reason == "not_square"


@pytest.mark.parametrize("thing", [things.clouds, things.smoothed_noise, things.stripes])
def test_no_hand_is_seen_in_a_texture(thing):
    for seed in range(4):
        assert not locate(resize(thing(np.random.default_rng(seed)), 400, 300))


def test_the_background_between_the_fingers_is_never_the_hand():
    random = np.random.default_rng(0)
    for palm in range(4):
        wall = 190 * resize(synthetic_roi(50 + palm), 560, 640).astype(float) / 140
        dark = scene(palm).showing(to_grey(synthetic_hand(palm)) * 0.5)
        photo = scenes.turned(dark.painted(dark.hand < 128, wall), random)
        for sighting in locate(photo.pixels):
            assert photo.pose.distance(sighting.within(photo.pixels)) < 0.25


def test_what_is_not_hand_is_black_in_the_crop():
    hand = scene(1)
    bitten = hand.painted(np.abs(hand.palm_coordinates() - (1 + 1.1j)) < 0.75, (28, 30, 34))
    core = crop(to_grey(bitten.pixels), locate(bitten.pixels)[0]).core
    assert not core[-20:, -20:].any()
    assert core[:, :80].min() > 60


def test_a_band_that_cannot_be_segmented_takes_the_pose_of_another():
    white, infrared = synthetic_hand(1), synthetic_hand(1, band=Band.NIR)
    hand = cv2.erode(hand_mask(1), np.ones((25, 25), np.uint8)) > 0
    murky = np.where(hand, infrared, np.uint8(np.median(infrared[hand])))
    murky[:290] = murky[0, 0]
    assert refusal(murky).reason == "no_hand"

    files = {Band.NIR: saved(murky, "BMP"), Band.WHITE: saved(white, "BMP")}
    lent = read_capture(files, Input.AUTO, Purpose.ENROL)[0]
    assert np.corrcoef(lent.crops[0].core.ravel(), read(infrared).crops[0].core.ravel())[0, 1] > 0.9


def test_a_hand_in_doubt_is_searched_but_not_enrolled_and_inspection_says_so():
    both = np.hstack([synthetic_hand(1), synthetic_hand(2)])
    assert len(read(both, purpose=Purpose.IDENTIFY).crops) == 2
    assert refusal(both).reason == "unclear_hand"
    assert read(both, purpose=None).quality.refusals(Purpose.ENROL)[0].reason == "unclear_hand"


def test_an_error_names_the_band_at_fault():
    for bad in (b"", saved(np.zeros((128, 128), np.uint8), "PNG")):
        with pytest.raises(ImageError) as caught:
            read_capture({Band.RED: synthetic_png(1), Band.NIR: bad}, Input.AUTO, Purpose.ENROL)
        assert caught.value.band is Band.NIR


def test_inspection_returns_a_poor_image_with_its_reasons():
    image = read(things.blurred(synthetic_roi(1), 4), purpose=None)
    assert image.quality.refusals(Purpose.ENROL)[0].reason == "blurred"
