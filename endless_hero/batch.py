"""A batch of games in arrays, with each game's options. Both Gymnasium envs are views of one."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from endless_hero.checks import UserError, Whole, check
from endless_hero.engine import episodes, palette
from endless_hero.engine.kernels import play_frames, play_vectors
from endless_hero.engine.records import BEGIN, GAME, LOOK, NEVER, REPORT, RULES, SCREEN, STREAM
from endless_hero.options import check_options
from endless_hero.plan import Plan, make_plan

MAX_GAMES = 65_536
MAX_OBSERVATION_BYTES = 2**31


def check_seed(seed: Any) -> int | None:
    if seed is not None and (not isinstance(seed, int | np.integer) or seed < 0):
        raise UserError(f"seed must be a whole number, 0 or more, not {seed!r}")
    return None if seed is None else int(seed)


class Batch:
    def __init__(
        self,
        count: int,
        space: spaces.Box,
        options: Mapping[str, Any],
        time_limit: int | None = None,
        num_threads: int = 1,
    ) -> None:
        self.count: int = check("num_envs", count, Whole(1, MAX_GAMES))
        if self.count * space.low.nbytes > MAX_OBSERVATION_BYTES:
            raise UserError(
                f"num_envs={count} at obs_size={space.shape[0]} needs "
                f"{self.count * space.low.nbytes / 2**30:.1f} GiB for one step's observations; "
                f"the limit is {MAX_OBSERVATION_BYTES // 2**30} GiB"
            )
        self.space = space
        self._observations_shape = (self.count, *space.shape)
        self.time_limit = NEVER
        if time_limit is not None:
            self.time_limit = check("max_episode_steps", time_limit, Whole(1, 10**12))
        threads = min(self.count, check("num_threads", num_threads, Whole(1, 256)))
        edges = [self.count * thread // threads for thread in range(threads + 1)]
        self._parts = [slice(*pair) for pair in itertools.pairwise(edges)]
        self._pool: ThreadPoolExecutor | None = None

        self.games = np.zeros(self.count, GAME)
        self.streams = np.zeros(self.count, STREAM)
        self.begun = False
        # The values that games' current episodes drew from lists, by game.
        self.drawn: dict[int, dict[str, Any]] = {}

        self.base_options = check_options(options)
        plan = make_plan(self.base_options, {})
        self.plans = [plan] * self.count
        self.first_frame_rate = int(plan.rules["steps_per_second"][0])
        self._upcoming = np.zeros(self.count, RULES)
        self._with_draws: set[int] = set()
        self.set_plan(plan, range(self.count))
        self._bind_kernel()

    def _bind_kernel(self) -> None:
        """Each thread's share of the arrays, with a screen of its own to draw from."""
        is_picture = len(self.space.shape) == 3
        self.frame_rates = self.games["rules"]["steps_per_second"]
        self._kernel: Callable[..., None] = play_frames if is_picture else play_vectors
        art = palette.prepare(*self.space.shape[1:]) if is_picture else ()
        self._arguments = [
            (
                self.games[part],
                self._upcoming[part],
                self.streams[part],
                np.zeros(1, SCREEN),
                self.time_limit,
                *art,
            )
            for part in self._parts
        ]

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_pool": None, "_kernel": None, "_arguments": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        # numba dispatches slowly on a dtype that is equal to the one it knows, but a copy of it.
        self.games, self.streams = self.games.view(GAME), self.streams.view(STREAM)
        self._upcoming = self._upcoming.view(RULES)
        self._bind_kernel()

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown()
            self._pool = None

    def require_reset(self) -> None:
        if not self.begun:
            raise ResetNeeded("call reset() first: the game has not begun")

    @property
    def over(self) -> np.ndarray:
        return self.games["terminated"] | self.games["truncated"]

    def set_plan(self, plan: Plan, indices: Sequence[int]) -> None:
        """From their next episodes on, these games follow the plan."""
        for index in indices:
            self.plans[index] = plan
        self._upcoming[indices] = plan.rules[0]
        self._upcoming["song_seed"][indices] = plan.song_seeds[0]
        # A game also stays listed until it has dropped what it drew under an earlier plan.
        self._with_draws.update(index for index in indices if plan.has_lists or index in self.drawn)

    def seed(self, index: int, seed: int) -> None:
        self.streams[index] = (seed % 2**63, 0)

    def play(self, commands: np.ndarray, reports: np.ndarray, observations: np.ndarray) -> None:
        """Give each game a set of lanes to strike, BEGIN or LOOK. Fills the other two arrays."""
        if self._with_draws:
            self._draw_from_lists((commands == BEGIN) | (self.over & (commands != LOOK)))
        if len(self._parts) == 1:
            self._kernel(commands, reports, observations, *self._arguments[0])
            return
        self._pool = self._pool or ThreadPoolExecutor(len(self._parts) - 1)
        own, *others = (
            (commands[part], reports[part], observations[part], *arguments)
            for part, arguments in zip(self._parts, self._arguments, strict=True)
        )
        futures = [self._pool.submit(self._kernel, *arguments) for arguments in others]
        self._kernel(*own)
        for future in futures:
            future.result()

    def begin(self, mask: np.ndarray, observations: np.ndarray) -> np.ndarray:
        """Begin the masked games and draw all. Returns `Report`s, zero outside the mask."""
        reports = np.empty(self.count, REPORT)
        self.play(np.where(mask, BEGIN, LOOK), reports, observations)
        self.begun = True
        return reports

    def observe(self, observations: np.ndarray) -> np.ndarray:
        self.begin(np.zeros(self.count, bool), observations)
        return observations

    def empty_observations(self) -> np.ndarray:
        return np.empty(self._observations_shape, self.space.dtype)

    def _draw_from_lists(self, beginning: np.ndarray) -> None:
        for index in self._with_draws.intersection(np.flatnonzero(beginning).tolist()):
            plan = self.plans[index]
            combination, seed = episodes.list_draws(self.streams, index)
            self._upcoming[index] = plan.rules[combination % len(plan.rules)]
            self._upcoming["song_seed"][index] = plan.song_seeds[seed % len(plan.song_seeds)]
            self.drawn[index] = plan.drawn[combination % len(plan.drawn)]
            if not plan.has_lists:
                self._with_draws.remove(index)
                del self.drawn[index]
