"""The YuNet detector (Wu, Peng and Yu, 2023), which also gives five landmarks."""

from pathlib import Path

import cv2
import numpy as np

from facemotion.arrays import Image
from facemotion.faces.crops import CROP_PX, CROP_SPAN, Box
from facemotion.faces.detection import Face, brighten, brighten_scene, shrink
from facemotion.faces.models import YUNET

LOCATE_PX = 96
SCAN_CONFIDENCE = 0.5
LOCATE_CONFIDENCE = 0.7


class YuNet:
    smallest_px = 20

    def __init__(self, model_dir: Path) -> None:
        path, size = str(YUNET.checked_path(model_dir)), (LOCATE_PX, LOCATE_PX)
        # One network each, because a change of input size costs as much as a detection.
        self._scanner = cv2.FaceDetectorYN.create(path, "", size, SCAN_CONFIDENCE)
        self._locator = cv2.FaceDetectorYN.create(path, "", size, LOCATE_CONFIDENCE)

    def scan(self, picture: Image) -> list[Box]:
        self._scanner.setInputSize((picture.shape[1], picture.shape[0]))
        return [face.box for face in _detect(self._scanner, brighten_scene(picture), 1.0)]

    def locate(self, crop: Image) -> Face | None:
        middle = Box(CROP_PX / 2, CROP_PX / 2, CROP_PX / CROP_SPAN)
        faces = _detect(self._locator, brighten(shrink(crop, LOCATE_PX)), CROP_PX / LOCATE_PX)
        near = [face for face in faces if face.box.distance(middle) < 0.5]
        return max(near, key=lambda face: face.box.size, default=None)


def _detect(network: cv2.FaceDetectorYN, picture: Image, scale: float) -> list[Face]:
    _, rows = network.detect(picture)
    faces = []
    for row in [] if rows is None else np.asarray(rows, float) * scale:
        left, top, width, height = row[:4].tolist()
        if width > 0 and height > 0:
            box = Box(left + width / 2, top + height / 2, (width * height) ** 0.5)
            faces.append(Face(box, row[4:14].reshape(5, 2)))
    return faces
