import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import roc_curve

from palmary_models.evaluation.metrics import measure
from palmary_models.evaluation.protocol import Palm, Protocol, Split
from palmary_models.evaluation.rates import rate, threshold_for, tradeoff
from palmary_models.evaluation.trial import AMBIGUOUS, NOBODY, Refusal, Searches, Trial
from palmary_models.evaluation.wording import bounds, percent


def test_no_error_in_3000_is_under_a_thousandth():
    assert bounds(rate(np.zeros(3000, bool), np.arange(3000) // 6)) == "under 0.1%"


@pytest.mark.parametrize(("errors", "trials"), [(0, 10), (1, 3000), (17, 200), (5, 5)])
def test_bounds_on_independent_trials_are_the_exact_binomial_ones(errors, trials):
    found = rate(np.arange(trials) < errors, np.arange(trials))
    expected = binomtest(errors, trials).proportion_ci(0.9)
    assert (found.lower, found.upper) == pytest.approx((expected.low, expected.high))


def test_the_upper_bound_holds_when_errors_gather_on_a_few_palms():
    random, palms = np.random.default_rng(0), np.arange(2000) // 10
    trials = (np.repeat(random.random(200) < 0.03, 10) for _ in range(400))
    assert np.mean([rate(failed, palms).upper < 0.03 for failed in trials]) <= 0.05


@pytest.mark.parametrize("seed", range(5))
def test_the_det_curve_agrees_with_scikit_learn_despite_ties(seed):
    random = np.random.default_rng(seed)
    genuine, impostor = random.normal(2, 1, 50).round(1), random.normal(0, 1, 300).round(1)
    curve = tradeoff(genuine, impostor)
    truth, scores = np.arange(350) < 50, np.concatenate([genuine, impostor])
    accepts, hits, _ = roc_curve(truth, scores, drop_intermediate=False)
    assert curve.false_accepts[::-1] == pytest.approx(accepts)
    assert curve.false_rejects[::-1] == pytest.approx(1 - hits)
    for share in (0.001, 0.01, 0.1):
        best = threshold_for(impostor, share)
        assert np.mean(impostor >= best) <= share
        assert np.mean(genuine >= best) == pytest.approx(hits[accepts <= share].max())


def test_the_equal_error_rate_of_two_normals_is_their_overlap():
    random = np.random.default_rng(0)
    curve = tradeoff(random.normal(2, 1, 50_000), random.normal(0, 1, 50_000))
    assert curve.equal_error == pytest.approx(0.1587, abs=0.004)
    assert len(curve.corners(200)) <= 200


def test_the_equal_error_rate_is_no_lower_than_the_share_never_compared():
    impostor = np.arange(10.0)
    assert tradeoff(np.array([20.0, 30.0]), impostor).equal_error == 0
    assert tradeoff(np.array([20.0, 30.0, 40.0, -np.inf]), impostor).equal_error == 0.25


def test_every_kind_of_miss_counts_and_is_told_apart():
    # Palms 0 to 2 are to be enrolled, palm 2 failed to, and palm 3 is a stranger.
    probes = [
        # truth, candidates, scores, answer
        (0, [0, 1], [90, 10], 0),
        (0, [0, 1], [40, 10], NOBODY),
        (0, [1, 0], [70, 20], 1),
        (1, [1, 0], [80, 79], AMBIGUOUS),
        (1, [NOBODY, NOBODY], [-np.inf, -np.inf], NOBODY),
        (2, [0, 1], [5, 4], NOBODY),
        (3, [0, 1], [60, 4], 0),
        (3, [1, 0], [30, 4], NOBODY),
    ]
    truth, ranked, scores, named = map(np.array, zip(*probes, strict=True))
    palms = [Palm(str(index), index, []) for index in range(4)]
    refusal = Refusal("blurred", "", None)
    trial = Trial(
        Split(Protocol(), palms, 3, [()] * len(truth), truth, True),
        {2: refusal},
        {4: refusal},
        Searches(ranked, scores, named),
        threshold=50.0,
    )
    metrics = measure(trial, fpir=0.5)
    assert metrics.cmc == pytest.approx([3 / 6, 4 / 6])
    causes = ["no match", "wrong name", "ambiguous", "image refused", "palm not enrolled"]
    assert metrics.misses == dict.fromkeys(causes, 1)
    assert (metrics.failures_to_enrol.rate, metrics.failures_to_acquire.rate) == (1 / 3, 1 / 8)
    default, (loose, strict, _) = metrics.identification.default, metrics.identification.best
    assert (default.false_rejects.errors, default.false_accepts.rate) == (5, 0.5)
    assert (loose.false_rejects.errors, loose.false_accepts.errors) == (3, 1)
    assert (strict.false_rejects.errors, strict.false_accepts.errors) == (4, 0)


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (1, "100%"), (1 / 3, "33.3%"), (1e-6, "0.0001%"), (1 - 1 / 3000, "99.967%")],
)
def test_a_percentage_never_rounds_an_error_away(share, text):
    assert percent(share) == text
