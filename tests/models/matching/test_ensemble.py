import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline

from palmary_models.matching.ensemble import Recipe, fit_ensemble
from palmary_models.matching.model import Model, train
from palmary_models.matching.projection import Projection
from palmary_models.matching.scatter import Scatter
from palmary_models.terms import Band
from tests.models.matching import palms


def classes(count=30, samples=6, dimensions=40):
    random = np.random.default_rng(0)
    points = random.normal(size=(count, 1, dimensions))
    points = points + 0.7 * random.normal(size=(count, samples, dimensions))
    return points * np.geomspace(1, 0.02, dimensions) + 3


def scatter_of(groups):
    scatter = Scatter(groups[0].shape[1])
    for group in groups:
        scatter.add(group)
    return scatter


def test_running_sums_give_the_covariances():
    groups = [group[: 1 + n % 6] for n, group in enumerate(classes(count=700))]
    scatter, rows = scatter_of(groups), np.concatenate(groups)
    deviations = np.concatenate([group - group.mean(axis=0) for group in groups])
    np.testing.assert_allclose(scatter.mean, rows.mean(axis=0))
    np.testing.assert_allclose(scatter.within, np.cov(deviations.T, bias=True), atol=1e-9)
    total = scatter.within + scatter.between
    np.testing.assert_allclose(total, np.cov(rows.T, bias=True), atol=1e-9)


@pytest.mark.parametrize("members", [1, 10])
def test_members_score_as_scikit_learns_pca_and_lda(members):
    groups, probes = classes()[:, :5], classes()[:, 5]
    rows, labels = np.concatenate(groups), np.repeat(np.arange(30), 5)
    random, expected = np.random.default_rng(7), 0
    for _ in range(members):
        chosen = random.permutation(40)[:25]
        member = make_pipeline(PCA(0.99), LinearDiscriminantAnalysis(solver="lsqr"))
        expected += member.fit(rows[:, chosen], labels).decision_function(probes[:, chosen])
        assert member[0].n_components_ < 25

    form = fit_ensemble(scatter_of(groups), Recipe(members=members, features=25, seed=7))
    means = groups.mean(axis=1)
    scores = probes @ form @ means.T - np.diag(means @ form @ means.T) / 2
    # The two differ by a constant for each probe, which no ranking sees.
    np.testing.assert_allclose(scores - scores[:, :1], expected - expected[:, :1], atol=1e-6)


@pytest.mark.parametrize("rows", [0, 1, 2, 9, 49])
def test_a_sketch_holds_the_signs_of_the_projection(rows):
    random = np.random.default_rng(rows)
    matrix, mean = random.normal(size=(936, 256)), random.uniform(0, 0.05, 936)
    descriptors = (mean + random.normal(0, 0.03, (rows, 936))).astype(np.float32)
    sketches = Projection.of(matrix, mean).sketch(descriptors)
    bits = np.unpackbits(sketches.view(np.uint8), axis=1, bitorder="little")
    exact = (descriptors - mean) @ matrix
    clear = np.abs(exact) > 0.05
    np.testing.assert_array_equal(bits[clear], exact[clear] > 0)


def test_a_model_survives_storage():
    model = palms.model()
    again = Model.from_bytes(model.to_bytes())
    templates = [palms.palm(99).templates[Band.WHITE]]
    np.testing.assert_array_equal(again.sketch(templates), model.sketch(templates))
    assert (again.palms, again.samples) == (palms.SIZE, 2 * palms.SIZE)


@pytest.mark.parametrize("count", [0, 1, 2, 40])
def test_any_number_of_single_samples_trains_a_model_that_tells_palms_apart(count):
    model = train(palms.palm(n, 1).templates[Band.WHITE] for n in range(count))
    first, second = palms.palm(70).templates[Band.WHITE]
    sketches = model.sketch([[first], [second], palms.palm(71).templates[Band.WHITE]])
    same, other = np.bitwise_count(sketches[1:] ^ sketches[0]).sum(axis=1)
    assert same < 0.8 * other


def test_copies_of_one_palm_train_a_model_too():
    templates = palms.palm(1, 1).templates[Band.WHITE]
    assert train([templates] * 40).sketch([templates]).shape == (1, 8)
