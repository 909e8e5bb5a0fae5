"""Telling when a task has stopped getting better."""

import math
from collections.abc import Mapping
from typing import Any

STANDARD_ERRORS = 2  # a smaller gain may be noise
LEAST_SHARE_OF_THE_WAY = 0.05  # a smaller gain is real, but would take too long to arrive


class Trend:
    """Stalled when the later half of a `span` of scores is not clearly above the earlier half.

    Each score takes up its `length` of the span, and a half has at least `fewest` scores.
    Whole halves are compared because, on a noisy plateau, a short window keeps setting records.
    """

    def __init__(self, span: int, fewest: int = 1) -> None:
        self._half, self._fewest = span // 2, fewest
        self.restart()

    def restart(self) -> None:
        self._count, self._length, self._sum, self._squares = 0, 0, 0.0, 0.0
        self._earlier: list[float] = []  # the last half's mean, and that mean's variance

    def has_stalled(self, score: float, goal: float, length: int = 1) -> bool:
        self._count += 1
        self._length += length
        self._sum += score
        self._squares += score**2
        if self._length < self._half or self._count < self._fewest:
            return False
        mean, earlier = self._sum / self._count, self._earlier
        variance = max(0.0, self._squares / self._count - mean**2) / self._count
        self.restart()
        self._earlier = [mean, variance]
        if not earlier:
            return False
        noise = STANDARD_ERRORS * math.sqrt(variance + earlier[1])
        return mean - earlier[0] <= max(noise, LEAST_SHARE_OF_THE_WAY * (goal - mean))

    def state_dict(self) -> dict[str, Any]:
        return {"trend": [self._count, self._length, self._sum, self._squares, *self._earlier]}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """A ladder saved by release 0.1.0 has no trend, so it starts one afresh."""
        trend = state.get("trend", (0, 0, 0.0, 0.0))
        self._count, self._length, self._sum, self._squares, *self._earlier = trend
