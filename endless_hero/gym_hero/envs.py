"""The paper's game as a Gymnasium env, single and batched."""

from typing import Any

import numpy as np
from gymnasium import spaces as gym_spaces

from endless_hero.checks import check, check_keywords
from endless_hero.engine.draw import painters
from endless_hero.engine.records import PLAYER, SCREEN
from endless_hero.envs import spaces
from endless_hero.envs.base import BatchAndActions, BatchEnv
from endless_hero.envs.fixed_info import FixedInfo
from endless_hero.envs.single import HeroEnv
from endless_hero.envs.vector import HeroVectorEnv
from endless_hero.gym_hero import art
from endless_hero.options import OBS_TYPES, OPTIONS
from endless_hero.render.renderer import Renderer
from endless_hero.simulation.batch import Batch, Painter
from endless_hero.simulation.paper_options import base_options, lanes_of
from endless_hero.simulation.programs import show_game


def _observation_space(obs_type: str) -> gym_spaces.Box:
    obs_type = check("obs_type", obs_type, OBS_TYPES)
    if obs_type == "vector":
        return spaces.make_vector_space()
    shape = art.SCREEN_SHAPE if obs_type == "rgb" else art.PREPROCESSED_SHAPE
    return gym_spaces.Box(0, 255, shape, np.uint8)


class _PaperBatch(Batch):
    _has_own_kernel = False

    def _painter(self, games: slice) -> Painter:
        if len(self.space.shape) == 1:
            return super()._painter(games)
        prepare = art.whole_screen if self.space.shape[2] == 3 else art.preprocessed_screen
        rest = self.games[games], *prepare(lanes_of(self.base_options))
        return lambda frames, screens: painters.paint_paper_frames(frames, screens, *rest)


class _PaperRenderer(Renderer):
    def frame(self, index: int) -> np.ndarray:
        """The whole screen. Nothing is hidden, so the truth needs no picture of its own."""
        batch = self._batch
        batch.require_reset()
        frames, screens = np.empty((1, *art.SCREEN_SHAPE), np.uint8), np.zeros(1, SCREEN)
        show_game(batch.games, index, screens, PLAYER)
        prepared = art.whole_screen(lanes_of(batch.base_options))
        painters.paint_paper_frames(frames, screens, batch.games[index : index + 1], *prepared)
        return frames[0]


def _add_precision(info: dict[str, Any]) -> None:
    """The paper's name for `hit_rate`."""
    for own in info, info.get("final_info", {}):
        for prefix in "", "_":
            if f"{prefix}hit_rate" in own:
                own[f"{prefix}precision"] = own[f"{prefix}hit_rate"]


class _PaperInfo(FixedInfo):
    def columns(self, reports: np.ndarray) -> dict[str, np.ndarray]:
        columns = super().columns(reports)
        return columns | {"precision": columns["hit_rate"]}


class _PaperGame(BatchEnv):
    _batch_type, _renderer_type = _PaperBatch, _PaperRenderer

    def _make_batch(
        self,
        count: int,
        /,
        *limits: Any,
        difficulty: str = "easy",
        obs_type: str = "rgb",
        action_type: str = "multi_binary",
        **options: Any,
    ) -> BatchAndActions:
        check_keywords("option", options, OPTIONS)
        base = base_options(difficulty, options)
        actions = spaces.make_action_space(action_type, lanes_of(base))
        return _PaperBatch(count, _observation_space(obs_type), base, *limits), actions

    def _make_fixed_info(self) -> FixedInfo:
        return _PaperInfo(self.batch)

    def step(self, *args: Any, **kwargs: Any) -> Any:
        outcome = super().step(*args, **kwargs)  # type: ignore[misc]
        _add_precision(outcome[4])
        return outcome


class GymHeroEnv(_PaperGame, HeroEnv):
    """`obs_type` is rgb for the paper's screen, grayscale for its preprocessing, or vector."""


class GymHeroVectorEnv(_PaperGame, HeroVectorEnv):
    """Game i of a batch seeded s plays exactly as a `GymHeroEnv` seeded s + i."""
