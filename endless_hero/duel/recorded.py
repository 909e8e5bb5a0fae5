"""A duel against the recorded presses of a rival, which is how a replay of one is played."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from endless_hero.duel.arena import FINAL_EXTRAS, Arena
from endless_hero.duel.spaces import make_action_space, make_observation_space
from endless_hero.envs.fixed_info import FixedInfo
from endless_hero.envs.single import HeroEnv, Step
from endless_hero.options import DEFAULT_OBS_SIZE


class RecordedDuel(HeroEnv):
    """An action is a set of lanes and the attack. Past its recording, the rival is silent."""

    batch: Arena
    is_duel = True

    def __init__(
        self,
        rival_actions: Sequence[int],
        options: Mapping[str, Any],
        space: Box | None = None,
        action_type: str = "discrete",
        fixed_info: bool = False,
    ) -> None:
        vectors = make_observation_space("vector", DEFAULT_OBS_SIZE)
        arena = Arena(1, vectors if space is None else space, [vectors], options)
        self._set_up(arena, make_action_space(action_type), None, fixed_info)
        self._rival_actions = rival_actions

    def _make_fixed_info(self) -> FixedInfo:
        return FixedInfo(self.batch, FINAL_EXTRAS)

    def step(self, action: Any) -> Step:
        time, recorded = self.batch.games["time"].item(), self._rival_actions
        self.batch.rival_presses[0] = recorded[time] if time < len(recorded) else 0
        return super().step(action)


class ReplayedDuels(RecordedDuel):
    """The env of a dataset of duels, which names this class. Each has its own `rival_actions`."""

    def __init__(
        self, obs_type: str = "vector", obs_size: int = DEFAULT_OBS_SIZE, **arguments: Any
    ) -> None:
        super().__init__((), {}, make_observation_space(obs_type, obs_size), **arguments)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        options = dict(options or {})
        rival_actions = options.pop("rival_actions", ())
        outcome = super().reset(seed=seed, options=options)
        self._rival_actions = bytes(map(int, rival_actions))
        return outcome
