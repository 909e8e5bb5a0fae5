"""A short video of the agent each time that its curriculum reaches a new stage."""

import dataclasses
import math
from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from typing import Any, NamedTuple

from endless_hero.curricula.mix import stage_name
from endless_hero.curricula.stages import task_key
from endless_hero.train.players.watching import encode_gif, frames
from endless_hero.train.runs.pupil import playing
from endless_hero.train.runs.trainer import Trainer

SECONDS, SCALE, FRAME_RATE = 5, 0.5, 10
ALWAYS_FILMED = 12
LATER_FILMED = 10  # after those, at most one in each of so many parts of the run


class Promotions:
    """Picks the promotions to film from the logged rows alone, so that a resume picks the same."""

    def __init__(self, steps: int) -> None:
        self._gap = steps / LATER_FILMED
        self._highest = self._filmed = 0
        self._filmed_at = 0.0

    def note(self, row: Mapping[str, float]) -> int | None:
        """Take in a row of the log. Returns the stage that it left, if that is one to film."""
        if not math.isfinite(stage := row.get("curriculum/stage", math.nan)):
            return None
        left = self._highest
        self._highest = max(left, math.floor(stage))
        too_soon = self._filmed >= ALWAYS_FILMED and row["step"] - self._filmed_at < self._gap
        if self._highest == left or too_soon:
            return None
        self._filmed, self._filmed_at = self._filmed + 1, row["step"]
        return left


class Video(NamedTuple):
    gif: bytes
    caption: str


def film(trainer: Trainer, left: int) -> Video:
    """The agent on the stage that it has just left, as it was trained there, on an unseen song."""
    task, options = trainer.config.training_task, _stage_left(trainer, left)
    named = {name: own for name, own in {**task.options, **options}.items() if name != "song_seed"}
    with playing(trainer.agent) as player:
        task = dataclasses.replace(task, options=named)
        with closing(frames(player, task, 1, trainer.config.seed, with_truth=False)) as pictures:
            gif = encode_gif(pictures, SECONDS, SCALE, FRAME_RATE)
    name = stage_name(trainer.stages, left) if options in trainer.stages else left
    return Video(gif, f"leaving stage {name} at step {trainer.step:,}")


def _stage_left(trainer: Trainer, left: int) -> Mapping[str, Any]:
    """A scheduler's `stage` need not count its tasks, but the games in play show where it was."""
    keys = [task_key(options) for options in trainer.collector.options]
    if left < len(trainer.stages) and task_key(trainer.stages[left]) in keys:
        return trainer.stages[left]
    return trainer.collector.options[keys.index(Counter(keys).most_common(1)[0][0])]
