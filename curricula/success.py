"""Two curricula that weigh each task by running averages of its success."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from endless_hero.checks import Number, UserError, Whole, check
from endless_hero.curricula.metric import ANY_SCORE, Metric, MetricSource
from endless_hero.curricula.scheduler import EpisodeResult
from endless_hero.curricula.stages import (
    Ranges,
    Stages,
    grid,
    number_tasks,
    task_key,
    weights_toward_target,
)

_WINDOW = Whole(1, 1_000_000)


class _BySuccess:
    """Success is `metric`, from 0 to 1, or with `success_at`, whether it reaches that.

    `explore_share` of episodes are drawn evenly, so that no task's average goes stale. In the
    others, the target counts `target_weight` times as much as the task farthest from it.
    """

    def __init__(
        self,
        stages: Stages | None,
        ranges: Ranges | None,
        windows: list[int],
        metric: MetricSource,
        success_at: float | None,
        explore_share: float,
        target_weight: float,
    ) -> None:
        self.stages = grid(stages, ranges)
        self._numbers = number_tasks(self.stages)
        self._toward_target = weights_toward_target(stages, ranges, target_weight)
        self.metric = Metric(metric)
        self.success_at = None if success_at is None else check("success_at", success_at, ANY_SCORE)
        self.explore_share: float = check("explore_share", explore_share, Number(0, 1))
        self._windows = np.array(windows)
        self._averages = np.zeros((len(windows), len(self.stages)))
        self._counts = np.zeros(len(self.stages), int)

    def weights(self) -> np.ndarray:
        raise NotImplementedError

    def chances(self) -> np.ndarray:
        weights, even = self.weights(), np.full(len(self.stages), 1 / len(self.stages))
        if weights.sum() < 1e-9:
            weights = even
        weights = weights * self._toward_target
        return (1 - self.explore_share) * weights / weights.sum() + self.explore_share * even

    def tasks(self) -> Stages:
        return self.stages

    def propose(self, step: int, rng: np.random.Generator) -> Mapping[str, Any]:
        return self.stages[rng.choice(len(self.stages), p=self.chances())]

    def record(self, result: EpisodeResult) -> None:
        if (task := self._numbers.get(task_key(result.options))) is None:
            return
        success = self.metric(result)
        if self.success_at is not None:
            success = float(success >= self.success_at)
        elif not 0 <= success <= 1:
            raise UserError(
                f"the metric {self.metric.name} gave {success:g}, but success runs from 0 to 1: "
                "set success_at to the value that counts as one"
            )
        self._counts[task] += 1
        # A plain mean until a window is full, so that no average remembers an invented start.
        rates = 1 / np.minimum(self._counts[task], self._windows)
        self._averages[:, task] += rates * (success - self._averages[:, task])

    def metrics(self) -> Mapping[str, float]:
        return {"largest_weight": self.weights().max(), "largest_chance": self.chances().max()}

    def state_dict(self) -> Mapping[str, Any]:
        return {"averages": self._averages.tolist(), "counts": self._counts.tolist()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._averages, self._counts = np.array(state["averages"]), np.array(state["counts"])


class LearningProgress(_BySuccess):
    """Favours tasks whose fast and slow averages differ most: those being learned or forgotten."""

    def __init__(
        self,
        stages: Stages | None = None,
        ranges: Ranges | None = None,
        metric: MetricSource = "accuracy",
        success_at: float | None = None,
        explore_share: float = 0.1,
        fast_window: int = 16,
        slow_window: int = 64,
        target_weight: float = 1.0,
    ) -> None:
        fast, slow = (
            check("fast_window", fast_window, _WINDOW),
            check("slow_window", slow_window, _WINDOW),
        )
        if fast >= slow:
            raise UserError(f"fast_window ({fast}) must be below slow_window ({slow})")
        super().__init__(
            stages, ranges, [fast, slow], metric, success_at, explore_share, target_weight
        )

    def weights(self) -> np.ndarray:
        fast, slow = self._averages
        return np.abs(fast - slow)


class Learnability(_BySuccess):
    """Favours tasks by p(1 - p), where p is their rate of success: neither sure nor hopeless."""

    def __init__(
        self,
        stages: Stages | None = None,
        ranges: Ranges | None = None,
        metric: MetricSource = "accuracy",
        success_at: float | None = None,
        explore_share: float = 0.1,
        window: int = 16,
        target_weight: float = 1.0,
    ) -> None:
        windows = [check("window", window, _WINDOW)]
        super().__init__(stages, ranges, windows, metric, success_at, explore_share, target_weight)

    def weights(self) -> np.ndarray:
        chance = np.where(self._counts, self._averages[0], 0.5)  # an untried task may be ideal
        return chance * (1 - chance)
