"""A ladder of stages: up on a rolling accuracy, down on a collapse, earlier stages mixed in."""

from collections import deque
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from endless_hero.checks import Number, Table, Text, UserError, Whole, check, check_name
from endless_hero.curricula.scheduler import EpisodeResult
from endless_hero.options import DIFFICULTIES

EASY_TO_EXPERT = tuple({"difficulty": name} for name in DIFFICULTIES)
_ANY_SCORE = Number(-1_000_000_000, 1_000_000_000)


class Ladder:
    """Judges a stage by the mean of `metric` over its last `window` episodes.

    `metric` is a key of the final info, or "return". `review_share` of all episodes come from
    earlier stages, so that they are not forgotten; those never move the ladder. A new
    stage has `patience` episodes of grace, since the first to end on it are its quickest failures.
    """

    def __init__(
        self,
        stages: Sequence[Mapping[str, Any]] = EASY_TO_EXPERT,
        metric: str = "accuracy",
        promote_at: float = 0.8,
        demote_at: float = 0.1,
        window: int = 32,
        patience: int = 256,
        review_share: float = 0.2,
    ) -> None:
        if not isinstance(stages, list | tuple) or not stages:
            raise UserError("stages must be a list of one or more tables of reset options")
        self.stages: list[dict[str, Any]] = [check("a stage", stage, Table()) for stage in stages]
        for number, stage in enumerate(self.stages):
            if stage in self.stages[:number]:
                raise UserError(f"stages must differ, but {stage} is listed twice")
        self.metric: str = check("metric", metric, Text())
        self.promote_at: float = check("promote_at", promote_at, _ANY_SCORE)
        self.demote_at: float = check("demote_at", demote_at, _ANY_SCORE)
        if demote_at >= promote_at:
            raise UserError(f"demote_at ({demote_at}) must be below promote_at ({promote_at})")
        self.review_share: float = check("review_share", review_share, Number(0, 0.99))
        self.patience: int = check("patience", patience, Whole(0, 10**12))
        self.stage = 0
        self._episodes_on_stage = 0
        self._scores: deque[float] = deque(maxlen=check("window", window, Whole(1, 1_000_000)))

    def tasks(self) -> Sequence[Mapping[str, Any]]:
        return self.stages

    def propose(self, step: int, rng: np.random.Generator) -> Mapping[str, Any]:
        review = self.stage > 0 and rng.random() < self.review_share
        return self.stages[rng.integers(self.stage) if review else self.stage]

    def record(self, result: EpisodeResult) -> None:
        if result.options != self.stages[self.stage]:
            return
        figures = {**result.info, "return": result.episode_return}
        check_name("ladder metric", self.metric, figures)
        self._scores.append(float(figures[self.metric]))
        self._episodes_on_stage += 1
        if len(self._scores) != self._scores.maxlen:
            return
        score = fmean(self._scores)
        collapsed = score < self.demote_at and self._episodes_on_stage >= self.patience
        move = (score >= self.promote_at) - collapsed
        if move and 0 <= self.stage + move < len(self.stages):
            self.stage += move
            self._episodes_on_stage = 0
            self._scores.clear()

    def metrics(self) -> Mapping[str, float]:
        return {"stage": self.stage} | ({"score": fmean(self._scores)} if self._scores else {})

    def state_dict(self) -> Mapping[str, Any]:
        return {
            "stage": self.stage,
            "episodes": self._episodes_on_stage,
            "scores": list(self._scores),
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.stage, self._episodes_on_stage = state["stage"], state["episodes"]
        self._scores = deque(state["scores"], self._scores.maxlen)
