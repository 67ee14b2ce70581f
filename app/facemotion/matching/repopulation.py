"""Random affine warps that fill a sparse face manifold: section 4 of Arandjelović and Cipolla."""

import numpy as np

from facemotion.arrays import Floats

# Standard deviations, at strength 1: radians, then shares of the face's size.
ROTATION, SHIFT, SKEW, SCALE = 0.04, 0.025, 0.03, 0.03


def random_warps(count: int, strength: float, random: np.random.Generator) -> Floats:
    """Equation 11, for a face of size 1 with its middle at the origin. -> (count, 3, 3)."""
    deviations = strength * np.array([ROTATION, SHIFT, SHIFT, SKEW, SCALE, SCALE])
    theta, t_x, t_y, k, s_x, s_y = random.normal(0, deviations, (count, 6)).T
    cos, sin, zero, one = np.cos(theta), np.sin(theta), np.zeros(count), np.ones(count)
    rigid = np.array([[cos, -sin, t_x], [sin, cos, t_y], [zero, zero, one]])
    skew = np.array([[one, k, zero], [zero, one, zero], [zero, zero, one]])
    scale = np.array([[1 + s_x, zero, zero], [zero, 1 + s_y, zero], [zero, zero, one]])
    warps: Floats = np.einsum("ijn,jkn,kln->nil", rigid, skew, scale)
    return warps
