"""A whole evaluation: the chosen methods on one trial, and what they say of the papers' claims."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Any

from facemotion.errors import InvalidRequest
from facemotion.evaluation.motion_methods import MotionMethods
from facemotion.evaluation.rates import Duel
from facemotion.evaluation.service import count_answers, served
from facemotion.evaluation.set_methods import SetMethods
from facemotion.evaluation.trial import Outcome, Trial

SET_METHODS = (
    "simple_kld",
    "simple_rad",
    "kernel_kld",
    "kernel_rad",
    "robust_kernel_rad",
    "msm",
    "eigenfaces_vote",
    "set_nn",
)
MOTION_METHODS = ("static_similarity", "motion_2", "motion_3", "motion_flexible")
METHODS = (*SET_METHODS, *MOTION_METHODS, "service")

# Rank-1 on the papers' own data: table 2 of Arandjelović and Cipolla, table 1 of Fang and Costen.
PUBLISHED_RANK1 = {
    "simple_kld": 0.52,
    "kernel_kld": 0.79,
    "kernel_rad": 0.88,
    "robust_kernel_rad": 0.98,
    "msm": 0.88,
    "eigenfaces_vote": 0.71,
    "set_nn": 0.72,
    "static_similarity": 0.8516,
    "motion_2": 0.8759,
    "motion_3": 0.8823,
    "motion_flexible": 0.9011,
}


@dataclass(frozen=True)
class Claim:
    text: str
    method: str
    rival: str


CLAIMS = (
    Claim("Kernel beats linear", "kernel_kld", "simple_kld"),
    Claim("RAD beats KL", "kernel_rad", "kernel_kld"),
    Claim("RANSAC and repopulation help", "robust_kernel_rad", "kernel_rad"),
    Claim("Robust Kernel RAD beats MSM", "robust_kernel_rad", "msm"),
    Claim("Motion helps", "motion_flexible", "static_similarity"),
    Claim("A flexible cut beats a fixed one", "motion_flexible", "motion_3"),
)


@dataclass(frozen=True)
class Results:
    trial: Trial
    raw_boxes: bool
    outcomes: dict[str, Outcome]
    motion: MotionMethods | None

    def duels(self) -> dict[Claim, Duel]:
        is_right = {name: outcome.ranks == 1 for name, outcome in self.outcomes.items()}
        return {
            claim: Duel.of(is_right[claim.method], is_right[claim.rival])
            for claim in CLAIMS
            if claim.method in is_right and claim.rival in is_right
        }

    def summary(self) -> dict[str, Any]:
        """Every figure, as JSON's types. It holds no picture and no template."""
        trial, service = self.trial, self.outcomes.get("service")
        return {
            "profile": trial.profile.name,
            "raw_boxes": self.raw_boxes,
            "noise_floor": trial.profile.kernel.noise_floor,
            "people": len(trial.people),
            "probes": len(trial.probes),
            "methods": {name: _rates(outcome) for name, outcome in self.outcomes.items()},
            "claims": [
                asdict(claim) | asdict(duel) | {"p_value": duel.p_value}
                for claim, duel in self.duels().items()
            ],
            "answers": count_answers(service) if service else None,
            "two_candidates": asdict(self.motion.two_candidates) if self.motion else None,
            "failures": [
                {
                    "person": f.clip.person,
                    "file": f.clip.path.name,
                    "code": f.code,
                    "detail": f.detail,
                }
                for f in trial.failures
            ],
        }


def parse_methods(text: str) -> list[str]:
    """From `all`, or from names with commas between them."""
    names = {name.strip() for name in text.split(",")}
    if unknown := names - {"all", *METHODS}:
        raise InvalidRequest(
            f"There is no method {min(unknown)!r}. Choose all, or some of: {', '.join(METHODS)}."
        )
    return [name for name in METHODS if names & {name, "all"}]


def evaluate(trial: Trial, methods: Collection[str], raw_boxes: bool = False) -> Results:
    on_sets = SetMethods(trial, raw_boxes)
    on_motion = MotionMethods.fit(trial) if set(methods) & set(MOTION_METHODS) else None
    outcomes = {}
    for name in methods:
        if name == "service":
            outcomes[name] = served(trial)
        else:
            family = on_sets if name in SET_METHODS else on_motion
            outcomes[name] = Outcome(trial, getattr(family, name)())
    return Results(trial, raw_boxes, outcomes, on_motion)


def _rates(outcome: Outcome) -> dict[str, Any]:
    rank1, eer = outcome.rank1, outcome.eer
    return {
        "rank1": rank1.value,
        "rank1_interval": [rank1.low, rank1.high],
        "eer": eer.value,
        "eer_interval": [eer.low, eer.high],
        "miss_at_1_in_1000": outcome.curve.miss_rate_at(1e-3),
    }
