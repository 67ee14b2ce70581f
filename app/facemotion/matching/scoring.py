"""One score for a probe and a subject: both measures, set against other people's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from facemotion.arrays import Floats
from facemotion.matching.calibration import Calibration, poorness
from facemotion.matching.kernel_rad import Kernel, kernel_rad
from facemotion.matching.template import SUMMARY_SIZE, Template

COHORT_SIZE = 200
# The shipped statistics weigh as much as this many of a collection's own subjects.
PRIOR_WEIGHT_OF_MEAN = 6
PRIOR_WEIGHT_OF_SPREAD = 60


@dataclass(frozen=True)
class Cohort:
    """Some of a collection's subjects, who show how alike strangers are before its cameras."""

    subjects: NDArray[np.int64]
    summaries: Floats

    @classmethod
    def empty(cls) -> "Cohort":
        return cls(np.empty(0, np.int64), np.empty((0, SUMMARY_SIZE), np.float32))


@dataclass(frozen=True)
class Score:
    score: float
    rad: float
    similarity: float
    best_enrollment: int


def score_subject(
    kernel: Kernel,
    calibration: Calibration,
    probe: Template,
    subject: int,
    enrollments: Sequence[Template],
    cohort: Cohort,
) -> Score:
    """The score of the subject's best enrollment, less what a stranger gains by having several."""
    if versions := {one.version for one in enrollments} - {probe.version}:
        raise ValueError(f"Templates of {probe.version} and {versions} cannot be compared.")
    others = cohort.summaries[cohort.subjects != subject]
    scores = []
    for index, enrolled in enumerate(enrollments):
        rad = kernel_rad(probe.samples, enrolled.samples, kernel)
        similarity = float(probe.summary @ enrolled.summary)
        deviations = standardise(calibration, probe, enrolled, rad, others)
        score = max(calibration.score(deviations) - math.log10(len(enrollments)), 0.0)
        scores.append(Score(score, rad, similarity, index))
    return max(scores, key=lambda one: (one.score, one.similarity))


def standardise(
    calibration: Calibration, probe: Template, enrolled: Template, rad: float, others: Floats
) -> float:
    """By how many spreads this pair is more alike than strangers are."""
    pair = np.array([probe.summary, enrolled.summary])
    mean, variance = calibration.stranger_mean, calibration.stranger_spread**2
    if count := len(others):
        seen = pair @ others.T
        mean += (float(seen.mean()) - mean) * count / (count + PRIOR_WEIGHT_OF_MEAN)
        variance += (float(seen.var()) - variance) * count / (count + PRIOR_WEIGHT_OF_SPREAD)
    mean += calibration.poor_evidence_shift * poorness(probe.evidence) * poorness(enrolled.evidence)
    return (calibration.likeness(float(pair[0] @ pair[1]), rad) - mean) / math.sqrt(variance)
