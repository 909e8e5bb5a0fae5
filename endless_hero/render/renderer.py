"""What `render()` does in each render mode. pygame is loaded only on the first frame."""

from typing import TYPE_CHECKING, Any

import numpy as np

from endless_hero.checks import Choice, check
from endless_hero.options import DEFAULT_OBS_SIZE
from endless_hero.simulation.batch import Batch

if TYPE_CHECKING:
    from endless_hero.render.window import Window

RENDER_MODES = ("human", "rgb_array", "debug_rgb_array")


class Renderer:
    def __init__(self, batch: Batch, mode: str | None) -> None:
        self.mode: str | None = (
            None if mode is None else check("render_mode", mode, Choice(RENDER_MODES))
        )
        self._batch = batch
        self._window: Window | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_window": None}

    @property
    def frame_rate(self) -> int:
        return self._batch.frame_rates.item(0)

    def frame(self, index: int) -> np.ndarray:
        from endless_hero.render.picture import draw_game

        self._batch.require_reset()
        with_truth = self.mode == "debug_rgb_array"
        frame = draw_game(self._batch.games, index, with_truth=with_truth)
        # A look is shown as an agent sees it, in place of the player's highway.
        shape = self._batch.space.shape
        look = self._batch.look_frame(index, shape[0] if len(shape) == 3 else DEFAULT_OBS_SIZE)
        if look is not None:
            side = min(len(frame), frame.shape[1] // (1 + with_truth))
            nearest = np.arange(side) * len(look) // side
            frame[-side:, :side] = look[nearest][:, nearest]
        return frame

    def render(self) -> Any:
        """The first game, as the mode asks."""
        return self.show() if self.mode == "human" else self.mode and self.frame(0)

    def show(self) -> None:
        """Put the first game in a window, in time with the song."""
        from endless_hero.render.window import Window

        frame = self.frame(0)
        self._window = self._window or Window()
        self._window.show(frame, self.frame_rate)

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None
