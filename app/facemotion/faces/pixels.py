"""The paper's descriptor: 20x20 equalised pixels, without the background (its section 5)."""

from collections.abc import Sequence

import cv2
import numpy as np

from facemotion.arrays import Floats, Image
from facemotion.faces.alignment import align, standard_landmarks
from facemotion.faces.background import remove_background
from facemotion.faces.crops import Crop
from facemotion.faces.description import MIDDLE_SHARE, middle
from facemotion.faces.detection import brighten, shrink

FACE_PX = 20
PREPARED_PX = 80
# The part of the head that a Viola-Jones box holds, steadied and levelled by the landmarks.
ZOOM, LIFT = 1.15, 0.06


def prepare(crops: Sequence[Crop]) -> list[Image]:
    target = standard_landmarks(PREPARED_PX, ZOOM * MIDDLE_SHARE, LIFT * MIDDLE_SHARE) - 0.5
    faces = [brighten(align(crop.pixels, crop.landmarks, target, PREPARED_PX)) for crop in crops]
    return remove_background(faces, round(PREPARED_PX * MIDDLE_SHARE))


def features(faces: Sequence[Image]) -> Floats:
    """400 values from 0 to 1 a face."""
    small = np.array([cv2.equalizeHist(shrink(middle(face), FACE_PX)) for face in faces])
    return small.reshape(len(faces), -1).astype(np.float32) / 255
