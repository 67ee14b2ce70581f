"""What runs in worker processes: everything that decodes, describes or compares faces."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from facemotion.faces.crops import Crop, crop_jpeg, pack_crops, thumbnail, unpack_crops
from facemotion.matching.calibration import Calibration
from facemotion.matching.scoring import Cohort, Score, score_subject
from facemotion.matching.template import Template
from facemotion.media.limits import MediaLimits
from facemotion.profiles import get_profile
from facemotion.recognition.explain import explain
from facemotion.recognition.pipeline import Reading, load_pipeline
from facemotion.schemas.answers import FaceSet
from facemotion.schemas.common import ProfileName
from facemotion.schemas.gallery import Capture


@dataclass(frozen=True)
class Probe:
    template: Template
    capture: Capture
    enough_evidence: bool
    crops: list[Crop]  # empty unless they were asked for


@dataclass(frozen=True)
class GallerySet:
    probe: Probe
    crops: bytes
    thumbnail: bytes


@dataclass(frozen=True)
class Reader:
    profile: ProfileName
    model_folder: Path
    limits: MediaLimits

    def read_probe(
        self,
        files: Sequence[Path],
        purpose: Literal["probe", "motion_probe"] = "probe",
        with_crops: bool = False,
    ) -> Probe:
        reading = load_pipeline(self.profile, self.model_folder).read(files, purpose, self.limits)
        return _probe(reading, reading.crops if with_crops else [])

    def read_enrollment(self, files: Sequence[Path]) -> GallerySet:
        reading = load_pipeline(self.profile, self.model_folder).read(files, "enroll", self.limits)
        return GallerySet(_probe(reading, []), pack_crops(reading.crops), thumbnail(reading.crops))

    def rebuild(self, crops: bytes) -> Template:
        return load_pipeline(self.profile, self.model_folder).rebuild(unpack_crops(crops))


def warm_up(profile: ProfileName, model_folder: Path) -> None:
    load_pipeline(profile, model_folder)


def score(
    profile: ProfileName,
    calibration: Calibration,
    probe: Template,
    subjects: dict[int, list[bytes]],
    cohort: Cohort,
) -> list[Score]:
    """One score for each subject, from its packed templates."""
    kernel = get_profile(profile).kernel
    return [
        score_subject(kernel, calibration, probe, pk, [*map(Template.from_bytes, packed)], cohort)
        for pk, packed in subjects.items()
    ]


def draw_sets(
    profile: ProfileName, probe: Probe, template: bytes, crops: bytes
) -> tuple[FaceSet, FaceSet]:
    """The probe's and an enrollment's."""
    kernel = get_profile(profile).kernel
    probe_points, enrolled_points = explain(kernel, probe.template, Template.from_bytes(template))
    return (
        FaceSet(faces=_data_uris(probe.crops), points=probe_points.tolist()),
        FaceSet(faces=_data_uris(unpack_crops(crops)), points=enrolled_points.tolist()),
    )


def export_faces(crops: bytes) -> list[str]:
    return _data_uris(unpack_crops(crops))


def _data_uris(crops: Sequence[Crop]) -> list[str]:
    return [f"data:image/jpeg;base64,{b64encode(crop_jpeg(crop)).decode()}" for crop in crops]


def _probe(reading: Reading, crops: list[Crop]) -> Probe:
    capture = Capture(
        frames_used=reading.frames_used, face_px=reading.face_px, advice=reading.advice
    )
    return Probe(reading.template, capture, reading.enough_evidence, crops)
