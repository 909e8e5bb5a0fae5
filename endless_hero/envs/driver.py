"""Driving a `Policy` in the caller's own loop, on a single env or any vector env."""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv

from endless_hero.checks import UserError
from endless_hero.envs.masks import check_mask
from endless_hero.policy import Policy


def batch_of_one(value: Any) -> Any:
    """A single env's observation or action, as a vector env of one game would have it."""
    if isinstance(value, Mapping):
        return {key: batch_of_one(own) for key, own in value.items()}
    if isinstance(value, tuple):
        return tuple(map(batch_of_one, value))
    return np.asarray(value)[None]


def _resets_late(env: Any) -> bool:
    """Whether an episode's last observation is shown before the next episode's first."""
    if not hasattr(env, "num_envs"):  # only Gymnasium's wrapper `Autoreset` resets a single env
        return isinstance(env, gym.Env) and env.has_wrapper_attr("autoreset")
    if hasattr(env, "env_is_wrapped"):  # a Stable-Baselines3 VecEnv, whatever its metadata says
        return False
    default = AutoresetMode.NEXT_STEP if isinstance(env, VectorEnv) else None
    if (mode := getattr(env, "metadata", {}).get("autoreset_mode", default)) is None:
        raise UserError(
            f"cannot tell when {type(env).__name__} resets its games: "
            'set its metadata["autoreset_mode"] to a gymnasium.vector.AutoresetMode'
        )
    return AutoresetMode(mode) is AutoresetMode.NEXT_STEP


class Driver:
    """Tells a policy where episodes start, which depends on how the env resets itself.

    Call `act` before each step and `observe` after it. Resetting the env is left to the caller.
    """

    def __init__(self, policy: Policy, env: Any) -> None:
        self.policy = policy
        self._is_single = not hasattr(env, "num_envs")
        self._count = getattr(env, "num_envs", 1)
        self._resets_late = _resets_late(env)
        self.starts = np.ones(self._count, bool)
        """The games whose next observation is the first of an episode."""
        self._ended = np.zeros(self._count, bool)
        self._awaits_outcome = False

    def act(self, observations: Any) -> Any:
        """The policy's actions, in the form that the env's `step` takes."""
        if self._awaits_outcome:
            raise UserError(
                "call observe(rewards, terminated, truncated) after each step, "
                "or restart() after a reset"
            )
        batch = batch_of_one(observations) if self._is_single else observations
        actions = self.policy(batch, self.starts.copy())
        self._awaits_outcome = True
        return actions[0] if self._is_single else actions

    def observe(self, rewards: Any, terminated: Any, truncated: Any, actions: Any = None) -> None:
        """Give `actions` if the env was stepped with others than `act` returned."""
        if actions is not None and hasattr(self.policy, "observe_actions"):
            self.policy.observe_actions(np.asarray([actions] if self._is_single else actions))
        if hasattr(self.policy, "observe_rewards"):
            self.policy.observe_rewards(np.asarray(rewards, float).reshape(self._count))
        ended = (np.asarray(terminated, bool) | np.asarray(truncated, bool)).reshape(self._count)
        # A late reset first shows the episode's last observation, and ignores the action for it.
        self.starts, self._ended = self._ended if self._resets_late else ended.copy(), ended
        self._awaits_outcome = False

    def restart(self, mask: Any = None) -> None:
        """Note a reset that was not due: of all games, or of those in a `reset_mask`."""
        mask = np.ones(self._count, bool) if mask is None else check_mask("mask", mask, self._count)
        self.starts, self._ended = self.starts | mask, self._ended & ~mask
        self._awaits_outcome = False
