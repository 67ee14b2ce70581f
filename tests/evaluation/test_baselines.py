import numpy as np
import pytest
from scipy.linalg import subspace_angles

from facemotion.evaluation import baselines
from facemotion.evaluation.baselines import FlatGaussian
from facemotion.matching.gaussians import fit_ppca, kl_divergence, resistor_average


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("sizes", [(12, 7), (1, 5), (80, 60)])
def test_the_linear_divergences_equal_those_of_full_covariances(random, sizes):
    sets = [random.normal(size=(size, 25)) * np.linspace(2, 0.2, 25) for size in sizes]
    flat = [FlatGaussian.fit(one, 0.85, 0.01) for one in sets]
    full = [fit_ppca(one, 0.85, 0.01) for one in sets]

    assert baselines.simple_kld(*flat) == pytest.approx(-kl_divergence(*full))
    assert baselines.simple_rad(*flat) == pytest.approx(-resistor_average(*full))


def test_msm_takes_three_angles_between_subspaces_of_nine_dimensions(random):
    first, second = (baselines.subspace(random.normal(size=(20, 40))) for _ in range(2))
    smallest = np.sort(subspace_angles(first, second))[:3]

    assert first.shape == (40, 9)
    assert baselines.mutual_subspace(first, second) == pytest.approx(np.mean(np.cos(smallest) ** 2))


def test_a_vote_follows_most_frames_and_nearest_neighbour_the_closest_one():
    probe, people = np.array([[0.0], [9], [11]]), [np.array([[0.0]]), np.array([[10.0]])]

    assert np.argmax(baselines.majority_vote(probe, people)) == 1
    assert [baselines.set_nearest_neighbour(probe, one) for one in people] == [0, -1]


def test_the_autoregressive_model_tells_rhythms_apart():
    def nodding(pace, phase):
        return np.outer(np.sin(pace * np.arange(40) + phase), (0.6, 0.8))

    motions = np.array([[0.6], [0.8]])
    for pace, other in [(1, 2.5), (2.5, 1)]:
        fits = [
            baselines.autoregressive_fit(nodding(pace, 2), nodding(enrolled, 0), motions)
            for enrolled in (pace, other)
        ]
        assert fits[0] > fits[1] + 0.5
