"""The batched engine as a Gymnasium vector env."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from endless_hero.checks import Choice, Flag, UserError, check, plain
from endless_hero.envs.base import BatchEnv
from endless_hero.envs.fixed_info import FixedInfo
from endless_hero.envs.info import BatchReport, ReportSupply
from endless_hero.envs.masks import check_mask, options_by_game
from endless_hero.simulation.batch import Batch, check_seed
from endless_hero.songs import Song

_AUTORESET_MODES = {
    name.lower(): mode for mode in AutoresetMode for name in (mode.name, mode.value)
}
# Looking up an enum's member is slow enough to show in a step.
_DISABLED, _SAME_STEP = AutoresetMode.DISABLED, AutoresetMode.SAME_STEP

Step = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]


class HeroVectorEnv(BatchEnv, VectorEnv[np.ndarray, np.ndarray, np.ndarray]):
    """Game i of a batch seeded s plays exactly as a `HeroEnv` of these `arguments` seeded s + i."""

    def __init__(
        self,
        num_envs: int = 1,
        *,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        copy: bool = True,
        num_threads: int = 1,
        max_episode_steps: int | None = None,
        fixed_info: bool = False,
        **arguments: Any,
    ) -> None:
        batch, actions = self._make_batch(num_envs, max_episode_steps, num_threads, **arguments)
        self._set_up(batch, actions, render_mode, autoreset_mode, copy, fixed_info)

    def _set_up(
        self,
        batch: Batch,
        actions: gym.Space[Any],
        render_mode: str | None,
        autoreset_mode: AutoresetMode | str,
        copy: bool,
        fixed_info: bool = False,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            name = check("autoreset_mode", autoreset_mode, Choice(tuple(_AUTORESET_MODES)))
            autoreset_mode = _AUTORESET_MODES[name]
        self._take_batch(batch, actions, render_mode, fixed_info)
        self.autoreset_mode = self.metadata["autoreset_mode"] = autoreset_mode
        self.single_observation_space, self.single_action_space = batch.space, actions
        self.num_envs, self.action_space = batch.count, batch_space(actions, batch.count)
        self._strikes, self._reports = np.zeros(self.num_envs, np.int64), ReportSupply(batch.count)
        if not check("copy", copy, Flag()):
            batch.reuse_observations()

    @functools.cached_property
    def observation_space(self) -> gym.Space[Any]:  # type: ignore[override]
        """Made on demand, as its bounds take four times the memory of a step's observations."""
        return batch_space(self.single_observation_space, self.num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[np.ndarray, dict[str, Any]]:
        seeds = self._seeds(seed)
        mask = np.ones(self.num_envs, bool)
        if isinstance(options, Mapping) and "reset_mask" in options:
            options = dict(options)
            mask = check_mask("reset_mask", options.pop("reset_mask"), self.num_envs)
            if not self.batch.begun and not mask.all():
                raise ResetNeeded(
                    "the first reset() must begin every game, but reset_mask leaves some out"
                )
        if options is not None and (not isinstance(options, Mapping) or options):
            self.batch.set_plan(self.batch.make_plan(options), np.flatnonzero(mask).tolist())

        if seed is not None or not self.batch.begun:
            super().reset(seed=seeds[0])
            for index in np.flatnonzero(mask).tolist():
                own_seed = seeds[index]
                if own_seed is not None:
                    self.batch.seed(index, own_seed)
                elif not self.batch.begun:
                    self.batch.seed(index, int(self.np_random.integers(2**63)))
        observations = self.batch.empty_observations()
        reports = self.batch.begin(mask, observations)
        self.metadata["render_fps"] = self._renderer.frame_rate
        if self.render_mode == "human":
            self.render()
        if self._fixed_info:
            nobody = np.zeros(self.num_envs, bool)
            info = self._info_in_fixed_form(self._fixed_info, nobody, reports, observations)
        else:
            info = BatchReport(reports).info(self.batch.extras)
        return self._hand_out(observations), info

    def step(self, actions: Any) -> Step:
        batch = self.batch
        batch.require_reset()
        self._actions.batch(actions, self._strikes)
        if self.autoreset_mode is _DISABLED and batch.over.any():
            raise ResetNeeded(
                f"game {batch.over.argmax()} is over and autoreset is disabled: "
                "call reset(options={'reset_mask': mask})"
            )
        observations, report = batch.empty_observations(), self._reports.take()
        batch.play(self._strikes, report.array, observations)
        rewards, terminated, truncated = map(np.ndarray.copy, report.outcome)
        if self._fixed_info:
            ended = terminated | truncated
            info = self._info_in_fixed_form(self._fixed_info, ended, report.array, observations)
        elif self.autoreset_mode is _SAME_STEP and (ended := terminated | truncated).any():
            final = self._restart(ended, report.array, observations)
            info = report.info(batch.extras) | final
        else:
            info = report.info(batch.extras)
        if self.render_mode == "human":
            self.render()
        return self._hand_out(observations), rewards, terminated, truncated, info

    def _restart(
        self, ended: np.ndarray, reports: np.ndarray, observations: np.ndarray
    ) -> dict[str, Any]:
        """Replace the ended games' reports and observations with new episodes'. Return the old."""
        final_reports = np.zeros_like(reports)
        final_reports[ended] = reports[ended]
        final_info = BatchReport(final_reports).info(self.batch.extras)
        final_observations = np.full(self.num_envs, None, object)
        for index in np.flatnonzero(ended):
            final_observations[index] = observations[index].copy()
        reports[ended] = self.batch.begin(ended, observations)[ended]
        return {
            "final_obs": final_observations,
            "_final_obs": ended,
            "final_info": final_info,
            "_final_info": ended.copy(),
        }

    def _info_in_fixed_form(
        self, form: FixedInfo, ended: np.ndarray, reports: np.ndarray, observations: np.ndarray
    ) -> dict[str, Any]:
        """Under same-step autoreset this also begins the ended games again, as `_restart` does."""
        info = form.of_batch(reports)
        if self.autoreset_mode is not _SAME_STEP:
            return info
        final_info = {key: ended if key[0] == "_" else own.copy() for key, own in info.items()}
        final_observations = np.zeros(observations.shape, observations.dtype)
        if ended.any():
            final_observations[ended] = observations[ended]
            reports[ended] = self.batch.begin(ended, observations)[ended]
            info = form.of_batch(reports)
        final = {"final_obs": final_observations, "final_info": final_info}
        return info | final | {f"_{key}": ended for key in final}

    def render(self) -> Any:
        if self.render_mode == "human":
            return self._renderer.show()
        return self.render_mode and tuple(map(self._renderer.frame, range(self.num_envs)))

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "_renderer"):  # Gymnasium also closes an env whose constructor raised
            self._renderer.close()
            self.batch.close()

    def set_options(self, options: Any, mask: Any = None) -> None:
        """Lay one dict, or one for each game, over the constructor's, from the next episode on."""
        groups: dict[int, tuple[Any, list[int]]] = {}
        for index, own in options_by_game(options, mask, self.num_envs).items():
            groups.setdefault(id(own), (own, []))[1].append(index)
        plans = [(self.batch.make_plan(own), games) for own, games in groups.values()]
        for plan, games in plans:
            self.batch.set_plan(plan, games)

    def song_of(self, index: int) -> Song | None:
        """The song file that a game is now playing, or None for a generated song."""
        return self.batch.song_of(index)

    def set_state(self, saved: Mapping[str, np.ndarray]) -> np.ndarray:
        """Restore what `get_state` returned, and return the observations of that moment."""
        self.batch.set_state(saved)
        return self._hand_out(self.batch.observe(self.batch.empty_observations()))

    def _hand_out(self, observations: np.ndarray) -> np.ndarray:
        return self.batch.buffer.handed_out if self.batch.buffer else observations

    def _seeds(self, seed: Any) -> Sequence[int | None]:
        if not isinstance(seed := plain(seed), list | tuple | range):
            first = check_seed(seed)
            return [None] * self.num_envs if first is None else range(first, first + self.num_envs)
        if len(seed) != self.num_envs:
            raise UserError(
                f"a list of seeds must hold {self.num_envs}, one for each game, not {len(seed)}"
            )
        return [check_seed(own) for own in seed]


def make_batched(
    adapter: object, env_id: str, num_envs: int, arguments: Mapping[str, Any]
) -> HeroVectorEnv:
    """`gym.make_vec`, for an adapter to another library that can hold nothing else."""
    envs = gym.make_vec(env_id, num_envs, **arguments)
    if not isinstance(envs, HeroVectorEnv):
        name = type(adapter).__name__
        raise UserError(f"{name} needs the batched engine of an Endless Hero id, not {envs}")
    return envs
