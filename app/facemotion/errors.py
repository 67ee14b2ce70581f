"""Every failure that a caller can act on, each with a stable code."""

from typing import ClassVar


class FacemotionError(Exception):
    """The message tells a person what to do, and never holds biometric data."""

    code: ClassVar[str]


class UnreadableVideo(FacemotionError):
    code = "unreadable_video"


class TooLarge(FacemotionError):
    code = "too_large"


class NoFace(FacemotionError):
    code = "no_face"


class MultiplePeople(FacemotionError):
    code = "multiple_people"


class PoorQuality(FacemotionError):
    code = "poor_quality"


class ModelsUnavailable(FacemotionError):
    code = "models_unavailable"
