"""Noticing an agent that has given up some lanes, or all. Its score then says little of memory."""

from typing import Any

import numpy as np

from endless_hero.constants import LANE_NAMES
from endless_hero.policy import Policy
from endless_hero.train.games import Games
from endless_hero.train.players.player import Player


class LaneWatch(Player):
    """Plays as `player` does, and notes the lanes in which a strike was ever a hit or wrong.

    Inert strikes do not count: they cost nothing, so even a silent agent makes them.
    """

    def __init__(self, player: Player) -> None:
        vars(self).update(vars(player))
        self._player = player
        self._live = self._struck = 0  # sets of lanes
        self._from_file = False

    def policy(self, games: Games, seed: int, seated: bool = False) -> Policy:
        policy = self._player.policy(games, seed, seated)
        return _Watched(policy, games, self) if games.ours else policy

    def note(self, records: np.ndarray) -> None:
        self._struck |= int(np.bitwise_or.reduce(records["hit_lanes"] | records["wrong_lanes"]))
        self._live |= (1 << int(records["rules"]["lanes"].max())) - 1
        self._from_file = bool(records["rules"]["chart"].any())

    @property
    def unstruck(self) -> list[str]:
        # All five lanes of a song file are live, but its notes need not use them all.
        lanes = 0 if self._struck and self._from_file else self._live & ~self._struck
        return [name for lane, name in enumerate(LANE_NAMES) if lanes >> lane & 1]

    @property
    def collapse(self) -> str | None:
        if not self.unstruck:
            return None
        if not self._struck:
            return "on the target, the agent is silent"
        return f"on the target, the agent never strikes {' or '.join(self.unstruck)}"


class _Watched:
    def __init__(self, policy: Any, games: Any, watch: LaneWatch) -> None:
        self._policy, self._batch, self._watch = policy, games.ours.batch, watch

    def __call__(self, observations: np.ndarray, starts: np.ndarray) -> np.ndarray:
        return self._policy(observations, starts)

    def observe_rewards(self, rewards: np.ndarray) -> None:
        """Called after each step, before the games that it ended begin again."""
        self._policy.observe_rewards(rewards)
        self._watch.note(self._batch.games)
