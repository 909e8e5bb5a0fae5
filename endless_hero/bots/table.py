"""The games that a bot plays, whichever kind of env holds them."""

import functools
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import SyncVectorEnv, VectorEnv

from endless_hero.bots.sight import check_legible, public_options
from endless_hero.checks import UserError
from endless_hero.envs.single import HeroEnv
from endless_hero.envs.spaces import ActionReader, actions_of_lanes
from endless_hero.envs.vector import HeroVectorEnv
from endless_hero.modes.shared.views import PublicOptions

AnyEnv = gym.Env[Any, Any] | VectorEnv


class Table:
    """A bot reads each episode's options from its game, so the games must be in this process."""

    def __init__(self, env: AnyEnv, bot: str) -> None:
        inner = getattr(env, "unwrapped", env)
        own = [one.unwrapped for one in inner.envs] if isinstance(inner, SyncVectorEnv) else [inner]
        self.hosts = [one for one in own if isinstance(one, HeroEnv | HeroVectorEnv)]
        if len(self.hosts) < len(own):
            raise UserError(
                f"the bot {bot} plays only Endless Hero's single, Sync and batched envs, not {env}"
            )
        self._places = [(host, game) for host in self.hosts for game in range(host.batch.count)]
        first = self.hosts[0]
        self.count, self.rng = len(self._places), env.action_space.np_random
        if isinstance(first, HeroEnv):
            self.observation_space, self.action_space = first.observation_space, first.action_space
        else:
            self.observation_space = first.single_observation_space
            self.action_space = first.single_action_space
        self._reader = ActionReader(self.action_space)

    def place(self, game: int) -> tuple[HeroEnv | HeroVectorEnv, int]:
        """The env that holds a game, and its index there."""
        return self._places[game]

    def beginning(self, starts: Any, shape: tuple[int, ...]) -> Iterator[tuple[int, PublicOptions]]:
        """The games that start now, with their options, which observations of `shape` must suit."""
        for game in np.flatnonzero(starts).tolist():
            check_legible(shape, options := public_options(*self.place(game)))
            yield game, options

    def actions(self, lanes: Any) -> np.ndarray:
        return actions_of_lanes(np.asarray(lanes), self.action_space)

    def lanes(self, actions: Any) -> list[int]:
        lanes = np.empty(self.count, np.int64)
        self._reader.batch(actions, lanes)
        return lanes.tolist()


class Bot:
    def __init__(self, envs: AnyEnv) -> None:
        self._envs = envs
        self._table  # noqa: B018 (refuses an env that is not ours)

    @functools.cached_property
    def _table(self) -> Table:
        """On demand, since a bot in a duel that an earlier release pickled has only its env."""
        return Table(self._envs, type(self).__name__.lower())
