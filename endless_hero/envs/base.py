"""What the single env and the vector env share. Each is a view of one batch of games."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from endless_hero.checks import Flag, check, check_keywords
from endless_hero.constants import LANES
from endless_hero.envs import spaces
from endless_hero.envs.fixed_info import FixedInfo
from endless_hero.envs.pickles import PicklesAsState
from endless_hero.options import DEFAULT_OBS_SIZE, OPTIONS, check_options
from endless_hero.render.renderer import RENDER_MODES, Renderer
from endless_hero.simulation.batch import Batch

BatchAndActions = tuple[Batch, gym.Space[Any]]  # the action space is that of one game


class BatchEnv(PicklesAsState):
    """Another game subclasses this once, and mixes that into both envs."""

    metadata: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 20}  # noqa: RUF012
    is_duel = False  # a duel takes fewer options
    _renderer_type: Callable[[Any, str | None], Renderer] = Renderer
    _fixed_info: FixedInfo | None = None

    def _make_batch(
        self,
        count: int,
        /,
        *limits: Any,
        obs_type: str = "rgb",
        obs_size: int = DEFAULT_OBS_SIZE,
        action_type: str = "multi_discrete",
        **options: Any,
    ) -> BatchAndActions:
        """The keywords are the env's constructor's. `limits` are on steps and on threads."""
        check_keywords("option", options, OPTIONS)
        space = spaces.make_observation_space(obs_type, obs_size)
        actions = spaces.make_action_space(action_type)
        return Batch(count, space, check_options(options), *limits), actions

    def _take_batch(
        self, batch: Batch, actions: gym.Space[Any], render_mode: str | None, fixed_info: bool
    ) -> None:
        self.batch, self._actions = batch, spaces.ActionReader(actions)
        self.ground_truth_space = gym.spaces.Box(0.0, 1.0, (LANES,), np.float32)
        self._renderer = self._renderer_type(batch, render_mode)
        self.render_mode = self._renderer.mode
        self.metadata = {**self.metadata, "render_fps": batch.first_frame_rate}
        if check("fixed_info", fixed_info, Flag()):
            self._fixed_info = self._make_fixed_info()

    def _make_fixed_info(self) -> FixedInfo:
        return FixedInfo(self.batch)

    def audio_start_step(self, repeat: int = 0, index: int = 0) -> int:
        """The step of a game on which the audio's time 0 falls in a repeat. A reset is step 0."""
        return self.batch.audio_start_step(repeat, index)

    def get_state(self) -> dict[str, np.ndarray]:
        """The games, their options and their random streams, as plain arrays."""
        return self.batch.get_state()
