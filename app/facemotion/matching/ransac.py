"""Outlier rejection by RANSAC kernel PCA: algorithm 1 of Arandjelović and Cipolla."""

import numpy as np
from numpy.typing import NDArray

from facemotion.arrays import Floats
from facemotion.matching.kernel_pca import NEGLIGIBLE, centre_kernel, principal_axes, rbf_kernel

MINIMAL_SAMPLE = 4
ITERATIONS = 24
# T of the algorithm, squared. A typical member of the set lies at 1.
THRESHOLD = 4.0


def ransac_inliers(
    samples: Floats, gamma: float, least_spread: float, random: np.random.Generator
) -> NDArray[np.intp]:
    """The rows of `samples` that lie on its main manifold.

    `least_spread` is a variance in the samples' own space that any face shows. Without it, a clip
    that mostly holds still would lose the few frames in which the head turns.
    """
    count = len(samples)
    if count < 2 * MINIMAL_SAMPLE:  # a minimal sample would be most of the set
        return np.arange(count)
    kernel = rbf_kernel(samples, gamma)
    typical = max(float(np.median(kernel[np.triu_indices(count, 1)])), 0)
    spread = 1 - min(typical, np.exp(-2 * gamma * least_spread))
    draws = (random.choice(count, MINIMAL_SAMPLE, replace=False) for _ in range(ITERATIONS))
    distances = (_mahalanobis(kernel, draw, spread) for draw in draws)
    # Counting each inlier by its distance (Torr and Zisserman's MSAC) settles ties.
    best = min(distances, key=lambda squared: np.minimum(squared, THRESHOLD).sum())
    return np.flatnonzero(best < THRESHOLD)


def _mahalanobis(kernel: Floats, draw: NDArray[np.int64], spread: float) -> Floats:
    """Every sample's squared distance from the kernel PCA model of the drawn ones.

    A far outlier projects near the origin, so its distance off the subspace counts too. And no
    axis may be wider than the set, or a drawn outlier would stretch the model to fit itself.
    """
    centred = centre_kernel(kernel, draw)
    values, vectors = principal_axes(centred[np.ix_(draw, draw)])
    spanned = values > NEGLIGIBLE * len(draw)
    along = (centred[:, draw] @ vectors[:, spanned]) ** 2 / values[spanned]
    off_subspace = centred.diagonal() - along.sum(axis=1)
    variances = spread + np.minimum(values[spanned] / len(draw), spread / 4)
    squared: Floats = (along / variances).sum(axis=1) + off_subspace / spread
    return squared
