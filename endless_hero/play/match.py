"""What is being played. The window and the clock know it only as a `Match`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from endless_hero import replay
from endless_hero.constants import LANE_NAMES
from endless_hero.modes.registry import mode_of
from endless_hero.play.background import BackgroundAgent
from endless_hero.play.setup import Setup
from endless_hero.play.soundtrack import Soundtrack, soundtrack_of
from endless_hero.render.canvas import Canvas, Colour
from endless_hero.render.hud import ending_of
from endless_hero.render.picture import screen_of

LOOK_PIXELS = 336


class Seat:
    """One player's game, which is `games[index]`, with the words above it."""

    def __init__(self, games: np.ndarray, index: int, label: str, caption: str = "") -> None:
        self.games, self.index, self.label, self.caption = games, index, label, caption
        self.game: Any = games[index]
        self.rate = int(self.game["rules"]["steps_per_second"])
        self.info: dict[str, Any] = {}  # the latest
        self.missed_at = -math.inf  # in seconds

    @property
    def seconds(self) -> float:
        return int(self.game["time"]) / self.rate

    @property
    def over(self) -> bool:
        return bool(self.game["terminated"] or self.game["truncated"])

    @property
    def hides_notes(self) -> bool:
        mode = mode_of(self.game)
        if mode.taught_by == "verdicts":  # its twin shows only the rows found so far
            return True
        return mode.floor is not None and not self.game["rules"]["reveal"]

    @property
    def ending(self) -> tuple[str, Colour]:
        return ending_of(self.game)

    def screen(self) -> Any:
        return screen_of(self.games, self.index)

    def decorate(self, canvas: Canvas, keys: Sequence[str]) -> None:
        """Draw what its kind of match adds. `keys` name the controls, at the person's seat."""

    def look(self) -> np.ndarray | None:
        """The RGB observation, if the game has a look that replaces the highway."""
        return None


class Match(ABC):
    controls: Sequence[str] = LANE_NAMES  # control i is bit i of what is pressed
    seats: Sequence[Seat]  # the person's is first, and sets the pace
    soundtrack = Soundtrack()

    @property
    def over(self) -> bool:
        return self.seats[0].over or self.seats[0].game["time"] == replay.MAX_STEPS

    @abstractmethod
    def step(self, pressed: int) -> None:
        """Play one step of the first seat."""

    def catch_up(self) -> bool:
        """Called on every frame, and must not wait. Are all seats level with the first?"""
        return True

    def replay(self) -> replay.Replay | None:
        """The game so far, if there is one worth keeping."""
        return None


class EnvSeat(Seat):
    """A seat at an env of its own."""

    def __init__(
        self, env: str, options: Mapping[str, Any], seed: int, label: str, caption: str = ""
    ) -> None:
        self.env = replay.make_env(env, options)
        _, info = self.env.reset(seed=seed)
        super().__init__(self.env.batch.games, 0, label, caption)
        self.info, self.actions = info, bytearray()
        self.look()  # whatever it compiles is compiled now, and not in a frame

    def look(self) -> np.ndarray | None:
        return self.env.batch.look_frame(0, LOOK_PIXELS)

    def step(self, lanes: int) -> None:
        self.info = self.env.step(lanes)[-1]
        self.actions.append(lanes)


class SongMatch(Match):
    """A person plays one game. An agent may play the same song alongside."""

    seats: list[EnvSeat]

    def __init__(self, setup: Setup, label: str, rival: BackgroundAgent | None = None) -> None:
        env, options = setup.drawn()
        self._game = env, options, setup.seed
        self._own, self._rival = EnvSeat(*self._game, label), rival
        self.seats = [self._own]
        if rival:
            agent = rival.agent
            its_game = env, agent.own_options(options), setup.seed
            rival.begin(*its_game)
            self.seats.append(EnvSeat(*its_game, agent.label, agent.caption))
        self.soundtrack = soundtrack_of(self._own.env.batch, self._own.hides_notes)

    def step(self, pressed: int) -> None:
        self._own.step(pressed)

    def catch_up(self) -> bool:
        if self._rival is None:
            return True
        own, other = self.seats
        # Its last step can fall just after the person's, as the two windows round differently.
        due = len(own.actions) * other.rate // own.rate + 2 * own.over
        while not other.over and len(other.actions) < due:
            action = self._rival.next_action()
            if action is None:
                return False
            other.step(action)
        return True

    def replay(self) -> replay.Replay | None:
        own = self._own
        if not (self.over or any(own.actions)):
            return None
        return replay.Replay(*self._game, bytes(own.actions), own.label, True, own.info["score"])
