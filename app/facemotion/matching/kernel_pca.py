"""RBF kernel PCA: section 3.3 of Arandjelović and Cipolla."""

import numpy as np
from scipy.linalg import lapack

from facemotion.arrays import Floats

# Below this share of the kernel's scale an eigenvalue is rounding error, and its vector noise.
NEGLIGIBLE = 1e-6


def rbf_kernel(samples: Floats, gamma: float) -> Floats:
    """K of equation 9, with k(x, y) = exp(-gamma |x - y|^2). (n, d) -> (n, n)."""
    centred = samples - samples.mean(axis=0)  # less cancellation between near neighbours
    products = centred @ centred.T
    lengths = products.diagonal()
    return np.asarray(np.exp(gamma * (2 * products - lengths - lengths[:, None])))


def centre_kernel(kernel: Floats, basis: slice | np.ndarray = slice(None)) -> Floats:
    """Move the origin of feature space to the mean of the samples in `basis`."""
    to_mean = kernel[basis].mean(axis=0)
    centred: Floats = kernel - to_mean - (to_mean[:, None] - to_mean[basis].mean())
    return centred


def principal_axes(symmetric: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues, the largest first, and their vectors in columns."""
    # LAPACK directly: at these sizes the checks in `eigh` cost as much as the work.
    solve = lapack.ssyevd if symmetric.dtype == np.float32 else lapack.dsyevd
    values, vectors, _ = solve(symmetric)
    return values[::-1], vectors[:, ::-1]


def kernel_pca(samples: Floats, gamma: float, dimensions: int) -> Floats:
    """The samples on their first kernel principal components (equations 8 and 10).

    (n, d) -> (n, m), with m at most `dimensions`: fewer where the samples span fewer.
    """
    values, vectors = principal_axes(centre_kernel(rbf_kernel(samples, gamma)))
    kept = min(dimensions, np.count_nonzero(values > NEGLIGIBLE * len(samples)))
    return vectors[:, :kept] * np.sqrt(values[:kept])
