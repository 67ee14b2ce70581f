"""Background removal by a set's own skin colour: section 5.1 of Arandjelović and Cipolla."""

from collections.abc import Sequence

import cv2
import numpy as np

from facemotion.arrays import Floats, Image
from facemotion.faces.detection import to_grey

# The paper's faces are 75 px on average, with a strip of 10 around them.
STRIP_SHARE = 10 / 75
SYMMETRIC_FACES = 3
LEVELS = 16  # of each colour channel
FEATHER_SHARE = 0.04


def remove_background(faces: Sequence[Image], box_px: int) -> list[Image]:
    """Grey faces that fade to black where the background was.

    Each of `faces` is a BGR square with the detector's box, `box_px` wide, in its middle.
    """
    side = len(faces[0])
    bins = np.array([_colour_bins(face) for face in faces])
    greys = [to_grey(face) for face in faces]
    centre = _square(side, box_px / 2)
    strip = _square(side, box_px * (1 + 2 * STRIP_SHARE)) & ~_square(side, box_px)
    frontal = np.argsort([_asymmetry(grey) for grey in greys])[:SYMMETRIC_FACES]
    is_skin = _histogram(bins[frontal][:, centre]) >= _histogram(bins[:, strip])
    # In grey video or before a skin-coloured wall, colour says little; this much is always face.
    core = _oval(side, 0.33 * box_px, 0.42 * box_px)
    return [
        (grey * _feather(smooth_mask(is_skin[colours], core), box_px)).astype(np.uint8)
        for grey, colours in zip(greys, bins, strict=True)
    ]


def smooth_mask(skin: Image, core: Image) -> Image:
    """The two passes that leave one connected face, and a background that reaches the edge."""
    speckless = cv2.medianBlur(skin.astype(np.uint8), 3) | core
    _, regions = cv2.connectedComponents(speckless, connectivity=4)
    face = regions == regions[core][0]
    _, outside = cv2.connectedComponents(np.pad(~face, 1, constant_values=True).astype(np.uint8))
    return np.asarray(outside[1:-1, 1:-1] != outside[0, 0])


def _feather(mask: Image, box_px: int) -> Floats:
    return np.asarray(cv2.GaussianBlur(mask.astype(np.float32), (0, 0), FEATHER_SHARE * box_px))


def _colour_bins(face: Image) -> Image:
    return np.asarray((face // (256 // LEVELS)) @ np.array([LEVELS**2, LEVELS, 1]))


def _histogram(bins: Image) -> Floats:
    return np.bincount(bins.ravel(), minlength=LEVELS**3) / bins.size


def _asymmetry(grey: Image) -> float:
    return float(cv2.absdiff(grey, cv2.flip(grey, 1)).mean())


def _square(side: int, width: float) -> Image:
    inside = np.abs(np.arange(side) - (side - 1) / 2) < width / 2
    return np.outer(inside, inside)


def _oval(side: int, half_width: float, half_height: float) -> Image:
    offsets = np.arange(side) - (side - 1) / 2
    return np.asarray(np.hypot(offsets / half_width, offsets[:, None] / half_height) < 1)
