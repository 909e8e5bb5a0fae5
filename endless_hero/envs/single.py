"""One game as a Gymnasium env: a batch of one."""

from collections.abc import Callable, Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded

from endless_hero.checks import Flag, check, check_keywords
from endless_hero.engine.records import BEGIN
from endless_hero.envs import spaces
from endless_hero.envs.fixed_info import FixedInfo
from endless_hero.envs.info import SingleReport
from endless_hero.envs.pickles import PicklesAsState
from endless_hero.options import DEFAULT_OBS_SIZE, OPTIONS, check_options
from endless_hero.render.renderer import RENDER_MODES, Renderer
from endless_hero.simulation.batch import Batch, check_seed
from endless_hero.songs import Song

Step = tuple[np.ndarray, float, bool, bool, dict[str, Any]]


class HeroEnv(PicklesAsState, gym.Env[np.ndarray, Any]):
    """Keyword arguments other than the named ones are reset options: see `options.Options`."""

    metadata: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 20}  # noqa: RUF012
    _renderer_type: Callable[[Any, str | None], Renderer] = Renderer
    is_duel = False  # a duel takes fewer options
    _fixed_info: FixedInfo | None = None

    def __init__(
        self,
        obs_type: str = "rgb",
        obs_size: int = DEFAULT_OBS_SIZE,
        action_type: str = "multi_discrete",
        render_mode: str | None = None,
        fixed_info: bool = False,
        **options: Any,
    ) -> None:
        check_keywords("option", options, OPTIONS)
        space = spaces.make_observation_space(obs_type, obs_size)
        actions = spaces.make_action_space(action_type)
        self._set_up(Batch(1, space, check_options(options)), actions, render_mode, fixed_info)

    def _set_up(
        self,
        batch: Batch,
        actions: gym.Space[Any],
        render_mode: str | None,
        fixed_info: bool = False,
    ) -> None:
        self.batch, self.observation_space, self.action_space = batch, batch.space, actions
        self.ground_truth_space = spaces.make_ground_truth_space()
        self._renderer = self._renderer_type(batch, render_mode)
        self.render_mode = self._renderer.mode
        self.metadata = {**self.metadata, "render_fps": self.batch.first_frame_rate}
        self._actions = spaces.ActionReader(actions)
        self._commands, self._report = np.zeros(1, np.int64), SingleReport()
        self._playing = False
        if check("fixed_info", fixed_info, Flag()):
            self._fixed_info = self._make_fixed_info()

    def _make_fixed_info(self) -> FixedInfo:
        return FixedInfo(self.batch)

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
        if self.render_mode == "human":
            return self._renderer.show()
        return self.render_mode and self._renderer.frame(0)

    def close(self) -> None:
        self._renderer.close()

    @property
    def song(self) -> Song | None:
        """The song file now being played, or None for a generated song."""
        return self.batch.song_of(0)

    def audio_start_step(self, repeat: int = 0) -> int:
        """The step on which the audio's time 0 falls in a repeat. The reset is step 0."""
        return self.batch.audio_start_step(repeat, 0)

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

    def get_state(self) -> dict[str, np.ndarray]:
        """The game, its options and its random streams, as plain arrays."""
        return self.batch.get_state()

    def set_state(self, saved: Mapping[str, np.ndarray]) -> np.ndarray:
        """Restore what `get_state` returned, and return the observation of that moment."""
        self.batch.set_state(saved)
        self._playing = not self.batch.over[0]
        return self.batch.observe(self.batch.empty_observations())[0]
