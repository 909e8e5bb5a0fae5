"""A batch of any Gymnasium env, whose episodes begin only when, and as, the caller says."""

import copy
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode, VectorEnv

from endless_hero.checks import UserError
from endless_hero.envs.registry import id_presets
from endless_hero.options import check_options
from endless_hero.train import plugins


@dataclass(frozen=True)
class Task:
    """An env id with its constructor's arguments and its fixed reset options."""

    env: str
    obs_type: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    env_args: Mapping[str, Any] = field(default_factory=dict)

    @property
    def presets(self) -> dict[str, Any]:
        return id_presets(self.env) or {}

    @property
    def is_ours(self) -> bool:
        return bool(self.presets)

    @property
    def named(self) -> dict[str, Any]:
        """All that the id, the constructor's arguments and the options name between them."""
        layers = self.presets, self.env_args, self.options
        return {name: own for layer in layers for name, own in layer.items() if own is not None}

    def with_options(self, options: Mapping[str, Any]) -> "Task":
        return replace(self, options={**self.options, **options})

    def without(self, *names: str) -> "Task":
        options, env_args = (
            {name: own for name, own in table.items() if name not in names}
            for table in (self.options, self.env_args)
        )
        return replace(self, options=options, env_args=env_args)

    def unseen(self) -> "Task":
        """With other songs than training's: no fixed seed, and those that a library holds back."""
        held_back = {"song_split": "test"} if self.named.get("song_split") == "train" else {}
        return self.without("song_seed").with_options(held_back)

    @property
    def may_be_endless(self) -> bool:
        return bool(np.any(self.named.get("endless")))


def make_games(task: Task, count: int, **extra: Any) -> "Games":
    arguments = {**task.env_args, **extra}
    if task.is_ours:
        arguments |= {"obs_type": task.obs_type} if task.obs_type else {}
        arguments |= {
            name: value for name, value in check_options(task.options).items() if value is not None
        }
        arguments["autoreset_mode"] = AutoresetMode.DISABLED
    elif task.obs_type is not None:
        raise UserError(f"obs_type is for Endless Hero's own ids, not {task.env}")
    else:
        arguments["vectorization_mode"] = "sync"
        arguments["vector_kwargs"] = {"autoreset_mode": AutoresetMode.DISABLED}
    try:
        envs = gym.make_vec(_spec(task), count, **arguments)
    except (gym.error.Error, ImportError, TypeError) as error:
        raise UserError(f"cannot make the env {task.env}: {error}") from None
    return Games(envs, {} if task.is_ours else task.options)


def _spec(task: Task) -> str | EnvSpec:
    """An id, or what stands for one where a class is named as module:Class."""
    if plugins.DIGEST_IN_NAME.search(task.env):
        return EnvSpec("Unregistered", plugins.find("env", task.env, {}))
    if ":" in task.env:
        with suppress(UserError):
            return EnvSpec("Unregistered", plugins.find("env", task.env, {}))
    return task.env


def sample_final_info(task: Task) -> dict[str, Any]:
    """The final info of an episode cut short at once, to check a figure's name against."""
    from endless_hero.envs.sampling import info_after_one_step

    return info_after_one_step(make_games(task, 1, max_episode_steps=1).envs)


def final_infos(info: Mapping[str, Any], games: list[int]) -> list[dict[str, Any]]:
    """These games' own infos, out of a vector env's, which is free to use its buffers again."""
    infos: list[dict[str, Any]] = [{} for _ in games]
    places = np.array(games)
    for key, values in info.items():
        if (given := info.get(f"_{key}")) is None:
            continue
        if isinstance(values, dict):
            picked: Any = final_infos(values, games)
        elif values.dtype == object:
            picked = map(_detached, values[places])
        else:
            picked = values[places].tolist() if values.ndim == 1 else values[places]
        for own, has_it, value in zip(infos, given[places].tolist(), picked, strict=True):
            if has_it:
                own[key] = value
    return infos


def _detached(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    try:
        return copy.deepcopy(value)
    except (TypeError, copy.Error):  # a handle to something, not a buffer
        return value


class Games:
    """With autoreset off there is no filler step to skip, nor a final observation to recover."""

    def __init__(self, envs: VectorEnv, reset_options: Mapping[str, Any]) -> None:
        from endless_hero.envs.vector import HeroVectorEnv

        mode = envs.metadata.get("autoreset_mode")
        if mode is not AutoresetMode.DISABLED:
            raise UserError(
                f"the env's metadata must declare that autoreset is disabled, not {mode}"
            )
        self.envs = envs
        self.count = envs.num_envs
        self.ours = envs if isinstance(envs, HeroVectorEnv) else None
        self.is_duel: bool = getattr(envs, "is_duel", False)
        self._reset_options = dict(reset_options)

    @property
    def ground_truth_space(self) -> gym.spaces.Box | None:
        first = self.ours or self.envs.unwrapped.envs[0].unwrapped  # type: ignore[attr-defined]
        return getattr(first, "ground_truth_space", None)

    def begin(
        self,
        mask: np.ndarray,
        options: list[Mapping[str, Any]] | None = None,
        seed: int | None = None,
    ) -> tuple[np.ndarray, list[dict[str, Any]]]:
        """Begin the masked games, each with its own options laid over the fixed ones.

        Returns all games' observations, and vector infos that between them cover the masked games.
        """
        resets: list[tuple[np.ndarray, dict[str, Any]]]
        if options is None or self.ours:
            if self.ours and options is not None:
                self.ours.set_options(options, mask)
            resets = [(mask, {})]
        else:
            if seed is not None:  # a masked reset needs every game to have an observation
                self.envs.reset(seed=seed, options=self._reset_options or None)
            one_game = np.arange(self.count)
            resets = [(one_game == index, dict(options[index])) for index in np.flatnonzero(mask)]
        infos = []
        for games, own in resets:
            own = {**self._reset_options, **own, "reset_mask": games}
            observations, info = self.envs.reset(seed=seed, options=own)
            infos.append(info)
        return observations, infos
