"""A ladder of stages: up on a rolling score, down on a collapse, earlier stages mixed in."""

from collections import deque
from collections.abc import Mapping
from statistics import fmean
from typing import Any

import numpy as np

from endless_hero.checks import Choice, Number, UserError, Whole, check
from endless_hero.curricula.metric import ANY_SCORE, Metric, MetricSource
from endless_hero.curricula.scheduler import EpisodeResult
from endless_hero.curricula.stages import Ranges, Stages, path, task_key
from endless_hero.curricula.stalls import Trend

_STALL_MOVES = {"advance": 1, "retreat": -1, "stay": 0}


class Ladder:
    """Moves up a stage once it is mastered, by the mean `metric` of its last `window` episodes.

    `review_share` of all episodes come from earlier stages, so that they are not forgotten; those
    never move the ladder. A new stage has `patience` episodes of grace, since the first to end on
    it are its quickest failures. It has stalled when its last `stall_episodes` show no upward
    trend, or with `stall_rule="record"`, no new best mean.
    """

    def __init__(
        self,
        stages: Stages | None = None,
        metric: MetricSource = "accuracy",
        promote_at: float = 0.6,
        demote_at: float = 0.1,
        window: int = 16,
        patience: int = 256,
        review_share: float = 0.2,
        ranges: Ranges | None = None,
        stall_episodes: int = 5_000,
        on_stall: str = "advance",
        stall_rule: str = "trend",
    ) -> None:
        self.stages = path(stages, ranges)
        self._keys = [task_key(stage) for stage in self.stages]
        self.metric = Metric(metric)
        self.promote_at: float = check("promote_at", promote_at, ANY_SCORE)
        self.demote_at: float = check("demote_at", demote_at, ANY_SCORE)
        if demote_at >= promote_at:
            raise UserError(f"demote_at ({demote_at}) must be below promote_at ({promote_at})")
        self.review_share: float = check("review_share", review_share, Number(0, 0.99))
        self.patience: int = check("patience", patience, Whole(0, 10**12))
        self.stall_episodes: int = check("stall_episodes", stall_episodes, Whole(1, 10**12))
        self._stall_move = _STALL_MOVES[check("on_stall", on_stall, Choice(tuple(_STALL_MOVES)))]
        self.stall_rule: str = check("stall_rule", stall_rule, Choice(("trend", "record")))
        self._trend = Trend(self.stall_episodes)
        self._scores: deque[float] = deque(maxlen=check("window", window, Whole(1, 1_000_000)))
        self.stalls = 0
        self._enter(0)

    def _enter(self, stage: int) -> None:
        self.stage = stage
        self._episodes_on_stage = self._best_at = 0
        self._best = ANY_SCORE.low
        self._scores.clear()
        self._trend.restart()

    def tasks(self) -> Stages:
        return self.stages

    def propose(self, step: int, rng: np.random.Generator) -> Mapping[str, Any]:
        review = self.stage > 0 and rng.random() < self.review_share
        return self.stages[rng.integers(self.stage) if review else self.stage]

    def record(self, result: EpisodeResult) -> None:
        if task_key(result.options) != self._keys[self.stage]:
            return
        self._scores.append(self.metric(result))
        self._episodes_on_stage += 1
        stalled = self._trend.has_stalled(self._scores[-1], self.promote_at)
        if len(self._scores) != self._scores.maxlen:
            return
        score = fmean(self._scores)
        if score > self._best:
            self._best, self._best_at = score, self._episodes_on_stage
        collapsed = score < self.demote_at and self._episodes_on_stage >= self.patience
        if self.stall_rule == "record":
            stalled = self._episodes_on_stage - self._best_at >= self.stall_episodes
        if score >= self.promote_at:
            self._move(1)
        elif not (collapsed and self._move(-1)) and stalled:
            self.stalls += self._move(self._stall_move)

    def _move(self, by: int) -> bool:
        possible = by != 0 and 0 <= self.stage + by < len(self.stages)
        if possible:
            self._enter(self.stage + by)
        return possible

    def metrics(self) -> Mapping[str, float]:
        score = {"score": fmean(self._scores)} if self._scores else {}
        return {"stage": self.stage, "stalls": self.stalls, **score}

    def state_dict(self) -> Mapping[str, Any]:
        return {
            "stage": self.stage,
            "episodes": self._episodes_on_stage,
            "scores": list(self._scores),
            "best": [self._best, self._best_at],
            "stalls": self.stalls,
            **self._trend.state_dict(),
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.stage, self._episodes_on_stage = state["stage"], state["episodes"]
        self._scores = deque(state["scores"], self._scores.maxlen)
        (self._best, self._best_at), self.stalls = state["best"], state["stalls"]
        self._trend.load_state_dict(state)
