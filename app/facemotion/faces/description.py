"""What a descriptor does, and the parts that the hand-made ones share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from facemotion.arrays import Floats, Image
from facemotion.faces.alignment import warp
from facemotion.faces.crops import Crop

# A hand-made descriptor reads the middle of a prepared face. The rest is there to be warped in.
MIDDLE_SHARE = 0.75


class Descriptor(Protocol):
    def prepare(self, crops: Sequence[Crop]) -> list[Image]:
        """One clip's faces, aligned and ready to be warped or described."""

    def describe(self, faces: Sequence[Image]) -> Floats:
        """A row a face: its point on the face manifold."""

    def identities(self, samples: Floats) -> Floats:
        """A unit vector a row of `describe`, whose dot products say how alike two people are."""


@dataclass(frozen=True)
class Projection:
    """The directions in which people differ from each other more than from themselves."""

    mean: Floats  # (features,)
    weights: Floats  # (features, SUMMARY_SIZE)

    def __call__(self, features: Floats) -> Floats:
        return unit((features - self.mean) @ self.weights)


def unit(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(lengths, 1e-12)


def middle(face: Image) -> Image:
    margin = round(len(face) * (1 - MIDDLE_SHARE) / 2)
    return face[margin:-margin, margin:-margin]


def warp_face(face: Image, unit_warp: Floats) -> Image:
    """Apply a warp that is given for a face of size 1 at the origin."""
    size, centre = len(face) * MIDDLE_SHARE, np.full(2, (len(face) - 1) / 2)
    linear = unit_warp[:2, :2]
    shift = centre - linear @ centre + size * unit_warp[:2, 2]
    return warp(face, np.column_stack([linear, shift]), len(face))
