"""The batched engine inside `jax.jit` and `lax.scan`, through ordered callbacks. Needs JAX."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import jax
import numpy as np
from gymnasium.vector import AutoresetMode
from jax.experimental import io_callback

from endless_hero.checks import UserError, check_name
from endless_hero.envs.info import REPLAY_KEYS
from endless_hero.envs.vector import HeroVectorEnv, make_batched

Info = dict[str, Any]


def _shape(array: np.ndarray) -> jax.ShapeDtypeStruct:
    return jax.ShapeDtypeStruct(array.shape, jax.dtypes.canonicalize_dtype(array.dtype))


class HeroJaxEnv:
    """`HeroJaxEnv("Hero-v0", 64, obs_type="vector")` takes the arguments of `gym.make_vec`.

    The games live outside JAX, so `reset` and `step` take no state and return none. `info_keys`
    names the keys of the fixed info to bring into JAX, where each of them takes time.
    """

    def __init__(
        self,
        env_id: str = "Hero-v0",
        num_envs: int = 1,
        info_keys: Sequence[str] = (),
        **kwargs: Any,
    ) -> None:
        # JAX copies what a callback returns, so the engine need not.
        settings = {"autoreset_mode": AutoresetMode.SAME_STEP, "copy": False, **kwargs}
        settings["fixed_info"] = bool(info_keys)
        self._envs = make_batched(self, env_id, num_envs, settings)
        if self._envs.autoreset_mode is AutoresetMode.DISABLED:
            raise UserError("autoreset_mode must be same_step or next_step: games reset themselves")
        self.num_envs = self._envs.num_envs
        self.single_observation_space = self._envs.single_observation_space
        self.single_action_space = self._envs.single_action_space
        self.metadata = self._envs.metadata

        self._keys = [info_keys] if isinstance(info_keys, str) else list(info_keys)
        observations, info = self._envs.reset()
        known = [name for name in info if name[0] != "_" and name != "final_info"]
        for key in self._keys:
            check_name("info key", key, known)
            if key in REPLAY_KEYS and _shape(info[key]).dtype != np.int64:
                raise UserError(f"{key} has 64 bits, so it needs JAX's option jax_enable_x64")
        flags, info = np.zeros(self.num_envs, bool), self._chosen(info)
        self._reset_shapes = jax.tree.map(_shape, (observations, info))
        self._step_shapes = jax.tree.map(_shape, (observations, flags * 0.0, flags, flags, info))

    def reset(
        self, seed: int | jax.Array | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[jax.Array, Info]:
        """`seed` is a whole number, which may be traced. It is not a PRNG key."""
        reset = functools.partial(self._reset, options)
        if isinstance(seed, jax.Array):
            return io_callback(reset, self._reset_shapes, seed, ordered=True)
        return io_callback(functools.partial(reset, seed), self._reset_shapes, ordered=True)

    def step(self, actions: Any) -> tuple[jax.Array, jax.Array, jax.Array, jax.Array, Info]:
        """As a Gymnasium vector env's `step`, in JAX arrays. It may be called under `jit`."""
        shape = self._envs.action_space.shape
        if np.shape(actions) != shape:  # here, where the error still has the caller's traceback
            raise UserError(f"actions must have shape {shape}, not {np.shape(actions)}")
        return io_callback(self._step, self._step_shapes, jax.numpy.asarray(actions), ordered=True)

    @property
    def hero_envs(self) -> HeroVectorEnv:
        """The games, once all the steps that JAX has queued are done."""
        jax.effects_barrier()
        return self._envs

    def close(self) -> None:
        self.hero_envs.close()

    def _reset(self, options: Any, seed: Any) -> tuple[np.ndarray, Info]:
        seed = np.asarray(seed) if isinstance(seed, jax.Array) else seed
        observations, info = self._envs.reset(seed=seed, options=options)
        return observations, self._chosen(info)

    def _step(self, actions: jax.Array) -> tuple[Any, ...]:
        *outcome, info = self._envs.step(np.asarray(actions))
        return *outcome, self._chosen(info)

    def _chosen(self, info: Info) -> Info:
        chosen = {key: info[key] for key in self._keys}
        if chosen and "final_info" in info:
            final = info["final_info"]
            chosen["final_info"] = {key: final[key] for key in self._keys if key in final}
        return chosen
