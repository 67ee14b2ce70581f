"""Error rates from scores, and how far they can be trusted. A higher score is more alike."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from facemotion.arrays import Floats

Z_95 = 1.959964


@dataclass(frozen=True)
class Rate:
    """A share, with its 95% confidence interval."""

    value: float
    low: float
    high: float

    @classmethod
    def over(cls, value: float, trials: int) -> "Rate":
        """Wilson's interval, which keeps its width at 0 and 1.

        `trials` are the independent ones: count people, since one person's clips fail together.
        """
        weight = Z_95**2 / trials
        centre = (value + weight / 2) / (1 + weight)
        reach = math.sqrt(weight * value * (1 - value) + weight**2 / 4) / (1 + weight)
        return cls(
            value, min(max(centre - reach, 0.0), value), max(min(centre + reach, 1.0), value)
        )


@dataclass(frozen=True)
class ErrorCurve:
    """Both error rates at every threshold, from one that accepts all to one that accepts none."""

    thresholds: Floats
    false_match: Floats
    miss: Floats

    @classmethod
    def of(cls, genuine: Floats, strangers: Floats) -> "ErrorCurve":
        """A score at the threshold passes. Give -inf for an attempt that can never pass."""
        scores = np.concatenate([genuine, strangers])
        thresholds = np.append(np.unique(scores[scores > -np.inf]), np.inf)
        rejected = np.sort(strangers).searchsorted(thresholds) / len(strangers)
        missed = np.sort(genuine).searchsorted(thresholds) / len(genuine)
        return cls(thresholds, 1 - rejected, missed)

    @property
    def equal_error_rate(self) -> float:
        """Where the two rates cross, interpolated between the thresholds on either side."""
        after = int(np.argmax(self.miss >= self.false_match))
        around = slice(max(after - 1, 0), after + 1)
        return float(np.interp(0, (self.miss - self.false_match)[around], self.miss[around]))

    def miss_rate_at(self, false_match_rate: float) -> float:
        """At the lowest threshold that lets no more than this share of strangers pass."""
        return float(self.miss[np.argmax(self.false_match <= false_match_rate + 1e-12)])


def cumulative_match(ranks: Floats, depth: int) -> Floats:
    """The share of probes whose person is among the first 1, 2, ... `depth` candidates."""
    return np.asarray((ranks[:, None] <= np.arange(1, depth + 1)).mean(axis=0))


@dataclass(frozen=True)
class Duel:
    """Two methods on the same probes. Only the probes on which they differ are evidence."""

    won: int
    lost: int

    @classmethod
    def of(cls, is_right: NDArray[np.bool_], rival_is_right: NDArray[np.bool_]) -> "Duel":
        return cls(int(np.sum(is_right & ~rival_is_right)), int(np.sum(rival_is_right & ~is_right)))

    @property
    def p_value(self) -> float:
        """McNemar's exact test: the chance of so uneven a split between equally good methods."""
        differing = self.won + self.lost
        return float(binomtest(self.won, differing).pvalue) if differing else 1.0
