"""Medians with intervals that all hold at once, whatever the scores' distribution."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# The chance that any interval of a report misses. With a saved report's, and LUCK_ERROR, it is 5%.
REPORT_ERROR = 0.02


class Estimate(NamedTuple):
    """A bound is infinite where there are too few games to set one."""

    median: float
    low: float
    high: float


UNPLAYED = Estimate(math.nan, -math.inf, math.inf)


def estimate(samples: Sequence[Sequence[float]], error: float) -> Estimate:
    """Pool one player's samples, one for each training seed. The interval spans all of theirs."""
    if not samples:
        return UNPLAYED
    lows, highs = zip(*(median_interval(sample, error) for sample in samples), strict=True)
    return Estimate(float(np.median(np.concatenate(samples))), min(lows), max(highs))


def median_interval(scores: Sequence[float], error: float) -> tuple[float, float]:
    """The sign test's interval, which misses with a chance of `error` at most, ties or not."""
    count, heads = len(scores), np.arange(1, len(scores) + 1)
    log_ways = np.append(0, np.log((count - heads + 1) / heads).cumsum())
    at_most = np.exp(log_ways - count * math.log(2)).cumsum()  # of Binomial(count, 1/2)
    outside = int(np.count_nonzero(at_most <= error / 2))
    ordered = [-math.inf, *sorted(scores), math.inf]
    return float(ordered[outside]), float(ordered[-1 - outside])
