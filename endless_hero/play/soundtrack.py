"""Which of a song's audio may be heard, and when."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from endless_hero.env import HeroEnv


@dataclass(frozen=True)
class Soundtrack:
    title: str = ""  # empty for a generated song
    stems: tuple[Path, ...] = ()
    has_lead: bool = False  # without it, each hit sounds a tone
    notice: str = ""  # why some or all of the audio is not played
    # The game's time at the audio's start, for each repeat of the song.
    start_of: Callable[[int], float] = lambda repeat: math.inf

    def audio_time(self, game_s: float) -> float:
        """Negative before the audio starts."""
        repeat = 0
        while self.start_of(repeat + 1) <= game_s:
            repeat += 1
        return game_s - self.start_of(repeat)


def soundtrack_of(env: HeroEnv) -> Soundtrack:
    return Soundtrack()
