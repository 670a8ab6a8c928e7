from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import map_coordinates
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from palmary_models.evaluation.methods import vote
from palmary_models.evaluation.methods.block_lbp import BlockLbp
from palmary_models.evaluation.methods.haar import Haar
from palmary_models.evaluation.methods.pca import Pca
from palmary_models.evaluation.methods.pclbp_phog import PclbpPhog
from palmary_models.evaluation.methods.pcmlbp import Pcmlbp, interpolated_pclbp
from palmary_models.evaluation.methods.registry import METHODS
from palmary_models.synthetic.palms import synthetic_roi

ROI = synthetic_roi(1)


def clusters(sizes, dimensions, seed=0):
    random = np.random.default_rng(seed)
    spread = np.geomspace(1, 0.05, dimensions)
    palms = [
        (random.normal(size=dimensions) + random.normal(size=(size, dimensions))) * spread
        for size in sizes
    ]
    return [palm.astype(np.float32) for palm in palms], random.normal(size=(7, dimensions)) * spread


def nearest(distances, sizes):
    return np.stack([part.min(axis=1) for part in np.split(distances, np.cumsum(sizes)[:-1], 1)], 1)


def test_one_member_on_all_features_is_pca_then_lda_up_to_a_constant_a_probe():
    sizes = [9, 20, 14, 11]
    palms, probes = clusters(sizes, 12)
    samples, labels = np.concatenate(palms, dtype=float), np.repeat(range(4), sizes)
    pca = PCA(0.99).fit(samples)
    lda = LinearDiscriminantAnalysis(solver="lsqr").fit(pca.transform(samples), labels)
    difference = PclbpPhog(members=1).enrol(palms)(probes) - lda.decision_function(
        pca.transform(probes)
    )
    assert np.ptp(difference, axis=1).max() < 1e-4


def test_a_probe_at_a_palm_s_mean_scores_the_same_wherever_that_palm_lies():
    palms, _ = clusters([10] * 4, 12)
    scores = PclbpPhog(features=8).enrol(palms)(np.array([palm.mean(axis=0) for palm in palms]))
    assert np.diag(scores) == pytest.approx(10 * np.log(1 / 4), abs=1e-4)


def test_pca_measures_distance_in_scikit_learn_s_subspace():
    sizes = [2, 3, 1, 2]
    palms, probes = clusters(sizes, 40)
    pca = PCA(0.9).fit(samples := np.concatenate(palms))
    expected = nearest(cdist(pca.transform(probes), pca.transform(samples)), sizes)
    assert Pca(0.9).enrol(palms)(probes) == pytest.approx(-expected, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "weights"),
    [("CA", [[1, 1], [1, 1]]), ("CH", [[1, 1], [-1, -1]]), ("CCV", [[1, 1, -1, -1]] * 4)],
)
def test_a_haar_subband_is_sums_and_differences_scaled_to_unit_range(name, weights):
    side = len(weights)
    sums = np.einsum("aibj,ij->ab", ROI.reshape(128 // side, side, -1, side), weights).ravel()
    assert Haar(name).describe(ROI) == pytest.approx((sums - sums.min()) / np.ptp(sums), abs=1e-5)


def test_the_hamming_score_counts_differing_bits():
    method = Haar(distance="hamming")
    one, other = (method.describe(synthetic_roi(palm))[None] for palm in (1, 2))
    assert method.enrol([one])(other)[0, 0] == pytest.approx(-np.sum(one != other))


def test_block_lbp_counts_58_uniform_patterns_and_the_rest_in_each_block():
    noise = np.random.default_rng(0).integers(0, 256, (128, 128), np.uint8)
    ring = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]
    patterns = [
        tuple(noise[y + dy, x + dx] >= noise[y, x] for dy, dx in ring)
        for y in range(1, 64)
        for x in range(64, 127)
    ]
    uniform = [bits for bits in patterns if np.sum(bits != np.roll(bits, 1)) <= 2]
    top_right = BlockLbp(2).describe(noise).reshape(4, 59)[1]
    assert top_right[58] == len(patterns) - len(uniform)
    assert sorted(top_right[:58]) == sorted(np.unique(uniform, axis=0, return_counts=True)[1])


def test_interpolated_neighbours_lie_on_the_circle():
    y, x = np.mgrid[5:123, 5:123]
    angles = np.arange(8)[:, None, None] * np.pi / 4
    circle = map_coordinates(ROI / 1, [y - 5 * np.sin(angles), x + 5 * np.cos(angles)], order=1)
    differences = (circle - ROI[y, x]).round(6)
    codes = [np.packbits(differences >= level, 0, "little") for level in (1, -3, 3, -1)]
    expected = np.bincount(np.ravel(codes), minlength=256) / np.size(codes)
    assert interpolated_pclbp(ROI, 5) == pytest.approx(expected, abs=1e-4)


def test_the_descriptors_have_the_paper_s_lengths_and_each_reading_changes_pcmlbp():
    assert (len(PclbpPhog().describe(ROI)), len(Pcmlbp().describe(ROI))) == (936, 1280)
    changes = [{}, {"neighbours": "nearest"}, {"neighbours": "interpolated"}, {"border": "skip"}]
    assert len({replace(Pcmlbp(), **each).describe(ROI).tobytes() for each in changes}) == 4


@pytest.mark.parametrize(("choices", "winner"), [((0, 0, 1), 0), ((0, 1, 2), 2), ((2, 1, 2), 2)])
def test_the_majority_wins_the_vote_and_lbp_wins_a_tie(monkeypatch, choices, winner):
    class Voter(BlockLbp):
        def describe(self, roi):
            return np.zeros(1)

    monkeypatch.setattr(vote, "VOTERS", (Voter(),) * 3)
    palms = [np.full((1, 3), float(palm)) for palm in range(3)]
    assert vote.Vote().enrol(palms)(np.array([choices])).argmax() == winner


@pytest.mark.parametrize("name", METHODS)
def test_each_method_finds_synthetic_palms_far_above_chance(palms, name):
    assert palms.fill(range(10), shots=6).json("--method", name, "--enrol", 4)["rank1"] >= 0.4


@pytest.mark.parametrize("name", METHODS)
def test_each_method_copes_with_one_palm_of_one_sample(palms, name):
    result = palms.fill([0], shots=2).json("--method", name)
    assert (result["rank1"], result["fpir"], result["eer"]) == (1, None, None)
