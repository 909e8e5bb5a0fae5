"""A duel against the recorded presses of a rival, which is how a replay of one is played."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from endless_hero.duel.arena import FINAL_EXTRAS, Arena
from endless_hero.duel.spaces import make_action_space, make_observation_space
from endless_hero.envs.base import BatchAndActions
from endless_hero.envs.fixed_info import FixedInfo
from endless_hero.envs.single import HeroEnv, Step
from endless_hero.options import DEFAULT_OBS_SIZE


class ReplayedDuels(HeroEnv):
    """Past its `rival_actions`, the rival is silent. Datasets of duels name this class."""

    batch: Arena
    is_duel = True
    rival_actions: Sequence[int] = ()

    def _make_batch(
        self,
        count: int,
        /,
        *limits: Any,
        obs_type: str = "vector",
        obs_size: int = DEFAULT_OBS_SIZE,
        action_type: str = "discrete",
        **options: Any,
    ) -> BatchAndActions:
        own, rival = (make_observation_space(kind, obs_size) for kind in (obs_type, "vector"))
        return Arena(count, own, [rival], options), make_action_space(action_type)

    def _make_fixed_info(self) -> FixedInfo:
        return FixedInfo(self.batch, FINAL_EXTRAS)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        options = dict(options or {})
        self.rival_actions = bytes(map(int, options.pop("rival_actions", self.rival_actions)))
        return super().reset(seed=seed, options=options)

    def step(self, action: Any) -> Step:
        time, recorded = self.batch.games["time"].item(), self.rival_actions
        self.batch.rival_presses[0] = recorded[time] if time < len(recorded) else 0
        return super().step(action)
