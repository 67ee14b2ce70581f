"""The classic descriptor: gradient histograms (Dalal and Triggs) of the aligned inner face."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from facemotion.arrays import Floats, Image
from facemotion.faces.alignment import align, standard_landmarks
from facemotion.faces.crops import Crop
from facemotion.faces.description import MIDDLE_SHARE, middle
from facemotion.faces.detection import brighten, to_grey

FACE_PX = 64
PREPARED_PX = 86
# From brows to lips. Hair and outline change from day to day, and show the room behind them.
ZOOM, LIFT = 1.4, 0.1


def prepare(crops: Sequence[Crop]) -> list[Image]:
    target = standard_landmarks(PREPARED_PX, ZOOM * MIDDLE_SHARE, LIFT * MIDDLE_SHARE) - 0.5
    smooth = (cv2.GaussianBlur(brighten(to_grey(crop.pixels)), (5, 5), 0.7) for crop in crops)
    return [
        align(grey, crop.landmarks, target, PREPARED_PX)
        for grey, crop in zip(smooth, crops, strict=True)
    ]


@cache
def gradient_histograms(side_px: int) -> cv2.HOGDescriptor:
    """Twelve signed directions in cells of 8 px, normalised in overlapping blocks of four."""
    window, block, cell = (side_px, side_px), (16, 16), (8, 8)
    return cv2.HOGDescriptor(
        window, block, cell, cell, 12, _gammaCorrection=True, _signedGradient=True
    )


def features(faces: Sequence[Image]) -> Floats:
    """Each block is normalised by itself, which takes uneven light out."""
    histograms = gradient_histograms(FACE_PX)
    return np.sqrt([histograms.compute(np.ascontiguousarray(middle(face))) for face in faces])
