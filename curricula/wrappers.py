"""Gymnasium wrappers that put a scheduler in charge of an env, for any trainer."""

import copy
from collections import deque
from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv, VectorEnv, VectorWrapper
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit

from endless_hero.checks import Number, UserError, Whole, check
from endless_hero.curricula.metric import Metric
from endless_hero.curricula.mix import TaskMix
from endless_hero.curricula.scheduler import EpisodeResult, Scheduler
from endless_hero.envs.changing_options import set_options
from endless_hero.envs.info import info_of_game
from endless_hero.envs.masks import check_mask
from endless_hero.envs.sampling import info_after_one_step

RECENT_EPISODES = 256


class _Ledger:
    """Each game's episode so far, and the options that it began with."""

    def __init__(self, scheduler: Scheduler, count: int, gamma: float) -> None:
        self.scheduler, self.steps = scheduler, 0
        self.fixed: dict[str, Any] = {}
        self.options: list[Mapping[str, Any]] = [{}] * count
        self.recent: deque[EpisodeResult] = deque(maxlen=RECENT_EPISODES)
        self.mix = TaskMix(scheduler.tasks())
        self._gamma = check("gamma", gamma, Number(0, 1))
        self._rng = np.random.default_rng()
        # By game: return, length, summed value error, and the number of errors in that sum.
        self._totals = np.zeros((4, count))
        self._values = np.full(count, np.nan)
        self._unexplained = np.full(count, np.nan)  # the last step's reward less its value

    def reset(self, seed: Any, options: Mapping[str, Any]) -> None:
        if seed is not None:
            entropy = [int(own) for own in np.ravel(seed) if own is not None]
            self._rng = np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=(1,)))
        if varied := {name for task in self.scheduler.tasks() for name in task} & options.keys():
            raise UserError(f"the curriculum varies {', '.join(sorted(varied))}: leave it out")
        self.fixed = dict(options) or self.fixed

    def propose(self, copies: int = 1) -> Mapping[str, Any]:
        return self.scheduler.propose(self.steps * copies, self._rng)

    def begin(self, game: int, options: Mapping[str, Any]) -> None:
        self.options[game], self._totals[:, game], self._unexplained[game] = options, 0, np.nan

    def note_values(self, values: Any) -> None:
        self._values[:] = np.ravel(values)
        self._count_errors(self._unexplained + self._gamma * self._values)

    def _count_errors(self, errors: np.ndarray) -> None:
        self._totals[2:] += np.nan_to_num(np.abs(errors)), ~np.isnan(errors)

    def step(self, played: Any, rewards: Any, terminated: Any) -> None:
        self.steps += int(np.sum(played))
        self._totals[0] += rewards * played
        self._totals[1] += played
        self._unexplained = np.where(played, rewards - self._values, np.nan)
        # A truncated episode's last error would need the value of a state that is never acted in.
        self._count_errors(np.where(terminated, self._unexplained, np.nan))
        self._values[:] = np.nan

    def end(self, game: int, info: Mapping[str, Any]) -> None:
        total, length, errors, count = self._totals[:, game].tolist()
        result = EpisodeResult(
            self.options[game],
            info.get("song_seed"),
            info,
            total,
            int(length),
            errors / count if count else None,
        )
        self.recent.append(result)
        self.scheduler.record(result)


def _check_metric(env: Any, scheduler: Scheduler) -> None:
    """Refuse a misspelt metric now, if the env is one of ours and nothing adds to its info."""
    metric, inner = getattr(scheduler, "metric", None), env
    while isinstance(inner, OrderEnforcing | PassiveEnvChecker | TimeLimit):
        inner = inner.env
    if isinstance(metric, Metric) and hasattr(inner, "batch") and inner is env.unwrapped:
        sample, first = copy.deepcopy(inner), {**scheduler.tasks()[0], "max_steps": 1}
        sample.render_mode = None
        metric.check_key(EpisodeResult(first, 0, info_after_one_step(sample, first), 0.0, 1))


def _introduce(env: Any, scheduler: Scheduler) -> None:
    """Tell a scheduler that asks which of our games it is to teach."""
    if getattr(scheduler, "exams", False):
        raise UserError("a wrapper has no agent to examine: leave out exams, or use train")
    if not hasattr(scheduler, "set_game"):
        return
    inner = env.unwrapped
    if isinstance(inner, SyncVectorEnv | AsyncVectorEnv):
        if all(inner.call("has_wrapper_attr", "base_options")):
            scheduler.set_game(inner.get_attr("base_options")[0])
    elif hasattr(getattr(inner, "batch", None), "base_options"):
        scheduler.set_game(inner.batch.base_options)


class _Reporting:
    _ledger: _Ledger

    @property
    def scheduler(self) -> Scheduler:
        return self._ledger.scheduler

    def note_values(self, values: Any) -> None:
        """Give the critic's value of each current observation, before the step. Only plr needs it.

        An episode's value error is then its mean absolute one-step error, at the wrapper's `gamma`.
        """
        self._ledger.note_values(values)

    def curriculum_metrics(self) -> dict[str, float]:
        """The scheduler's own figures, with the task mix and success of recent episodes."""
        own = {f"curriculum/{name}": value for name, value in self.scheduler.metrics().items()}
        return own | self._ledger.mix.figures(self._ledger.recent)


class CurriculumWrapper(
    _Reporting, gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs
):
    """Resets any env with the scheduler's options, laid over those that `reset` was last given.

    Envs in one process can share a scheduler. Say how many do in `copies`, if it goes by steps.
    """

    def __init__(
        self, env: gym.Env[Any, Any], scheduler: Scheduler, copies: int = 1, gamma: float = 0.99
    ) -> None:
        gym.utils.RecordConstructorArgs.__init__(
            self, scheduler=scheduler, copies=copies, gamma=gamma, _disable_deepcopy=True
        )
        gym.Wrapper.__init__(self, env)
        _introduce(env, scheduler)
        _check_metric(env, scheduler)
        self._ledger = _Ledger(scheduler, 1, gamma)
        self._copies: int = check("copies", copies, Whole(1, 10**6))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._ledger.reset(seed, options or {})
        proposed = self._ledger.propose(self._copies)
        options = {**self._ledger.fixed, **proposed}
        if not options and hasattr(self.unwrapped, "base_options"):
            set_options(self.env, {})  # our `reset` takes no options to mean the last ones
        outcome = self.env.reset(seed=seed, options=options)
        self._ledger.begin(0, proposed)
        return outcome

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        outcome = _, reward, terminated, truncated, info = self.env.step(action)
        self._ledger.step(True, reward, terminated)
        if terminated or truncated:
            self._ledger.end(0, dict(info))
        return outcome


class VectorCurriculumWrapper(_Reporting, VectorWrapper):
    """One scheduler for a batched, Sync or Async env of our games, in any autoreset mode."""

    def __init__(self, env: VectorEnv, scheduler: Scheduler, gamma: float = 0.99) -> None:
        VectorWrapper.__init__(self, env)
        _introduce(env, scheduler)
        _check_metric(env, scheduler)
        self._ledger = _Ledger(scheduler, env.num_envs, gamma)
        self._mode = env.metadata["autoreset_mode"]
        self._upcoming: list[Mapping[str, Any]] = [{}] * env.num_envs
        self._ended = np.zeros(env.num_envs, bool)

    def _offer(self, games: np.ndarray) -> None:
        """Choose these games' next episodes."""
        for game in np.flatnonzero(games):
            self._upcoming[game] = self._ledger.propose()
        set_options(self.env, [{**self._ledger.fixed, **own} for own in self._upcoming], games)

    def _begun(self, games: np.ndarray) -> None:
        for game in np.flatnonzero(games).tolist():
            self._ledger.begin(game, self._upcoming[game])
        if self._mode is AutoresetMode.SAME_STEP:
            self._offer(games)  # the next begins before this one's result can be seen

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, Any]:
        options = dict(options or {})
        mask = options.pop("reset_mask", None)
        games = np.ones(self.num_envs, bool)
        if mask is not None:
            games = check_mask("reset_mask", mask, self.num_envs)
        self._ledger.reset(seed, options)
        self._offer(games)
        outcome = self.env.reset(seed=seed, options=None if mask is None else {"reset_mask": games})
        self._ended &= ~games
        self._begun(games)
        return outcome

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        outcome = _, rewards, terminated, truncated, info = self.env.step(actions)
        restarted = self._ended & (self._mode is AutoresetMode.NEXT_STEP)
        self._ledger.step(~restarted, rewards, terminated)
        self._ended = terminated | truncated
        for game in np.flatnonzero(self._ended).tolist():
            self._ledger.end(game, info_of_game(info.get("final_info", info), game))
        if self._mode is AutoresetMode.SAME_STEP:
            restarted = self._ended
        elif self._mode is AutoresetMode.NEXT_STEP and self._ended.any():
            self._offer(self._ended)
        if restarted.any():
            self._begun(restarted)
        return outcome
