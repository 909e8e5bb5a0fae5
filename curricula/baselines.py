"""Two curricula that ignore how the learner does, to measure the others against."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from endless_hero.checks import Whole, check
from endless_hero.curricula.scheduler import EpisodeResult
from endless_hero.curricula.stages import Ranges, Stages, grid, path


class Uniform:
    """Every task equally often, from the first step to the last."""

    def __init__(self, stages: Stages | None = None, ranges: Ranges | None = None) -> None:
        self.stages = grid(stages, ranges)

    def tasks(self) -> Stages:
        return self.stages

    def propose(self, step: int, rng: np.random.Generator) -> Mapping[str, Any]:
        return self.stages[rng.integers(len(self.stages))]

    def record(self, result: EpisodeResult) -> None:
        """Results change nothing."""

    def metrics(self) -> Mapping[str, float]:
        return {}

    def state_dict(self) -> Mapping[str, Any]:
        return {}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """There is nothing to restore."""


class Linear:
    """The stages in turn, for equal times, so that the last begins after `steps` steps."""

    def __init__(
        self, steps: int, stages: Stages | None = None, ranges: Ranges | None = None
    ) -> None:
        self.steps: int = check("steps", steps, Whole(1, 10**12))
        self.stages = path(stages, ranges)
        self.stage = 0

    def tasks(self) -> Stages:
        return self.stages

    def propose(self, step: int, rng: np.random.Generator) -> Mapping[str, Any]:
        self.stage = min(step, self.steps) * (len(self.stages) - 1) // self.steps
        return self.stages[self.stage]

    def record(self, result: EpisodeResult) -> None:
        """Results change nothing."""

    def metrics(self) -> Mapping[str, float]:
        return {"stage": self.stage}

    def state_dict(self) -> Mapping[str, Any]:
        # `steps` may have come from the run's length, which a resume can change.
        return {"stage": self.stage, "steps": self.steps}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.stage, self.steps = state["stage"], state["steps"]
