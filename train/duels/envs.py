"""The duel as a Gymnasium env, single and batched, against one opponent or a pool."""

from typing import Any

from gymnasium.vector import AutoresetMode

from endless_hero.checks import check_keywords
from endless_hero.duel.arena import FINAL_EXTRAS
from endless_hero.duel.rendering import DuelRenderer
from endless_hero.duel.spaces import make_action_space
from endless_hero.envs.fixed_info import FixedInfo
from endless_hero.envs.single import HeroEnv
from endless_hero.envs.vector import HeroVectorEnv
from endless_hero.options import DEFAULT_OBS_SIZE, OPTIONS
from endless_hero.train.duels.pool import Opponents, PoolArena

DEFAULT_OPPONENT = "eager"


def _make_fixed_info(env: Any) -> FixedInfo:
    return FixedInfo(env.batch, FINAL_EXTRAS, {"opponent": range(len(env.batch.names))})


class DuelEnv(HeroEnv):
    """`opponents` is a bot's name, a run folder, module:Class or a policy, or a list of them."""

    _renderer_type = DuelRenderer
    _make_fixed_info = _make_fixed_info
    is_duel = True

    def __init__(
        self,
        opponents: Opponents = DEFAULT_OPPONENT,
        obs_type: str = "rgb",
        obs_size: int = DEFAULT_OBS_SIZE,
        action_type: str = "multi_discrete",
        render_mode: str | None = None,
        fixed_info: bool = False,
        **options: Any,
    ) -> None:
        check_keywords("option", options, OPTIONS)
        actions = make_action_space(action_type)
        spaces = {"obs_type": obs_type, "obs_size": obs_size, "action_type": action_type}
        self._set_up(PoolArena(1, spaces, opponents, options), actions, render_mode, fixed_info)


class DuelVectorEnv(HeroVectorEnv):
    """Each game meets the opponents in turn, starting from a place that its seed sets."""

    _renderer_type = DuelRenderer
    _make_fixed_info = _make_fixed_info
    is_duel = True

    def __init__(
        self,
        num_envs: int = 1,
        opponents: Opponents = DEFAULT_OPPONENT,
        obs_type: str = "rgb",
        obs_size: int = DEFAULT_OBS_SIZE,
        action_type: str = "multi_discrete",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        copy: bool = True,
        num_threads: int = 1,
        max_episode_steps: int | None = None,
        fixed_info: bool = False,
        **options: Any,
    ) -> None:
        check_keywords("option", options, OPTIONS)
        actions = make_action_space(action_type)
        spaces = {"obs_type": obs_type, "obs_size": obs_size, "action_type": action_type}
        arena = PoolArena(num_envs, spaces, opponents, options, max_episode_steps, num_threads)
        self._set_up(arena, actions, render_mode, autoreset_mode, copy, fixed_info)
