"""Photos, through Pillow, which knows EXIF orientation and an iPhone's tiled HEIC."""

import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import pillow_heif

from facemotion.arrays import Image
from facemotion.errors import TooLarge, UnreadableVideo
from facemotion.media.frames import Frame
from facemotion.media.limits import MediaLimits

# Pillow knows more, but some of those run other programs and some are videos.
FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP")


class Photo:
    cut_short = False
    frame_count = 1

    def __init__(self, path: Path, limits: MediaLimits) -> None:
        """Raises `PIL.UnidentifiedImageError` if the file is anything but one still picture."""
        pillow_heif.register_heif_opener(thumbnails=False, decode_threads=1)
        self._path = path
        try:
            with PIL.Image.open(path, formats=FORMATS) as header:
                limits.check_size(*header.size)
                if header.get_format_mimetype() == "image/apng":
                    raise PIL.UnidentifiedImageError("an animation")
        except PIL.Image.DecompressionBombError as error:
            raise TooLarge("The photo has too many pixels. Send a smaller one.") from error

    def frames(self, count: int) -> Iterator[Frame]:
        photo = self._decode()

        def render(width: int, height: int) -> Image:
            shrunk = photo.resize((width, height), PIL.Image.Resampling.BOX, reducing_gap=2)
            return cv2.cvtColor(np.asarray(shrunk), cv2.COLOR_RGB2BGR)

        yield Frame(0.0, math.inf, photo.width, photo.height, render)

    def _decode(self) -> PIL.Image.Image:
        try:
            with PIL.Image.open(self._path, formats=FORMATS) as stored:
                upright = PIL.ImageOps.exif_transpose(stored)
        except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
            raise UnreadableVideo("The photo is cut short or damaged. Send it again.") from error
        if upright.mode.startswith("I;16"):  # `convert` would clip it to white
            upright = PIL.Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
        return upright.convert("RGB")
