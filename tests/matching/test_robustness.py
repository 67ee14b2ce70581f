import numpy as np
import pytest

from facemotion.matching.ransac import ransac_inliers
from facemotion.matching.repopulation import ROTATION, SCALE, SHIFT, random_warps


def arc(random, count):
    angle = random.uniform(0, 2, count)
    along = np.column_stack([np.cos(angle), np.sin(angle), np.zeros((count, 18))])
    return along + random.normal(0, 0.05, (count, 20))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("reach", [1, 50], ids=["near", "far from everything"])
@pytest.mark.parametrize("kinds", [1, 4], ids=["one outlier repeated", "all different"])
def test_planted_outliers_are_dropped_and_the_rest_kept(seed, reach, kinds):
    random = np.random.default_rng(seed)
    outliers = np.resize(random.normal(0, reach, (kinds, 20)), (4, 20))
    kept = ransac_inliers(np.vstack([arc(random, 20), outliers]), 0.1, 0.3, random)
    assert kept.tolist() == list(range(20))


def test_a_still_clip_keeps_the_frames_in_which_the_head_turns():
    random = np.random.default_rng(0)
    samples = np.vstack([np.tile(arc(random, 1), (20, 1)), arc(random, 3)])
    assert len(ransac_inliers(samples, 0.1, 1.0, random)) == 23


def test_a_tiny_set_is_left_whole():
    random = np.random.default_rng(0)
    samples = np.vstack([arc(random, 4), np.full(20, 9)])
    assert len(ransac_inliers(samples, 0.1, 0.3, random)) == 5


def test_warps_scatter_around_the_identity_as_stated():
    warps = random_warps(20_000, 2.0, np.random.default_rng(0))
    np.testing.assert_allclose(warps.mean(axis=0), np.eye(3), atol=0.01)
    spread = warps.std(axis=0)
    expected = 2 * np.array([SCALE, ROTATION, SHIFT])
    np.testing.assert_allclose([spread[0, 0], spread[1, 0], spread[0, 2]], expected, rtol=0.05)
