"""Fit the hand-made descriptors' projections on LFW, by linear discriminant analysis.

Each photo is also spoilt at random and counted as the same person, so the projection learns to
ignore glasses, light, blur and framing. No set of clips takes part.
"""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh

from facemotion.arrays import Floats
from facemotion.faces import gradients, pixels
from facemotion.faces.crops import Crop
from facemotion.faces.landmarks import LandmarkFinder
from facemotion.faces.viola_jones import ViolaJones
from facemotion.matching.template import SUMMARY_SIZE
from facemotion.recognition.pipeline import fitted_arrays
from training.data import FITTED, data_folder, lfw_crops, lfw_person, on_all_cores
from training.mishaps import add_glasses, cut_off, degrade, relight

DESCRIPTORS = {"paper": pixels, "classic": gradients}
PRINCIPAL_COMPONENTS = 900
SHRINKAGE = 0.05
MOST_PHOTOS_A_PERSON = 20  # LFW has hundreds of a few politicians


@cache
def _detector() -> ViolaJones:
    return ViolaJones(LandmarkFinder(**fitted_arrays("landmarks")))


def versions(seed: int, crop: Crop) -> list[Crop]:
    """The photo and spoilt copies of it, each as Viola-Jones and the landmark finder see it."""
    random = np.random.default_rng(seed)
    worn = add_glasses(crop.pixels, crop.landmarks, random) if seed % 5 < 2 else crop.pixels
    pictures = [
        crop.pixels,
        degrade(relight(worn, random), random.uniform(0.3, 1), random.uniform(0, 4), random),
    ]
    if seed % 2:
        harsh = relight(relight(crop.pixels, random), random)
        framed = cut_off(harsh, crop.landmarks, random)
        pictures.append(degrade(framed, random.uniform(0.6, 1), 1, random))
    return [
        replace(crop, pixels=picture, landmarks=face.landmarks)
        for picture in pictures
        if (face := _detector().locate(picture))
    ]


def symmetric_features(numbered: tuple[int, Crop]) -> list[dict[str, Floats]]:
    """Averaged with the mirror image's, so that the projection cannot tell the two apart."""
    rows = []
    for crop in versions(*numbered):
        row = {}
        for name, descriptor in DESCRIPTORS.items():
            (face,) = descriptor.prepare([crop])
            row[name] = descriptor.features([face, cv2.flip(face, 1)]).mean(axis=0)
        rows.append(row)
    return rows


def discriminant(features: Floats, people: NDArray[np.intp]) -> Floats:
    """Weights for centred features. Strong directions are damped, so that strangers spread less."""
    variances, axes = np.linalg.eigh(features.T @ features)
    axes = axes[:, variances > 1e-5 * variances[-1]][:, -PRINCIPAL_COMPONENTS:]
    reduced = features @ axes
    counts = np.bincount(people)
    means = np.zeros((len(counts), axes.shape[1]))
    np.add.at(means, people, reduced / counts[people, None])
    weights = (counts > 2) * np.minimum(1, MOST_PHOTOS_A_PERSON / counts)
    residuals = (reduced - means[people]) * np.sqrt(weights[people, None])
    within = residuals.T @ residuals / weights[people].sum()
    within += SHRINKAGE * np.trace(within) / len(within) * np.eye(len(within))
    ratios, directions = eigh(means.T @ means / len(means), within)
    best = np.s_[: -SUMMARY_SIZE - 1 : -1]
    projection: Floats = axes @ directions[:, best] / np.sqrt(ratios[best] + 0.5)
    return projection


def main() -> None:
    names, crops = zip(*lfw_crops(data_folder(__doc__)), strict=True)
    rows = on_all_cores(symmetric_features, enumerate(crops))
    labels = [lfw_person(name) for name, found in zip(names, rows, strict=True) for _ in found]
    people = np.unique(labels, return_inverse=True)[1]
    for name in DESCRIPTORS:
        features = np.array([row[name] for found in rows for row in found])
        mean = features.mean(axis=0)
        weights = discriminant(features - mean, people)
        np.savez(FITTED / f"{name}.npz", mean=mean, weights=weights.astype("f2"))
        print(f"{name}: {len(features)} faces of {people.max() + 1} people")


if __name__ == "__main__":
    main()
