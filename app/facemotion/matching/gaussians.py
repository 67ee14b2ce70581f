"""Gaussians by probabilistic PCA, and the divergences between them (sections 3.1 and 3.2)."""

from dataclasses import dataclass

import numpy as np

from facemotion.arrays import Floats
from facemotion.matching.kernel_pca import principal_axes


@dataclass(frozen=True)
class Gaussian:
    mean: Floats  # (d,)
    axes: Floats  # (d, d), orthonormal columns
    variances: Floats  # (d,), along the axes


def fit_ppca(points: Floats, energy: float, noise_floor: float) -> Gaussian:
    """Keep the axes that hold `energy` of the variance, and spread the rest evenly.

    `noise_floor` is added along every axis. It keeps the covariance of a few points invertible.
    """
    mean = points.sum(axis=0) / len(points)
    centred = points - mean
    variances, axes = principal_axes(centred.T @ centred / len(points))
    variances = np.maximum(variances, 0, dtype=np.float64)
    explained = variances.cumsum()
    kept = explained.searchsorted(energy * explained[-1]) + 1
    if kept < len(variances):
        variances[kept:] = (explained[-1] - explained[kept - 1]) / (len(variances) - kept)
    return Gaussian(mean, axes, variances + noise_floor)


def kl_divergence(p: Gaussian, q: Gaussian) -> float:
    """D(p || q), equation 6, in nats throughout: the paper's mix of bases can go negative."""
    spread = (q.axes.T @ p.axes) ** 2 @ p.variances + ((p.mean - q.mean) @ q.axes) ** 2
    terms = spread / q.variances + np.log(q.variances / p.variances) - 1
    return max(0.5 * float(terms.sum()), 0.0)


def resistor_average(p: Gaussian, q: Gaussian) -> float:
    """Equation 3: the two divergences, combined like resistors in parallel."""
    forward, backward = kl_divergence(p, q), kl_divergence(q, p)
    return forward * backward / (forward + backward) if forward and backward else 0.0
