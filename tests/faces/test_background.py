import cv2
import numpy as np

from demo.clips import photo
from facemotion.faces.background import remove_background, smooth_mask

SKIN = np.array([0.6, 0.75, 1.0])


def face_before(wall, pose):
    face = cv2.resize(photo(1, pose)[30:105, 15:77], (80, 80))[..., None] * SKIN
    oval = cv2.ellipse(np.zeros((80, 80), np.uint8), ((40, 40), (48, 58), 0), 1, -1)
    return np.where(oval[..., None], face, wall).astype(np.uint8)


def test_the_same_face_before_different_walls_comes_out_the_same():
    green, blue = (
        remove_background([face_before(wall, pose) for pose in (1, 3, 7)], 60)[0].astype(float)
        for wall in ((40, 220, 40), (250, 80, 20))
    )
    assert green[12, 12] < 5 and blue[12, 12] < 5
    assert green[40, 40] > 100
    assert np.abs(green - blue).mean() < 3


def test_grey_video_keeps_the_middle_of_the_face():
    grey = cv2.cvtColor(cv2.resize(photo(1, 1), (80, 80)), cv2.COLOR_GRAY2BGR)
    (face,) = remove_background([grey], 60)
    np.testing.assert_allclose(face[30:50, 30:50], grey[30:50, 30:50, 0], atol=2)


def test_smoothing_drops_islands_and_fills_holes():
    face = np.zeros((40, 40), bool)
    face[10:30, 10:30] = True
    core = np.zeros_like(face)
    core[22:26, 18:22] = True
    skin = face.copy()
    skin[14:19, 14:19] = False  # an eye
    skin[0:5, 33:40] = True  # a wooden shelf
    smoothed = smooth_mask(skin, core)
    assert smoothed[11:29, 11:29].all()
    assert not smoothed[~face].any()
