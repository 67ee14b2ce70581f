"""From a file to footage, by its content alone."""

from pathlib import Path

from facemotion.errors import UnreadableVideo
from facemotion.media.frames import Footage
from facemotion.media.limits import MediaLimits
from facemotion.media.photo import Photo
from facemotion.media.video import Video


def open_footage(path: Path, limits: MediaLimits) -> Footage:
    if path.stat().st_size == 0:
        raise UnreadableVideo("The file is empty. Check that the recording was saved.")
    try:
        return Photo(path, limits)
    except (OSError, ValueError):  # not a photo that Pillow knows
        return Video(path, limits)
