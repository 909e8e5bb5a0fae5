"""Scoring the agent on its curriculum's stages while it trains, so that forgetting shows."""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from typing import Any

import numpy as np

from endless_hero.checks import UserError
from endless_hero.curricula.mix import stage_name, varied_options
from endless_hero.curricula.stages import Stages, task_key
from endless_hero.envs.changing_options import set_options
from endless_hero.options import DIFFICULTIES, IMPLIED
from endless_hero.train.games import Task, make_games
from endless_hero.train.players.variations import score_variations
from endless_hero.train.runs.interim import HEADLINES, INTERIM_CAP
from endless_hero.train.runs.pupil import playing
from endless_hero.train.runs.trainer import Trainer

EPISODES_DIVISOR, FEWEST_EPISODES = 4, 8  # a stage gets fewer episodes than the target
FREE_EVALUATIONS, TRAINING_STEPS_A_PLAYED_STEP = 3, 4
_LIMITS = ("target_progress", "max_steps")  # they cut a game short, and make it no other task
_KEPT = (*HEADLINES, "length")


def watched_stages(
    task: Task, tasks: Stages, target: Mapping[str, Any], most: int, seed_option: str = "song_seed"
) -> dict[str, dict[str, Any]]:
    """By name, the options to lay over the run's fixed ones: the difficulties, then some stages.

    Each is the target with a stage's values for what the curriculum varies. So an aid that all
    stages share is left out, unless the target has it too.
    """
    ignored = seed_option, "song_seed", *(_LIMITS if task.is_ours else ())
    games = [_without(own, ignored) for own in tasks]
    stages = list({task_key(own): own for own in games}.values())
    if len(stages) < 2 or not most:
        return {}
    varied = varied_options(stages)
    spans_difficulties = task.is_ours and (
        "difficulty" in varied or len(set(varied) & set(IMPLIED)) > 2
    )
    unvaried = _without(target, (*varied, seed_option, "song_seed"))
    # These would hold every difficulty at the target's.
    pinning = [name for name in IMPLIED if task.is_ours and name not in stages[0]]
    watched = {
        name: _without(unvaried, pinning) | {"difficulty": name}
        for name in DIFFICULTIES
        if spans_difficulties
    }
    shared = _without(unvaried, pinning) if "difficulty" in varied else unvaried
    for number in np.linspace(0, len(stages) - 1, min(most, len(stages))).round().astype(int):
        name = stage_name(stages, number)
        own = shared | {key: stages[number][key] for key in varied if key in stages[number]}
        if own not in watched.values():
            watched[f"stage {name}" if name.isdigit() else name] = own
    return watched


def _without(options: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in names}


def _playable(task: Task, stages: Mapping[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """A song may lack a difficulty, and a stage may make sense only with `training_options`."""
    if not (stages and task.is_ours):
        return dict(stages)
    playable = {}
    with suppress(UserError), closing(make_games(task, 1).envs) as envs:
        for name, options in stages.items():
            with suppress(UserError):
                set_options(envs, options)
                playable[name] = options
    return playable


class StageWatch:
    """It joins an evaluation of the target, unless training has yet to outweigh its last one.

    That follows from the logged rows alone, so a resumed run evaluates where an unbroken one would.
    """

    def __init__(self, trainer: Trainer) -> None:
        config = trainer.config
        self._trainer = trainer
        self.task = config.task.unseen()
        most = config.interim_stages if config.interim_episodes else 0
        stages = watched_stages(
            self.task, trainer.stages, trainer.target, most, trainer.seed_option
        )
        self.stages = _playable(self.task, _without(stages, list(config.interim_tasks)))
        target = _without(trainer.target, (trainer.seed_option, "song_seed"))
        self._played = {name: own for name, own in self.stages.items() if own != target}
        fewer = max(FEWEST_EPISODES, config.interim_episodes // EPISODES_DIVISOR)
        self._episodes = min(config.interim_episodes, fewer)
        self._evaluations, self._next_step = 0, 0.0

    def note(self, row: Mapping[str, float]) -> None:
        """Take in a row of the log."""
        keys = (f"eval/{name}/length" for name in self._played)
        if lengths := [row[key] for key in keys if key in row]:
            played = max(lengths) * len(lengths) * self._episodes  # a batch lasts as its longest
            self._evaluations += 1
            if self._evaluations >= FREE_EVALUATIONS:
                self._next_step = row["step"] + TRAINING_STEPS_A_PLAYED_STEP * played

    def figures(self, row: Mapping[str, float]) -> dict[str, float]:
        """What to add to this row, which has the target's figures if those were due."""
        trainer = self._trainer
        due = row["step"] >= self._next_step or trainer.share_done >= 1
        if not (due and self.stages and "eval/target/length" in row):
            return {}
        with playing(trainer.agent) as player:
            scores = score_variations(
                player, self.task, self._played, self._episodes, trainer.config.seed, INTERIM_CAP
            )
        target = {key: row[f"eval/target/{key}"] for key in _KEPT if f"eval/target/{key}" in row}
        return {
            f"eval/{name}/{key}": value
            for name in self.stages
            for key, value in scores.get(name, target).items()
            if key in _KEPT
        }
