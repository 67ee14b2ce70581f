"""From uploaded files to a template. It runs in workers, and knows nothing of storage."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Literal

import cv2

from facemotion.advice import Advice
from facemotion.errors import MultiplePeople, NoFace, PoorQuality
from facemotion.faces import cover, gradients, pixels, quality, sface
from facemotion.faces.alignment import turn_away
from facemotion.faces.crops import Crop
from facemotion.faces.description import Descriptor, Projection
from facemotion.faces.detection import Detector, highlight_level
from facemotion.faces.landmarks import LandmarkFinder
from facemotion.faces.tracking import follow_one_person
from facemotion.faces.viola_jones import ViolaJones
from facemotion.faces.yunet import YuNet
from facemotion.matching.template import Template
from facemotion.media.frames import Footage
from facemotion.media.limits import MediaLimits
from facemotion.media.opening import open_footage
from facemotion.profiles import Profile, fitted_arrays, get_profile
from facemotion.recognition.templating import Faces, make_template
from facemotion.schemas.common import ProfileName

Purpose = Literal["enroll", "probe", "motion_probe"]

FULL_LOOK_FRAMES = 24
LONG_CLIP_FRAMES, SEARCH_FRAMES = 900, 100
ENOUGH_FACES = 3
# A first look whose faces are this near to seeming two people's gets a second, fuller one.
DOUBTFUL_MARGIN = 0.08


@dataclass(frozen=True)
class Reading:
    template: Template
    crops: list[Crop]
    frames_used: int
    face_px: int
    advice: list[Advice]
    enough_evidence: bool


@dataclass(frozen=True)
class Pipeline:
    profile: Profile
    detector: Detector
    descriptor: Descriptor
    is_covered: Callable[[Sequence[Crop]], bool] | None = None  # SFace copes with a mask

    def read(self, files: Sequence[Path], purpose: Purpose, limits: MediaLimits) -> Reading:
        footage = [open_footage(path, limits) for path in files]
        faces = self._one_person(self._look(footage, is_quick=purpose == "probe"))
        template, seen = self._template(faces), faces.quality
        if purpose == "enroll" and (faults := seen.faults(quality.FIT_TO_ENROLL)):
            raise PoorQuality(" ".join(advice.message for advice in faults))
        cut_short = [Advice.CUT_SHORT] if any(one.cut_short for one in footage) else []
        return Reading(
            template=template,
            crops=faces.crops,
            frames_used=round(template.evidence.views),
            face_px=round(seen.face_px),
            advice=seen.faults(quality.GOOD) + cut_short,
            enough_evidence=not seen.faults(quality.FIT_TO_DECIDE),
        )

    def rebuild(self, crops: Sequence[Crop]) -> Template:
        """A template from stored crops, whichever profile cut them."""
        located = [
            replace(crop, box=face.box, landmarks=face.landmarks)
            for crop in crops
            if (face := self.detector.locate(crop.pixels))
        ]
        if not located:
            raise NoFace(f"The {self.profile.name} profile finds no face in the stored crops.")
        return self._template(self.describe(located))

    def describe(self, crops: Sequence[Crop]) -> Faces:
        return Faces.of(crops, self.descriptor)

    def _template(self, faces: Faces) -> Template:
        if self.is_covered and self.is_covered(faces.crops):
            faults = "".join(f" {advice.message}" for advice in faces.quality.faults(quality.GOOD))
            raise NoFace(
                f"No clear face was found. Show all of it, upright and evenly lit.{faults}"
            )
        return make_template(faces, self.profile)

    def _look(self, footage: Sequence[Footage], is_quick: bool) -> Faces:
        """A quick look takes a few frames, and more only if those leave a doubt."""
        few = self.profile.probe_frames
        if is_quick and any(one.frame_count > few + 1 for one in footage):
            crops = self._follow(footage, few)
            if len(_facing_camera(crops)) >= ENOUGH_FACES:
                faces = self.describe(crops)
                if self.profile.sameness.weakest_split(faces.identities).margin > DOUBTFUL_MARGIN:
                    return faces
        crops = self._follow(footage, max(FULL_LOOK_FRAMES // len(footage), few))
        if not crops:  # in a long clip, a face can come and go between two looks
            long = [one for one in footage if one.frame_count > LONG_CLIP_FRAMES]
            crops = self._follow(long, SEARCH_FRAMES // len(footage))
        if not crops:
            raise NoFace(f"No face was found. {_remedy_for_no_face(footage)}")
        return self.describe(crops)

    def _follow(self, footage: Sequence[Footage], frames: int) -> list[Crop]:
        tracks = (follow_one_person(one.frames(frames), self.detector) for one in footage)
        return [crop for track in tracks for crop in track]

    def _one_person(self, faces: Faces) -> Faces:
        judged = _facing_camera(faces.crops)  # one person's two profiles can be as unlike as any
        split = self.profile.sameness.weakest_split(faces.identities[judged])
        if split.margin >= 0:
            return faces
        if len(split.minority) == 1 and len(judged) > FULL_LOOK_FRAMES // 4:
            stray = judged[split.minority[0]]  # one among many: a bad detection, or a passer-by
            return self._one_person(faces.only(i for i in range(len(faces.crops)) if i != stray))
        raise MultiplePeople("The upload shows more than one person. Record one person at a time.")


@cache
def load_pipeline(profile: ProfileName, model_dir: Path) -> Pipeline:
    cv2.setNumThreads(1)  # there is a worker for each core already
    projection = Projection(**fitted_arrays(profile))
    if profile == "neural":
        descriptor = Descriptor(sface.prepare, sface.Network(model_dir).features, projection)
        return Pipeline(get_profile(profile), YuNet(model_dir), descriptor)
    if profile == "classic":
        descriptor = Descriptor(gradients.prepare, gradients.features, projection)
    else:
        descriptor = Descriptor(pixels.prepare, pixels.features, projection, projects_samples=False)
    detector = ViolaJones(LandmarkFinder(**fitted_arrays("landmarks")))
    is_covered = partial(cover.is_covered, Projection(**fitted_arrays("classic")))
    return Pipeline(get_profile(profile), detector, descriptor, is_covered)


def _facing_camera(crops: Sequence[Crop]) -> list[int]:
    return [row for row, crop in enumerate(crops) if turn_away(crop.landmarks) <= quality.GOOD.turn]


def _remedy_for_no_face(footage: Sequence[Footage]) -> str:
    light = max(highlight_level(frame.picture(0.1)) for frame in footage[0].frames(2))
    if light < quality.FIT_TO_ENROLL.light:
        return Advice.TOO_DARK.message
    if any(one.cut_short for one in footage):
        return Advice.CUT_SHORT.message
    return "Hold the camera upright and still, come closer, and look at it."
