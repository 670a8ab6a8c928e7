"""Each descriptor against its definition, in plain numpy."""

from math import comb

import cv2
import numpy as np
import pytest
from scipy.ndimage import correlate

from palmary_models.features.line_energy import CHANNELS, GRID, STEP, line_energy
from palmary_models.features.lines import FAINT, gabor_kernels, line_code, line_responses
from palmary_models.features.pclbp import pclbp
from palmary_models.features.phog import phog, phog_views
from palmary_models.features.relief import relief
from palmary_models.features.template import Template, extract, unpack
from palmary_models.synthetic.palms import synthetic_roi


def test_pclbp_of_one_pixel_is_as_worked_out_from_the_equations():
    # Anticlockwise from the right, neighbour minus centre is 3, 2, 1, 0, -1, -2, -3, -4.
    image = np.array([[100, 101, 102], [99, 100, 103], [98, 97, 96]], np.uint8)
    expected = np.zeros(256)
    # The thresholds 1, -3, 3 and -1 are reached by the first 3, 7, 1 and 5 neighbours.
    expected[[0b111, 0b1111111, 0b1, 0b11111]] = 1 / 4
    np.testing.assert_array_equal(pclbp(image, radius=1), expected)


@pytest.mark.parametrize(("shape", "radius"), [((128, 128), 6), ((37, 50), 1), ((64, 41), 9)])
def test_pclbp_follows_equations_1_to_3(shape, radius):
    image = np.random.default_rng(radius).choice([0, 1, 3, 4, 7, 252, 255], shape)
    y, x = np.mgrid[radius : shape[0] - radius, radius : shape[1] - radius]
    angles = np.arange(8) * np.pi / 4
    steps = np.rint(radius * np.array([-np.sin(angles), np.cos(angles)]).T).astype(int)
    codes = [
        sum((image[y + dy, x + dx] - image[y, x] >= level) << p for p, (dy, dx) in enumerate(steps))
        for level in ((-1) ** j * comb(3, j) for j in range(4))
    ]
    expected = np.bincount(np.ravel(codes), minlength=256) / np.size(codes)
    np.testing.assert_allclose(pclbp(image.astype(np.uint8), radius), expected, atol=1e-7)


def plain_phog(image, edges=True, down=0, right=0):
    dx, dy = (cv2.Sobel(image, cv2.CV_64F, *order) for order in ((1, 0), (0, 1)))
    octant = np.floor(np.arctan2(dy, dx) / (np.pi / 4) + 1e-9) % 8
    y, x = np.indices(image.shape)
    points = np.c_[(y - down).ravel() + 0.5, (x - right).ravel() + 0.5, octant.ravel()]
    weights, span = (np.hypot(dx, dy) * edges).ravel(), [(0, 128), (0, 128), (0, 8)]
    levels = [np.histogramdd(points, (n, n, 8), span, weights=weights)[0] for n in (1, 2, 4, 8)]
    pyramid = np.concatenate([level.ravel() for level in levels])
    return pyramid / pyramid.sum()


def test_phog_is_the_pyramid_of_weighted_orientations():
    image = synthetic_roi(1)
    edges = np.random.default_rng(0).random(image.shape) < 0.3
    np.testing.assert_allclose(phog(image), plain_phog(image), atol=1e-6)
    np.testing.assert_allclose(phog(image, edges), plain_phog(image, edges), atol=1e-6)


def test_phog_views_move_the_cells():
    image, offsets = synthetic_roi(2), np.array([-6, 0, 6])
    expected = [plain_phog(image, True, down, right) for down in offsets for right in offsets]
    np.testing.assert_allclose(phog_views(image, offsets), expected, atol=1e-6)


def test_line_responses_are_correlations_with_the_gabor_kernels():
    fine = relief(synthetic_roi(3)).fine
    expected = [correlate(fine, kernel, mode="constant") for kernel in gabor_kernels()]
    np.testing.assert_allclose(line_responses(fine), expected, atol=1e-4)


def test_line_code_holds_the_signs():
    responses = line_responses(relief(synthetic_roi(3)).fine)
    clear = np.abs(responses).max(axis=0) > FAINT
    expected = np.packbits(responses < 0, axis=0, bitorder="little")[0]
    assert clear.mean() > 0.9
    np.testing.assert_array_equal(line_code(responses, 8)[8:-8, 8:-8][clear], expected[clear])


@pytest.mark.parametrize("level", [0, 90, 255])
def test_a_flat_area_agrees_with_another_only_by_chance(level):
    images = [synthetic_roi(palm).copy() for palm in (4, 5)]
    for image in images:
        image[:, :64] = level
    a, b = (line_code(line_responses(relief(image).fine))[:, :28] for image in images)
    assert np.bitwise_count(a ^ b).mean() / 8 == pytest.approx(0.5, abs=0.02)


def test_relief_hardly_depends_on_exposure():
    image = synthetic_roi(6)
    dim = relief((image * 0.6 + 20).astype(np.uint8))
    assert np.corrcoef(relief(image).fine.ravel(), dim.fine.ravel())[0, 1] > 0.9
    assert dim.fine.std() == pytest.approx(relief(image).fine.std(), rel=0.1)


def test_line_energy_is_the_centred_root_of_pooled_dark_lines():
    layers = relief(synthetic_roi(7))
    responses = line_responses(layers.fine)
    dark = np.maximum(-responses, 0)
    weights = np.exp(-(((np.arange(64) - 6.5 - STEP * np.arange(GRID)[:, None]) / 2.4) ** 2) / 2)
    weights[weights < 0.02] = 0
    lines = np.sqrt(weights @ np.maximum(dark - dark.mean(axis=0), 0) @ weights.T)
    lines -= lines.mean(axis=(1, 2), keepdims=True)
    coarse = weights @ layers.coarse @ weights.T
    expected = np.array([*lines / np.linalg.norm(lines), 0.4 * coarse / np.linalg.norm(coarse)])
    found = line_energy(responses, layers.coarse).reshape(GRID, GRID, CHANNELS)
    np.testing.assert_allclose(found, expected.transpose(1, 2, 0), atol=1e-4)


def test_a_view_one_step_away_holds_the_neighbouring_points():
    layers = relief(synthetic_roi(7))
    views = line_energy(line_responses(layers.fine), layers.coarse, (0, 2 * STEP))
    middle, right, down, _ = views.reshape(4, GRID, GRID, CHANNELS)
    np.testing.assert_array_equal(right[:, :-2], middle[:, 2:])
    np.testing.assert_array_equal(down[:-2], middle[2:])
    assert not right[:, -1].any()


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_image_has_a_finite_template(level):
    record = unpack([extract(np.full((128, 128), level, np.uint8))])
    assert np.isfinite(record["texture"]).all()
    assert not record["lines"].any()


def test_a_template_survives_storage_and_shows_nothing_when_printed():
    template = extract(synthetic_roi(8))
    assert Template.from_bytes(template.to_bytes()) == template == extract(synthetic_roi(8))
    assert repr(template) == "Template(...)"
    with pytest.raises(ValueError, match="bytes"):
        Template.from_bytes(template.to_bytes()[:-1])


def test_a_template_of_extractor_1_lacks_only_its_look():
    new = extract(synthetic_roi(8))
    old = Template.from_bytes(new.to_bytes()[:6098])
    assert (len(old.look), len(new.look)) == (0, 20)
    assert unpack([old, new]).tobytes() == 2 * old.to_bytes()
