import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import multivariate_normal
from sklearn.decomposition import PCA, KernelPCA

from benchmarks.peers import sklearn_kernel_rad
from facemotion.matching.gaussians import Gaussian, fit_ppca, kl_divergence, resistor_average
from facemotion.matching.kernel_pca import kernel_pca
from facemotion.matching.kernel_rad import Kernel, kernel_rad

KERNEL = Kernel(gamma=0.05, noise_floor=1e-3)
SEEDS = range(12)


def curved_set(random, count, offset=0.0):
    angle = random.uniform(0, 3, (count, 1))
    return np.sin(angle * np.arange(1, 31) / 10) + offset + random.normal(0, 0.1, (count, 30))


def two_sets(seed):
    random = np.random.default_rng(seed)
    sizes = random.integers(1, 40, 2)
    return curved_set(random, sizes[0]), curved_set(random, sizes[1], random.uniform(0, 0.4))


def covariance(gaussian):
    return gaussian.axes * gaussian.variances @ gaussian.axes.T


def test_kernel_pca_agrees_with_scikit_learn():
    samples = curved_set(np.random.default_rng(0), 60)
    expected = KernelPCA(20, kernel="rbf", gamma=0.05).fit_transform(samples)
    np.testing.assert_allclose(np.abs(kernel_pca(samples, 0.05, 20)), np.abs(expected), atol=1e-8)


def test_a_wide_kernel_is_plain_pca():
    samples = curved_set(np.random.default_rng(0), 40)
    unfolded = kernel_pca(samples, 1e-4, 3) / np.sqrt(2e-4)
    np.testing.assert_allclose(pdist(unfolded), pdist(PCA(3).fit_transform(samples)), rtol=0.01)


def test_ppca_agrees_with_scikit_learn():
    points = np.random.default_rng(0).normal(size=(500, 6)) * (5, 4, 1, 0.8, 0.5, 0.2)
    expected = PCA(0.85).fit(points).get_covariance() * 499 / 500
    np.testing.assert_allclose(covariance(fit_ppca(points, 0.85, 0)), expected, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_divergence_agrees_with_monte_carlo(seed):
    random = np.random.default_rng(seed)
    p, q = (
        fit_ppca(random.normal(size=(30, 4)) @ random.normal(size=(4, 4)) + shift, 0.85, 0.3)
        for shift in (0, 1)
    )
    density_p, density_q = (multivariate_normal(one.mean, covariance(one)) for one in (p, q))
    draws = density_p.rvs(200_000, random_state=random)
    estimate = np.mean(density_p.logpdf(draws) - density_q.logpdf(draws))
    assert kl_divergence(p, q) == pytest.approx(estimate, rel=0.02)


def test_equal_divergences_give_half():
    p, q = (Gaussian(np.array([mean]), np.eye(1), np.ones(1)) for mean in (0.0, 2.0))
    assert kl_divergence(p, q) == pytest.approx(2)
    assert resistor_average(p, q) == pytest.approx(1)


@pytest.mark.parametrize("seed", range(4))
def test_the_whole_agrees_with_scikit_learn_also_in_single_precision(seed):
    random = np.random.default_rng(seed)
    first, second = curved_set(random, 30), curved_set(random, 45, 0.2)
    expected = sklearn_kernel_rad(first, second, KERNEL)
    assert kernel_rad(first, second, KERNEL) == pytest.approx(expected, rel=1e-6)
    single = kernel_rad(first.astype(np.float32), second.astype(np.float32), KERNEL)
    assert single == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("seed", SEEDS)
def test_it_is_positive_symmetric_and_blind_to_order(seed):
    first, second = two_sets(seed)
    shuffled = np.random.default_rng(seed).permutation(first)
    distance = kernel_rad(first, second, KERNEL)
    assert 0 < distance < np.inf
    assert kernel_rad(second, first, KERNEL) == pytest.approx(distance, rel=1e-6)
    assert kernel_rad(shuffled, second, KERNEL) == pytest.approx(distance, rel=1e-6)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_set_is_at_no_distance_from_itself(seed):
    first, _ = two_sets(seed)
    assert 0 <= kernel_rad(first, first, KERNEL) < 1e-6


@pytest.mark.parametrize("copies", [1, 10])
def test_single_and_identical_frames_keep_their_order_of_distance(copies):
    frame = np.ones((copies, 30))
    same, near, far = (kernel_rad(frame, frame + step, KERNEL) for step in (0, 0.05, 0.5))
    assert 0 == same < near < far < np.inf
