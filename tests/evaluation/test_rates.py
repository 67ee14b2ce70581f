import numpy as np
import pytest
from scipy.stats import binomtest, norm
from sklearn.metrics import roc_curve

from facemotion.evaluation.rates import Duel, ErrorCurve, Rate, cumulative_match


@pytest.mark.parametrize(("hits", "trials"), [(0, 15), (3, 40), (97, 99), (150, 150)])
def test_intervals_are_wilsons(hits, trials):
    rate = Rate.over(hits / trials, trials)
    expected = binomtest(hits, trials).proportion_ci(method="wilson")
    assert (rate.low, rate.high) == pytest.approx(expected, abs=1e-6)


def test_the_curve_agrees_with_scikit_learn_on_tied_scores():
    random = np.random.default_rng(0)
    genuine, strangers = random.normal(1, 1, 50).round(1), random.normal(0, 1, 400).round(1)
    false_match, accepted, _ = roc_curve(
        [1] * 50 + [0] * 400, np.append(genuine, strangers), drop_intermediate=False
    )
    curve = ErrorCurve.of(genuine, strangers)
    assert curve.false_match == pytest.approx(false_match[::-1])
    assert curve.miss == pytest.approx(1 - accepted[::-1])


def test_two_gaussians_have_the_rates_that_theory_gives():
    strangers = norm.ppf(np.linspace(0, 1, 20_001)[1:-1])
    curve = ErrorCurve.of(strangers + 3, strangers)
    assert curve.equal_error_rate == pytest.approx(norm.cdf(-1.5), abs=1e-3)
    assert curve.miss_rate_at(0.01) == pytest.approx(norm.cdf(norm.isf(0.01) - 3), abs=1e-3)


@pytest.mark.parametrize(
    ("genuine", "strangers", "expected"),
    [
        ([2, 3], [0, 1], 0),
        ([0, 1], [2, 3], 1),
        ([1, 1], [1, 1], 0.5),
        ([-np.inf, 5, 5, 5], [0, 1, 2, 3], 0.25),
        ([-np.inf], [0, 1], 1),
    ],
)
def test_equal_error_rates_at_the_extremes(genuine, strangers, expected):
    assert ErrorCurve.of(np.array(genuine), np.array(strangers)).equal_error_rate == expected


def test_a_probe_that_was_never_ranked_stays_a_miss():
    assert cumulative_match(np.array([1, 1, 3, np.inf]), 3).tolist() == [0.5, 0.5, 0.75]


def test_a_duel_counts_only_the_probes_on_which_methods_differ():
    ours, theirs = np.arange(20) < 16, np.arange(20) < 10
    assert Duel.of(ours, theirs) == Duel(won=6, lost=0)
    assert Duel.of(ours, theirs).p_value == pytest.approx(2 / 2**6)
    assert Duel.of(ours, ours).p_value == 1
