"""One game as a Gymnasium env: a batch of one."""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded

from endless_hero.engine.records import BEGIN
from endless_hero.envs.base import BatchEnv
from endless_hero.envs.info import SingleReport
from endless_hero.simulation.batch import Batch, check_seed
from endless_hero.songs import Song

Step = tuple[np.ndarray, float, bool, bool, dict[str, Any]]


class HeroEnv(BatchEnv, gym.Env[np.ndarray, Any]):
    """`arguments` are `obs_type`, `obs_size`, `action_type` and reset options: see `Options`."""

    def __init__(
        self, *, render_mode: str | None = None, fixed_info: bool = False, **arguments: Any
    ) -> None:
        self._set_up(*self._make_batch(1, **arguments), render_mode, fixed_info)

    def _set_up(
        self, batch: Batch, actions: gym.Space[Any], render_mode: str | None, fixed_info: bool
    ) -> None:
        self._take_batch(batch, actions, render_mode, fixed_info)
        self.observation_space, self.action_space = batch.space, actions
        self._commands, self._report = np.zeros(1, np.int64), SingleReport()
        self._playing = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        seed = check_seed(seed)
        if options is not None and (not isinstance(options, Mapping) or options):
            self.set_options(options)
        super().reset(seed=seed)
        if seed is not None or not self.batch.begun:
            self.batch.seed(0, int(self.np_random.integers(2**63)) if seed is None else seed)
        observation, _, _, _, info = self._play(BEGIN)
        self.batch.begun = True
        self.metadata["render_fps"] = self._renderer.frame_rate
        if self.render_mode == "human":
            self.render()
        return observation, info

    def step(self, action: Any) -> Step:
        if not self._playing:
            self.batch.require_reset()
            raise ResetNeeded("call reset() first: the episode is over")
        outcome = self._play(self._actions.one(action))
        if self.render_mode == "human":
            self.render()
        return outcome

    def _play(self, command: int) -> Step:
        batch = self.batch
        self._commands[0] = command
        observations = batch.empty_observations()
        batch.play(self._commands, self._report.array, observations)
        reward, terminated, truncated, info = self._report.read(batch.extras)
        if self._fixed_info:
            info = self._fixed_info.of_single(self._report.array)
        self._playing = not (terminated or truncated)
        return observations[0], reward, terminated, truncated, info

    def render(self) -> Any:
        return self._renderer.render()

    def close(self) -> None:
        self._renderer.close()

    @property
    def song(self) -> Song | None:
        """The song file now being played, or None for a generated song."""
        return self.batch.song_of(0)

    @property
    def base_options(self) -> dict[str, Any]:
        """The constructor's options, which every later set of options is laid over."""
        return dict(self.batch.base_options)

    def set_options(self, options: Mapping[str, Any]) -> None:
        """Lay options over the constructor's, from the next episode on."""
        self.batch.set_plan(self.batch.make_plan(options), [0])

    def _offer_options(self, options: Mapping[str, Any] | None) -> None:
        if options is not None:
            self.set_options(options)

    # Gymnasium's vector envs can give each worker a value of its own only by setting an attribute.
    next_options = property(lambda self: self.batch.plans[0].named, _offer_options)

    def set_state(self, saved: Mapping[str, np.ndarray]) -> np.ndarray:
        """Restore what `get_state` returned, and return the observation of that moment."""
        self.batch.set_state(saved)
        self._playing = not self.batch.over[0]
        return self.batch.observe(self.batch.empty_observations())[0]
