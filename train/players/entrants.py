"""Seating any player in a duel: one that knows duels, or one that only ever played alone."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode

from endless_hero.bots import BOTS
from endless_hero.bots.duelist import Duelist
from endless_hero.checks import UserError
from endless_hero.duel import spaces
from endless_hero.duel.arena import Side
from endless_hero.duel.rules import ATTACK
from endless_hero.envs import spaces as solo_spaces
from endless_hero.envs.registry import is_duel_id, is_paper_id
from endless_hero.envs.vector import HeroVectorEnv
from endless_hero.options import DEFAULT_OBS_SIZE
from endless_hero.policy import Policy
from endless_hero.train.games import Games
from endless_hero.train.players.player import Player, PlayerSource

# A table names its player under "player". Its other keys are that player's arguments.
EntrantSource = PlayerSource | Mapping[str, Any]
DEFAULT_SPACES = {
    "obs_type": "rgb",
    "obs_size": DEFAULT_OBS_SIZE,
    "action_type": "multi_discrete",
}


class _Seat(HeroVectorEnv):
    """One side of some duels, as the vector env that a policy is built with. It is not stepped."""

    def __init__(self, side: Side, space: gym.spaces.Box, actions: gym.Space[Any]) -> None:
        self._set_up(side, actions, None, AutoresetMode.DISABLED, True)
        self.single_observation_space = space

    def close_extras(self, **kwargs: Any) -> None:
        """The games are the duel's to close."""


class Entrant:
    """`given` are the spaces of a player that has none of its own, such as a user's policy."""

    seed: int | None = None  # as an opponent, of its own draws; unset, they follow the env's seed

    def __init__(self, source: EntrantSource, given: Mapping[str, Any]) -> None:
        self.args = dict(source) if isinstance(source, Mapping) else {"player": source}
        named: Any = self.args.pop("player", None)
        if not named or not (isinstance(named, str | Path) or callable(named)):
            raise UserError(
                "a duel's player must be a bot's name, a run folder, module:Class, a policy, "
                f"or a table with one of those under 'player', not {source!r}"
            )
        self.player = player = Player(named, self.args)
        self.name = " ".join([player.name, *(f"{key}={own}" for key, own in self.args.items())])
        self.spaces, self.knows_duels = {**DEFAULT_SPACES, **given}, True
        if player.is_bot:
            self.spaces = DEFAULT_SPACES | {"obs_type": "vector"}
            self.knows_duels = issubclass(BOTS[player.name.lower()], Duelist)
        elif player.run:
            task = player.run.config().task
            if not task.is_ours or is_paper_id(task.env):
                raise UserError(f"{player.name} was trained on {task.env}, and cannot enter a duel")
            own = {**DEFAULT_SPACES, **task.env_args}
            own["obs_type"] = task.obs_type or own["obs_type"]
            self.spaces = {name: own[name] for name in DEFAULT_SPACES}
            self.knows_duels = is_duel_id(task.env)

    @property
    def observation_space(self) -> gym.spaces.Box:
        """With the gauges, whether or not it is shown them."""
        return spaces.make_observation_space(self.spaces["obs_type"], self.spaces["obs_size"])


class Seated:
    """An entrant at one side of a batch of duels, which must give its `observation_space`.

    One that does not know duels is shown no gauges, and spends each attack at once.
    """

    follows_env_seed = True

    def __init__(self, entrant: Entrant, side: Side, seed: int) -> None:
        self._side, self._solo = side, not entrant.knows_duels
        self.follows_env_seed = entrant.seed is None
        space = spaces.solo_space(side.space) if self._solo else side.space
        maker = solo_spaces.make_action_space if self._solo else spaces.make_action_space
        seat = _Seat(side, space, maker(entrant.spaces["action_type"]))
        self.policy = entrant.player.policy(Games(seat, {}), seed, seated=True)
        self._length, self._actions = space.shape[0], seat.action_space
        self._single_actions = seat.single_action_space
        self._reader = solo_spaces.ActionReader(seat.single_action_space)

    def reseed(self, seed: int) -> None:
        # In place, as a policy may hold the generator.
        self.random_state = np.random.default_rng(seed).bit_generator.state

    @property
    def random_state(self) -> Mapping[str, Any]:
        return self._actions.np_random.bit_generator.state

    @random_state.setter
    def random_state(self, state: Mapping[str, Any]) -> None:
        self._actions.np_random.bit_generator.state = state

    def presses(self, observations: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """Sets of lanes, with `ATTACK`."""
        presses = np.empty(len(starts), np.int64)
        self._reader.batch(self.policy(observations[:, : self._length], starts), presses)
        return presses | ATTACK * self._solo

    def observe_presses(self, presses: np.ndarray) -> None:
        if hasattr(self.policy, "observe_actions"):
            own = presses & ~(ATTACK * self._solo)
            self.policy.observe_actions(solo_spaces.actions_of_lanes(own, self._single_actions))

    def observe_rewards(self, rewards: np.ndarray) -> None:
        if hasattr(self.policy, "observe_rewards"):
            self.policy.observe_rewards(
                self._side.games["reward"].copy() if self._solo else rewards
            )


class SoloEntrant:
    """A solo bot or run as the `Policy` of a duel's vector env, for `eval` and `watch`."""

    def __init__(self, entrant: Entrant, envs: Any, seed: int) -> None:
        self._seated, self._space = Seated(entrant, envs.batch, seed), envs.single_action_space
        self._reader = solo_spaces.ActionReader(self._space)
        self.observe_rewards = self._seated.observe_rewards

    def __call__(self, observations: np.ndarray, starts: np.ndarray) -> np.ndarray:
        return solo_spaces.actions_of_lanes(self._seated.presses(observations, starts), self._space)

    def observe_actions(self, actions: np.ndarray) -> None:
        presses = np.empty(len(actions), np.int64)
        self._reader.batch(actions, presses)
        self._seated.observe_presses(presses)


def policy_for(player: Player, games: Games, seed: int) -> Policy:
    """The player's policy for any games: in a duel, one that only ever played alone is seated."""
    if games.is_duel and (player.run or player.is_bot):
        entrant = Entrant({"player": player.source, **player.args}, {})
        if not entrant.knows_duels:
            return SoloEntrant(entrant, games.envs, seed)
    return player.policy(games, seed)
