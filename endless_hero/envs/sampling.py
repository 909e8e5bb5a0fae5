"""An example of an env's final info, to check a figure's name against before a long run."""

from collections.abc import Mapping
from contextlib import closing
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv

from endless_hero.envs.info import info_of_game


def info_after_one_step(spare_env: Any, options: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Play a step of an env, or of a batch's first game, and close it. Its limit must be 1 step."""
    with closing(spare_env):
        spare_env.reset(seed=0, options=options)
        info = spare_env.step(np.zeros_like(spare_env.action_space.sample()))[-1]
    if isinstance(spare_env, VectorEnv):
        return info_of_game(info.get("final_info", info), 0)
    return info
