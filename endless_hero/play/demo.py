"""The game that plays itself beside the menu."""

import random

from endless_hero.engine.records import LANE_BITS
from endless_hero.play.match import EnvSeat, Match
from endless_hero.play.setup import STEPS_PER_SECOND, Setup

SHOWN = ("mode", "endless", "difficulty")


class Demo(Match):
    """The oracle plays a song of its own, so that it gives nothing away."""

    def __init__(self, setup: Setup) -> None:
        options = {name: setup[name] for name in SHOWN} | {"steps_per_second": STEPS_PER_SECOND}
        self._seat = EnvSeat("Hero-v0", options, random.getrandbits(62), "DEMO  ·  ORACLE BOT")
        self.seats = [self._seat]

    @property
    def over(self) -> bool:
        return self._seat.over or self._seat.seconds > 30

    def step(self, pressed: int) -> None:
        self._seat.step(int(self._seat.info["ground_truth"] @ LANE_BITS))
