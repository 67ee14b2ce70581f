"""From uploaded files to a template. It runs in workers, and knows nothing of storage."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from facemotion.advice import Advice
from facemotion.arrays import Floats, Image
from facemotion.errors import MultiplePeople, NoFace, PoorQuality
from facemotion.faces import gradients, pixels, quality, sface
from facemotion.faces.crops import Crop
from facemotion.faces.description import Descriptor, Projection, unit, warp_face
from facemotion.faces.detection import Detector, highlight_level
from facemotion.faces.landmarks import LandmarkFinder
from facemotion.faces.quality import Quality
from facemotion.faces.sameness import least_alike_groups
from facemotion.faces.tracking import follow_one_person
from facemotion.faces.viola_jones import ViolaJones
from facemotion.faces.yunet import YuNet
from facemotion.matching.ransac import ransac_inliers
from facemotion.matching.repopulation import random_warps
from facemotion.matching.template import Evidence, Template
from facemotion.media.frames import Footage
from facemotion.media.limits import MediaLimits
from facemotion.media.opening import open_footage
from facemotion.profiles import FITTED, Profile, ProfileName, get_profile

Purpose = Literal["enroll", "probe", "motion_probe"]

FULL_LOOK_FRAMES = 24
ENOUGH_FACES = 3
SAME_VIEW = 0.98


@dataclass(frozen=True)
class Reading:
    template: Template
    crops: list[Crop]
    frames_used: int
    face_px: int
    advice: list[Advice]
    enough_evidence: bool


@dataclass(frozen=True)
class Faces:
    """One upload's crops, each with what is derived from it."""

    crops: list[Crop]
    prepared: list[Image]
    samples: Floats

    def only(self, rows: Sequence[int] | np.ndarray) -> "Faces":
        return Faces(
            [self.crops[row] for row in rows],
            [self.prepared[row] for row in rows],
            self.samples[list(rows)],
        )


@dataclass(frozen=True)
class Pipeline:
    profile: Profile
    detector: Detector
    descriptor: Descriptor

    def read(self, files: Sequence[Path], purpose: Purpose, limits: MediaLimits) -> Reading:
        footage = [open_footage(path, limits) for path in files]
        first_look = self.profile.probe_frames if purpose == "probe" else FULL_LOOK_FRAMES
        faces = self._one_person(footage, first_look)
        seen = Quality.of_clip([Quality.of_crop(crop) for crop in faces.crops])
        if purpose == "enroll" and (faults := seen.faults(quality.FIT_TO_ENROLL)):
            raise PoorQuality(" ".join(advice.message for advice in faults))
        advice = seen.faults(quality.GOOD)
        if any(one.cut_short for one in footage):
            advice.append(Advice.CUT_SHORT)
        used = self.choose(faces)
        return Reading(
            template=self._template(used, seen),
            crops=faces.crops,
            frames_used=len(used.crops),
            face_px=round(seen.face_px),
            advice=advice,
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
        seen = Quality.of_clip([Quality.of_crop(crop) for crop in located])
        return self._template(self.choose(self.describe(located)), seen)

    def describe(self, crops: Sequence[Crop]) -> Faces:
        prepared = self.descriptor.prepare(crops)
        return Faces(list(crops), prepared, self.descriptor.describe(prepared))

    def choose(self, faces: Faces) -> Faces:
        """Step 1 of algorithm 2: the inliers. Of too many, those that differ most."""
        profile = self.profile
        faces = faces.only(np.lexsort(faces.samples.T[:8]))  # the frames' order must not matter
        if profile.least_spread is not None:
            gamma, random = profile.kernel.gamma, _seeded_by(faces.samples)
            faces = faces.only(ransac_inliers(faces.samples, gamma, profile.least_spread, random))
        identities = self.descriptor.identities(faces.samples)
        return faces.only(_different_views(identities, profile.kept_faces))

    def repopulate(self, faces: Faces) -> Floats:
        """Step 2 of algorithm 2: the faces' samples, and those of random warps of them."""
        if not self.profile.warps:
            return faces.samples
        random = _seeded_by(faces.samples)
        warps = random_warps(self.profile.warps, self.profile.warp_strength, random)
        drawn = np.resize(random.permutation(len(faces.crops)), len(warps))
        warped = [warp_face(faces.prepared[i], one) for i, one in zip(drawn, warps, strict=True)]
        return np.concatenate([faces.samples, self.descriptor.describe(warped)])

    def _template(self, faces: Faces, seen: Quality) -> Template:
        samples = self.repopulate(faces)
        summary = unit(self.descriptor.identities(samples).mean(axis=0))
        evidence = Evidence(len(faces.crops), seen.face_px, seen.sharpness)
        return Template(self.profile.version, samples, summary, evidence)

    def _one_person(self, footage: Sequence[Footage], frames: int) -> Faces:
        """Look at a few frames, and at more only if those leave a doubt."""
        can_look_closer = frames < FULL_LOOK_FRAMES and any(
            one.frame_count > frames + 1 for one in footage
        )
        each = max(frames // len(footage), self.profile.probe_frames)
        crops = [
            crop for one in footage for crop in follow_one_person(one.frames(each), self.detector)
        ]
        if len(crops) < ENOUGH_FACES and can_look_closer:
            return self._one_person(footage, FULL_LOOK_FRAMES)
        if not crops:
            raise NoFace(_why_no_face(footage))
        faces = self.describe(crops)
        split = least_alike_groups(self.descriptor.identities(faces.samples))
        if split.likeness >= self.profile.one_person_likeness:
            return faces
        if can_look_closer:
            return self._one_person(footage, FULL_LOOK_FRAMES)
        if split.is_stray_frame:
            return faces.only(np.flatnonzero(~split.minority))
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
    return Pipeline(get_profile(profile), detector, descriptor)


def fitted_arrays(name: str) -> dict[str, Floats]:
    with (FITTED / f"{name}.npz").open("rb") as file:
        return {key: array.astype(np.float32) for key, array in np.load(file).items()}


def _different_views(identities: Floats, most: int) -> list[int]:
    """Start from the most typical face, and keep adding the one least like those taken."""
    alike = identities @ identities.T
    taken = [int(np.argmax(alike.sum(axis=0)))]
    while len(taken) < most and (nearest := alike[taken].max(axis=0)).min() < SAME_VIEW:
        taken.append(int(np.argmin(nearest)))
    return taken


def _seeded_by(samples: Floats) -> np.random.Generator:
    """The same upload always gets the same answer."""
    return np.random.default_rng(zlib.crc32(samples.tobytes()))


def _why_no_face(footage: Sequence[Footage]) -> str:
    light = max(highlight_level(frame.picture(0.1)) for frame in footage[0].frames(2))
    if light < quality.FIT_TO_ENROLL.light:
        return f"No face was found. {Advice.TOO_DARK.message}"
    if any(one.cut_short for one in footage):
        return f"No face was found. {Advice.CUT_SHORT.message}"
    return "No face was found. Hold the camera upright, come closer and look at it."
