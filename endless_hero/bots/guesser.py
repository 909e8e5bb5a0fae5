"""The best player without memory: each action depends on the present observation alone."""

import numpy as np

from endless_hero.bots.sight import read
from endless_hero.bots.table import AnyEnv, Bot
from endless_hero.modes.registry import REGISTERED
from endless_hero.modes.shared.views import PublicOptions


class Guesser(Bot):
    """Plays what it can see, and guesses the rest as the mode says is best. It solves the twins."""

    def __init__(self, envs: AnyEnv) -> None:
        super().__init__(envs)
        self._options: dict[int, PublicOptions] = {}

    def __call__(self, observations: np.ndarray, starts: np.ndarray) -> np.ndarray:
        self._options.update(self._table.beginning(starts, observations.shape[1:]))
        lanes = [
            self._play(observation, self._options[game])
            for game, observation in enumerate(observations)
        ]
        return self._table.actions(lanes)

    def _play(self, observation: np.ndarray, options: PublicOptions) -> int:
        return REGISTERED[options.mode].guess(read(observation, options), options, self._table.rng)
