"""What we are measured against, written as its users would write it."""

from pathlib import Path

import cv2
import numpy as np
from sklearn.decomposition import KernelPCA

from facemotion.arrays import Floats
from facemotion.faces.models import SFACE, YUNET
from facemotion.matching.kernel_rad import Kernel

LONG_SIDE_PX = 640


class OpenCvRecipe:
    """YuNet and SFace in OpenCV on evenly spread frames: the fastest ready-made peer."""

    def __init__(self, models: Path) -> None:
        cv2.setNumThreads(1)
        self._detector = cv2.FaceDetectorYN.create(str(models / YUNET.name), "", (320, 320), 0.7)
        self._recogniser = cv2.FaceRecognizerSF.create(str(models / SFACE.name), "")

    def describe(self, clip: Path, frames: int) -> Floats:
        video = cv2.VideoCapture(str(clip), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        count = int(video.get(cv2.CAP_PROP_FRAME_COUNT))
        wanted = set(np.linspace(0, count - 1, frames).round().astype(int).tolist())
        features = []
        for index in range(count):
            if video.grab() and index in wanted:
                picture = video.retrieve()[1]
                if (scale := LONG_SIDE_PX / max(picture.shape)) < 1:
                    picture = cv2.resize(picture, None, fx=scale, fy=scale)
                self._detector.setInputSize((picture.shape[1], picture.shape[0]))
                if (faces := self._detector.detect(picture)[1]) is not None:
                    aligned = self._recogniser.alignCrop(picture, faces[0])
                    features.append(self._recogniser.feature(aligned))
        return np.concatenate(features).mean(axis=0)


def sklearn_kernel_rad(first: Floats, second: Floats, kernel: Kernel) -> float:
    """Kernel RAD from scikit-learn's KernelPCA and textbook NumPy. The tests' oracle, too."""
    union = np.concatenate([first, second])
    dimensions = min(kernel.dimensions, len(union) - 1)
    points = KernelPCA(dimensions, kernel="rbf", gamma=kernel.gamma).fit_transform(union)
    p, q = _ppca(points[: len(first)], kernel), _ppca(points[len(first) :], kernel)
    return 1 / (1 / _divergence(*p, *q) + 1 / _divergence(*q, *p))


def _ppca(points: Floats, kernel: Kernel) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(np.cov(points.T, bias=True))
    values, vectors = values[::-1].clip(0), vectors[:, ::-1]
    kept = np.argmax(values.cumsum() >= kernel.energy * values.sum()) + 1
    if kept < len(values):
        values[kept:] = values[kept:].mean()
    return points.mean(axis=0), vectors @ np.diag(values + kernel.noise_floor) @ vectors.T


def _divergence(p_mean: Floats, p_cov: Floats, q_mean: Floats, q_cov: Floats) -> float:
    inverse, apart = np.linalg.inv(q_cov), q_mean - p_mean
    log_ratio = np.linalg.slogdet(q_cov)[1] - np.linalg.slogdet(p_cov)[1]
    return float(log_ratio + np.trace(inverse @ p_cov) + apart @ inverse @ apart - len(apart)) / 2
