"""A bot, a run or a user's policy, playing the same song as a person."""

import dataclasses
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import Any

import numpy as np

from endless_hero.checks import UserError, printable
from endless_hero.envs.registry import is_paper_id
from endless_hero.envs.spaces import ActionReader
from endless_hero.options import (
    BASE_STEPS_PER_SECOND,
    COUNTED_IN_STEPS,
    OPTIONS,
    named_options,
)
from endless_hero.replay import MAX_LABEL
from endless_hero.train.games import make_games
from endless_hero.train.players.episodes import Seeds, play
from endless_hero.train.players.player import Player


def at_rate(options: Mapping[str, Any], rate: int) -> dict[str, Any]:
    """The same task at another number of steps a second."""
    named = named_options(options)
    old_rate = named.get("steps_per_second", BASE_STEPS_PER_SECOND)
    if isinstance(old_rate, tuple):
        raise UserError("an agent cannot share a game whose steps_per_second is a list")
    for name in named.keys() & {*COUNTED_IN_STEPS, "max_steps"}:
        kind = OPTIONS[name]["kind"]
        steps = np.rint(np.multiply(named[name], rate / old_rate))
        named[name] = np.clip(steps, kind.low, kind.high).astype(int).tolist()
    return named | {"steps_per_second": rate}


class Rival:
    """It keeps the steps a second that it knows: a run's own, or else the default."""

    def __init__(self, player: Player) -> None:
        self._player, self._task = player, player.task()
        if not self._task.is_ours or is_paper_id(self._task.env):
            raise UserError(
                f"{player.name} was trained on {self._task.env}, not on one of the modes"
            )
        name = player.run.path.resolve().name if player.run else player.name
        self.label = printable(name)[:MAX_LABEL]
        self.caption = "A scripted bot" if player.is_bot else "An agent"
        if player.privileged:
            self.caption += " that cheats" if player.is_bot else ", trained on ground truth"

    def own_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        trained = {**self._task.env_args, **self._task.options}
        rate = np.ravel(trained.get("steps_per_second") or BASE_STEPS_PER_SECOND)[0].item()
        # A run may take its last reward as an input.
        rewards = {name: value for name, value in trained.items() if name.startswith("reward_")}
        return rewards | at_rate(options, rate)

    def actions(self, env: str, options: Mapping[str, Any], seed: int) -> Iterator[int]:
        """The lanes struck on each step of the game that a single env gives for this seed."""
        spaces = {name: value for name, value in self._task.env_args.items() if name not in OPTIONS}
        spaces.pop("max_episode_steps", None)
        task = dataclasses.replace(self._task, env=env, options=options, env_args=spaces)
        games, lanes = make_games(task, 1), np.zeros(1, np.int64)
        with closing(games.envs) as envs:
            reader = ActionReader(envs.single_action_space)
            for step in play(self._player, games, Seeds.unseen(seed)._replace(games=seed)):
                reader.batch(step.actions, lanes)
                yield lanes.item()
                if step.ended:
                    return
