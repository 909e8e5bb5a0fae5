"""The fair bot. It sees only observations, its own actions and the public options."""

import math

import numpy as np

from endless_hero.bots.sight import read
from endless_hero.bots.table import AnyEnv, Bot
from endless_hero.checks import Whole, check
from endless_hero.modes.registry import REGISTERED
from endless_hero.modes.shared.minds import Mind, SongMind

_SongMind = SongMind  # its name in duels that 0.1.0 pickled


class Reader(Bot):
    """Makes no avoidable mistake. With `memory_steps`, it forgets what it last saw longer ago.

    It strikes as early as the window allows, which needs the least memory.
    """

    def __init__(self, envs: AnyEnv, memory_steps: int | None = None) -> None:
        super().__init__(envs)
        self._limit = (
            math.inf
            if memory_steps is None
            else check("memory_steps", memory_steps, Whole(0, 10**12))
        )
        self._minds: dict[int, Mind] = {}

    def __call__(self, observations: np.ndarray, starts: np.ndarray) -> np.ndarray:
        for game, options in self._table.beginning(starts, observations.shape[1:]):
            self._minds[game] = REGISTERED[options.mode].mind(options, self._limit)
        minds = (self._minds[game] for game in range(len(observations)))
        lanes = [
            mind.play(read(observation, mind.options))
            for mind, observation in zip(minds, observations, strict=True)
        ]
        return self._table.actions(lanes)

    def observe_actions(self, actions: np.ndarray) -> None:
        """What was really played, where the caller may have changed the bot's actions."""
        for game, lanes in enumerate(self._table.lanes(actions)):
            self._minds[game].struck(lanes)
