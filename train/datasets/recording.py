"""Playing an episode's actions on a single env, as a dataset's user will, and keeping all of it."""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from endless_hero.checks import UserError
from endless_hero.envs.single import HeroEnv
from endless_hero.train.datasets.performances import Performance
from endless_hero.train.figures import episode_figures

MAX_EPISODE_BYTES = 2**31  # Minari reads an episode whole


class Recording(NamedTuple):
    steps: dict[str, Any]  # by Minari's names
    figures: dict[str, float]


def record(env: gym.Env[Any, Any], performance: Performance) -> Recording:
    observation, info = env.reset(seed=performance.seed, options=dict(performance.options) or None)
    _require_room(observation, len(performance.actions))
    observations, infos, outcomes = [copy.deepcopy(observation)], [info], []
    for action in performance.actions:
        observation, reward, terminated, truncated, info = env.step(action)
        observations.append(copy.deepcopy(observation))
        infos.append(info)
        outcomes.append((float(reward), bool(terminated), bool(truncated)))
        if terminated or truncated:  # mistakes may end a replay before its time
            break
    rewards, terminations, truncations = map(np.array, zip(*outcomes, strict=True))
    ends_on_time = (terminated or truncated) and len(rewards) == len(performance.actions)
    known = performance.known_return
    if known is not None and not (ends_on_time and np.isclose(rewards.sum(), known)):
        raise UserError(
            f"the episode of seed {performance.seed} went otherwise when its actions were played "
            "again; a dataset needs an env, and opponents, that repeat from a seed"
        )
    # Like the other infos, a flag follows the step that it is about.
    kept = {"mistake": np.append(False, performance.mistakes[: len(rewards)])}
    if isinstance(env.unwrapped, HeroEnv):
        kept |= {key: np.array([own[key] for own in infos]) for key in info}
    steps = {
        "observations": _stack(env.observation_space, observations),
        "actions": performance.actions[: len(rewards)],
        "rewards": rewards,
        "terminations": terminations,
        "truncations": truncations,
        "infos": kept,
    }
    return Recording(steps, episode_figures(info, rewards.sum(), len(rewards)))


def _require_room(observation: Any, steps: int) -> None:
    if (size := getattr(observation, "nbytes", 0) * steps) > MAX_EPISODE_BYTES:
        raise UserError(
            f"an episode of {steps:,} steps has {size / 2**30:.1f} GiB of observations; the limit "
            f"is {MAX_EPISODE_BYTES // 2**30} GiB, so choose a lower cap or smaller observations"
        )


def _stack(space: gym.Space[Any], values: Sequence[Any]) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: _stack(own, [value[key] for value in values]) for key, own in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(map(_stack, space, zip(*values, strict=True)))
    return list(values) if isinstance(space, spaces.Text) else np.array(values, space.dtype)
