"""A new curriculum. From this folder: endless-hero train --curriculum my_curriculum:Staircase"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from endless_hero.curricula import EpisodeResult


class Staircase:
    """A little faster after each success, and a little slower after each failure."""

    def __init__(self, slowest: int = 75, fastest: int = 200) -> None:
        self.slowest, self.fastest, self.bpm = slowest, fastest, slowest

    def tasks(self) -> list[dict[str, Any]]:
        return [{"bpm": self.slowest}, {"bpm": self.fastest}]

    def propose(self, step: int, rng: np.random.Generator) -> dict[str, Any]:
        return {"bpm": self.bpm}

    def record(self, result: EpisodeResult) -> None:
        change = 1 if result.info["success"] else -1
        self.bpm = max(self.slowest, min(self.fastest, self.bpm + change))

    def metrics(self) -> dict[str, float]:
        return {"bpm": self.bpm}

    def state_dict(self) -> dict[str, Any]:
        return {"bpm": self.bpm}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.bpm = state["bpm"]
