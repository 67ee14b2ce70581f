"""From a comparison to the chance that a stranger does as well. docs/accuracy.md has the method."""

import math
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field
from scipy.special import log_ndtr

from facemotion.matching.template import Evidence

# Below this, a RAD says only that two sets are the same one.
LEAST_RAD = 1e-3


class Calibration(BaseModel):
    """Population statistics of strangers' comparisons. It holds nobody's template."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    version: Annotated[str, Field(max_length=32, description="The pipeline it was fitted for.")]
    rad_share: Annotated[float, Field(gt=0, le=1, description="Kernel RAD's part in a score.")]
    rad_intercept: Annotated[float, Field(ge=-10, le=10)]
    rad_slope: Annotated[float, Field(gt=0, le=10, description="Similarity per unit of log RAD.")]
    stranger_mean: Annotated[float, Field(ge=-1, le=1)]
    stranger_spread: Annotated[float, Field(ge=0.01, le=1)]
    tail: Annotated[float, Field(ge=0.5, le=10, description="The tail's width, in spreads.")]
    poor_evidence_shift: Annotated[float, Field(ge=0, le=1)]
    different_below: Annotated[float, Field(ge=-1, le=1)]
    measured_to: Annotated[float, Field(ge=0, le=20, description="Higher scores are extrapolated.")]

    def likeness(self, similarity: float, rad: float) -> float:
        """Both measures as one, on the scale of the similarity."""
        from_rad = self.rad_intercept - self.rad_slope * math.log(max(rad, LEAST_RAD))
        return (1 - self.rad_share) * similarity + self.rad_share * from_rad

    def score(self, deviations: float) -> float:
        """-log10 of the chance that a stranger lies so many spreads above strangers' mean."""
        return -float(log_ndtr(-deviations / self.tail)) / math.log(10)


def poorness(evidence: Evidence) -> float:
    """0 for a clear face and 1 for a very blurred one. Blurred faces all look alike."""
    return min(max((0.68 - evidence.sharpness) / 0.2, 0.0), 1.5)
