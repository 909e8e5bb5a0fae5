"""The wrappers around a `SkillEnv`, applied in its exams as they are in training."""

import copy
import functools
import gc
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from gymnasium import vector
from gymnasium.vector.utils import batch_space, concatenate, create_empty_array, iterate
from gymnasium.wrappers import vector as wrappers

from endless_hero.checks import UserError
from endless_hero.policy import Policy
from endless_hero.suite.protocol import EXAM_GAMES

# These change nothing that a policy is given. Stable-Baselines3's `predict` transposes for itself.
_UNSEEN = (
    *("RecordEpisodeStatistics", "DictInfoToList", "RecordVideo", "HumanRendering"),
    *("HeroVecEnv", "VecMonitor", "VecCheckNan", "VecVideoRecorder", "VecTransposeImage"),
)
_KNOWN = (
    vector.VectorObservationWrapper,
    vector.VectorActionWrapper,
    vector.VectorRewardWrapper,
    wrappers.NormalizeReward,
)
_REMEDY = "Make the policy do its work, and call examine with apply_wrappers=False"


def wrappers_around(envs: Any) -> Iterator[Any]:
    """Those that a policy would notice, from the inside out."""
    # An env is not told when it is wrapped, so the wrappers must be looked for.
    alive = gc.get_objects()
    kinds = {
        kind
        for kind in set(map(type, alive))
        if any(base.__name__ in ("VectorWrapper", "VecEnv") for base in kind.__mro__)
    }
    candidates = [own for own in alive if type(own) in kinds]
    while around := [own for own in candidates if _inner(own) is envs]:
        envs, *others = around
        name = type(envs).__name__
        if others:
            raise UserError(f"exams cannot tell if {name} or a wrapper beside it counts. {_REMEDY}")
        if name in _UNSEEN:
            continue
        if not isinstance(envs, _KNOWN) or not type(envs).step.__module__.startswith("gymnasium."):
            raise UserError(f"exams cannot be played through the wrapper {name}. {_REMEDY}")
        yield envs


def _inner(wrapper: Any) -> Any:
    links = vars(wrapper)
    return links.get("env", links.get("venv", links.get("hero_envs")))


class Wrapped:
    """A policy behind copies of wrappers, so that an exam leaves their statistics alone."""

    def __init__(self, policy: Policy, around: Sequence[Any]) -> None:
        self._policy = policy
        self._wrappers = [_frozen_copy(own) for own in around]

    def __call__(self, observations: Any, starts: np.ndarray) -> np.ndarray:
        seen = functools.reduce(_observations, self._wrappers, observations)
        return functools.reduce(_actions, reversed(self._wrappers), self._policy(seen, starts))

    def observe_rewards(self, rewards: np.ndarray) -> None:
        if hasattr(self._policy, "observe_rewards"):
            self._policy.observe_rewards(functools.reduce(_rewards, self._wrappers, rewards))


def _frozen_copy(wrapper: Any) -> Any:
    """It wraps only the spaces of training's games, and so cannot read or close them."""
    spaces: Any = vector.VectorEnv()
    for name in "observation_space", "action_space":
        setattr(spaces, name, batch_space(getattr(wrapper.env, f"single_{name}"), EXAM_GAMES))
        setattr(spaces, f"single_{name}", getattr(wrapper.env, f"single_{name}"))
    frozen = copy.deepcopy(wrapper, {id(wrapper.env): spaces})
    frozen.update_running_mean = False
    return frozen


def _observations(given: Any, wrapper: Any) -> Any:
    if isinstance(wrapper, wrappers.VectorizeTransformObservation):
        spaces = wrapper.env.single_observation_space, wrapper.single_observation_space
        return _game_by_game(wrapper, given, *spaces)
    is_its_job = isinstance(wrapper, vector.VectorObservationWrapper)
    return wrapper.observations(given) if is_its_job else given


def _actions(given: Any, wrapper: Any) -> Any:
    if isinstance(wrapper, wrappers.VectorizeTransformAction):
        spaces = wrapper.single_action_space, wrapper.env.single_action_space
        return _game_by_game(wrapper, given, *spaces)
    return wrapper.actions(given) if isinstance(wrapper, vector.VectorActionWrapper) else given


def _rewards(given: Any, wrapper: Any) -> Any:
    if isinstance(wrapper, wrappers.NormalizeReward):
        return given / np.sqrt(wrapper.return_rms.var + wrapper.epsilon)
    return wrapper.rewards(given) if isinstance(wrapper, vector.VectorRewardWrapper) else given


def _game_by_game(wrapper: Any, batch: Any, before: Any, after: Any) -> Any:
    """Such a wrapper's own buffer fits only as many games as training has."""
    parts = [*map(wrapper.wrapper.func, iterate(batch_space(before, EXAM_GAMES), batch))]
    empty: Any = create_empty_array(after, EXAM_GAMES)
    return concatenate(after, parts, empty)
