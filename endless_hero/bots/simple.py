"""The bots that never look at the screen."""

import gymnasium as gym
import numpy as np

from endless_hero.bots.table import AnyEnv, Bot, Table
from endless_hero.envs.driver import batch_of_one
from endless_hero.envs.spaces import actions_of_lanes
from endless_hero.simulation.programs import lanes_due


class Oracle(Bot):
    """Cheats: it strikes `ground_truth`, even where no memory could know it."""

    privileged = True

    def __call__(self, observations: np.ndarray, starts: np.ndarray) -> np.ndarray:
        hosts = self._table.hosts
        lanes = np.empty((len(hosts), hosts[0].batch.count), np.int64)
        for host, own in zip(hosts, lanes, strict=True):
            lanes_due(host.batch.games, own)
        return self._table.actions(lanes.ravel())


class Random:
    """Samples the env's action space, and so takes that space's seed."""

    _is_single = False

    def __init__(self, envs: AnyEnv) -> None:
        self._space, self._is_single = envs.action_space, isinstance(envs, gym.Env)

    def __call__(self, observations: np.ndarray, starts: np.ndarray) -> np.ndarray:
        actions = self._space.sample()
        return batch_of_one(actions) if self._is_single else actions


class Silent:
    """Never strikes."""

    def __init__(self, envs: AnyEnv) -> None:
        self._space = Table(envs, "silent").action_space

    def __call__(self, observations: np.ndarray, starts: np.ndarray) -> np.ndarray:
        return actions_of_lanes(np.zeros(len(starts), np.int64), self._space)
