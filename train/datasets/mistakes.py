"""Changing a chosen share of actions into mistakes."""

import copy
from typing import Any

import gymnasium as gym
import numpy as np

from endless_hero.checks import UserError
from endless_hero.envs.spaces import ActionReader, actions_of_lanes


class Mistakes:
    """For one game's action space. Seeded, it makes the same mistakes in the same places."""

    def __init__(self, share: float, space: gym.Space[Any], seed: int) -> None:
        if space.shape is None:
            raise UserError(f"a dataset's actions must be numbers or arrays, not {space}")
        self._share, self._rng = share, np.random.default_rng(seed)
        self._space = copy.deepcopy(space)
        self._space.seed(seed)

    def make(self, actions: Any, live_lanes: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """The actions as they are to be played, and which of them were changed.

        In our games, whose `live_lanes` are given, one lane changes: a note is dropped, or a stray
        one is struck. In another env a mistake is a random action, which may be the same one.
        """
        played = np.array(actions, self._space.dtype)
        erring = self._rng.random(len(played)) < self._share
        if not erring.any():
            return played, erring
        if live_lanes is None:
            chosen = played.copy()
            played[erring] = [self._space.sample() for _ in range(erring.sum())]
            return played, (played != chosen).reshape(len(played), -1).any(axis=1)
        lanes = np.empty(len(played), np.int64)
        ActionReader(self._space).batch(actions, lanes)
        lanes ^= erring << self._rng.integers(np.broadcast_to(live_lanes, len(played)))
        return actions_of_lanes(lanes, self._space), erring
