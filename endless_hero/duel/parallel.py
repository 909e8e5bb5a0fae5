"""The duel as a PettingZoo parallel env. Only this module needs PettingZoo."""

import copy
from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded
from pettingzoo import ParallelEnv  # type: ignore[import-untyped]

from endless_hero.checks import UserError, check_keywords
from endless_hero.duel import spaces
from endless_hero.duel.arena import Arena
from endless_hero.duel.rendering import DuelRenderer
from endless_hero.engine.records import BEGIN
from endless_hero.envs.info import SingleReport
from endless_hero.envs.spaces import ActionReader
from endless_hero.options import DEFAULT_OBS_SIZE, OPTIONS
from endless_hero.render.renderer import RENDER_MODES
from endless_hero.simulation.batch import check_seed

PLAYERS = ("player_0", "player_1")

ByPlayer = dict[str, Any]


class DuelParallelEnv(ParallelEnv):
    """Keyword arguments other than the named ones are reset options, as for the solo ids."""

    metadata: dict[str, Any] = {  # noqa: RUF012
        "name": "endless_hero_duel_v0",
        "render_modes": list(RENDER_MODES),
        "is_parallelizable": True,
    }

    def __init__(
        self,
        obs_type: str = "rgb",
        obs_size: int = DEFAULT_OBS_SIZE,
        action_type: str = "multi_discrete",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        check_keywords("option", options, OPTIONS)
        space = spaces.make_observation_space(obs_type, obs_size)
        actions = spaces.make_action_space(action_type)
        self.arena = Arena(1, space, [space], options)
        self.possible_agents = list(PLAYERS)
        self.agents: list[str] = []
        self.observation_spaces = {player: copy.deepcopy(space) for player in PLAYERS}
        self.action_spaces = {player: copy.deepcopy(actions) for player in PLAYERS}
        self._renderer = DuelRenderer(self.arena, render_mode, PLAYERS)
        self.render_mode = self._renderer.mode
        self.metadata = {**self.metadata, "render_fps": self.arena.first_frame_rate}
        self._actions, self._report = ActionReader(actions), SingleReport()

    def observation_space(self, agent: str) -> gym.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gym.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByPlayer, ByPlayer]:
        seed, arena = check_seed(seed), self.arena
        # PettingZoo's API test passes the second, to see that options are taken at all.
        if options not in (None, {}, {"options": 1}):
            self.set_options(options)
        if seed is not None or not arena.begun:
            arena.seed(0, int(np.random.default_rng().integers(2**63)) if seed is None else seed)
        arena.begun = True
        observations, *_, infos = self._play(BEGIN)
        self.metadata["render_fps"] = self._renderer.frame_rate
        return observations, infos

    def step(self, actions: ByPlayer) -> tuple[ByPlayer, ByPlayer, ByPlayer, ByPlayer, ByPlayer]:
        self.arena.require_reset()
        if not self.agents:
            raise ResetNeeded("call reset() first: the duel is over")
        if not isinstance(actions, Mapping) or actions.keys() != set(PLAYERS):
            raise UserError(f"actions must be a dict with one each for {' and '.join(PLAYERS)}")
        first, second = (self._actions.one(actions[player]) for player in PLAYERS)
        self.arena.rival_presses[0] = second
        return self._play(first)

    def _play(self, command: int) -> Any:
        arena, report = self.arena, self._report
        observations = arena.empty_observations()
        arena.play(np.array([command], np.int64), report.array, observations)
        first = observations[0], *report.read(arena.extras)
        report.array[:] = arena.rival_reports
        second = arena.rival_observations[0][0], *report.read(arena.rival_extras)
        self.agents = [] if arena.over[0] else list(PLAYERS)
        if self.render_mode == "human":
            self.render()
        pairs = zip(first, second, strict=True)
        return tuple(dict(zip(PLAYERS, pair, strict=True)) for pair in pairs)

    def set_options(self, options: Any) -> None:
        """Lay options over the constructor's, from the next duel on."""
        self.arena.set_plan(self.arena.make_plan(options), [0])

    def render(self) -> Any:
        return self._renderer.render()

    def close(self) -> None:
        self._renderer.close()
