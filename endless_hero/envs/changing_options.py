"""Changing the options of any env that holds our games, whatever wraps or batches them."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym

from endless_hero.checks import UserError
from endless_hero.envs.masks import options_by_game


def set_options(env: Any, options: Mapping[str, Any] | Sequence[Any], mask: Any = None) -> None:
    """Lay options over the constructor's values, from each masked game's next episode on.

    `options` is one dict, or a list with one for each game; `{}` goes back to the constructor's.
    All of them are checked here, in the caller's process, before any game changes.
    """
    from endless_hero.envs.single import HeroEnv
    from endless_hero.envs.vector import HeroVectorEnv

    inner = getattr(env, "unwrapped", env)
    inner = getattr(inner, "hero_envs", inner)  # the adapters to Stable-Baselines3 and JAX
    if isinstance(inner, HeroVectorEnv):
        inner.set_options(options, mask)
    elif isinstance(inner, HeroEnv):
        for own in options_by_game(options, mask, 1).values():
            inner.set_options(own)
    elif isinstance(inner, gym.vector.SyncVectorEnv | gym.vector.AsyncVectorEnv):
        _require_ours(env, inner.call("has_wrapper_attr", "base_options"))
        chosen = _check_for_workers(inner, options, mask)
        inner.set_attr("next_options", [chosen.get(index) for index in range(inner.num_envs)])
    else:  # a Stable-Baselines3 VecEnv, or not ours at all
        _require_ours(env, [hasattr(inner, "env_method") and inner.has_attr("base_options")])
        for index, own in _check_for_workers(inner, options, mask).items():
            inner.env_method("set_options", own, indices=[index])


def _require_ours(env: Any, ours: Sequence[bool]) -> None:
    if not all(ours):
        raise UserError(f"set_options needs an Endless Hero env, not {env!r}")


def _check_for_workers(envs: Any, options: Any, mask: Any) -> dict[int, Any]:
    from endless_hero.options.duel import check_duel_options
    from endless_hero.simulation.episode_plans import make_plan

    bases, duels = envs.get_attr("base_options"), envs.get_attr("is_duel")
    chosen = options_by_game(options, mask, len(bases))
    for index, own in chosen.items():
        make_plan(bases[index], check_duel_options(own) if duels[index] else own)
    return chosen
