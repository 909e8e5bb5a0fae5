"""The extension point through which bots, runs and users' agents play."""

from typing import Protocol

import numpy as np


class Policy(Protocol):
    """Plays a batch of games. A plain function will do.

    A policy that also has `observe_rewards(rewards)` is given each step's rewards. One that
    has `observe_actions(actions)` is told when other actions were played than it chose.
    """

    def __call__(self, observations: np.ndarray, starts: np.ndarray, /) -> np.ndarray:
        """Return an action for each game. `starts` is true on an episode's first observation."""
        ...
